# DWARF and CodeView, as debuggers and other linkers take them.
# Runs only with --all.
. "$(dirname "$0")/lib.sh"
need cc gdb nasm ld.lld lld-link llvm-dwarfdump llvm-pdbutil

cp "$PROGRAMS"/lines.* .
"$ASM" -g -F dwarf lines.asm -o lines.o

# Lines in macros, loops and after %line are NASM's.
rows() {
    readelf -wL "$1" | awk '$3 ~ /^0/ && $2 != "-" { print $1, $2, $3 }'
}
nasm -f elf64 -g lines.asm -o nasm.o
assert_equal "$(rows nasm.o)" "$(rows lines.o)"

steps="lines.asm:6 lines.inc:2 lines.inc:3 lines.asm:8 lines.asm:10 lines.asm:11 lines.asm:10 \
lines.asm:11 lines.asm:13 lines.asm:22 lines.asm:23 lines.asm:14 other.c:101 other.c:102"
commands=("break *main" run)
for _ in $steps; do commands+=(frame step); done
"$ASM" link -g lines.asm -o ours
cc lines.o -o gnu
cc -fuse-ld=lld lines.o -o lld
for program in ours gnu lld; do
    assert_equal "$steps" "$(debug $program "${commands[@]}" | sed -n 's/^#0 .* at //p' | xargs)"
    assert_status 0 llvm-dwarfdump --verify $program
done
assert_contains 'DW_AT_name	("elsewhere")' "$(llvm-dwarfdump ours)"

for pair in elf64:elf_x86_64 elf32:elf_i386 elfx32:elf32_x86_64; do
    "$ASM" -f ${pair%:*} -g "$PROGRAMS/shapes.asm" -o shapes.o
    assert_equal "" "$(readelf -w shapes.o 2>&1 >/dev/null)"
    assert_prints "" ld -m ${pair#*:} --eh-frame-hdr -e bare --defsym leaf=0 shapes.o -o shapes
    assert_status 0 llvm-dwarfdump --verify shapes
    assert_lacks warning "$OUTPUT"
done

# Neither format keeps a path that is mapped, and the last map that fits applies.
sed -i 's/ exec$//' lines.asm
for format in elf64 win64; do
    "$ASM" -f $format -g "$PWD/lines.asm" -o mapped.o --debug-prefix-map /=/wrong/ \
        "--debug-prefix-map=$PWD=/source"
    assert_lacks "$PWD" "$(strings mapped.o)"
    assert_contains /source/lines.asm "$(strings mapped.o)"
done
assert_refuses OLD=NEW "$ASM" lines.asm --debug-prefix-map here

pdb_lines() {
    llvm-pdbutil dump -l "$1" |
        awk '/no checksum/ { sub(/.*\//, "", $1); file = $1 }
             $1 ~ /^[0-9]+$/ { for (i = 1; i < NF; i += 2) print file ":" $i }' | xargs
}
"$ASM" -f win64 -g -F cv8 lines.asm -o lines.obj
assert_prints "" lld-link /debug /entry:main /subsystem:console lines.obj /out:lines.exe
assert_equal "${steps/lines.asm:22 lines.asm:23 /} lines.asm:22 lines.asm:23" "$(pdb_lines lines.pdb)"
assert_contains 'S_GPROC32 [size = 52] `elsewhere`' "$(llvm-pdbutil dump -symbols lines.pdb)"

lines small.asm "global _main|nop|_main: push ebx|pop ebx|ret"
"$ASM" -f win32 -gcv8 small.asm -o small.obj
assert_prints "" lld-link /debug /entry:main /subsystem:console small.obj /out:small.exe
assert_equal "small.asm:2 small.asm:3 small.asm:4 small.asm:5" "$(pdb_lines small.pdb)"
links -g -f win32 small.asm -e main -o ours.exe

# CodeView has the variables too.
"$ASM" -f win64 -g "$PROGRAMS/variables.asm" -o variables.obj
assert_prints "" lld-link /debug /entry:main /subsystem:console variables.obj /out:variables.exe
records=$(llvm-pdbutil dump -globals -types variables.pdb | tr -s ' \n' ' ')
assert_contains 'S_LDATA32 [size = 20] `pi` type = 0x0041 (double)' "$records"
assert_contains 'S_GDATA32 [size = 20] `array` type = 0x1001' "$records"
assert_contains '0x1001 | LF_ARRAY [size = 20] size: 6, index type: 0x0022 (unsigned long), element type: 0x0072' "$records"

# So has a file of data alone, and each linker finds those that are thread-local.
lines threads.asm "global shared|section .data|plain: dd 5|section .tdata|dd 0|own: dd 9|shared: dq 1.5"
"$ASM" -g threads.asm -o threads.o
"$ASM" link -g lines.asm threads.asm -o ours
cc lines.o threads.o -o gnu
cc -fuse-ld=lld lines.o threads.o -o lld
for program in ours gnu lld; do
    assert_equal "5 9 1.5" "$(printed $program "break *main" run "p plain" "p own" "p shared")"
    assert_status 0 llvm-dwarfdump --verify $program
done

# With no code and no label there is nothing to describe, and a flat binary has no room for it.
lines data.asm "section .data|db 1"
"$ASM" -g data.asm -o data.o
assert_lacks debug "$(readelf -S data.o)"
"$ASM" -g -f bin data.asm -o data.bin
assert_equal 01 "$(hex data.bin)"
