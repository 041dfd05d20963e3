; The other half of main.asm: it is called from there, and calls back.

extern print_digit
global count_down

section .text

; Prints each digit from edi down to 1.
count_down:
    push    rbx                     ; a function must give rbx back as it found it,
    mov     ebx, edi                ; so a counter there survives the calls
.next:                              ; a label with a dot belongs to the label before it
    mov     edi, ebx
    call    print_digit
    dec     ebx
    jnz     .next
    pop     rbx
    ret
