# Only src/base/host knows the operating system: every other file includes only standard C.
. "$(dirname "$0")/../lib.sh"

# Left out are signal.h and threads.h, whose subjects are base/host's, and uchar.h, which macOS lacks.
standard="assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|stdalign"
standard+="|stdarg|stdatomic|stdbool|stddef|stdint|stdio|stdlib|stdnoreturn|string|tgmath|time"
standard+="|wchar|wctype"

# breaches FOLDER: a line for each include of a header that is not standard C's. The headers of
# base/host itself, which the rest include, are held to this too.
breaches() {
    (cd "$1" && grep -rE --include='*.[ch]' '^ *# *include *<' src include) |
        sed -E 's|^([^:]*):[^<]*<([^>]*)>.*|\1 \2|' | sort |
        awk -v standard="^($standard)[.]h$" '
            $2 ~ standard { next }
            $1 ~ "^src/base/host/.*/" { next }
            # This comes with the compiler, and is included only where it has it.
            $1 == "src/base/compiler.h" && $2 == "sanitizer/asan_interface.h" { next }
            { print $1 " may not include <" $2 ">" }'
}

assert_equal "" "$(breaches "$ROOT")"

# The check sees what it is meant to.
mkdir planted
cp -r "$ROOT/src" "$ROOT/include" planted
echo '#include <sys/stat.h>' >>planted/src/base/host/files.h
echo '#  include <unistd.h> /* isatty */' >>planted/src/cli/main.c
echo '#include <elf.h>' >>planted/src/link/link.c
echo '#include <pthread.h>' >>planted/include/asm/common.h
echo '#include <unistd.h>' >>planted/src/base/host/posix/path.c
assert_equal "include/asm/common.h may not include <pthread.h>
src/base/host/files.h may not include <sys/stat.h>
src/cli/main.c may not include <unistd.h>
src/link/link.c may not include <elf.h>" "$(breaches planted)"
