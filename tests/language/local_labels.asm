; formats: elf64
; Local labels of one name under several parents, first by their short names alone and then in full.
first:  jmp .end
.end:   jmp .end
second: jmp .end
        dd .end, $.end
.end:   jmp first.end
        jmp third.end
third:
.end:   jmp second.end
