# Each kind of finding, and its near twins that must not fire.
. "$(dirname "$0")/lib.sh"

format=elf64

# The source starts on line 2.
source_is() {
    lines t.asm "extern printf, puts, exit, fflush, setvbuf, other, _Sleep@4|$1"
}

# finds LINE CLASS PART SOURCE: it is the only finding.
finds() {
    source_is "$4"
    assert_refuses "$3" "$ASM" check -f $format t.asm
    assert_equal "$1 $2" "$(sed -nE 's/^t.asm:([0-9]+):.* warning: .*check-(.*)\]$/\1 \2/p' <<<"$OUTPUT")"
}

passes() {
    source_is "$1"
    assert_status 0 "$ASM" check -f $format t.asm
    assert_lacks warning "$OUTPUT"
}

F="global f|f: "

# Alignment
finds 3 align "8 for the return address + 0 pushed or reserved = 8 bytes" "${F}call puts|ret"
assert_contains "'sub rsp, 8'" "$OUTPUT"
passes "${F}push rax|call puts|pop rcx|ret"
finds 5 align "+ 16 pushed" "${F}push rbx|push rbp|call [rel puts wrt ..got]|pop rbp|pop rbx|ret"
finds 7 align "since it was aligned" "${F}push rbp|mov rbp, rsp|and rsp, -32|push rax|call puts|leave|ret"
passes "${F}push rbp|mov rbp, rsp|sub rsp, rdi|call puts|leave|ret"
finds 6 align "8 left over by the caller" "${F}call g|ret|g: push rax|call puts|pop rax|ret"
assert_contains "t.asm:3:1: note: align the stack at this call of 'g'" "$OUTPUT"
passes "${F}call g|ret|g: call puts|ret"
finds 4 align "since the program started" "global _start|_start: push rax|call exit"
passes "global _start|_start: call exit"

# Balance
finds 4 balance "8 bytes still on the stack" "${F}push rbx|ret"
finds 4 balance "8 bytes too many" "${F}pop rax|ret"
finds 4 balance "8 bytes still" "${F}push rbx|jmp puts"
passes "${F}push rbx|jmp exit"
passes "${F}push rbx|pop rbx|ret"
passes "${F}lea rax, [rel g]|push rax|ret|g: ret"
finds 6 balance "'g' leaves" "${F}call g|ret|g: sub rsp, 8|ret"
passes "${F}call g|ret|g: add rsp, 8|ret"
finds 5 balance "with 0 and with 8 bytes" "${F}jz .a|push rax|.a: nop|ret"
finds 3 balance "with 0 and with 8 bytes" "${F}push rax|dec ecx|jnz f|ret"
passes "${F}push rbp|mov rbp, rsp|jz .a|push rax|.a: leave|ret"
passes "${F}jz .a|push rax|.a: jz .b|pop rax|.b: ret"
passes "${F}jz .a|push rax|.a: jz .b|pop rax|ret|.b: ret"
passes "${F}nop|.a: push rax|dec ecx|jnz .a|.b: pop rax|dec edx|jnz .b|ret"
passes "${F}mov ecx, 4|.a: push rax|dec ecx|jnz .a|add rsp, 32|ret"
passes "${F}jz .a|push rax|call other|.a: ret"
passes "${F}push rax|call other|called_back: jz .a|nop|.a: ret"
finds 5 balance "8 bytes still" "${F}push rax|call other|.done: ret"
passes "global f, g|f: push rbx|call rax|g: pop rbx|ret"
passes "global f, g|f: push rbx|g: pop rbx|ret"

# What a callee preserves
finds 4 preserve "returns with rbx changed" "${F}mov ebx, 1|ret"
assert_contains "t.asm:3:1: note: push rbx" "$OUTPUT"
passes "${F}push rbx|mov ebx, 1|pop rbx|ret"
passes "${F}mov rcx, rbx|mov ebx, 1|mov rbx, rcx|ret"
passes "${F}mov [rdi], rbx|mov ebx, 1|mov rbx, [rdi]|ret"
passes "${F}movq xmm0, rbx|cpuid|movq rbx, xmm0|ret"
passes "${F}xchg rbx, rsi|cpuid|xchg rbx, rsi|ret"
passes "${F}add rbx, 8|sub rbx, 8|mov esi, 1|ret"
passes "${F}push rbx|call g|pop rbx|ret|g: mov ebx, 1|ret"
passes "global f, g|f: push rbx|call g|pop rbx|ret|g: mov ebx, 1|ret"
passes "global f:function internal|f: mov ebx, 1|ret"
finds 4 preserve rbx "${F}cpuid|ret"
finds 5 preserve r12 "${F}jz .a|xor r12d, r12d|.a: ret"
finds 4 preserve rbx "${F}call g|ret|g: mov ebx, 1|ret"
finds 7 preserve "reverse order" "${F}push rbx|push rbp|pop rbx|pop rbp|ret"
finds 5 preserve "direction flag" "${F}std|rep movsb|ret"
passes "${F}std|rep movsb|cld|ret"
passes "${F}pushfq|std|popfq|ret"
passes "${F}xorps xmm6, xmm6|ret"

# Variadic calls
finds 4 varargs "al is not set" "${F}push rbx|call printf|pop rbx|ret"
finds 5 varargs "al is not set" "${F}push rbx|call puts|call printf wrt ..plt|pop rbx|ret"
passes "${F}push rbx|mov al, 1|call printf|pop rbx|ret"
passes "${F}xor eax, eax|call g|ret|g: call printf|ret"

