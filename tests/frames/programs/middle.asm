; void middle(void (*callback)(void)), with no frame pointer and no annotation.
global middle:function

section .text
middle:
    push rbx
    push rbp
    sub rsp, 24
    mov rbx, rdi
    mov ebp, 7
    call .helper
    add rsp, 24
    pop rbp
    pop rbx
    ret
.helper:
    push r12
    xor r12d, r12d
    call rbx
    pop r12
    ret
