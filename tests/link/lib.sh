# What the linker's tests share.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PROGRAMS=$HERE/programs
LD=$BUILD/compat/ld

# via DRIVER ARGUMENT...: runs a compiler driver with us as its linker.
via() {
    "$1" -B "$BUILD/compat" "${@:2}"
}

# code FILE LINE...: writes a file.
code() {
    printf '%s\n' "${@:2}" >"$1"
}

# gives STATUS LINKER ARGUMENT...: it links `program` in silence, which exits with that status.
gives() {
    assert_prints "" "${@:2}" -o program
    assert_status "$1" ./program
}

# address_of FILE SYMBOL: in hexadecimal.
address_of() {
    printf '%x' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

# assert_lacks PART TEXT
assert_lacks() {
    [[ $2 != *"$1"* ]] || fail "did not expect:"$'\n'"$1"$'\n'"in:"$'\n'"$2"
}

# assert_sound FILE: readelf finds nothing amiss, and no segment is both writable and executable.
assert_sound() {
    assert_equal "" "$(readelf -aW "$1" 2>&1 >/dev/null)"
    assert_lacks RWE "$(readelf -lW "$1")"
}

# needed FILE: the libraries that it asks for.
needed() {
    readelf -dW "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | xargs
}

# assemble FILE.asm LINE...: writes a source, and assembles it to FILE.o.
assemble() {
    code "$@"
    "$ASM" "$1" -o "${1%.asm}.o"
}

# returning NAME NUMBER [FILE]: makes FILE.o or NAME.o, with a function that returns the number.
returning() {
    assemble "${3:-$1}.asm" "global $1" "$1: mov eax, $2" ret
}

# calling NAME OTHER: makes NAME.o, with a function that returns one more than another does.
calling() {
    assemble "$1.asm" "global $1" "extern $2" "$1: call $2" "inc eax" ret
}

# refuses PART... -- ARGUMENT...: `asm link` fails with all of the parts in its message.
refuses() {
    local parts=() part
    while [[ $1 != -- ]]; do
        parts+=("$1")
        shift
    done
    assert_status 1 "$ASM" link "${@:2}" -o program
    for part in "${parts[@]}"; do
        assert_contains "$part" "$OUTPUT"
    done
    [[ ! -e program ]] || fail "there is an output"
}

# runs_constructors COMMAND...: the command runs a program made of programs/constructors.c.
runs_constructors() {
    assert_prints "init 0.5, first 0.5, second, main, atexit, destructor, fini 0.5" "$@" word
}
