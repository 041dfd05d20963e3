; Hello, world, through the C library.
;
;     asm run printf.asm
;
; On Linux a function takes its first arguments in rdi, rsi, rdx, rcx, r8 and r9, and returns its
; result in rax. The stack pointer must be a multiple of 16 at every call.

default rel
extern printf

section .rodata
format: db "Hello, %s! The answer is %d.", 10, 0    ; C's strings end with a zero
name:   db "printf", 0

section .text
global main                         ; the C library starts up, then calls main
main:
    sub     rsp, 8                  ; the call of main pushed 8 bytes: make it 16

    lea     rdi, [format]
    lea     rsi, [name]
    mov     edx, 42
    xor     eax, eax                ; printf wants the number of floating-point arguments in al
    call    printf wrt ..plt        ; plain `call printf` suits asm link; this form suits gcc too

    add     rsp, 8
    xor     eax, eax                ; main's result is the exit status
    ret
