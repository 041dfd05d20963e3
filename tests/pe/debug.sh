# DWARF in programs and DLLs, as debuggers and symbolizers take it.
# Runs only with --all.
. "$(dirname "$0")/../frames/lib.sh"
need gdb addr2line llvm-dwarfdump llvm-symbolizer x86_64-w64-mingw32-gcc i686-w64-mingw32-gcc

cp "$ROOT/tests/frames/programs/variables.asm" .
bump_line=$(($(grep -n '^bump:' variables.asm | cut -d: -f1) + 1))

# assert_is_described FILE: it has the lines and variables of variables.asm.
assert_is_described() {
    assert_status 0 llvm-dwarfdump --verify "$1"
    assert_lacks warning "$OUTPUT"
    assert_shows_variables "$1"
    local address
    address=0x$(address_of "$1" bump)
    assert_equal "bump variables.asm:$bump_line" "$(addr2line -fse "$1" "$address" | xargs)"
    assert_equal "bump variables.asm:$bump_line:0" "$(llvm-symbolizer -s -e "$1" "$address" | xargs)"
}

# check_format FORMAT COMPILER
check_format() {
    links -g -f "$1" variables.asm -o alone.exe
    assert_is_described alone.exe
    assert_status 42 windows alone.exe

    links -g -f "$1" variables.asm -o library.dll
    assert_is_described library.dll

    # A unit that is not the first finds its own part of each section.
    printf 'int from_c = 17;\nint twice(int n) {\n    return 2 * n;\n}\n' >first.c
    $2 -g -c first.c
    links -g first.o variables.asm -o mixed.exe
    assert_is_described mixed.exe
    assert_equal 17 "$(printed mixed.exe "p from_c")"
    assert_contains 'Line 2 of "first.c"' "$(debug mixed.exe "info line twice")"
    assert_status 42 windows mixed.exe

    # Debug information keeps nothing alive, and what it describes may be left out.
    lines unused.asm "section .data\$unused data|unused: dd 1|section .text\$unused code|global idle|idle: ret"
    links -g -f "$1" --gc-sections unused.asm variables.asm -o collected.exe
    assert_lacks unused "$(nm collected.exe)"
    assert_equal "41 3.25" "$(printed collected.exe "p count" "p pi")"

    for options in "" "-g -S" "-g -s"; do
        links $options -f "$1" variables.asm -o bare.exe
        assert_lacks .debug "$(objdump -h bare.exe)"
        assert_status 42 windows bare.exe
    done

    "$ASM" -g -f "$1" variables.asm -o variables.obj
    assert_status 0 "$ASM" link -g variables.obj -o object.exe
    assert_contains "variables.obj: note: its debug information is CodeView" "$OUTPUT"
    assert_lacks .debug "$(objdump -h object.exe)"
    links variables.obj -o object.exe
}

(start_wine; check_format win64 x86_64-w64-mingw32-gcc)
(start_wine32; check_format win32 i686-w64-mingw32-gcc)
