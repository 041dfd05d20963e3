; Asks Windows for each function's entry in .pdata, where they are listed backwards.
default rel
extern RtlLookupFunctionEntry, printf
global main

%assign COUNT 5

section .text
%assign i 0
%rep COUNT
    align 16
function%[i]: ret
%assign i i + 1
%endrep

main:
    push    rbx
    push    rsi
    sub     rsp, 56
    xor     ebx, ebx
    lea     rsi, [function0]
.next:
    mov     rcx, rsi
    lea     rdx, [rsp + 32]
    xor     r8d, r8d
    call    RtlLookupFunctionEntry
    test    rax, rax
    setnz   al
    add     bl, al
    add     rsi, 16
    lea     rax, [main]
    cmp     rsi, rax
    jb      .next
    lea     rcx, [format]
    mov     edx, ebx
    call    printf
    xor     eax, eax
    add     rsp, 56
    pop     rsi
    pop     rbx
    ret

section .rdata
format: db "found %d", 10, 0

section .xdata
leaf: db 1, 0, 0, 0

section .pdata
%rep COUNT
%assign i i - 1
    dd function%[i] wrt ..imagebase, (function%[i] + 1) wrt ..imagebase, leaf wrt ..imagebase
%endrep
