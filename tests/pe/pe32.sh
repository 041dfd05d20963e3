# 32-bit output is compared with lld-link's. run32.sh runs it.
# Runs only with --all.
. "$(dirname "$0")/lib.sh"
need nasm clang lld-link llvm-readobj llvm-dlltool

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
    links -w-check-argument $inputs -o ours.exe
    assert_equal "$(imports lld.exe)" "$(imports ours.exe)"
    assert_equal "$(rebased lld.exe)" "$(rebased ours.exe)"
done
for field in Machine Magic ImageBase AddressOfEntryPoint BaseOfCode Subsystem SectionAlignment \
    FileAlignment OptionalHeaderSize SizeOfStackReserve; do
    assert_equal "$(header lld.exe $field)" "$(header ours.exe $field)"
done
assert_equal "$(llvm-readobj --file-headers lld.exe | grep IMAGE_ | grep -v NO_SEH)" \
    "$(llvm-readobj --file-headers ours.exe | grep IMAGE_)"

# The handlers that objects register are listed for the loader, sorted and once each.
handlers() {
    llvm-readobj --coff-load-config "$1" | sed -n '/^SEHTable/,/]/s/^ *0x//p' | xargs
}
lines one.asm "global _start, _shared|safeseh own|safeseh _shared|section .text|_start: ret
    _shared: ret|own: ret"
lines two.asm "extern _shared|safeseh _shared|call _shared"
nasm -f win32 one.asm -o one.obj
for input in one.asm one.obj; do
    links -f win32 $input two.asm -o safe.exe
    assert_equal "401001 401002" "$(handlers safe.exe)"
done

# With code that makes no such promise, a list would be incomplete.
lines unsafe.asm '$@feat.00 equ 0|ret'
links one.obj unsafe.asm -o unsafe.exe
assert_equal 0x0 "$(header unsafe.exe LoadConfigTableRVA)"

lines config.asm "extern ___safe_se_handler_table, ___safe_se_handler_count|global __load_config_used
    section .rdata|__load_config_used: dd 92, 0, 0, 7|times 12 dd 0
    dd ___safe_se_handler_table, ___safe_se_handler_count|times 5 dd 0"
links one.obj config.asm --gc-sections -o config.exe
assert_equal "0x5C 401001 401002" "$(header config.exe LoadConfigTableSize) $(handlers config.exe)"
assert_contains "GlobalFlagsClear: 0x7" "$(llvm-readobj --coff-load-config config.exe)"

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
