# After every step, the registers in a trace are those that gdb sees.
. "$(dirname "$0")/../lib.sh"
need gdb jq

NAMES_64="rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip eflags"
NAMES_32="eax ebx ecx edx esi edi ebp esp eip eflags"

# Both programs must find the same stack. So gdb's too is named a.asm, has no environment, and is
# run by a path that is as long as asm's own /dev/fd/N.
lines wrapper.asm 'global _start|_start: mov eax, 59|lea rdi, [rel path]|lea rsi, [rel arguments]
    xor edx, edx|syscall|section .data|path: db "./program", 0|name: db "a.asm", 0|arguments: dq name, 0'
"$ASM" link -w-check wrapper.asm -o wrapper

# compare SOURCE FIRST_LABEL NAMES
compare() {
    local names=($3)
    cp "$1" a.asm
    env -i "$ASM" trace -q -w-check --json trace.json a.asm >trace.out
    jq -r '.registers | [.[]] | join(" ")' trace.json | sed '$d' >ours
    "$ASM" link -w-check -g a.asm -o program

    {
        echo "set exec-wrapper ./wrapper"
        echo "tbreak *$2"
        echo "run >gdb.out"
        # A call of a library is one step of a trace.
        jq -r "(if .call then \"nexti\" else \"stepi\" end), \"info registers $3\"" trace.json | head -n -2
    } >commands
    gdb -q -batch -x commands ./program 2>&1 |
        awk '/^[a-z0-9]+ +0x/ { print $2 }' | xargs -n ${#names[@]} >theirs
    assert_equal "$(wc -l <ours)" "$(wc -l <theirs)"
    (($(wc -l <ours) >= 7)) || fail "too few steps to compare"
    diff ours theirs
}

compare "$ROOT/examples/hello.asm" _start "$NAMES_64"
compare "$ROOT/examples/printf.asm" main "$NAMES_64"
compare "$ROOT/examples/factorial.asm" main "$NAMES_64"

lines digits.asm "bits 32|global _start|_start: mov eax, 90210|mov ebx, 10|xor esi, esi
    .next: xor edx, edx|div ebx|push edx|call add_digit|test eax, eax|jnz .next
    mov eax, 1|lea ebx, [esi - 12]|int 0x80
    add_digit: enter 0, 0|add esi, [ebp + 8]|leave|ret 4"
compare digits.asm _start "$NAMES_32"
