; formats: elf64 bin
; A local name used above the first label is found under the last one.
        bits 64
        lea rsi, [rel .table]
        jmp .table
first:  nop
.table: db 1
last:   nop
.table: db 2
