/* Uses one of everything that needs a linker's help, and prints what it finds. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;
extern __thread int library_counter;
extern int library_data;
int library_bump(void);
int (*library_function_address(void))(void);

int tentative[4] __attribute__((common));
__attribute__((weak)) int absent(void);

static __thread int own_counter = 5;
static __thread char aligned[3] __attribute__((aligned(64)));

__attribute__((section("plugins"), used)) static const int plugin_1 = 1, plugin_2 = 2;
extern const int __start_plugins[], __stop_plugins[];

static int constructed;

__attribute__((constructor(200))) static void early(void) {
    constructed = 1;
}

__attribute__((constructor)) static void late(void) {
    constructed *= 7;
}

__attribute__((destructor)) static void finish(void) {
    puts("end");
}

static int answer(void) {
    return 42;
}

#ifdef __GLIBC__
static int (*resolve(void))(void) {
    return answer;
}
int chosen(void) __attribute__((ifunc("resolve")));
#else
#define chosen answer
#endif

static int (*volatile chosen_pointer)(void) = chosen;

static void *count(void *result) {
    own_counter += 10;
    library_counter += 100;
    *(int *)result = own_counter + library_bump();
    return NULL;
}

int main(int argc, char **argv) {
    int in_thread;
    pthread_t thread;
    pthread_create(&thread, NULL, count, &in_thread);
    pthread_join(thread, NULL);
    char *volatile address = aligned;
    printf("tls %d %d %d ", in_thread, own_counter + library_bump(), (int)((size_t)address % 64));
    printf("ifunc %d %d ", chosen(), chosen_pointer());
    printf("data %d %d %d ", library_data, library_function_address() == library_bump,
           tentative[3]);
    setenv("ONLY", "here", 1);
    char **last = environ;
    while (last[1])
        last++;
    printf("%s %d %d %d ", *last, !absent, (int)(__stop_plugins - __start_plugins), constructed);
    strtol("99999999999999999999", NULL, 10);
    printf("%d %.2f ", errno == ERANGE, cos(argc));
    return strlen(argv[0]) == 0;
}
