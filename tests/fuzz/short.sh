# Gives each target its seeds, and any input that broke it, kept as findings/TARGET-NAME. In a
# build with libFuzzer a few seconds of fuzzing follow, from a fixed seed. For a long run:
#
#     CC=clang cmake -B build-fuzz -DASM_TESTS=ON -DASM_SANITIZE=address,undefined,fuzzer-no-link
#     cmake --build build-fuzz
#     ASM_BUILD=build-fuzz FUZZ_SECONDS=600 KEEP=1 bash tests/fuzz/short.sh [TARGET...]
. "$(dirname "$0")/lib.sh"

# About three seconds' worth. A count, unlike a time, tries the same inputs on every machine.
declare -A RUNS=([elf]=15000 [coff]=10000 [archive]=4000 [shared]=15000 [dll]=4000 [text]=4000
    [assembler]=4000)

make_seeds
(($# == 0)) || TARGETS=("$@")
shopt -s nullglob
for target in "${TARGETS[@]}"; do
    for finding in "$HERE/findings/$target"-*; do
        cp "$finding" "$target"
    done
    if grep -q '^ASM_SANITIZE.*fuzzer' "$BUILD/CMakeCache.txt"; then
        length=(-seed=1 -runs="${RUNS[$target]}")
        [[ ! ${FUZZ_SECONDS:-} ]] || length=(-max_total_time="$FUZZ_SECONDS")
        arguments=("${length[@]}" -timeout=10 "$target")
        [[ $target != assembler ]] || arguments+=(-max_len=2500 -entropic=0 -dict=assembler.dict)
    else
        arguments=("$target"/*)
    fi
    fuzz "--$target" "${arguments[@]}" 2>"$target.log" || fail "$target: $(tail -n 60 "$target.log")"
done
