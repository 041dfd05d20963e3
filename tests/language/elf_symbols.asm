; formats: elf64 elfx32
default rel
extern outside, optional:weak
global code:function hidden (code.end - code), table:data protected 16, spare:weak, counter
common block 100:32
section .text
code:   call outside wrt ..plt
        call optional
        mov rax, [outside wrt ..got]
        mov rax, [table wrt ..got]
        mov rax, [counter wrt ..gottpoff]
        lea rax, [table + 8]
        mov dword [table], 1
        mov eax, table wrt ..sym
        mov eax, [abs table + 4]
        mov eax, [fs:0x28]
        push table
        mov eax, [rbx + 8 wrt ..plt]
.end:
section .data align=32
table:  dd code, outside - $, code - $, table + 4 wrt ..sym
spare:  dw outside
section .rodata.str merge strings
        db "text", 0
section .constants merge dword*2
section .init_array
section .tbss
counter: resd 1
section .custom nobits write align=64
section .note.mine note
osabi 3
