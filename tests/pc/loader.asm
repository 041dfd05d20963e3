; Boots a .COM program on QEMU, with just enough of DOS for cases.inc: int 21h writes ds:dx to the
; debug port, and int 20h switches off. The program follows this sector on the disk.
bits 16
org 0x7c00

PROGRAM_SEGMENT equ 0x1000
DEBUG_PORT      equ 0xe9
EXIT_PORT       equ 0xf4

    xor     ax, ax
    mov     ds, ax
    mov     ah, 0x42                ; read the disk in dl
    mov     si, request
    int     0x13

    mov     al, 0xff                ; no device may interrupt
    out     0x21, al
    in      al, 0x92                ; close the A20 gate, so that addresses wrap at 1 MiB
    and     al, ~3
    out     0x92, al

    mov     word [0x20 * 4], switch_off
    mov     word [0x20 * 4 + 2], 0
    mov     word [0x21 * 4], write
    mov     word [0x21 * 4 + 2], 0
    jmp     PROGRAM_SEGMENT:0x100

write:
    mov     si, dx
    mov     dx, DEBUG_PORT
    rep outsb
    iret

switch_off:
    xor     al, al
    out     EXIT_PORT, al           ; QEMU exits with twice this, plus one

request:
    dw      16, 127                 ; the size of this request, and the sectors to read
    dw      0x100, PROGRAM_SEGMENT
    dq      1                       ; the first of them

    times 510 - ($ - $$) db 0
    dw      0xaa55
