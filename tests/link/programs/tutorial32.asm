        extern printf, fputs, puts, stdout, atexit
        global main

        section .data
format: db "%d arguments", 10, 0
first:  db "first", 10, 0
last:   db "last", 0

        section .text
main:   sub esp, 12
        mov dword [esp], first
        mov eax, [stdout]
        mov [esp + 4], eax
        call fputs
        mov dword [esp], goodbye
        call atexit
        mov dword [esp], format
        mov eax, [esp + 16]
        mov [esp + 4], eax
        call printf
        add esp, 12
        xor eax, eax
        ret

goodbye:
        sub esp, 8
        push last
        call puts
        add esp, 12
        ret
