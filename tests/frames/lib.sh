# What the tests of debug information, unwind tables and the checker share.
. "$(dirname "${BASH_SOURCE[0]}")/../pe/lib.sh"

# debug PROGRAM COMMAND...: what gdb prints for the commands.
debug() {
    local command options=()
    for command in "${@:2}"; do options+=(-ex "$command"); done
    gdb -nx -batch -iex "set debuginfod enabled off" "${options[@]}" "$1" 2>&1
}
