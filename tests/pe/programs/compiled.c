/* What compilers put in an object beyond plain code: a large frame, floating point, common and weak
 * symbols, and a table of pointers. */
int printf(const char *format, ...);
extern int absent(void) __attribute__((weak));

int common_table[16] __attribute__((aligned(64)));
static const char *const words[] = {"zero", "one", "two"};

__attribute__((weak)) int replaceable(void) {
    return 1;
}

/* Not the entry point, whatever its name. */
int start(int index) {
    volatile char frame[40000];
    frame[0] = (char)index;
    return frame[0];
}

int main(int argc, char **argv) {
    (void)argv;
    volatile unsigned long long address = (unsigned long long)common_table;
    printf("%s %.2f %d %d %d\n", words[start(argc)], argc / 4.0, (int)(address % 64), replaceable(),
           absent ? absent() : -1);
    return 0;
}
