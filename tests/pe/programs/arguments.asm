; Prints its arguments through a thunk and through a slot, and returns how many there are.
default rel
extern printf, __imp_puts
global main

section .data
format:  db "%d arguments", 10, 0
pointer: dq format

section .text
main:
    push    rbx
    push    rsi
    sub     rsp, 40
    mov     ebx, ecx
    mov     rsi, rdx
    mov     rcx, [pointer]
    lea     edx, [rbx - 1]
    call    printf
.next:
    add     rsi, 8
    mov     rcx, [rsi]
    jrcxz   .done
    call    [__imp_puts]
    jmp     .next
.done:
    lea     eax, [rbx - 1]
    add     rsp, 40
    pop     rsi
    pop     rbx
    ret
