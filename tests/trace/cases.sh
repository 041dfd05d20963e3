# Programs beside their traces; ../cases.sh gives the format. What depends on where the stack and the
# libraries lie is left out: those addresses, and the flags PF and AF.
. "$(dirname "$0")/../cases.sh"

run_case() {
    local title=$1 options=() status=0
    [[ $title != *"|"* ]] || read -ra options <<<"${title#*|}"
    cp case.txt a.asm
    OUTPUT=$("$ASM" trace -w-check a.asm "${options[@]}" 2>&1 <<<"12 hello") || status=$?
    printf '%s\n%s\n--\n' "$title" "$(<case.txt)"
    sed -E '/= note: registers:/,/ flags:/d; s/0x7f[0-9a-f]{10}|0xf[7f][0-9a-f]{6}\b/0x.../g
            s/ [PA]F=[01]//g; s/  \(changes [^)]*\)$//; s/ +<- / <- /; s/[ \r]+$//' <<<"$OUTPUT"
    echo "status $status"
}

check_case_files
