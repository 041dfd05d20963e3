; What is hard to write back as a source, for any object format.
%assign ELF %isidn(%substr(%str(__?OUTPUT_FORMAT?__), 1, 3), "elf")

%ifdef DOTTED
.before_any_label equ 7
%endif
constant equ -2
extern outside, $section
required unused
global $rax, table
common shared 24

section .text
$rax:
    jmp near .far
    jz short $ + 4
    add ecx, strict dword 1
    {vex3} vpxor xmm0, xmm1, xmm2
    {evex} vaddps xmm0, xmm1, [byte eax + 0]
    mov ecx, [dword ebx + 1]
    lea eax, [nosplit ecx*2]
    db 0x8b, 0xc1                   ; the other mov
    db 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
    call outside + 3
    call $section
    mov eax, [ecx + ebx + table + 4]
    mov eax, zeros - 16
    mov ecx, outside - $
    mov dword [ebx + text], table
inside equ $ + 2
    mov eax, outside
    db 0xe8                         ; runs into a label
.far:
    db 0x0f
    dd outside                      ; in no operand
%if __?BITS?__ == 64
    cmp dword [rel text + 1], 0x12345
    lea rax, [rel .far]
    mov rax, [rbx*8 + table]
%endif
    ret
past_the_end equ $ + 100

section .data align=64
table:
    dd $rax.far - table, $rax.far - $ + 1, shared, $$ + 2
text:
    db `a "quoted"; 100% text\r\n`, 0, 0xff
    times 40 db 0x55

section .bss
    resb 3
zeros:
    resq 100

%if ELF
global sized:function protected 1, loose:data weak 4
static private:function
extern maybe:weak, _GLOBAL_OFFSET_TABLE_
common aligned 64:32
section .text.more progbits alloc exec align=2
sized:
    ret
section .text.most progbits alloc exec align=2
private:
    call sized wrt ..plt
    call maybe wrt ..plt
    dd loose + 1 wrt ..sym
%if __?BITS?__ == 64
    mov rax, [rel loose wrt ..got]
    mov rax, [rel counter wrt ..gottpoff]
%else
    add ebx, _GLOBAL_OFFSET_TABLE_ + $$ - private wrt ..gotpc
    mov eax, [ebx + loose wrt ..got]
    lea eax, [ebx + text wrt ..gotoff]
    mov eax, [counter wrt ..tlsie]
%endif
section .text.more
loose:
    dd 0x90909090
section .tdata
global counter
counter:
    dd 1
section .rodata.words merge dword
    dd 1, 2
%else
section .text$once code comdat=2:once
global once
once:
    ret
section .rdata
%ifidn __?OUTPUT_FORMAT?__, win64
    dd once wrt ..imagebase
%endif
export table
%endif
