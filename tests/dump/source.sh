# `asm dump --source` gives back a source for the same object.
. "$(dirname "$0")/lib.sh"

for source in "$ROOT"/examples/*.asm "$ROOT"/examples/*/*.asm; do
    case $source in
    *boot.asm) format=bin options="--org 0x7c00" ;;
    *win32.asm) format=win32 options= ;;
    *win64.asm) format=win64 options= ;;
    *) format=elf64 options= ;;
    esac
    "$ASM" -f $format -I "$(dirname "$source")" "$source" -o example.o
    assert_round_trips example.o $options
done

for format in elf64 elfx32 elf32 win64 win32; do
    "$ASM" -f $format -DDOTTED "$HERE/awkward.asm" -o awkward.o
    assert_round_trips awkward.o
    "$ASM" -f $format "$HERE/awkward.asm" -o awkward.o
    assert_round_trips awkward.o
    assert_contains 'jmp near rax.far' "$(<again.asm)"
    assert_contains 'add ecx, strict dword 1' "$(<again.asm)"
    assert_contains '{vex3} vpxor xmm0, xmm1, xmm2' "$(<again.asm)"
    assert_contains $'; mov eax, ecx\n    db 0x8b, 0xc1' "$(<again.asm)"
    assert_contains 'dd rax.far-table' "$(<again.asm)"
    assert_contains 'inside equ $+1' "$(<again.asm)"
    # NASM reads it in the same way.
    if command -v nasm >/dev/null; then
        nasm -f $format again.asm -o by_nasm.o
        assert_prints "" objdiff awkward.o by_nasm.o
    fi
done

# Debug information is left out.
"$ASM" -g "$ROOT/examples/printf.asm" -o debug.o
assert_round_trips debug.o

# What a compiler writes may need a label of ours, and then the dump says so.
need cc
printf '#include <stdio.h>\nint main(void) { puts("one"); puts("from C"); puts("C"); }\n' >c.c
cc -O2 -c c.c -o c.o
assert_status 0 "$ASM" dump --source c.o
assert_contains "c.o: warning: the source does not assemble to an identical object" "$OUTPUT"
"$ASM" dump --source c.o 2>/dev/null >c.asm
"$ASM" c.asm -o again.o
cc again.o -o from_c
assert_prints $'one\nfrom C\nC' ./from_c
assert_equal "" "$(grep '^section .rodata.* merge' c.asm || true)"

echo '_Thread_local int t; int get(void) { return t; }' >tls.c
cc -O2 -fPIC -c tls.c -o tls.o
assert_refuses "tls.o: error: NASM's syntax cannot express a relocation" "$ASM" dump --source tls.o
"$ASM" link "$ROOT/examples/hello.asm" -o program
assert_refuses "program: error: only an object or a flat binary" "$ASM" dump --source program
