# Sources that are linked together are checked as one program, and keep little memory meanwhile.
. "$(dirname "$0")/lib.sh"

# links_with FINDINGS ARGUMENT...: each finding is FILE:LINE:CLASS.
links_with() {
    assert_status 0 "$ASM" link "${@:2}" -o program
    assert_equal "$1" \
        "$(sed -nE 's/^([a-z]+).asm:([0-9]+):.* warning: .*check-(.*)\]$/\1:\2:\3/p' <<<"$OUTPUT" | xargs)"
}

# A routine that needs no alignment and spares ecx, reached through a chain of calls and jumps.
lines main.asm "global main|extern first|main: mov ecx, 7|call first|mov eax, ecx|ret"
lines first.asm "global first|extern second|first: call second|ret"
lines second.asm "global second|extern keep|second: jmp keep"
lines keep.asm "global keep|keep: ret"
for format in elf32 elf64; do
    links_with "" -f $format main.asm first.asm second.asm keep.asm
    assert_status 7 ./program
done
assert_status 7 "$ASM" run main.asm first.asm second.asm keep.asm
assert_equal "" "$OUTPUT"
links_with "" -f win64 main.asm first.asm second.asm keep.asm

# Without the callee's source, or where another definition may take its place, the convention holds.
"$ASM" keep.asm -o keep.o
lines main.asm "global main|extern keep|main: mov ecx, 7|call keep|mov eax, ecx|ret"
links_with "main:4:align main:5:clobber" main.asm keep.o
lines weak.asm "global keep:weak|keep: ret"
links_with "main:4:align main:5:clobber" main.asm weak.asm
lines wrapper.asm "global __wrap_keep|__wrap_keep: ret"
links_with "main:4:align main:5:clobber" --wrap keep main.asm keep.asm wrapper.asm

# One that removes its arguments, one that never returns, and recursion between files.
lines main.asm "global _start, even|extern odd, quit|_start: push 7|call even|call quit|\
even: mov eax, [esp+4]|dec eax|js .done|push eax|call odd|.done: ret 4"
lines odd.asm "global odd, quit|extern even|odd: mov ebx, [esp+4]|dec ebx|js .done|push ebx|call even|\
.done: ret 4|quit: neg ebx|mov eax, 1|int 0x80"
links_with "" -f elf32 main.asm odd.asm
assert_status 1 ./program

# What the C library needs, it needs through the program's own routines too.
lines say.asm "global say|extern puts|say: push rbx|lea rdi, [rel text]|call puts|pop rbx|ret|text: db 'hi', 0"
lines main.asm "global main|extern say|main: push rbx|call say|xor eax, eax|pop rbx|ret"
links_with "" main.asm say.asm
assert_prints hi ./program
lines main.asm "global main|extern say|%line 40+1 main.asm|main: call say|xor eax, eax|ret"
links_with "say:5:align" main.asm say.asm
assert_contains "main.asm:41:1: note: align the stack at this call of 'say'
   41 | main: call say" "$OUTPUT"
lines main.asm "global main|extern say|main: push rbx|call say|mov eax, ecx|pop rbx|ret"
links_with "main:5:clobber" main.asm say.asm
lines main.asm "global _start|extern say|_start: call say|mov eax, 60|syscall"
links_with "main:5:exit" main.asm say.asm

lines jump.asm "global say|extern puts|say: jmp puts"
lines main.asm "global main|extern say|main: call say|mov eax, ecx|ret"
links_with "main:4:clobber jump:3:align" main.asm jump.asm
links_with "main:3:shadow main:4:clobber jump:3:align" -f win64 main.asm jump.asm
lines main.asm "global main|extern say|main: sub rsp, 40|call say|add rsp, 40|ret"
links_with "" main.asm jump.asm
links_with "" -f win64 main.asm jump.asm

# A register that a helper changes is a fault of the function that the C library calls.
lines helpers.asm "global used, unused|used: xor ebx, ebx|ret|unused: xor ebp, ebp|ret"
lines main.asm "global main|extern used|main: push rbx|call used|pop rbx|ret"
links_with "" main.asm helpers.asm
links_with "helpers:5:preserve" main.asm helpers.asm keep.o
links_with "helpers:5:preserve" -shared main.asm helpers.asm
lines main.asm "global main|extern used|main: call used|ret"
links_with "main:4:preserve" main.asm helpers.asm

# The warnings read just as those of one source do, and are silenced and made errors in the same ways.
lines calls.inc "; unused|%macro twice 0|call puts|%pragma check skip_line|call puts|%endmacro|f: twice|ret"
lines main.asm "global main, f, g|extern puts|section .data|dd 1|section .text|%include 'calls.inc'|\
[warning -check-align]|main: call puts|std|ret|%pragma check skip_function|g: std|ret|\
section .text.more exec|global h|h: mov rcx, rsp|xchg rcx, rsp|%pragma frame return [rsp+8]|ret"
links_with "main:8:argument main:10:preserve main:19:balance" main.asm
assert_contains "in macro 'twice'" "$OUTPUT"
alone=$OUTPUT
assert_prints "$alone" "$ASM" link keep.asm main.asm -o program
assert_prints "" "$ASM" link -w-check keep.asm main.asm -o program
assert_refuses "error: the direction flag" "$ASM" link -Werror keep.asm main.asm -o refused
[[ ! -e refused ]] || fail "there is an output"

# The entry point is where the process starts, whatever its name.
lines main.asm "global go|extern exit|go: mov edi, 3|call exit"
links_with "" -e go main.asm
assert_status 3 ./program

assert_prints succeeded starve link elf64 "$ROOT"/examples/two_files/*.asm

# An assembler needs about 100 KB, which it must not keep to the end of the link.
for i in {1..500}; do
    printf '%s\n' "global f$i" "extern f$((i + 1))" "f$i: inc edi" "jmp f$((i + 1))" >"many$i.asm"
done
lines main.asm "global _start, f501|extern f1|_start: xor edi, edi|jmp f1|f501: mov eax, 60|syscall"
peak=$(peak_memory program main.asm many*.asm)
((peak < 500 * 10000)) || fail "the link took $peak bytes"
assert_status $((500 % 256)) ./program
