; A boot sector: 512 bytes that a PC runs with no operating system, in 16-bit mode.
;
;     asm boot.asm -o boot.img
;     qemu-system-i386 -nographic -nic none -drive format=raw,file=boot.img
;
; It passes arguments on the stack, and the function finds them through bp.

bits 16
org 0x7c00                          ; where the BIOS loads the sector

start:
    xor     ax, ax                  ; the BIOS promises nothing about the segment registers
    mov     ds, ax
    mov     ss, ax
    mov     sp, start               ; the stack grows down from just below the code

    push    message.length          ; the last argument first
    push    message
    call    print

    mov     ah, 0x86                ; ask the BIOS to wait
    mov     cx, 500_000 >> 16       ; for cx:dx microseconds
    mov     dx, 500_000 & 0xffff
    int     0x15

    mov     ax, 0x5307              ; and then to switch off
    mov     bx, 1                   ; every device
    mov     cx, 3                   ; altogether
    int     0x15
.halt:                              ; in case it will not
    hlt
    jmp     .halt

; print(text, length) leaves every register and flag as it found it. Its frame:
;
;     [bp + 6]    length
;     [bp + 4]    text
;     [bp + 2]    the address to return to
;     [bp]        the caller's bp
print:
    push    bp
    mov     bp, sp
    pushf                           ; the flags
    pusha                           ; all eight general registers

    mov     si, [bp + 4]
    mov     cx, [bp + 6]
    cld                             ; make lodsb go forward
    jcxz    .done
.next:
    lodsb                           ; al = [si], and si moves on
    mov     ah, 0x0e                ; the BIOS writes the character in al
    xor     bx, bx                  ; on the first page of the screen
    int     0x10
    loop    .next
.done:
    popa
    popf
    pop     bp
    ret     4                       ; take the arguments off too

message:    db "Hello from the boot sector!", 13, 10
.length     equ $ - message

    times 510 - ($ - $$) db 0       ; $$ is the start of the section
    dw      0xaa55                  ; the mark of a sector that can be booted
