; Two files that call each other. This one has the entry point and does the printing.
;
;     asm run main.asm count.asm
;
; A label belongs to its file unless it is declared `global`. Another file then names it in
; `extern`, and the linker fills in the address.

default rel
extern count_down                   ; in count.asm
global _start, print_digit

SYS_WRITE equ 1
SYS_EXIT  equ 60
STDOUT    equ 1

section .data
line:   db "?", 10
.length equ $ - line

section .text
_start:
    mov     edi, 3
    call    count_down

    mov     eax, SYS_EXIT
    xor     edi, edi
    syscall

; Prints the digit in edi on a line of its own.
print_digit:
    add     edi, '0'
    mov     [line], dil
    mov     eax, SYS_WRITE
    mov     edi, STDOUT
    lea     rsi, [line]
    mov     edx, line.length
    syscall
    ret
