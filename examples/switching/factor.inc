%define FACTOR 7
