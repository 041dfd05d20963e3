# Which messages are given, in which style, and where to.
. "$(dirname "$0")/lib.sh"

printf 'lonely\nmov al, 300\n' >w.asm

# assert_says STATUS "LINE SEVERITY..." OPTION...
assert_says() {
    assert_status "$1" "$NASM" w.asm "${@:3}"
    assert_equal "$2" "$(sed -n 's/^w.asm:\([0-9]*\):[0-9]*: \([a-z]*\):.*/\1 \2/p' <<<"$OUTPUT" | xargs)"
}
assert_says 0 "1 warning 2 warning"
assert_says 0 "" -w-all -Werror
assert_says 0 "2 warning" -w-orphan-labels
assert_says 0 "2 warning" -Wno-label
assert_says 0 "1 warning" -w-all -wlabel-orphan
assert_says 0 "1 warning" -w+from-another-version -w-number
assert_says 1 "1 error 2 error" -Werror
assert_says 1 "1 warning 2 error" -w+error -Wno-error=label-orphan
assert_says 1 "1 warning 2 error" -Werror=number-overflow

# A word that is nearly an instruction is a label like any other once that warning is off.
assert_bytes "90" "rett | nop" -w-label-orphan

assert_status 0 "$NASM" -Xvc w.asm
assert_contains "w.asm(2) : warning: " "$OUTPUT"
assert_refuses "unknown message style" "$NASM" -X other w.asm

assert_equal "" "$("$NASM" w.asm 2>/dev/null)"
assert_contains "w.asm:2:" "$("$NASM" -s w.asm 2>/dev/null)"
assert_prints "" "$NASM" -Z log w.asm
assert_contains "w.asm:2:" "$(cat log)"
assert_prints "" "$NASM" -Z log -w-all w.asm
assert_equal "" "$(cat log)"
