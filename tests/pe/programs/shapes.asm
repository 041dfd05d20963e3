; A DLL whose answers depend on its entry point having run and on its pointers being relocated.
default rel
global DllMain, area, corners, hidden
export area
export corners

section .data
corners: dd 4
scale:   dd 0
pointer: dq scale

section .text
DllMain:
    mov     rax, [pointer]
    mov     dword [rax], 1
    mov     eax, 1
    ret

area:
    mov     rax, [pointer]
    mov     eax, [rax]
    imul    eax, ecx
    imul    eax, edx
hidden:
    ret
