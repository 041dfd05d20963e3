; formats: elf32
extern _GLOBAL_OFFSET_TABLE_, outside, thread_local
global value:data 4
start:  call .base
.base:  pop ebx
        add ebx, _GLOBAL_OFFSET_TABLE_ + $$ - .base wrt ..gotpc
        lea eax, [ebx + hidden wrt ..gotoff]
        mov eax, [ebx + value wrt ..got]
        mov eax, [ebx + outside wrt ..got]
        mov eax, [thread_local wrt ..tlsie]
        lea eax, [ebx + hidden - $$]
        call outside wrt ..plt
section .data
hidden: dd start
value:  dd value wrt ..sym
