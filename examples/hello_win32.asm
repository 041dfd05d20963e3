; Hello, world, for 32-bit Windows, with a call in each of its two conventions.
;
;     asm -f win32 hello_win32.asm -o hello_win32.obj
;     asm link hello_win32.obj -o hello_win32.exe
;
; Both push the arguments from last to first. They differ in who takes them off again:
;
;     cdecl     the caller; the name is _name          the C library
;     stdcall   the function; the name is _name@BYTES  the Windows API

extern _printf
extern _Sleep@4
global _main

section .rdata
format: db "Hello, %s!", 10, 0
name:   db "win32", 0

section .text
_main:
    push    name
    push    format
    call    _printf
    add     esp, 8                  ; cdecl: only the caller knows how many it pushed

    push    10                      ; milliseconds
    call    _Sleep@4                ; stdcall: it ends with `ret 4`

    xor     eax, eax
    ret
