; Recursion, with a stack frame for each call.
;
;     asm run factorial.asm
;
; A frame is a function's own part of the stack. rbp points at it for as long as the function runs:
;
;     [rbp + 8]   the address to return to, pushed by `call`
;     [rbp]       the caller's rbp, so the frames form a chain that a debugger can follow
;     [rbp - 8]   the first local variable

default rel
extern printf
global main

section .rodata
format: db "%lu! = %lu", 10, 0

section .text

; Returns the factorial of rdi in rax.
factorial:
    push    rbp
    mov     rbp, rsp
    sub     rsp, 16                 ; room for n, rounded up to keep the stack aligned

    mov     eax, 1
    cmp     rdi, 1
    jbe     .done

    mov     [rbp - 8], rdi          ; the call may change rdi, and each call has an n of its own
    dec     rdi
    call    factorial
    imul    rax, [rbp - 8]
.done:
    leave                           ; mov rsp, rbp and then pop rbp
    ret

main:
    push    rbp
    mov     rbp, rsp
    sub     rsp, 16

    mov     qword [rbp - 8], 5      ; for n = 5, 10, 15 and 20
.next:
    mov     rdi, [rbp - 8]
    call    factorial

    lea     rdi, [format]
    mov     rsi, [rbp - 8]
    mov     rdx, rax
    xor     eax, eax
    call    printf wrt ..plt

    add     qword [rbp - 8], 5
    cmp     qword [rbp - 8], 20
    jbe     .next

    xor     eax, eax
    leave
    ret
