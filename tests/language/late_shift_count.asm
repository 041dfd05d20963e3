; formats: bin
; The 8086 shifts only by 1, so these assemble only once their counts are known.
        cpu 8086
        jmp over
        shl ax, ONE
        rol byte [bx+di], last - over
over:   nop
last:
ONE     equ 1
