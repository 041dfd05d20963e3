# As `asm`, a file that a source names is sought beside that source too, last.
. "$(dirname "$0")/../link/lib.sh"

# makes BYTES ARGUMENT...
makes() {
    assert_prints "" "$ASM" -f bin "${@:2}" -o out
    assert_equal "$1" "$(hex out)"
}

mkdir -p src/lib other extra
code src/main.asm '%include "one.inc"'
code src/one.inc "db 1"
makes 01 src/main.asm
makes 01 "$SCRATCH/src/main.asm"
code extra/one.inc "db 2"
makes 02 src/main.asm -Iextra
code one.inc "db 3"
makes 03 src/main.asm -Iextra
rm one.inc
assert_refuses "cannot find 'one.inc'" "$AS_NASM" src/main.asm -o out
assert_contains "looked in the working folder; add" "$OUTPUT"
assert_refuses "looked in the working folder; add" "$ASM" - -o out <src/main.asm
assert_refuses "cannot find 'one.inc'" "$ASM" -Pone.inc src/one.inc -o out

# One name means a different file in each folder, and only the including file's folder counts.
code src/nested.asm '%include "one.inc"' '%include "lib/outer.inc"' '%include "one.inc"'
code src/lib/outer.inc '%include "one.inc"'
assert_refuses "looked in the working folder, 'other', 'src/lib/'; add" \
    "$ASM" src/nested.asm -Iother -o out
code src/lib/one.inc "db 4"
makes "01 04 01" src/nested.asm
makes "04 01" -Psrc/lib/outer.inc src/main.asm

# A macro's line counts as its caller's, and %line moves nothing.
code src/lib/macros.inc "%macro embed 1" "incbin %1" "%endmacro"
printf A >src/data.bin
printf B >src/lib/data.bin
code src/macro.asm '%include "lib/macros.inc"' "%line 1 other/name.asm" 'embed "data.bin"'
makes 41 src/macro.asm

# The rule names the path that was found, and a missing file as it was written.
code src/deps.asm '%pathsearch PATH "one.inc"' "db PATH" '%depend "data.bin"' '%include "lib/outer.inc"'
assert_status 0 "$ASM" -f bin src/deps.asm -o out -MF rule
assert_equal $'src/one.inc\4' "$(cat out)"
assert_equal "out : src/deps.asm src/data.bin src/lib/outer.inc src/lib/one.inc" "$(tr -d '\\' <rule | xargs)"
code src/later.asm '%include "one.inc"' '%include "made.inc"'
assert_status 0 "$ASM" -MG src/later.asm -o out
assert_equal "out : src/later.asm src/one.inc made.inc" "$(xargs <<<"$OUTPUT")"

# A file is the same by any path: %require reads it once, and a cycle ends at the limit.
code src/lib/up.inc '%require "../one.inc"'
code src/once.asm '%require "one.inc"' '%require "lib/up.inc"'
makes 01 src/once.asm
code src/once.asm '%require "lib/up.inc"' '%require "src/one.inc"'
makes 01 src/once.asm
code src/cycle.asm '%include "../src/cycle.asm"'
assert_refuses "includes within one another" "$ASM" src/cycle.asm -o out
assert_lacks "../src/../src" "$OUTPUT"

# A file that is there but cannot be read is reported as that, and an output may not replace one.
mkdir src/folder.inc
code src/unreadable.asm '%include "folder.inc"'
assert_refuses "cannot read 'src/folder.inc'" "$ASM" src/unreadable.asm -o out
assert_refuses "is also an input" "$ASM" src/main.asm -o src/one.inc

# So a program runs from any folder.
lines src/quit.inc "quit: mov eax, 60|mov edi, 7|syscall"
lines src/program.asm 'global _start|_start: jmp quit|%include "quit.inc"'
assert_status 7 env -C other "$ASM" run ../src/program.asm
