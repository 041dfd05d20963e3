# Random cases of every instruction leave the same registers, flags and memory here as on QEMU.
# Runs only with --all.
# SEEDS="100 200" tries others.
. "$(dirname "$0")/../lib.sh"
need qemu-system-i386

ROUNDS=8
CASES=1800 # in instructions.grammar
RECORD_SIZE=32
SWITCHED_OFF=1

records() {
    od -An -v -tx2 -w$RECORD_SIZE "$1"
}

assert_prints "" "$ASM" -f bin "$HERE/loader.asm" -o loader.bin
for seed in $(seq ${SEEDS:-1 10}); do
    random-program "$HERE/instructions.grammar" "$seed" >cases.asm
    assert_prints "" "$ASM" -f bin -I "$HERE" -D ROUNDS=$ROUNDS cases.asm -o cases.com -l cases.lst

    cat loader.bin cases.com >disk.img
    truncate -s 1M disk.img
    assert_status $SWITCHED_OFF timeout 60 qemu-system-i386 -display none -nodefaults -no-reboot \
        -drive format=raw,file=disk.img -debugcon file:qemu.out -device isa-debug-exit,iobase=0xf4
    assert_equal $((ROUNDS * CASES * RECORD_SIZE)) "$(wc -c <qemu.out)"

    "$ASM" run -f bin -I "$HERE" -D ROUNDS=$ROUNDS cases.asm >asm.out
    cmp -s qemu.out asm.out || fail "seed $seed; KEEP=1 keeps cases.lst, which has each case's offset
   case flag ax   cx   dx   bx   sp   bp   si   di   es   cs   ss   ds   sum  round
$(diff <(records qemu.out) <(records asm.out) | head -20)"
done
