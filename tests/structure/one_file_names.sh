# The generator of asm.c keeps names apart, however they are used. These files collide with each
# other and with the system's headers in every way that is known, and must mean the same joined.
. "$(dirname "$0")/../lib.sh"
need cc

mkdir -p files/base/host/{posix,other}
cat >files/shared.h <<'END'
#ifndef SHARED_H
#define SHARED_H
#include <stddef.h>
#include <stdio.h>

#define PRINTS __attribute__((format(printf, 1, 2)))
#define AT(member) offsetof(Pair, member)
#define AT_SECOND(member) AT(member)
#define SIDE(name) SIDE_##name
#define DEFINE_SIDE(name, number) enum { SIDE_##name = number };
#define ROW(name) {#name, name}
#define LEFT_TO_THE_USER (BASE + 1)
#define O_RDONLY 4

typedef struct Pair {
    int count, size;
    struct Hidden *hidden;
    void (*release)(int);
} Pair;
enum { SIDE_LEFT = 1, RIGHT, FD_ZERO = 2 };
DEFINE_SIDE(RIGHT, 8)

extern const int numbers[], more_numbers[];
void say(const char *format, ...) PRINTS;
void second(void), host(void);
#endif
END
cat >files/first.c <<'END'
#include "shared.h"

#include <stdarg.h>

#define LIMIT 1
typedef int mode_t, (*Getter)(void);
enum { RED, BASE = 1, O_WRONLY };
struct Local { int linux; };
struct Hidden { int unix; };

static int link(void) { return LIMIT; }
static int count = 2, size[1];
static const struct { const char *name; int value; } row = ROW(RED);
static Getter getters[] = {link};
const int numbers[] = {3}, more_numbers[] = {5};

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

int main(void) {
    Pair pair = {.count = count, .size = size[0], .hidden = &(struct Hidden){0}};
    mode_t side = SIDE(RIGHT) + pair.hidden->unix + (struct Local){0}.linux;
    /* It's "link" in a comment, */
    say("first %d %d %d %s=%d %s\n", getters[0](), pair.count, side, row.name, row.value, "link");
    second();
    host();
    return LEFT_TO_THE_USER + SIDE_RIGHT + SIDE(LEFT) - 11;
}
END
cat >files/second.c <<'END'
#include "shared.h"

#define LIMIT 20
typedef struct Local { char text[3]; } Getter;
enum { BASE = 6, O_WRONLY };

static void (*release)(int);
static size_t size(void) { return AT_SECOND(size); }
static int count(const Pair *pair) { return pair->count + (pair->release == release); }

void second(void) {
    int fifth = count(&(Pair){.count = 0}) + (int)size();
    say("second %zu %d %d %d\n", sizeof(Getter), LIMIT, fifth, LEFT_TO_THE_USER);
}
END
cat >files/base/host/posix/host.c <<'END'
#include "shared.h"

#pragma push_macro("O_RDONLY")
#undef O_RDONLY
#include <fcntl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>
#undef O_RDONLY
#pragma pop_macro("O_RDONLY")

#ifndef O_WRONLY
#define O_WRONLY 99
#endif

void host(void) {
    fd_set set;
    FD_ZERO(&set);
    mode_t mode = (mode_t)(link("", "") + O_WRONLY);
    say("host %d %d %d\n", O_RDONLY, (int)mode, FD_ZERO + numbers[0] - 3);
}
END
echo '#error not for this system' >files/base/host/other/host.c
lines systems.txt '# A comment|posix  !defined(_WIN32)|other  defined(NO_SUCH_SYSTEM)'
lines opening '#define _POSIX_C_SOURCE 200809'

# generate OUTPUT SORT_OPTION...
generate() {
    find files -type f -printf '%P %p\n' | sort "${@:2}" >list
    assert_prints "" "$BUILD/generators/one_file_generator" "$1" opening list systems.txt
}

expected="first 1 2 8 RED=0 link
second 3 20 5 7
host 4 0 2"
mapfile -t sources < <(find files -name '*.c' ! -path '*/other/*')
assert_prints "" cc -std=c11 -D_POSIX_C_SOURCE=200809 -Ifiles "${sources[@]}" -o apart
assert_prints "$expected" ./apart
generate joined.c
assert_prints "" cc -Wall -Wextra joined.c -o joined
assert_prints "$expected" ./joined

# Neither the order of a folder's files nor Windows' line ends change it.
find files -type f -exec sed -i 's/$/\r/' {} +
generate again.c -r
cmp joined.c again.c

echo '#include "lost.h"' >>files/first.c
assert_refuses "first.c includes lost.h, which is not among the files" \
    "$BUILD/generators/one_file_generator" lost.c opening list systems.txt
[[ ! -e lost.c ]] || fail "an output was left"
