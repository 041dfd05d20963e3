# 32-bit output cannot be run here, so it is compared with lld-link's and its code is read.
. "$(dirname "$0")/lib.sh"
need nasm clang lld-link llvm-readobj llvm-dlltool llvm-objdump

# rebased FILE: each base relocation's type, section and offset there.
rebased() {
    local name start size type address
    while read -r name start size; do
        while read -r type address; do
            ((address < start || address >= start + size)) || echo "$type $name $((address - start))"
        done < <(llvm-readobj --coff-basereloc "$1" |
            awk '$1 == "Type:" { type = $2 } $1 == "Address:" && type != "ABSOLUTE" { print type, $2 }')
    done < <(llvm-readobj --sections "$1" | awk '$1 == "Name:" { name = $2 }
        $1 == "VirtualSize:" { size = $2 } $1 == "VirtualAddress:" { print name, $2, size }')
}

# code_of FILE SYMBOL: its instructions, with addresses replaced by the symbols there.
code_of() {
    llvm-objdump -d -M intel --no-show-raw-insn --no-leading-addr --disassemble-symbols="$2" "$1" |
        sed -n '/^ *\t/p' | tr -s ' \t' ' ' | cut -c2- >listing
    llvm-nm "$1" | while read -r address _ name; do
        echo "s/\\b$((16#$address))\\b/$name/"
    done >names.sed
    sed -f names.sed -e 's/0x[0-9a-f]* <\(.*\)>/\1/' listing | paste -sd '|'
}

lines kernel32.def "LIBRARY kernel32.dll|EXPORTS|ExitProcess@4|Sleep@4"
lines msvcrt.def "LIBRARY msvcrt.dll|EXPORTS|printf|exit|_exit|_getch"
for dll in kernel32 msvcrt; do
    llvm-dlltool -m i386 -k -d $dll.def -l $dll.lib
done
lines program.asm "extern __imp__printf, __imp__ExitProcess@4, __imp__exit, __imp___exit
    extern __imp___getch|global _start|section .text|_start: push format|call [__imp__printf]
    times 5000 nop|push dword [table]|call [__imp__ExitProcess@4]|call [__imp__exit]
    call [__imp___exit]|call [__imp___getch]
    section .data|format: db '%d', 0|table: dd _start, format|times 4096 db 0|dd table"
"$ASM" -f win32 program.asm -o ours.obj
nasm -f win32 program.asm -o theirs.obj
lld-link /entry:start /subsystem:console theirs.obj kernel32.lib msvcrt.lib /out:lld.exe
assert_equal 10 "$(rebased lld.exe | grep -c HIGHLOW)"
for inputs in ours.obj theirs.obj "-f win32 program.asm" "ours.obj kernel32.lib msvcrt.lib" \
    "ours.obj msvcrt.def"; do
    links $inputs -o ours.exe
    assert_equal "$(imports lld.exe)" "$(imports ours.exe)"
    assert_equal "$(rebased lld.exe)" "$(rebased ours.exe)"
done
for field in Machine Magic ImageBase AddressOfEntryPoint BaseOfCode Subsystem SectionAlignment \
    FileAlignment OptionalHeaderSize SizeOfStackReserve; do
    assert_equal "$(header lld.exe $field)" "$(header ours.exe $field)"
done
assert_equal "$(llvm-readobj --file-headers lld.exe | grep IMAGE_ | grep -v NO_SEH)" \
    "$(llvm-readobj --file-headers ours.exe | grep IMAGE_)"

# Thunks and start-up code.
links -f win32 "$ROOT/examples/hello_win32.asm" -o hello.exe
assert_equal "kernel32.dll:Sleep msvcrt.dll:__getmainargs msvcrt.dll:exit msvcrt.dll:printf" \
    "$(imports hello.exe)"
assert_contains "jmp dword ptr [__imp__Sleep@4]" "$(code_of hello.exe _Sleep@4)"
assert_contains "call dword ptr [__imp____getmainargs]|add esp, 24|call _main|push eax|\
call dword ptr [__imp__exit]|int3" "$(code_of hello.exe _mainCRTStartup)"
assert_equal 6 "$(rebased hello.exe | grep -c HIGHLOW)"

lines gui.asm "extern _MessageBoxA@16|global _WinMain@16|_WinMain@16: times 4 push 0|\
call _MessageBoxA@16|ret 16"
links -f win32 gui.asm -o gui.exe
assert_contains "call dword ptr [__imp__GetCommandLineA@0]|xor edx, edx" \
    "$(code_of gui.exe _WinMainCRTStartup)"
assert_contains "push 10|push eax|push 0|push 4194304|call _WinMain@16|push eax|\
call dword ptr [__imp__exit]|int3" "$(code_of gui.exe _WinMainCRTStartup)"
assert_contains user32.dll:MessageBoxA "$(imports gui.exe)"

# A DLL from a compiler, and a program that imports from it.
lines library.c "__declspec(dllexport) int plain(void) { return 1; }
    __declspec(dllexport) int __stdcall standard(int a) { return a; }
    __declspec(dllexport) int __fastcall fast(int a) { return a; }
    __declspec(dllexport) int (*pointer)(void) = plain;"
lines user.asm "extern _plain, _standard@4, @fast@4, __imp__pointer|global _go
    _go: call _plain|call _standard@4|call @fast@4|mov eax, [__imp__pointer]|ret"
for target in msvc gnu; do
    clang --target=i686-windows-$target -O1 -c library.c -o library.obj
    lld-link /dll /noentry $([[ $target == msvc ]] || echo /lldmingw) library.obj /out:lld.dll
    links library.obj -o ours.dll
    assert_equal "$(exports lld.dll)" "$(exports ours.dll)"
    assert_equal "$(rebased lld.dll | grep ' .data')" "$(rebased ours.dll)"
    links -f win32 user.asm -e go ours.dll -o user.exe
    assert_equal "$(exports ours.dll | sed 's/[0-9]:/ours.dll:/g')" "$(imports user.exe)"
done
