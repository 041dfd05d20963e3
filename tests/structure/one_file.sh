# asm.c is all of the program and nothing of the machine that made it. tests/hosts builds it and runs it.
. "$(dirname "$0")/../lib.sh"
need cc

# gcc takes many seconds to check the indentation of so long a file.
assert_prints "" cc -fsyntax-only -Wall -Wextra -Wno-misleading-indentation -DASM_ASSERTIONS "$BUILD/asm.c"
opening=$(head -40 "$BUILD/asm.c")
assert_contains "/* $("$ASM" --version | grep -o '^asm [0-9.]*'):" "$opening"
assert_contains "cc -O2 asm.c -o asm" "$opening"
assert_contains "$(cat "$ROOT/LICENSE")" "$opening"
assert_status 1 grep -F -e "$ROOT/src" -e "$ROOT/include" -e "$BUILD/src" -e '#include "' "$BUILD/asm.c"
