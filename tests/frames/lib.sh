# What the tests of debug information, unwind tables and the checker share.
. "$(dirname "${BASH_SOURCE[0]}")/../pe/lib.sh"

# debug PROGRAM COMMAND...: what gdb prints for the commands.
debug() {
    local command options=()
    for command in "${@:2}"; do options+=(-ex "$command"); done
    gdb -nx -batch -iex "set debuginfod enabled off" "${options[@]}" "$1" 2>&1
}

# printed PROGRAM COMMAND...: the values that those commands print, on one line.
printed() {
    debug "$@" | sed -n 's/^\$[0-9]* = //p' | paste -sd ' '
}

# assert_shows_variables PROGRAM: gdb prints those of programs/variables.asm.
assert_shows_variables() {
    assert_equal '41 "Hello, world\n" {1, -2, 3} 1099511627776 0.5 3.25 {1.5, 2.5}' \
        "$(printed "$1" "p count" "p message" "p array" "p big" "p half" "p pi" "p wide")"
    assert_equal "{3, 4} 4 0 {0, 0, 0} {7, 8}" \
        "$(printed "$1" "p point" "p 'point.y'" "p/d flag" "p room" "p table")"
}

# The checker's tests set these as they go.
format=elf64
externs="printf, scanf, puts, putchar, exit, strcpy, strncmp, fgets, malloc, sqrt, sqrtf, other"
check_options=()

# The source starts on line 2.
source_is() {
    lines t.asm "extern $externs|$1"
}

# finds LINE CLASS PART SOURCE: it is the only finding.
finds() {
    source_is "$4"
    assert_refuses "$3" "$ASM" check -f $format "${check_options[@]}" t.asm
    assert_equal "$1 $2" "$(sed -nE 's/^t.asm:([0-9]+):.* warning: .*check-(.*)\]$/\1 \2/p' <<<"$OUTPUT")"
}

# finds_marked CLASS PART SOURCE: the same, at the line that ends in ";!".
finds_marked() {
    source_is "$3"
    finds "$(grep -n ';!$' t.asm | cut -d: -f1)" "$@"
}

passes() {
    source_is "$1"
    assert_status 0 "$ASM" check -f $format "${check_options[@]}" t.asm
    assert_lacks warning "$OUTPUT"
}

# program DATA CODE: a `main` with a frame that suits the format.
program() {
    local start="default rel|section .data|$1|section .text|global main"
    case $format in
    elf32 | win32) echo "$start|main: push ebp|mov ebp, esp|$2|leave|ret" ;;
    win64) echo "$start|main: push rbp|mov rbp, rsp|sub rsp, 48|$2|leave|ret" ;;
    *) echo "$start|main: push rbp|mov rbp, rsp|$2|leave|ret" ;;
    esac
}
