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
