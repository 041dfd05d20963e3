/* A project that carries its assembler: see docs/switching.md. */
#include <stdio.h>

int scale(int number);

int main(void) {
    printf("%d\n", scale(6));
    return 0;
}
