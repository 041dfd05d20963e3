# Each mistake beside its message; ../cases.sh gives the format. In a source, \xNN stands for a byte.
# One mistake must give one message, and an error must leave no object.
. "$(dirname "$0")/../cases.sh"

printf 'nop\n%%include "inner.inc"\n' >outer.inc
printf 'mov eax, bl\n' >inner.inc
mkdir folder

run_case() {
    local title=$1 options=() status=0
    [[ $title != *"|"* ]] || read -ra options <<<"${title#*|}"
    printf '%b\n' "$(sed 's/\\\([^x]\|$\)/\\&/g' case.txt)" >a.asm
    rm -f a.o
    OUTPUT=$("$ASM" a.asm "${options[@]}" -o a.o 2>&1) || status=$?
    printf '%s\n%s\n--\n%s\n' "$title" "$(<case.txt)" "$OUTPUT"
    [[ ! ${UPDATE:-} ]] || return 0
    assert_equal "$title: 1" "$title: $(grep -cE '^[^ ]*: (error|warning): ' <<<"$OUTPUT")"
    assert_equal "$title: $(grep -c '^[^ ]*: error: ' <<<"$OUTPUT" || true)" "$title: $status"
    [[ $status == 0 || ! -e a.o ]] || fail "$title: there is an object"
}

check_case_files
