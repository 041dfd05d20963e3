# A name means one thing across the program, so all the inner headers compile together. Each also
# compiles alone.
. "$(dirname "$0")/../lib.sh"
need cc

compile=(cc -std=c11 -D_GNU_SOURCE -I"$ROOT/src" -I"$ROOT/include" -Werror -fsyntax-only)
mapfile -t headers < <(find "$ROOT/src" -name '*.h' -not -path '*/host/windows*/*' | sort)
((${#headers[@]} > 100)) || fail "only ${#headers[@]} headers were found"

printf '#include "%s"\n' "${headers[@]}" >all.c
assert_prints "" "${compile[@]}" all.c
assert_prints "" "${compile[@]}" -x c "${headers[@]}"

# types_in GREP_ARGUMENT...: the names of the types that are defined there.
types_in() {
    grep -rohP '^(typedef )?(struct|union|enum) \K\w+(?= \{)' --include='*.[ch]' "$@"
}

# The compiler cannot see two files that each keep a type of the same name to themselves. Each system
# has its own definition of the types that base/host only declares.
types=$(
    types_in "$ROOT/src" "$ROOT/include" --exclude-dir=host
    types_in "$ROOT/src/base/host" | sort -u
)
assert_contains Target "$types"
assert_equal "" "$(sort <<<"$types" | uniq -d)"

# functions_in GREP_ARGUMENT...: the names of the global functions that are defined there.
functions_in() {
    grep -rohP '^(?!static|typedef)\w[\w *]*[ *]\K\w+(?=\(.*[{,]$)' --include='*.c' "$@"
}

# The linker would quietly take the program's function in place of the library's. Several systems
# define the same functions, but no two of those are compiled together.
functions=$(
    functions_in "$ROOT/src" --exclude-dir=generator --exclude-dir=host
    functions_in "$ROOT/src/base/host" | sort -u
)
assert_contains asm_link "$functions"
assert_equal "" "$(sort <<<"$functions" | uniq -d)"
