# The types and sizes of symbols, as gdb and valgrind take them, and that programs link as they
# would without.
. "$(dirname "$0")/lib.sh"
need cc gdb valgrind readelf

cp "$PROGRAMS/variables.asm" .

# kinds FILE NAME...: as in "OBJECT:4 FUNC:12", from the last table of symbols that has each name.
kinds() {
    local name
    for name in "${@:2}"; do
        readelf -sW "$1" | awk -v name="$name" '$8 == name { kind = $4 ":" $3 } END { print kind }'
    done | xargs
}

names=(count array main bump bump.done table)
"$ASM" -g variables.asm -o debug.o
"$ASM" link variables.asm -o linked
for file in debug.o linked; do
    assert_equal "OBJECT:4 OBJECT:6 FUNC:12 FUNC:7 NOTYPE:0 OBJECT:8" "$(kinds $file "${names[@]}")"
    # Or else perf would name the label, and not its function.
    assert_contains HIDDEN "$(readelf -sW $file | grep bump.done)"
done
"$ASM" --unwind variables.asm -o plain.o
assert_equal "NOTYPE:0 NOTYPE:0 NOTYPE:0" "$(kinds plain.o count main table)"
"$AS_NASM" -f elf64 -g variables.asm -o as_nasm.o
assert_equal "OBJECT:4 NOTYPE:0 NOTYPE:0 OBJECT:4" "$(kinds as_nasm.o count array main table)"

lines included.asm 'section .data|first: incbin "variables.asm", 0, 8|second: dd 1'
"$ASM" -g included.asm -o included.o
assert_equal '"; A vari" 1' "$(printed included.o "p first" "p second")"

cc debug.o -o gnu
assert_shows_variables gnu
for format in elf64 elf32; do
    "$ASM" link -g -f $format variables.asm -o ours
    assert_shows_variables ours
    session=$(debug ours "break main" run "set var count = 6" "watch count" continue delete continue)
    assert_contains $'Old value = 6\nNew value = 7\nbump ()' "$session"
    assert_contains "exited with code 07" "$session"
done

# valgrind names only what has a size. The symbols are enough.
lines reads.asm "global main|extern malloc|main: push rax|mov edi, 4|call malloc|call peek|pop rcx\
|xor eax, eax|ret|peek: nop|.again: mov eax, [rax+4]|mov [rel seen], eax|ret|section .bss|seen: resd 1"
"$ASM" link reads.asm -o reads
assert_status 0 valgrind -q ./reads
assert_equal "peek main" "$(grep -A2 'Invalid read' <<<"$OUTPUT" | awk 'NR > 1 { print $4 }' | xargs)"

# A program can use a library's constants and its code, even code that is spelt with db.
lines library.asm "global limit, total, spelt, plain|section .rodata|limit: dd 30|section .data\
|total: dd 0|section .text|plain: mov eax, 5|ret|spelt: db 0xb8, 7, 0, 0, 0, 0xc3"
lines user.asm "global main|extern limit, spelt, plain|main: push rbx|mov ebx, [limit]|call plain wrt ..plt\
|add ebx, eax|mov eax, spelt|call rax|add eax, ebx|pop rbx|ret"
"$ASM" link -shared library.asm -o library.so
"$ASM" link user.asm ./library.so -o user
assert_status 42 ./user

# But it does not take a copy of a variable, which the library's own code would not see.
lines taker.asm "global main|extern total|main: mov eax, [total]|ret"
assert_refuses "global total:data SIZE" "$ASM" link taker.asm ./library.so -o taker
assert_equal "OBJECT:4" "$(kinds library.so total)"
