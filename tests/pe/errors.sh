# Each mistake in a Windows link is explained, and leaves no output.
. "$(dirname "$0")/lib.sh"
need clang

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
