# The numbers and registers of Linux's system calls, and what `syscall` overwrites.
. "$(dirname "$0")/lib.sh"

S="section .data|text db 'hi', 10|section .text|global _start|_start: "
F="global f|f: "
EXIT="mov eax, 60|xor edi, edi|syscall"
EXIT_32="mov eax, 1|xor ebx, ebx|int 0x80"
ARGUMENTS="mov edi, 1|mov esi, text|mov edx, 3"
ARGUMENTS_32="mov ebx, 1|mov ecx, text|mov edx, 3"

# rcx and r11
finds_marked clobber "rcx is read here, but 'syscall' has overwritten it" "${S}mov ecx, 3|.a: mov eax, 39|syscall|loop .a ;!|$EXIT"
assert_contains "t.asm:8:1: note: 'syscall' always changes rcx and r11" "$OUTPUT"
finds_marked clobber "r11 is read" "${F}mov r11, rdi|mov eax, 39|syscall|mov rax, r11 ;!|ret"
finds_marked clobber "rcx is read" "${F}mov ecx, 3|mov eax, 39|syscall|rep stosb ;!|ret"
finds_marked clobber "rcx is read" "${S}mov ecx, 3|.a: call pid|dec ecx ;!|jnz .a|$EXIT|pid: mov eax, 39|syscall|ret"
finds_marked clobber "rsi is read" "${F}push rax|call other|mov eax, 39|syscall|mov eax, esi ;!|pop rcx|ret"
assert_contains "t.asm:4:1: note: set rsi again" "$OUTPUT"
passes "${S}mov ecx, 3|.a: push rcx|mov eax, 39|syscall|pop rcx|loop .a|$EXIT"
passes "${S}mov ecx, 3|.a: mov eax, 20|int 0x80|loop .a|$EXIT"
passes "${F}mov eax, 39|syscall|mov eax, esi|add eax, r10d|ret"

# One mode's numbers or registers with the other's instruction
passes "${S}mov eax, 1|$ARGUMENTS|syscall|mov eax, 1|syscall|$EXIT"
passes "${S}mov eax, 4|$ARGUMENTS_32|int 0x80|$EXIT_32"
finds_marked syscall "4 is the 32-bit number of 'write', but to 'syscall' it means 'stat'" "${S}mov eax, 4|$ARGUMENTS_32|syscall ;!|$EXIT"
assert_contains "in 64-bit code, 'write' is number 1: use 'syscall', with the arguments in rdi, rsi" "$OUTPUT"
finds_marked syscall "32-bit number of 'write'" "${S}mov eax, 4|$ARGUMENTS|syscall ;!|$EXIT"
finds_marked syscall "in the registers of 'int 0x80'" "${S}mov eax, 1|$ARGUMENTS_32|syscall ;!|$EXIT"
finds_marked syscall "1 is the 32-bit number of 'exit'" "${S}mov eax, 1|xor ebx, ebx|syscall ;!"
finds_marked syscall "1 is the 64-bit number of 'write', but to 'int 0x80' it means 'exit'" "${S}mov eax, 1|$ARGUMENTS|int 0x80 ;!"
finds_marked syscall "in the registers of 'syscall'" "${S}mov eax, 4|$ARGUMENTS|int 0x80 ;!|$EXIT"
finds_marked syscall "60 is the 64-bit number of 'exit'" "${S}mov eax, 60|xor edi, edi|int 0x80 ;!"
passes "${S}mov ebx, 3|mov eax, 1|$ARGUMENTS|syscall|.a: mov eax, 1|syscall|dec ebx|jnz .a|$EXIT"
passes "${S}mov ebx, text|mov ecx, 7|mov eax, 39|syscall|$EXIT"
passes "${S}mov ebx, 5|mov ecx, 7|mov eax, 60|syscall"
passes "${S}mov edi, 1|mov esi, 2|mov edx, 3|$EXIT_32"
finds_marked syscall "fourth argument of 'wait4' in r10" "${F}xor ecx, ecx|mov eax, 61|syscall ;!|ret"
passes "${F}mov r10, rcx|mov eax, 61|syscall|ret"

# Addresses
for pointer in "mov rcx, rsp" "mov ecx, esp" "lea rcx, [rsp+8]"; do
    finds_marked syscall "'int 0x80' reads only ecx" "${S}mov eax, 4|mov ebx, 1|$pointer|mov edx, 2|int 0x80 ;!|$EXIT"
done
passes "${S}mov rsp, text|mov eax, 4|mov ebx, 1|mov rcx, rsp|mov edx, 2|int 0x80|$EXIT"
finds_marked argument "'write' needs an address, but is given what 'text' holds" "${S}mov eax, 1|mov edi, 1|movzx esi, byte [text]|syscall ;!|$EXIT"
finds_marked argument "is given the number 65" "${S}mov eax, 1|mov edi, 1|mov esi, 'A'|syscall ;!|$EXIT"
finds_marked string "reaches 'write' as a backslash" "${S/\'hi\', 10/\'hi\\n\'}mov eax, 1|$ARGUMENTS|syscall ;!|$EXIT"

format=elfx32
passes "${S}mov eax, 4|mov ebx, 1|mov ecx, esp|mov edx, 2|int 0x80|$EXIT"

format=elf32
passes "${S}mov eax, 4|mov ebx, 1|mov ecx, esp|mov edx, 2|int 0x80|$EXIT_32"
finds_marked syscall "'syscall' does not work in 32-bit code" "${S}$EXIT ;!"
finds_marked syscall "in 32-bit code, 'exit' is number 1" "${S}mov eax, 60|xor ebx, ebx|int 0x80 ;!"

# Windows has numbers of its own.
format=win64
passes "${F}mov eax, 4|mov edx, 3|mov ecx, 1|syscall|ret"
