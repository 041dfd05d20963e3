; Written as tutorials are: plain calls, absolute addresses, and libc's data and functions by name.
        extern printf, fputs, puts, stdout, environ, setenv, realpath, atexit
        global main

        section .data
format: db "%d %s %s %s", 10, 0
table:  dq 10, 20, 30
first:  db "first", 10, 0
last:   db "last", 0
name:   db "ADDED", 0
root:   db "/.", 0

        section .text
main:   push rbx
        push r12
        push r13
        mov r12, [rsi + 8]
        mov edi, first
        mov rsi, [stdout]
        call fputs
        mov edi, goodbye
        call atexit
        mov edi, name           ; libc changes its own `__environ`, which must be our `environ`
        mov esi, last
        mov edx, 1
        call setenv
        mov edi, root           ; the oldest version of realpath refuses a null buffer
        xor esi, esi
        call realpath
        mov r8, rax
        mov rax, [environ]
        mov rcx, [rax]
        mov ebx, 2
        mov edi, format
        mov rsi, [table + rbx*8]
        mov rdx, r12
        xor eax, eax
        call printf
        mov eax, 7
        pop r13
        pop r12
        pop rbx
        ret

goodbye:
        mov edi, last
        mov rax, puts
        jmp rax
