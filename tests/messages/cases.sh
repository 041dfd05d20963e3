# Each mistake beside its message. A case in a .txt file here is
#
#     == TITLE [| OPTIONS]
#     the source, in which \xNN stands for a byte
#     --
#     what asm prints
#
# One mistake must give one message, and an error must leave no object. UPDATE=1 rewrites the files
# with what is printed now, for `git diff` to show.
. "$(dirname "$0")/../lib.sh"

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

run_file() {
    local line title="" gap=""
    while IFS= read -r line; do
        if [[ $line == "== "* ]]; then
            title=$line
            : >case.txt
        elif [[ $title && $line == -- ]]; then
            printf %s "$gap"
            run_case "$title" </dev/null
            title="" gap=$'\n'
        elif [[ $title ]]; then
            printf '%s\n' "$line" >>case.txt
        fi
    done <"$1"
}

for file in "$HERE"/*.txt; do
    run_file "$file" >actual.txt
    [[ ! ${UPDATE:-} ]] || cp actual.txt "$file"
    diff -au "$file" actual.txt
done
