%include "lines.inc"
global main, elsewhere

section .text
main:
    push rbx
    twice
    quietly
%rep 2
    inc eax
    dec eax
%endrep
    call elsewhere
    pop rbx
%line 100+1 other.c
    xor eax, eax
    ret

%line 19+1 lines.asm
section .more exec
elsewhere:
    nop
    ret
