# -l and -L, against NASM's own listing.
. "$(dirname "$0")/lib.sh"

printf '; included\n%%define ONE 1\n\tmov ebx, ONE\n' >one.inc
printf abcdefghijklmnopqrstuvwxyz >blob
cat >l.asm <<'END'
        default rel
        extern outside
%include "one.inc"
%define SUM(a,b) a+b
%assign n 2+3
%macro load 1-2 7
%%here: mov eax, %1 ; a comment
%if %2 == 7
        nop
%else
        int3
%endif
%endmacro
%macro quiet 0.nolist
        ret
        ret
%endmacro
start:  load 1
        load 2, 3
after:  quiet
        call outside
        jmp start
        lea rax, [text]
        mov rax, text
        mov dword [text], SUM(1,n)
%rep 2
        inc eax
%endrep
        align 16
        times 20 db 1, 2
%if 0
        dead
%endif
[list -]
        nop
[list +]
        section .data
text:   db "longer than a row of the listing", 10, \
           0
        dq text+1, outside
        incbin "blob"
struc pair
.first: resd 1
endstruc
        section .bss
        resb 4
        resq 100
END

list() {
    "$NASM" -f elf64 "$@" -l - | tr -s ' '
}
assert_contains $'\n 5 ;;; %define n 5\n' "$(list l.asm -Ls)"
assert_contains $'\n 4 ;;; %define SUM(a,b) a+b\n' "$(list l.asm -Ls)"
assert_contains '<1> ;;; mov ebx, 1' "$(list l.asm -Le)"
assert_contains $'\n 16 00000012 C3 <1> ret\n' "$(list l.asm -Lf)"
assert_contains '<res 800>' "$(list l.asm --pragma "list options +d")"
assert_contains '%imacro' "$(list l.asm -L+)"

printf '%%macro m 0\nmov al, 300\n%%endmacro\nm\n%%warning `a\\nb`\nbad bad\n' >messages.asm
assert_status 1 "$NASM" messages.asm -l messages.lst
assert_equal "4 warning: 5 warning: 6 error:" "$(awk '/\*\*\*/ { print $1, $3 }' messages.lst | xargs)"
assert_contains "warning: a b" "$(cat messages.lst)"

need nasm
for option in -Lw -Lm -Ld; do
    nasm -f elf64 l.asm $option -l nasm.lst
    "$NASM" -f elf64 l.asm $option -l asm.lst
    diff nasm.lst asm.lst
done
