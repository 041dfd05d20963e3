# asm.exe reads and writes bytes unchanged, knows a file by any of its names, and replaces an output
# whole or not at all.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"
start_windows
build_rig
mkdir work
cd work
cp "$CROSS/asm.exe" .

# Streams and devices.
printf 'db 10, 13, 26, "\x1a"\r\ndb 0\r\n' >bytes.asm
assert_equal "0a 0d 1a 1a 00" "$("$AS_NASM" - -o - <bytes.asm | hex -)"
assert_equal "0a 0d 1a 1a 00" "$(cat bytes.asm | "$AS_NASM" - -o - | hex -)"
echo "lonely" >warns.asm
for words in "warns.asm -E" "warns.asm -M" "warns.asm -l -" "warns.asm -s" --help "dump warns.o" --mistake; do
    { "$LINUX_ASM" $words 2>&1 || echo failed; } >linux.txt
    { "$ASM" $words 2>&1 || echo failed; } | cmp - linux.txt
done
"$ASM" warns.asm -Z windows.log
"$LINUX_ASM" warns.asm -Z linux.log
cmp windows.log linux.log
before=$(ls -A)
assert_prints "" "$ASM" bytes.asm -o NUL -l nul -MF '\\.\NUL'
assert_prints "" "$ASM" NUL -o NUL
assert_equal "$before" "$(ls -A)"
mkdir folder
assert_refuses "cannot write 'folder': Is a directory" "$ASM" bytes.asm -o folder
assert_refuses "cannot read 'folder': Is a directory" "$ASM" folder
assert_refuses "cannot write 'none\\a.o': No such file" "$ASM" bytes.asm -o 'none\a.o'

# Large inputs are mapped, unless their last page is too full.
for size in 70000 69632 69631 69568; do
    head -c $size /dev/zero | tr '\0' x >blob
    { head -c $((size - 4)) /dev/zero | tr '\0' '\n'; printf "db 1"; } >large.asm
    assert_prints "" "$AS_NASM" large.asm --before 'incbin "blob"' -o large.bin
    { cat blob; printf '\1'; } | cmp - large.bin
done

# One file by many names.
echo nop >p.asm
ln p.asm linked.asm
for name in P.ASM linked.asm p.asm. "$(on_drive "$PWD")\\folder\\..\\p.asm"; do
    assert_refuses "is also an input" "$ASM" p.asm -o "$name"
done
assert_refuses "is also another output" "$ASM" p.asm -o é.o -l '.\É.O'
assert_refuses "is named twice" "$ASM" -j2 bytes.asm BYTES.ASM
echo nop >upper.O
assert_status 0 "$ASM" upper.O
assert_contains "goes to nasm.out" "$OUTPUT"
assert_equal "nop nop" "$(cat p.asm upper.O | xargs)"

# holds TEXT FILE: and no temporary file is left.
holds() {
    assert_equal "$1" "$(cat "$2")"
    assert_equal "" "$(find . -name '.asm-*')"
}
echo 'db "new"' >new.asm

echo "old and longer" >out.bin
ln out.bin other.bin
assert_prints "" "$ASM" new.asm -o out.bin
holds new other.bin
rm other.bin

echo old >out.bin
chmod a-w out.bin
assert_refuses "cannot write 'out.bin': Permission denied" "$ASM" new.asm -o out.bin
holds old out.bin
chmod u+w out.bin

# Another process has it open, and lets others read (1), write (2) or delete (4) it: for a moment,
# as a virus scanner does, or for good.
for hold in "1 300" "5 60000" "3 60000"; do
    echo "old and longer" >out.bin
    assert_prints "" rig hold out.bin $hold "asm new.asm -o out.bin"
    holds new out.bin
done
echo old >out.bin
assert_refuses "cannot write 'out.bin': Permission denied" rig hold out.bin 1 60000 "asm new.asm -o out.bin"
holds old out.bin

# A program that is running is moved aside, and deleted by a later link.
lines waits.asm "extern Sleep|global main|main: sub rsp, 40|mov ecx, 60000|call Sleep|add rsp, 40|ret"
lines ends.asm "global main|main: mov eax, 7|ret"
"$ASM" link waits.asm -o program.exe
assert_prints "" rig beside program.exe "asm link ends.asm -o program.exe"
assert_status 7 rig run program.exe
assert_prints "" "$ASM" link ends.asm -o program.exe
assert_equal "" "$(find . -name '.asm-*')"

# As GNU ld does, the drop-in replaces even a program that is read-only.
lines bare.asm "global _start|_start: ret"
"$ASM" -f elf64 bare.asm
echo old >bare
chmod a-w bare
assert_prints "" "$LD" bare.o -o bare
assert_equal ELF "$(head -c4 bare | tail -c3)"

# Times are as on Linux, even those that Microsoft's library has no words for.
echo 'db __?UTC_DATE?__, __?UTC_TIME?__, %str(__?POSIX_TIME?__)' >time.asm
for moment in 1700000000 -86400 40000000000; do
    assert_equal "$(SOURCE_DATE_EPOCH=$moment "$LINUX_ASM" -f bin time.asm -o -)" \
        "$(SOURCE_DATE_EPOCH=$moment "$ASM" -f bin time.asm -o -)"
done
