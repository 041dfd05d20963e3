# Several sources at once give the objects and the messages that they give one at a time.
. "$(dirname "$0")/../lib.sh"

# The earlier a file, the longer it takes, so that threads finish out of order.
for i in 1 2 3 4 5 6; do
    printf '%%rep %d\nnop\n%%endrep\nglobal f%d\nf%d: ret\n%%warning file %d\n' \
        $(((6 - i) * 20000)) "$i" "$i" "$i" >"$i.asm"
    "$ASM" "$i.asm" -o "$i.alone" 2>>expected
done
for threads in 1 4; do
    rm -f ./?.o
    assert_prints "$(cat expected)" "$ASM" -j "$threads" ?.asm
    for i in 1 2 3 4 5 6; do cmp "$i.alone" "$i.o"; done
done

rm ./?.o
echo "mvo eax, 1" >bad.asm
assert_refuses "bad.asm:1" "$ASM" -j2 1.asm bad.asm 2.asm -MD
[[ -f 1.o && -f 2.o && -f 2.d && ! -e bad.o ]] || fail "one failure must not stop the others"
assert_refuses "for one output" "$ASM" -j2 1.asm 2.asm -o both.o
cp 1.asm 1.s
assert_refuses "'1.o' is named twice" "$ASM" -j2 1.asm 1.s
assert_refuses "number of threads" "$ASM" -j0 1.asm

printf 'global _start\nextern f1, f6\n_start: call f1\ncall f6\nmov eax, 60\nmov edi, 7\nsyscall\n' >main.asm
assert_prints "$(cat expected)" "$ASM" link -f elf64 ?.asm main.asm -o many
assert_status 7 ./many
taskset -c 0 "$ASM" link -f elf64 ?.asm main.asm -o one 2>/dev/null
cmp one many
