# Running out of memory at any point is an error, not a crash or a leak.
. "$(dirname "$0")/../lib.sh"
need ar iconv

EXAMPLES=$ROOT/examples
assert_prints succeeded starve assemble elf64 "$EXAMPLES/factorial.asm"
assert_prints succeeded starve assemble elf32 "$ROOT/tests/link/programs/tutorial32.asm"
assert_prints succeeded starve assemble win64 "$ROOT/tests/pe/programs/unwind.asm"
assert_prints succeeded starve assemble win32 "$EXAMPLES/hello_win32.asm"
assert_prints succeeded starve assemble bin "$EXAMPLES/boot.asm"

# Large enough that arenas and vectors grow in the middle of each kind of work.
printf 'db "text"\r\n' | iconv -f UTF-8 -t UTF-16 >wide.inc
head -c 100000 /dev/zero >mapped.bin
cat >large.asm <<'END'
%macro step 1
    %xdefine name%1 %1 + %1
    global f%1
    f%1: jz %%over
    times 200 nop
    %%over: dd f0, name%1
    align 8
%endmacro
%assign i 0
%rep 250
    step i
    %assign i i + 1
%endrep
%include "wide.inc"
incbin "mapped.bin"
%if $ - f0 > 0
    ret
%endif
END
assert_prints succeeded starve assemble elf64 large.asm
printf '%s\n' "mvo eax, 1" "mov r12, eax" "call pritnf" "db 300" '%include "large.asm"' >wrong.asm
assert_prints failed starve assemble elf64 wrong.asm

"$ASM" "$EXAMPLES/two_files/count.asm" -o count.o
ar rc count.a count.o
assert_prints succeeded starve link elf64 "$EXAMPLES/two_files/main.asm" count.a
assert_prints succeeded starve link elf64 "$EXAMPLES/printf.asm"
assert_prints succeeded starve link win64 "$EXAMPLES/hello_win64.asm"
assert_prints failed starve link elf64 "$EXAMPLES/two_files/main.asm"
