# A 32-bit build writes the same bytes, runs 32-bit programs, and never cuts a size to 32 bits.
# Runs only with --all.
. "$(dirname "$0")/machines/lib.sh"

static_build i386 gcc -DCMAKE_C_FLAGS=-m32
asm=$CROSS/asm
assert_same_as_native "$asm"

assert_refuses "cannot run on Linux on 32-bit x86" "$asm" run "$ROOT/examples/hello.asm"
assert_prints $'first\n2 arguments\nlast' "$asm" run -f elf32 "$ROOT/tests/link/programs/tutorial32.asm" -- word
lines crash.asm 'bits 32|global _start|_start: mov ebx, 8|mov eax, [ebx]'
for verb in run trace; do
    assert_status 139 "$ASM" $verb crash.asm
    expected=$OUTPUT
    assert_status 139 "$asm" $verb crash.asm
    assert_contains "crash.asm:4" "$OUTPUT"
    assert_equal "$(grep -a crash.asm <<<"$expected")" "$(grep -a crash.asm <<<"$OUTPUT")"
done

# Each of these sizes is small once it is cut to 32 bits.
for source in 'times 0x100000010 db 0' 'resb 0x100000010' 'times 0x100000010 + b - a db 0|a: jmp b|b:'; do
    lines large.asm "$source"
    assert_refuses "out of memory" "$asm" --limit-section-size unlimited large.asm -o large.bin
done
truncate -s $((0x100000010)) sparse
lines large.asm 'incbin "sparse"'
assert_refuses "File too large" "$asm" large.asm -o large.bin
lines large.asm 'global _start|_start: jmp $|section .far progbits alloc|db 1'
assert_refuses "out of memory" "$asm" link large.asm --oformat binary -Ttext=0x1000 \
    --section-start=.far=0x100001010 -o large.bin

# What takes no memory may be as large as it likes.
lines room.asm 'global _start|_start: jmp $|section .bss|resb 0x100000010|after: resb 1'
"$ASM" link room.asm -o expected
assert_prints "" "$asm" link room.asm -o actual
cmp expected actual