# What a call destroys
finds 6 clobber "rcx is read here" "${F}push rbx|mov ecx, 9|.a: call puts|loop .a|pop rbx|ret"
assert_contains "t.asm:5:1: note: set rcx again" "$OUTPUT"
passes "${F}mov ecx, 9|.a: push rcx|call puts|pop rcx|loop .a|ret"
finds 5 clobber "rdi is read" "${F}push rbx|call other|mov rax, [rdi]|pop rbx|ret"
finds 4 clobber "rsi is read" "${F}call g|add eax, esi|ret|g: call puts|ret"
finds 5 clobber "xmm3 is read" "${F}push rbx|call puts|addsd xmm0, xmm3|pop rbx|ret"
passes "${F}push rbx|call puts|xor ecx, ecx|add ecx, eax|add ecx, edx|cvtsi2sd xmm3, ecx|pop rbx|ret"
finds 7 clobber "below the stack pointer" \
    "${F}push rbp|mov rbp, rsp|mov [rbp-20], edi|call puts|mov eax, [rbp-20]|leave|ret"
passes "${F}push rbp|mov rbp, rsp|sub rsp, 32|mov [rbp-20], edi|call puts|mov eax, [rbp-20]|leave|ret"
passes "${F}push rbp|mov [rsp-20], edi|call puts|mov [rsp-20], eax|add eax, [rsp-20]|pop rbp|ret"
finds 5 clobber "below the stack pointer" "${F}mov [rsp-8], rdi|call g|mov rax, [rsp-8]|ret|g: ret"

# Ways out
S="global _start|_start: "
finds 4 exit "'_start' returns" "${S}nop|ret"
passes "${S}mov eax, 60|syscall"
passes "${S}push 60|pop rax|syscall"
passes "${S}call g|g: mov eax, 231|syscall"
finds 4 exit "runs off the end of section .text" "${S}mov eax, 1|syscall"
finds 4 exit "runs off the end" "${S}mov eax, 1|syscall|text: db 'hello'"
finds 4 exit "runs off the end" "${F}push rax|call puts"
passes "${F}push rax|call other"
passes "${F}jmp f"
passes "${S}mov al, 60|syscall|unused: ret"
finds 5 exit "does not flush" "${S}call puts|mov eax, 60|syscall"
finds 4 exit "does not flush" "${S}call puts|call quit|quit: mov eax, 60|syscall"
passes "${S}call puts|call fflush|mov eax, 60|syscall"
passes "${S}call setvbuf|call puts|mov eax, 60|syscall"
passes "${S}call puts|call exit"

# Silence
passes "${F}|%pragma check skip_line|call puts|ret"
finds 6 align puts "${F}|%pragma check skip_line align|call puts|call puts|ret"
finds 5 align puts "${F}|%pragma check skip_line exit, clobber|call puts|ret"
passes "%macro two 0|call puts|call puts|%endmacro|${F}|%pragma check skip_line|two|ret"
finds 7 preserve "'g'" "global f, g|%pragma check skip_function preserve|f: cpuid|ret|g: cpuid|ret"
passes "[warning -check-preserve]|${F}cpuid|ret"

format=win64
finds 4 shadow "the return address is at rsp+8" "${F}push rax|call puts|pop rax|ret"
finds 5 shadow "the saved rbx is at rsp+16" "${F}push rbx|sub rsp, 16|call puts|add rsp, 16|pop rbx|ret"
passes "${F}sub rsp, 40|call printf|add rsp, 40|ret"
finds 4 align "= 40 bytes" "${F}sub rsp, 32|call puts|add rsp, 32|ret"
finds 5 preserve "rsi and xmm6 changed" "${F}xorps xmm6, xmm6|xor esi, esi|ret"
passes "${F}movups [rsp+8], xmm6|xorps xmm6, xmm6|movups xmm6, [rsp+8]|vzeroupper|ret"
passes "extern __chkstk|${F}mov eax, 8200|call __chkstk|sub rsp, rax|call puts|add rsp, 8200|ret"

format=win32
finds 3 balance "promises to remove 8 bytes" "global _f@8|_f@8: ret 4"
passes "global _f@8|_f@8: ret 8"
passes "${F}push 1|call _Sleep@4|ret"
finds 6 balance "4 bytes too many" "${F}push 1|call _Sleep@4|add esp, 4|ret"
passes "${F}push 1|call other|ret"
passes "${F}push 1|call g|ret|g: jz .a|push 1|call g|.a: ret 4"
finds 4 preserve esi "${F}xor esi, esi|ret"
passes "${F}pushad|xor esi, esi|popad|ret"

format=elf32
finds 4 align "4 for the return address + 4" "${F}push eax|call puts|pop eax|ret"
passes "${F}sub esp, 12|call printf|add esp, 12|ret"
finds 5 exit "does not flush" "${S}call puts|mov eax, 1|int 0x80"

# Linking warns as the checker does. Assembling says nothing, even with -g.
source_is "global main|main: mov r15d, 1|xor eax, eax|ret"
assert_prints "" "$ASM" -Werror -g t.asm
assert_status 0 "$ASM" link t.asm -o t
assert_contains "t.asm:5:1: warning: 'main' returns with r15 changed" "$OUTPUT"
assert_status 0 "$ASM" run t.asm
assert_contains "returns with r15 changed" "$OUTPUT"
assert_prints "" "$ASM" link -w-check t.asm -o t
assert_refuses "no calling convention" "$ASM" check -f bin "$ROOT/examples/boot.asm"

source_is "${F}push rbx|sub rsp, 16|call g|add rsp, 16|pop rbx|ret|g: push rbp|call puts|pop rbp|ret"
assert_prints "f (exported), t.asm:3
  frame: 24 bytes
  saves: rbx
  calls g at depth 24, t.asm:5
  unwind table: yes
g (local), t.asm:9
  frame: 8 bytes
  saves: rbp
  calls puts at depth 8, t.asm:10
  unwind table: yes" "$ASM" check --frames t.asm
