; Exits with what `value` returns, and needs no library.
        extern value
        global _start
        section .text
_start: call value
%if __?BITS?__ == 64
        mov edi, eax
        mov eax, 60
        syscall
%else
        mov ebx, eax
        mov eax, 1
        int 0x80
%endif
