# Runs only with --all.
# On Windows, `asm link` and `asm run` make Windows programs of either width, and a crash names its
# line. The cases in windows_crashes/ are as in tests/crashes.
. "$(dirname "$0")/../pe/lib.sh"
. "$HERE/../cases.sh"
. "$HERE/lib.sh"
windows_build
start_wine_for_both
export LC_ALL=C.UTF-8

asm() {
    windows "$CROSS/asm.exe" "$@" </dev/null
}

cp "$ROOT"/examples/{hello,hello_win32,hello_win64}.asm .
assert_prints "Hello, win64!" asm run hello_win64.asm
assert_status 0 asm run hello_win32.asm
assert_contains "taken as 32-bit code (-f win32)" "$OUTPUT"
assert_contains "Hello, win32!" "$OUTPUT"

# The output gets the extension that Windows needs.
assert_prints "" asm link hello_win64.asm
assert_prints "" asm link hello_win64.asm -o hello
assert_prints "Hello, win64!" windows hello.exe
cmp a.exe hello.exe
[[ ! -e a.out && ! -e hello ]] || fail "a file has been written under a Unix name"

# A Linux program is named as one, and can still be linked.
assert_refuses "this is a Linux program" asm run hello.asm
assert_refuses "a 64-bit x86 program for Linux cannot run on Windows" asm run -f elf64 hello.asm
assert_prints "" asm link -f elf64 hello.asm -o named
assert_prints "" asm hello.asm -o hello.o
assert_status 0 asm link hello.o
assert_contains "so the output is for Linux" "$OUTPUT"
"$ASM" link hello.asm -o expected
cmp expected named
"$ASM" link hello.o -o expected
cmp expected a.out

# gives STATUS OUTPUT ARGUMENT...: whether it is run or traced.
gives() {
    assert_status "$1" asm run -w-check "${@:3}"
    assert_equal "$2" "$OUTPUT"
    assert_status "$1" asm trace -q -w-check "${@:3}"
    assert_equal "$2" "$OUTPUT"
}

START='default rel|global main|main: push rbx|sub rsp, 48'
END='add rsp, 48|pop rbx|ret'

lines echo.asm "extern puts|$START|mov rbx, rdx|.next: add rbx, 8|mov rcx, [rbx]|jrcxz .done
    call puts|jmp .next|.done: mov eax, 7|$END"
arguments=(plain 'two words' '' 'a"b' 'c\"d' 'e f\' 'g\\h')
gives 7 "$(printf '%s\n' "${arguments[@]}")" echo.asm -- "${arguments[@]}"

lines handler.asm "extern AddVectoredExceptionHandler, ExitProcess|$START|mov ecx, 1|lea rdx, [caught]
    call AddVectoredExceptionHandler|mov eax, [abs 0]|caught: sub rsp, 40|mov ecx, 9|call ExitProcess"
gives 9 "" handler.asm

lines thread.asm "extern CreateThread, WaitForSingleObject|$START|xor ecx, ecx|xor edx, edx|lea r8, [work]
    mov [rsp + 32], rcx|mov [rsp + 40], rcx|call CreateThread|mov rcx, rax|mov edx, -1
    call WaitForSingleObject|mov eax, [result]|$END|work: mov dword [result], 6|ret|section .data|result: dd 0"
gives 6 "" thread.asm
sed 's/mov dword \[result\], 6/mov eax, [abs 8]/' thread.asm >thread_crash.asm
assert_status 5 asm run -w-check thread_crash.asm
assert_contains "work at thread_crash.asm:" "$OUTPUT"

lines child.asm "extern system|$START|lea rcx, [command]|call system|$END|command: db 'exit 4', 0"
gives 4 "" child.asm

lines missing.def 'LIBRARY missing|EXPORTS|absent'
lines missing.asm "extern absent|$START|call absent|$END"
assert_refuses "a DLL that it uses is missing" asm run missing.asm missing.def

# Ctrl-C says where it was. The handler ends it as Windows would: Wine's own gives the status 0.
need script
lines spins.asm "extern SetConsoleCtrlHandler, GenerateConsoleCtrlEvent, ExitProcess, CreateThread|$START
    lea rcx, [stop]|mov edx, 1|call SetConsoleCtrlHandler|xor ecx, ecx|xor edx, edx|lea r8, [press]
    mov [rsp + 32], rcx|mov [rsp + 40], rcx|call CreateThread|.spin: mov byte [spins], 1|jmp .spin
    press: cmp byte [spins], 0|je press|xor ecx, ecx|xor edx, edx|jmp GenerateConsoleCtrlEvent
    stop: sub rsp, 40|mov ecx, 0xc000013a|call ExitProcess|section .data|spins: db 0"
lines keys.def 'LIBRARY kernel32|EXPORTS|GenerateConsoleCtrlEvent'
script -qc "trap : INT; $FIXED_ADDRESSES '$WINE_PROGRAM' '$CROSS/asm.exe' run spins.asm keys.def 2>report" screen </dev/null >/dev/null
assert_contains "note: the program was interrupted here" "$(<report)"
assert_contains "main at spins.asm:" "$(<report)"

assert_status 0 asm trace hello_win64.asm
assert_contains 'printf("Hello, %s!\n", "win64") = 14' "$OUTPUT"
assert_status 0 asm trace hello_win32.asm
assert_contains '_printf("Hello, %s!\n", "win32") = 14' "$OUTPUT"
for format in win64 win32; do
    lines floats.asm 'default rel|global start|start: fld1|fadd st0, st0|movsd xmm1, [half]|addsd xmm1, xmm1
        xor eax, eax|ret|section .rdata|half: dq 1.25'
    assert_status 0 asm trace -f $format floats.asm
    assert_contains "st=[2.0]" "$OUTPUT"
    assert_contains "xmm1=2.5" "$OUTPUT"
done
if grep -qw avx2 /proc/cpuinfo; then
    lines wide.asm 'global start|start: vpcmpeqd ymm2, ymm2, ymm2|vpsrld ymm2, ymm2, 30|xor eax, eax|ret'
    assert_status 0 asm trace wide.asm
    assert_contains "3, 3, 3, 3, 3, 3, 3, 3" "$OUTPUT"
fi

# Wine keeps only the low byte of an exception's code as the status.
run_case() {
    local status=0
    cp case.txt a.asm
    OUTPUT=$(asm run -w-check a.asm 2>&1) || status=$?
    printf '%s\n%s\n--\n' "$1" "$(<case.txt)"
    sed -E '/= note: registers:/,/ flags:/d; /^ +[0-9]* \|/!s/0x[0-9a-f]{5,}/0x.../g
            s/[0-9]{5,} (calls|more)/N \1/' <<<"$OUTPUT"
    echo "status $status"
}
HERE=$HERE/windows_crashes check_case_files

assert_equal "" "$(find "$WINEPREFIX" -name 'asm-run-*')"
