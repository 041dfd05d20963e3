# With no -f, `link`, `run` and `check` work out that a source is 32-bit, and say why in one line.
. "$(dirname "$0")/../link/lib.sh"
need readelf

exit_7="mov eax, 1|mov ebx, 7|int 0x80"
class_of() {
    readelf -h "$1" | awk '/Class:/ { print $2 }'
}

# narrow LINE REASON TEXT: all three verbs give the note, and the program exits with 7.
narrow() {
    lines a.asm "$3"
    local note="a.asm:$1: note: taken as 32-bit code (-f elf32), since this line $2"
    assert_prints "$note" "$ASM" link a.asm -o program
    assert_equal ELF32 "$(class_of program)"
    assert_status 7 "$ASM" run a.asm
    assert_equal "$note" "$OUTPUT"
    assert_prints "$note" "$ASM" check a.asm
    assert_prints "" "$ASM" link -f elf32 a.asm -o named
    cmp program named
}
narrow 5 "uses 'int 0x80'" "global _start|_start:|$exit_7"
narrow 6 "uses 'int 0x80'" "%macro quit 0|$exit_7|%endmacro|_start: quit|global _start"
for instruction in "push eax" pusha aaa "push dword [esp]" "push es"; do
    narrow 2 "is not valid in 64-bit mode" "global _start|_start: $instruction|$exit_7"
done
narrow 2 "reaches the stack through esp" "global main|main: mov eax, [esp+4]|add eax, 6|ret"
narrow 3 "reaches the stack through ebp" \
    "global main|main: enter 0, 0|mov eax, [ebp+8]|add eax, 6|leave|ret"
narrow 7 "passes an argument on the stack" \
    "global main|extern exit|main:|push 0|push 0|push 7|call exit"
# More such lines than there may be errors, and a source that asks for its format.
narrow 4 "is not valid in 64-bit mode" "global _start|_start:|%rep 20000|push eax|%endrep|$exit_7"
narrow 2 "is not valid in 64-bit mode" \
    "global _start|_start: pusha|%ifnidn __OUTPUT_FORMAT__, elf32|%error wide|%endif|$exit_7"

# `bits 32` needs no note.
lines said.asm "bits 32|global _start|_start: push eax|$exit_7"
gives 7 "$ASM" link said.asm
assert_prints "" "$ASM" check said.asm

# The check is by the 32-bit convention, and errors are those of 32-bit code.
lines unsaved.asm "global f|f: mov esi, [esp+4]|ret"
assert_refuses "check-preserve" "$ASM" check unsaved.asm
lines wrong.asm "global _start|_start: push eax|mov eax, bx"
assert_refuses "wrong.asm:3" "$ASM" link wrong.asm -o program
assert_equal 1 "$(grep -c error: <<<"$OUTPUT")"

# wide TEXT: it stays 64-bit, and exits with 7.
wide() {
    lines a.asm "$1"
    gives 7 "$ASM" link a.asm
    assert_equal ELF64 "$(class_of program)"
}
wide "global _start|_start: $exit_7|mov rax, 1"
wide "global _start|_start: $exit_7|mov r8d, 1"
wide "global _start|_start: $exit_7|cdqe"
wide "global _start|_start: $exit_7|cvtsi2sd xmm0, qword [ebx]"
wide "global _start|_start: $exit_7|xorps xmm8, xmm8"
wide "global _start|_start: $exit_7|syscall"
wide "bits 64|global _start|_start: $exit_7"
wide "global _start|_start: jmp [next]|on: $exit_7|section .data|next: dq on"
wide "global _start|_start: times 0 push eax|mov eax, 60|mov edi, 7|syscall"
wide "global _start|extern toupper|_start: mov edi, 7|call toupper|mov ebx, eax|mov eax, 1|int 0x80"
wide "global main|main: mov eax, 7|ret"
wide "global main|extern exit|main: mov ebp, seven|mov edi, [ebp]|push 0|call exit|seven: dd 7"
lines library.asm "global quit|quit: $exit_7"
assert_prints "" "$ASM" link -shared library.asm -o library.so
assert_equal ELF64 "$(class_of library.so)"

# A 64-bit register, before it or after, leaves `push eax` an error.
for text in "push eax|mov rax, 1" "mov rax, 1|push eax" "push eax|mov rax, ebx"; do
    lines mixed.asm "global _start|_start: $text"
    for verb in link check; do
        assert_refuses "'push' cannot take 'eax' in 64-bit mode" "$ASM" $verb mixed.asm
        assert_lacks "taken as" "$OUTPUT"
    done
done

# -f and plain assembling go by no clues.
lines push.asm "global _start|_start: push eax|$exit_7"
assert_refuses "in 64-bit mode" "$ASM" link -f elf64 push.asm
assert_refuses "in 64-bit mode" "$ASM" check -f elf64 push.asm
assert_refuses "assemble with -f elf32" "$ASM" push.asm -o push.o
assert_prints "" "$ASM" library.asm -o library.o
assert_equal ELF64 "$(class_of library.o)"

# Of several sources, one with no clue follows the rest, and there is one note.
lines start.asm "global _start|extern seven|_start: call seven|mov ebx, eax|mov eax, 1|int 0x80"
lines plain.asm "global seven|seven: mov eax, 7|ret"
lines pushing.asm "global seven|seven: push 7|pop eax|ret"
lines long.asm "global seven|seven: mov rax, 7|ret"
assert_status 7 "$ASM" run plain.asm start.asm
assert_equal "start.asm:6: note: taken as 32-bit code (-f elf32), since this line uses 'int 0x80'" \
    "$OUTPUT"
assert_status 7 "$ASM" run start.asm pushing.asm
assert_contains "pushing.asm:3: note" "$OUTPUT"
assert_equal 1 "$(wc -l <<<"$OUTPUT")"
gives 7 "$ASM" link start.asm long.asm
assert_equal ELF64 "$(class_of program)"
assert_refuses "push.asm:2:14: error" "$ASM" link push.asm long.asm
lines lost.asm '%include "nowhere.inc"'
assert_refuses "nowhere.inc" "$ASM" link push.asm lost.asm
assert_equal 1 "$(grep -c error: <<<"$OUTPUT")"

# An object decides, either way.
for bits in 32 64; do
    "$ASM" -f elf$bits plain.asm -o plain.o
    gives 7 "$ASM" link start.asm plain.o
    assert_equal ELF$bits "$(class_of program)"
done

# A pipe can be read only once.
assert_status 7 "$ASM" run - < <(cat push.asm)
assert_status 7 "$ASM" run <(cat start.asm) <(cat plain.asm)

# For Windows, the same clues choose win32, and so does a stdcall name.
lines window.asm "global _main|extern _ExitProcess@4|_main: push 7|call _ExitProcess@4"
assert_prints "window.asm:4: note: taken as 32-bit code (-f win32), since this line calls a stdcall function" \
    "$ASM" link window.asm -o guessed.exe
mkdir named.d
assert_prints "" "$ASM" link -f win32 window.asm -o named.d/guessed.exe
cmp guessed.exe named.d/guessed.exe

# C must be compiled first, for the width of the rest.
code driver.c "int main(void) { return 0; }"
assert_refuses "run 'gcc -m32 -c driver.c', and give 'driver.o' in its place" \
    "$ASM" run driver.c pushing.asm
assert_equal 1 "$(grep -c error: <<<"$OUTPUT")"
assert_refuses "run 'gcc -c driver.c'" "$ASM" run long.asm driver.c
assert_refuses "run 'i686-w64-mingw32-gcc -c driver.c'" "$ASM" link pushing.asm driver.c -o a.exe
