# Each mistake in a Windows link is explained, and leaves no output.
# Runs only with --all.
. "$(dirname "$0")/lib.sh"
need clang x86_64-w64-mingw32-as

# using NAME [MAIN]: writes user.asm, whose main calls it.
using() {
    lines user.asm "global ${2:-main}|extern $1|${2:-main}: nop|call $1"
}

using TextOutA
refuses "user.asm:4: error: in 'main': undefined symbol 'TextOutA'" \
    "add that DLL, its .def file or its import library" -- -f win64 user.asm
using MessageBox
refuses "did you mean 'MessageBoxA'? user32.dll" -- -f win64 user.asm
using _printf
refuses "did you mean 'printf', without the underscore" -- -f win64 user.asm
using _ExitProcess@4
refuses "64-bit names are not decorated: write 'ExitProcess'" -- -f win64 user.asm
using _environ
refuses "it is data in msvcrt.dll" "mov rax, [rel __imp__environ]" -- -f win64 user.asm
using _sum@12 _main
lines sum.asm "global _sum@8|_sum@8: ret 8"
refuses "sum.asm defines '_sum@8'" "calling convention" -- -f win32 user.asm sum.asm
lines user.asm "global main|extern ExitProcess|main: call [rel ExitProcess]"
refuses "user.asm:3: error: in 'main': 'ExitProcess' is a function, not a pointer" \
    "call [__imp_ExitProcess]" -- -f win64 user.asm

"$ASM" -f win32 sum.asm -o narrow.obj
"$ASM" -f win64 sum.asm -o wide.obj
"$ASM" -f elf64 sum.asm -o elf.o
refuses "narrow.obj: error: this is 32-bit Windows code, but wide.obj is 64-bit" -- wide.obj narrow.obj
refuses "elf.o: error: this is 64-bit ELF code" -- wide.obj elf.o
refuses "-soname is for ELF" -- -shared -soname x wide.obj
refuses "for Windows programs only" -- --subsystem console elf.o
refuses "unknown subsystem 'dos'" -- --subsystem dos wide.obj

lines entry.asm "main: ret"
refuses "there is no entry point" "add 'global main'" -- -f win64 entry.asm
lines entry.asm "global _main|_main: ret"
refuses "there is no entry point" "'_main', with an underscore" -- -f win64 entry.asm
refuses "the entry point 'go' is not defined" -- -f win64 -e go entry.asm
lines entry.asm "global main|section .data|main: ret"
refuses "'main' is in section '.data', which is not executable" "'code' attribute" -- -f win64 entry.asm

lines low.asm "global start|start: mov eax, [value]|ret|section .data|value: dd 1"
for option in -shared -pie --subsystem=efi_application; do
    refuses "low.asm:2: error: in 'start': the address of 'value' may not fit in 32 bits" \
        "lea rax, [rel value]" -- -f win64 $option low.asm
done
refuses "out of range of a 32-bit field" -- -f win64 --image-base 0x80000000 low.asm
refuses "a multiple of 0x10000" -- -f win64 --image-base 0x401000 low.asm
lines huge.asm "global start|start: ret|section .bss|resb 1 << 31"
refuses "past 2 GiB" -- -f win64 huge.asm

lines library.asm "export area|area: ret"
refuses "library.asm: error: cannot export 'area'" "add 'global area'" -- -f win64 -shared library.asm
lines bad.def "EXPORTS|one @70000"
refuses "bad.def:2: error: expected an ordinal from 1 to 65535, not '@70000'" -- wide.obj bad.def
lines bad.def "area"
refuses "bad.def:1: error: expected LIBRARY, NAME or EXPORTS" -- wide.obj bad.def
lines twice.def "EXPORTS|one = _sum@8 @1|two = _sum@8 @1"
refuses "twice.def: error: two exports have the ordinal 1" -- -shared wide.obj twice.def

using area efi_main
lines shapes.def "EXPORTS area"
refuses "an EFI image cannot import from a DLL" -- -f win64 user.asm shapes.def
links low.asm -o low.exe
refuses "low.exe: error: a program, not an object or a DLL" -- wide.obj low.exe
lines table.asm "global start|start: ret|section .pdata|dd 1"
refuses "table.asm: error: .pdata must hold three" -- -f win64 table.asm
lines merge.asm "global start|start: ret|section .drectve info|db '/MERGE:a=b'"
refuses "merge.asm: error: the linker directive '/MERGE:a=b' is not supported" -- -f win64 merge.asm

lines early.c "int n;|__attribute__((constructor)) void f(void) { n++; }|int main(void) { return n; }"
for target in gnu msvc; do
    clang --target=x86_64-windows-$target -c early.c
    refuses "early.o: error: nothing would call the constructors" -- early.o
done

lines start.asm "global start|start: ret"
refuses "commit of 8192 bytes is more than its reserve of 4096" -- -f win64 --stack 4096,8192 start.asm
refuses "more than its reserve of 1048576" -- -f win64 --stack 0,0x200000 start.asm
refuses "cannot find -labsent" /usr/x86_64-w64-mingw32/sys-root/mingw/lib -- -f win64 start.asm -labsent
lines large.asm "section .bss|resb 1 << 20"
refuses "the image ends past 0x80000000" -- -f win32 --image-base 0x7ff00000 start.asm large.asm
lines many.asm "$(printf 'section s%d data|db 0|' {1..96})"
refuses "the image has 97 sections, and the PE format allows 96" -- -f win32 start.asm many.asm

