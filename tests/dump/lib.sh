. "$(dirname "$0")/../lib.sh"

# assert_round_trips FILE OPTION...: its source, left in again.asm, assembles to the same.
assert_round_trips() {
    "$ASM" dump --source "$@" >again.asm 2>messages || fail "no source for $1: $(<messages)"
    assert_equal "" "$(<messages)"
    assert_prints "" "$ASM" -f "$(sed -n '1s/.* //p' again.asm)" again.asm -o again.out
    OUTPUT=$(objdiff "$1" again.out) || fail "$1 does not round-trip"$'\n'"$OUTPUT"
}

# code ARGUMENT...: prints what `asm dump` does, without addresses and bytes.
code() {
    "$ASM" dump "$@" | sed -E 's/^  [0-9a-f]+  ([0-9a-f]{2} )* +//'
}
