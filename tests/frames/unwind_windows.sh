# The win64 tables against the truth, by Wine's unwinder.
. "$(dirname "$0")/lib.sh"
need x86_64-w64-mingw32-gcc llvm-readobj lld-link
start_wine

assert_prints "" "$ASM" -f win64 --unwind "$PROGRAMS/shapes.asm" -o shapes.obj
x86_64-w64-mingw32-gcc "$PROGRAMS/stepper.c" shapes.obj -o stepper.exe
assert_prints "over 500 steps, 0 wrong" windows stepper.exe

codes() {
    "$ASM" -f win64 --unwind t.asm -o t.obj
    llvm-readobj --unwind t.obj | grep -oE '0x[0-9A-F]{2}: .*|Chained|RuntimeFunction' | xargs
}

# An ordinary function has one entry, as a compiler would write it.
lines t.asm "global f|f: push rbx|push rsi|sub rsp, 56|movaps [rsp+32], xmm6|jz .out|nop|\
.out: movaps xmm6, [rsp+32]|add rsp, 56|pop rsi|pop rbx|ret"
assert_equal "RuntimeFunction 0x0B: SAVE_XMM128 reg=XMM6, offset=0x20 0x06: ALLOC_SMALL size=56 \
0x02: PUSH_NONVOL reg=RSI 0x01: PUSH_NONVOL reg=RBX" "$(codes)"
lines t.asm "global f|f: push rbp|mov rbp, rsp|and rsp, -32|leave|ret"
assert_equal "RuntimeFunction 0x04: SET_FPREG reg=RBP, offset=0x0 0x01: PUSH_NONVOL reg=RBP" "$(codes)"
lines t.asm "global f|f: sub rsp, 0x100008|nop|add rsp, 0x100008|ret"
assert_equal "RuntimeFunction 0x07: ALLOC_LARGE size=1048584" "$(codes)"

lines t.asm "global f|f: mov rax, rsp|and rsp, -32|push rax|pop rsp|ret"
assert_equal "" "$(codes || true)"
assert_prints "t.asm:4: note: 'f' has no unwind table: Windows' tables cannot describe this frame" \
    "$ASM" check -f win64 t.asm

# The tables of a COMDAT function go when it does.
lines t.asm "global f|section .text\$f comdat=2:f|f: push rbx|pop rbx|ret"
"$ASM" -f win64 -g t.asm -o one.obj
cp one.obj two.obj
lld-link /entry:f /subsystem:console /debug one.obj two.obj /out:t.exe
assert_equal 1 "$(llvm-readobj --unwind t.exe | grep -c RuntimeFunction)"
