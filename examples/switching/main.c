/* One small project with three builds, each written for NASM: see docs/switching.md. */
#include <stdio.h>

int scale(int number);

int main(void) {
    printf("%d\n", scale(6));
    return 0;
}
