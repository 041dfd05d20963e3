# Whatever a program does, its trace has an object for each step, and ends by saying how it ended.
# SEEDS="100 200" tries others.
. "$(dirname "$0")/../lib.sh"
need jq
ulimit -c 0

# heading PREFIX: names the registers for a mode.
heading() {
    local name
    for name in ax bx cx dx si di bp sp; do
        echo "%define ${name^^} $1$name"
    done
    [[ $1 ]] && echo $'extern strlen, printf, strcpy, free, qsort\nglobal main' || echo "org 100h"
}

crash_count=0
for seed in $(seq ${SEEDS:-1 20}); do
    for mode in elf64:r elf32:e bin:; do
        { heading "${mode#*:}"; random-program "$HERE/wild.grammar" "$seed"; } >a.asm
        rm -f a.json
        "$ASM" trace -f "${mode%:*}" -w-check --stack --steps 200 --json a.json --html a.html a.asm \
            </dev/null >/dev/null 2>trace || true
        ending=$(grep -a '^{"end"' a.html) || fail "seed $seed in $mode: $(tail -20 trace)"
        assert_equal "$seed $(jq .steps <<<"$ending")" "$seed $(jq -s length a.json)"
        assert_contains "$(jq -r .end <<<"$ending")" "$(<trace)"
        [[ $ending != *crashed* ]] || crash_count=$((crash_count + 1))
        rm a.html
    done
done
((crash_count > 0)) || fail "none has crashed"
