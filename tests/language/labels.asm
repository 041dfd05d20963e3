; formats: elf64 elf32 win64
section .text
extern imported, unused, later_defined
required needed
global first, $eax, constant
static private
common shared 8
first:
.local: jmp .local
..@aside:
.other: jmp second.local
constant equ 5
.still_first:
second  nop
.local  nop
.equ    equ $
$eax:   call imported
nop:    jmp later_defined
private:
later_defined:
odd?name#$@~.: dd shared + 4, constant, first.still_first
twice:
twice:
same    equ 1
same    equ 1
