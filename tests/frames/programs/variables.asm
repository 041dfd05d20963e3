; A variable of each kind, for debuggers to print. It exits with `count`, after adding 1 to it.
%ifidn __?OUTPUT_FORMAT?__, win32
    %define main _main
%endif
%if __?BITS?__ == 64
    default rel
%endif
global main, array

section .data
count:      dd 41
message:    db "Hello, "
            db "world", 10, 0
            align 8
array:      dw 1, -2, 3
            align 8, db 0
big:        dq 1 << 40
half:       dd 0.5
pi:         dq 3.25
wide:       dt 1.5, 2.5
point:
.x:         dd 3
.y:         dd 4

section .bss
flag:       resb 1
            alignb 4
room:       resd 3

section .text
main:
    call    bump
    mov     eax, [count]
    ret

bump:
    inc     dword [count]
.done:
    ret

table:      dd 7, 8
