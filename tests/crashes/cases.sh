# Beginners' mistakes, each beside the report of its crash; ../cases.sh gives the format. The checker
# is silenced, since it would warn of many. What varies between runs is left out: the registers, and
# the digits of large numbers.
. "$(dirname "$0")/../cases.sh"

ulimit -s 8192
ulimit -c 0

run_case() {
    local title=$1 options=() status=0
    [[ $title != *"|"* ]] || read -ra options <<<"${title#*|}"
    cp case.txt a.asm
    OUTPUT=$("$ASM" run -w-check a.asm "${options[@]}" 2>&1 <<<"12 $(printf 'x%.0s' {1..60})") || status=$?
    [[ ${UPDATE:-} ]] || assert_contains "= note: registers:" "$OUTPUT"
    printf '%s\n%s\n--\n' "$title" "$(<case.txt)"
    sed -E '/= note: registers:/,/ flags:/d; /^ +[0-9]* \|/!s/0x[0-9a-f]{5,}/0x.../g
            s/[0-9]{5,} (calls|more)/N \1/; s/ [0-9]{4} bytes/ N bytes/' <<<"$OUTPUT"
    echo "status $status"
}

check_case_files
