/* What needs MinGW's own start-up code: constructors, destructors and a thread-local callback. */
#include <stdio.h>

static __thread int counter = 40;

__attribute__((constructor(200))) static void second(void) {
    printf("second ");
}

__attribute__((constructor(101))) static void first(void) {
    printf("first ");
}

__attribute__((destructor)) static void last(void) {
    printf("last\n");
}

int main(int argc, char **argv) {
    (void)argv;
    fprintf(stdout, "%d ", counter += 1 + argc);
    return 0;
}
