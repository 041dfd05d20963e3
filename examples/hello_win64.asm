; Hello, world, for 64-bit Windows, which has one convention for every function.
;
;     asm -f win64 hello_win64.asm -o hello_win64.obj
;     asm link hello_win64.obj -o hello_win64.exe
;
; The first arguments go in rcx, rdx, r8 and r9. The caller also leaves 32 bytes of "shadow space"
; at the top of the stack, where the function may store those four. As on Linux, the stack pointer
; must be a multiple of 16 at every call.

default rel
extern printf
extern Sleep
global main

section .rdata
format: db "Hello, %s!", 10, 0
name:   db "win64", 0

section .text
main:
    sub     rsp, 32 + 8             ; the shadow space, and 8 to match the return address

    lea     rcx, [format]
    lea     rdx, [name]
    call    printf

    mov     ecx, 10                 ; milliseconds
    call    Sleep                   ; one shadow space serves every call

    xor     eax, eax
    add     rsp, 32 + 8
    ret
