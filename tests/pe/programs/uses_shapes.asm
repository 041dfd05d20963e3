default rel
extern printf, area, __imp_corners
global main

section .rdata
format: db "area %d, corners %d", 10, 0

section .text
main:
    sub     rsp, 40
    mov     ecx, 6
    mov     edx, 7
    call    area
    lea     rcx, [format]
    mov     edx, eax
    mov     r8, [__imp_corners]
    mov     r8d, [r8]
    call    printf
    xor     eax, eax
    add     rsp, 40
    ret
