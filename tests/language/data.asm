; formats: bin elf32
[warning -zeroing]
        db (44), %(44, 55), %('XX', 'YY'), ('A'), ?
        db 3 dup (33), 2 dup (1, 2), 35, 0 dup (9), 2 dup 'ab'
        db 2 dup dword (?, word 1, 2), word 3
        dw byte (?, 44), 2 dup (0xcc, 2 dup byte ('PQR'), ?)
here:   dd 2 dup (here, $ - here), here
        db 1,
        times 3 db $ - $$
        times 2 dd here + 1
        times 0 dd here
        times 2 rep movsb
        rep times 2 stosb
        times after - before db 7
before: resb size
after:  resw 2
size    equ 3
        incbin "included.inc", 2, 5
        times 2 incbin "included.inc", 40
        incbin "included.inc", 100000

struc point
.x:     resw 1
        alignb 4
.y:     resd 1
.name:  resb 6
endstruc

struc frame, -16
.saved: resq 1
.count: resd 1
endstruc

origin: istruc point
        at point.x, dw 1
        at .y, dd 2
        at point.name
            db "abc"
        iend
        dd point_size, frame.count, frame_size

absolute 0x400
port:   resw 4
flags:  resb 1
absolute origin
overlay: resd 2
second: resd 1
section .text
        dd flags, second
        align 8, db 0xcc
        align 16
section .bss
        resb 3
        alignb 8
buffer: resz 1
        rest 2
        dq 2 dup (?)
section .data
        dd buffer
