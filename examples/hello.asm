; Hello, world, with no library: the program talks to the Linux kernel itself.
;
;     asm run hello.asm
;
; A system call takes its number in rax and its arguments in rdi, rsi, rdx, r10, r8 and r9.

SYS_WRITE equ 1
SYS_EXIT  equ 60
STDOUT    equ 1

default rel                         ; address data relative to the instruction that uses it

section .rodata
message:    db "Hello, world!", 10  ; 10 is a newline
.length     equ $ - message         ; $ is the address of this line

section .text
global _start                       ; the kernel starts the program here
_start:
    mov     eax, SYS_WRITE          ; write(STDOUT, message, length)
    mov     edi, STDOUT
    lea     rsi, [message]
    mov     edx, message.length
    syscall

    mov     eax, SYS_EXIT           ; exit(0): nothing called _start, so it cannot return
    xor     edi, edi
    syscall
