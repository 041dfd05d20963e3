/* random-program GRAMMAR SEED: prints a program drawn from a grammar, the same on every machine.
 *
 * In a grammar, a line `name:` starts a rule, and each indented line after it is one choice. The
 * first rule is the program. Deep in the tree only a rule's first choice is taken, so that one must
 * not recurse. In a choice:
 *
 *     \n           a line break
 *     @(name)      a choice of that rule
 *     @(name*2-5)  two to five of them
 *     @(0-9)       a number in that range
 *     @(+)         the next value of a counter, for defining labels
 *     @(~)         a value within REACH of the counter, for using them */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 1000, LONGEST_LINE = 400, DEEPEST = 9, REACH = 8 };

typedef struct Generator {
    char lines[MOST_LINES][LONGEST_LINE];
    size_t line_count;
    uint64_t seed;
    long counter;
} Generator;

static long random_between(Generator *g, long low, long high) {
    uint64_t value = g->seed += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return low + (long)((value ^ value >> 31) % (uint64_t)(high - low + 1));
}

static long random_in_range(Generator *g, const char *range) {
    char *dash;
    long low = strtol(range, &dash, 10);
    return random_between(g, low, strtol(dash + 1, NULL, 10));
}

static void print_choice(Generator *g, const char *text, int depth);

static void print_rule(Generator *g, const char *name, size_t length, int depth) {
    size_t rule = 0;
    while (rule < g->line_count &&
           (strncmp(g->lines[rule], name, length) != 0 || g->lines[rule][length] != ':'))
        rule++;
    if (rule == g->line_count) {
        fprintf(stderr, "no rule named %.*s\n", (int)length, name);
        exit(2);
    }
    long count = 0;
    while (g->lines[rule + 1 + (size_t)count][0] == ' ')
        count++;
    const char *choice =
        g->lines[rule + 1 + (size_t)(depth < DEEPEST ? random_between(g, 0, count - 1) : 0)];
    print_choice(g, choice + strspn(choice, " "), depth + 1);
}

static void print_reference(Generator *g, const char *text, int depth) {
    size_t length = strcspn(text, "*)");
    if (*text == '+')
        printf("%ld", g->counter++);
    else if (*text == '~')
        printf("%ld", labs(g->counter + random_between(g, -REACH, REACH - 1)));
    else if (*text >= '0' && *text <= '9')
        printf("%ld", random_in_range(g, text));
    else
        for (long i = text[length] == '*' ? random_in_range(g, text + length + 1) : 1; i > 0; i--)
            print_rule(g, text, length, depth);
}

static void print_choice(Generator *g, const char *text, int depth) {
    for (; *text && *text != '\n'; text++) {
        if (strncmp(text, "@(", 2) == 0) {
            print_reference(g, text + 2, depth);
            text = strchr(text, ')');
        } else if (strncmp(text, "\\n", 2) == 0) {
            putchar('\n');
            text++;
        } else {
            putchar(*text);
        }
    }
}

int main(int argc, char **argv) {
    FILE *grammar = argc == 3 ? fopen(argv[1], "r") : NULL;
    Generator *g = grammar ? calloc(1, sizeof *g) : NULL;
    if (!g) {
        fputs("usage: random-program GRAMMAR SEED\n", stderr);
        return 2;
    }
    g->seed = strtoull(argv[2], NULL, 10);
    while (g->line_count < MOST_LINES - 1 && fgets(g->lines[g->line_count], LONGEST_LINE, grammar))
        g->line_count += !strchr("#\n", g->lines[g->line_count][0]);
    fclose(grammar);
    print_rule(g, g->lines[0], strcspn(g->lines[0], ":"), 0);
    free(g);
    return 0;
}
