# What every shell test starts with:  . "$(dirname "$0")/../lib.sh"
#
# The test then runs in an empty scratch folder, with the programs of tests/tools on its PATH, and
# stops at the first command or assertion that fails. To run one by hand: bash tests/SUITE/NAME.sh,
# with ASM_BUILD set if the build is not in build/, and KEEP=1 to keep the scratch folder.
# A test may use the libraries of several suites, each of which starts with this one.
[[ $(type -t assert_equal) != function ]] || return 0

set -Eeuo pipefail
export LC_ALL=C

HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(cd "${ASM_BUILD:-$ROOT/build}" && pwd)
ASM=$BUILD/asm
AS_NASM=$BUILD/compat/nasm # the same program, by NASM's rules
PATH=$BUILD/tests/bin:$ROOT/build-tools/bin:$PATH

# A sanitizer's finding must not look like an ordinary refusal, which is status 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

SCRATCH=$(mktemp -d)
trap 'if [[ ${KEEP:-} ]]; then echo "kept $SCRATCH"; else rm -rf "$SCRATCH"; fi' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
cd "$SCRATCH"

# fail MESSAGE...: ends the test, naming the line of it that was running.
fail() {
    echo "$0:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# skip REASON: ends a test that this machine cannot run. CI must run them all.
skip() {
    [[ ! ${CI:-} ]] || fail "$*"
    echo "skipped: $*"
    exit 77
}

# need PROGRAM...: skips the test unless all are installed. List them in tests/packages.txt.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
        [[ $program != nasm || $(nasm -v) == "NASM version 2.16.03 compiled"* ]] ||
            skip "nasm is not NASM 2.16.03"
    done
}

# on_windows: whether $ASM stands for asm.exe, as it does for tests/hosts/windows_suites.sh.
on_windows() {
    [[ -e $BUILD/asm.exe ]]
}

# is_file_name NAME: whether a file can have that name on the system that $ASM is for.
is_file_name() {
    ! on_windows || [[ $1 != *[\<\>:\"\\\|?*$'\t']* && $1 != *[\ .] ]]
}

# assert_equal EXPECTED ACTUAL
assert_equal() {
    [[ $1 == "$2" ]] || fail "expected:"$'\n'"$1"$'\n'"but got:"$'\n'"$2"
}

# assert_contains PART TEXT
assert_contains() {
    [[ $2 == *"$1"* ]] || fail "expected to find:"$'\n'"$1"$'\n'"in:"$'\n'"$2"
}

# assert_status STATUS COMMAND...: leaves what it printed, on either stream, in $OUTPUT.
assert_status() {
    local status=0
    OUTPUT=$("${@:2}" 2>&1) || status=$?
    [[ $status == "$1" ]] || fail "status $status, not $1, from: ${*:2}"$'\n'"$OUTPUT"
}

# assert_prints EXPECTED COMMAND...: it succeeds and prints just that, but for the last newline.
assert_prints() {
    assert_status 0 "${@:2}"
    assert_equal "$1" "$OUTPUT"
}

# assert_refuses PART COMMAND...: it exits with status 1 and a message that contains PART.
assert_refuses() {
    assert_status 1 "${@:2}"
    assert_contains "$1" "$OUTPUT"
}

# assert_same_as_nasm FORMAT ARGUMENT...: both make identical output, left in nasm.out and asm.out.
assert_same_as_nasm() {
    assert_status 0 nasm -f "$@" -o nasm.out
    assert_status 0 "$ASM" -f "$@" -o asm.out
    OUTPUT=$(objdiff nasm.out asm.out) || fail "not as NASM's: -f $*"$'\n'"$OUTPUT"
}

# lines FILE TEXT: writes a file, with a new line for each `|`.
lines() {
    tr '|' '\n' <<<"$2" >"$1"
}

# hex FILE: prints its bytes, as in "b8 01 00".
hex() {
    od -An -v -tx1 "$1" | xargs
}