# directive TEXT PART: an object with that directive is refused.
directive() {
    lines says.asm "section .drectve info|db '$1'"
    refuses "says.asm: error: " "$2" -- -f win64 start.asm first.asm says.asm
}
lines first.asm "section .drectve info|db '/FAILIFMISMATCH:\"Runtime=MT\" /ALTERNATENAME:a=b'"
directive '/FAILIFMISMATCH:"Runtime=MD"' "built with Runtime=MD, but first.asm with Runtime=MT"
directive /FAILIFMISMATCH:Runtime "must have the form /FAILIFMISMATCH:KEY=VALUE"
directive /ALTERNATENAME:a=c "the alternate name of 'a' is 'c' here, but 'b' in first.asm"
directive /ALTERNATENAME:a "must have the form /ALTERNATENAME:NAME=OTHER"
directive /DEFAULTLIB:absent.lib "cannot find the library 'absent.lib'"
directive /INCLUDE:absent "undefined symbol 'absent', which an /INCLUDE directive asks for"
directive -aligncomm:table,x "must have the form -aligncomm:NAME,LOGARITHM"
directive +export:start "the linker directive '+export:start' is not supported"

for statement in "STACKSIZE 65536" "HEAPSIZE 65536" SECTIONS IMPORTS; do
    lines bad.def "EXPORTS|start|$statement"
    refuses "bad.def:3: error: ${statement% *} is not supported" -- -f win64 -shared start.asm bad.def
done
lines bad.def "EXPORTS|VERSION"
refuses "bad.def:2: error: expected a version number" -- -f win64 -shared start.asm bad.def
lines bad.def "LIBRARY one|LIBRARY two"
refuses "bad.def:2: error: a .def file can have only one LIBRARY" -- -f win64 start.asm bad.def
lines other.def "LIBRARY other|EXPORTS|start"
refuses "other.def: error: this lists the exports of 'other.dll', but the output is 'program" \
    -- -f win64 -shared start.asm other.def
lines number.asm "global five|export five|five equ 5"
refuses "cannot export 'five', which is a number" -- -f win64 -shared number.asm
lines offset.asm "extern five|section .data|dd five wrt ..imagebase"
lines five.asm "global five|five equ 5"
refuses "the distance to a fixed address is not known" -- -f win64 -shared offset.asm five.asm
lines given.asm "export start|section .edata rdata|times 40 db 0"
refuses "given.asm: error: its .edata section is an export table" -- -f win64 start.asm given.asm

lines mixed.asm 'section .data|dd 1|section .data$late|dd 2'
refuses 'section .data$late is code, but it joins .data of mixed.asm, which is writable' \
    -- -f win64 start.asm mixed.asm
lines shared.s '.section .data$all, "dws"|.byte 1|.data|.byte 2'
x86_64-w64-mingw32-as shared.s -o shared.o
refuses "is shared between processes, but it joins .data" -- shared.o start.asm
"$ASM" -f coff start.asm -o djgpp.o
refuses "djgpp.o: error: section .text cannot be read, written or run" "-f win32" -- djgpp.o
lines managed.asm "section .cormeta info|db 0"
refuses "managed code (.cormeta) is not supported" -- -f win64 start.asm managed.asm
lines own.asm "section .reloc data|dd 0, 8"
refuses "the linker makes .reloc itself" -- -f win64 start.asm own.asm

for section in '.tls$' '.CRT$XLB'; do
    lines thread.asm "section $section data|dq 0"
    refuses "thread.asm: error: the loader would not find what $section has" "'_tls_used'" \
        -- -f win64 start.asm thread.asm
done
lines short.asm "global _tls_used|section .rdata|_tls_used: dq 0"
refuses "'_tls_used' is a table for the loader, and needs 40 bytes" -- -f win64 start.asm short.asm
lines short.asm "global _load_config_used|section .rdata|_load_config_used: dd 112"
refuses "'_load_config_used' is a table for the loader, and needs 112" -- -f win64 start.asm short.asm

# changed FILE OFFSET BYTE: writes changed.obj, a copy with that byte replaced.
changed() {
    cp "$1" changed.obj
    printf "\\x$3" | dd of=changed.obj bs=1 seek="$2" conv=notrunc status=none
}
"$ASM" -f win64 start.asm -o start.obj
text_flags=56
changed start.obj $((text_flags + 1)) 80
refuses "section .text has flags that are not supported: 0x8000" -- changed.obj
changed start.obj $((text_flags + 2)) f0
refuses "a section's alignment is not known" -- changed.obj
last_class=$(($(stat -c %s start.obj) - 4 - 2))
changed start.obj $last_class 6b
refuses "the storage class 107 of 'start' is not supported" -- changed.obj
changed start.obj $last_class 69
refuses "a weak symbol has no default" -- changed.obj
printf '\0\0\xff\xff\0\0\x64\x86\0\0\0\0\x08\0\0\0\0\0\x07\0f\0a.dll\0' >import.obj
refuses "an import's type is not known" -- start.obj import.obj
