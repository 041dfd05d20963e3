; A function for C to call:  int64_t sum(const int32_t *numbers, size_t count)
;
;     cc -c main.c && asm link main.o sum.asm -o sum
;
; The arguments arrive in rdi and rsi, and the result leaves in rax. The function calls nothing and
; uses none of rbx, rbp and r12 to r15, which belong to the caller, so it needs no stack frame.

global sum:function (sum.end - sum) ; the type and size are for debuggers and profilers

section .text
sum:
    xor     eax, eax
    test    rsi, rsi
    jz      .done
.next:
    movsxd  rdx, dword [rdi + rsi * 4 - 4]  ; widen each number, keeping its sign
    add     rax, rdx
    dec     rsi
    jnz     .next
.done:
    ret
.end:
