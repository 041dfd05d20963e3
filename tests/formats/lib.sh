# Cases are short sources, with | between their lines.
. "$(dirname "$0")/../lib.sh"

write_case() {
    tr '|' '\n' <<<"$1" >case.asm
}

# same FORMATS SOURCE: the output is NASM's, in each format.
same() {
    local format
    write_case "$2"
    for format in $1; do
        assert_same_as_nasm "$format" case.asm
    done
}

# refused FORMAT MESSAGE SOURCE: it fails with the message, and leaves no output.
refused() {
    write_case "$3"
    assert_refuses "$2" "$ASM" -f "$1" case.asm -o refused.out
    [[ ! -e refused.out ]] || fail "an output was left"
}

# warned FORMAT MESSAGE SOURCE: it assembles with the warning, to NASM's output.
warned() {
    same "$1" "$3"
    assert_status 0 "$ASM" -f "$1" case.asm -o asm.out
    assert_contains "$2" "$OUTPUT"
}

# facts FORMAT SOURCE: leaves objdiff's description of our output in $OUTPUT.
facts() {
    write_case "$2"
    assert_status 0 "$ASM" -f "$1" case.asm -o asm.out
    assert_status 0 objdiff asm.out
}
