# Being watched or traced changes nothing for a program: its handlers, children, threads and signals
# work as they would. Where it cannot be watched, it still runs.
. "$(dirname "$0")/../lib.sh"
ulimit -c 0

# gives STATUS OUTPUT SOURCE...: whether it is run or traced.
gives() {
    assert_status "$1" "$ASM" run -w-check "${@:3}"
    assert_equal "$2" "$OUTPUT"
    assert_status "$1" "$ASM" trace -q -w-check "${@:3}"
    assert_equal "$2" "$OUTPUT"
}

START='default rel|global main|extern signal, exit, fork, vfork, _exit, wait, system, execl, puts
    extern pthread_create, pthread_join, raise, kill, getppid, pause|main: push rbx'

lines handler.asm "$START|mov edi, 11|lea rsi, [caught]|call signal|mov eax, [abs 0]
    caught: push rax|mov edi, 7|call exit"
gives 7 "" handler.asm

# The child returns from the library into code that has breakpoints in its parent.
for function in fork vfork; do
    lines child.asm "$START|call $function|test eax, eax|jnz .parent|mov edi, 5|call _exit
        .parent: push rax|push rax|mov rdi, rsp|call wait|pop rax|pop rcx|movzx eax, ah|pop rbx|ret"
    sed -i 's/\bwait\b/$wait/' child.asm
    gives 5 "" child.asm
done

lines raw_fork.asm 'global _start|_start: mov eax, 57|syscall|mov edi, 6|test eax, eax|jz .end
    push rax|mov eax, 61|mov edi, -1|mov rsi, rsp|xor edx, edx|xor r10d, r10d|syscall
    movzx edi, byte [rsp + 1]|inc edi|.end: mov eax, 60|syscall'
gives 7 "" raw_fork.asm

# Stepping must not leave the trap flag set for a library to run into.
lines flags.asm "$START|pushf|popf|lea rdi, [text]|call puts|pushf|pop rax|shr eax, 8
    pop rbx|ret|text: db 'flags', 0"
gives 2 flags flags.asm

lines system.asm "$START|lea rdi, [command]|call system|movzx eax, ah|pop rbx|ret
    command: db 'echo child; exit 3', 0"
gives 3 child system.asm

lines exec.asm "$START|lea rdi, [shell]|mov rsi, rdi|lea rdx, [option]|lea rcx, [command]
    xor r8d, r8d|xor eax, eax|call execl|hlt|shell: db '/bin/sh', 0|option: db '-c', 0
    command: db 'grep TracerPid /proc/\$\$/status; exit 4', 0"
gives 4 $'TracerPid:\t0' exec.asm

lines thread.asm "$START|lea rdi, [thread]|xor esi, esi|lea rdx, [work]|xor ecx, ecx
    call pthread_create|mov rdi, [thread]|lea rsi, [result]|call pthread_join|mov eax, [result]
    pop rbx|ret|work: mov eax, 9|ret|section .bss|thread: resq 1|result: resq 1"
gives 9 "" thread.asm

# A crash that the program's own handler passes on is still reported at its line.
lines again.asm "$START|mov edi, 11|lea rsi, [caught]|call signal|mov eax, [abs 0]
    caught: push rax|mov edi, 11|xor esi, esi|call signal|pop rax|ret"
assert_status 139 "$ASM" run -w-check again.asm
assert_contains "again.asm:9:10: error: the program crashed: it read from a null pointer" "$OUTPUT"

# Signals

# wait_for FILE TEXT
wait_for() {
    for _ in {1..1000}; do
        ! grep -q "$2" "$1" || return 0
        sleep 0.01
    done
    fail "'$2' never came in $1: $(cat "$1")"
}

# signalled SIGNAL COMMAND...: signals it once it has said "ready", and leaves its status in $STATUS.
signalled() {
    : >out
    env --default-signal "${@:2}" >out 2>&1 &
    wait_for out ready
    kill "-$1" $!
    STATUS=0
    wait $! 2>/dev/null || STATUS=$?
    OUTPUT=$(<out)
}

READY='mov eax, 1|mov edi, 1|lea rsi, [rel ready]|mov edx, 6|syscall'
lines waits.asm "global _start|_start: call idle|idle: $READY|mov eax, 34|syscall|ready: db 'ready', 10"
lines spins.asm "global _start|_start: $READY|.here: jmp .here|ready: db 'ready', 10"

signalled TERM "$ASM" run -w-check waits.asm
assert_equal "143 ready" "$STATUS $OUTPUT"
signalled INT "$ASM" run -w-check waits.asm
assert_equal 130 "$STATUS"
assert_contains "note: the program was interrupted" "$OUTPUT"
assert_contains "_start at waits.asm:2" "$OUTPUT"

# A trace that is interrupted still finishes its files.
signalled INT "$ASM" trace --steps 0 --html spins.html spins.asm
assert_equal 130 "$STATUS"
assert_contains "note: the program was interrupted" "$OUTPUT"
assert_equal "</html>" "$(tail -1 spins.html)"

lines dos.asm "org 100h|mov ah, 40h|mov bx, 2|mov cx, 6|mov dx, ready|int 21h|here: inc ax|jmp here
    ready: db 'ready', 10"
signalled INT "$ASM" run dos.asm
assert_equal 130 "$STATUS"
assert_contains "note: the program was interrupted here" "$OUTPUT"

# The program does not outlive asm.
mkfifo pipe
"$ASM" run -w-check waits.asm >pipe &
{
    read -r _
    kill -KILL $!
    assert_prints "" timeout 10 cat
} <pipe
wait $! 2>/dev/null || true

# At a terminal, Ctrl-Z and fg leave it running, and Ctrl-C names the call that was waiting.
need script
lines asks.asm "default rel|global main|extern getchar, puts|main: push rbx|.next: lea rdi, [ready]
    call puts|call getchar|jmp .next|ready: db 'ready', 0"
: >screen
{
    echo "$ASM run asks.asm"
    wait_for screen ready
    printf '\032'
    wait_for screen Stopped
    : >screen
    printf 'fg\n\n'
    wait_for screen ready
    printf '\003'
    wait_for screen backtrace
    echo 'echo "status=$?"; exit'
} | NO_COLOR=1 env --default-signal script -qc "bash --norc -i" /dev/null >>screen
assert_contains "note: the program was interrupted during this call" "$(tr -d '\0' <screen)"
assert_contains "status=130" "$(tr -d '\0' <screen)"

# Other tools, and none

lines null.asm 'global main|main: mov eax, [abs 0]|ret'
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 # which needs ptrace itself
for way in refuse kill; do
    assert_status 3 without-ptrace $way "$ASM" run system.asm
    assert_equal child "$OUTPUT"
    assert_status 139 without-ptrace $way "$ASM" run null.asm
    assert_contains "the program crashed: Segmentation fault" "$OUTPUT"
    assert_refuses "this system forbids ptrace" without-ptrace $way "$ASM" trace system.asm
    [[ $OUTPUT != *child* ]] || fail "it ran, though it could not be traced"
done

need gdb strace
assert_status 0 gdb -q -batch -ex run --args "$ASM" run null.asm -lm
assert_contains "type: asm link -g null.asm -lm -o prog && gdb ./prog" "$OUTPUT"
assert_contains "SIGSEGV" "$OUTPUT"
assert_status 7 strace -o calls "$ASM" run -w-check handler.asm
assert_contains "exit_group(7)" "$(<calls)"
