# The program calls nothing whose result differs from one C library to another. With glibc's qsort,
# which happens to keep ties in order, no other test would notice. base/sort.h has the replacements.
. "$(dirname "$0")/../lib.sh"
need nm

# unportable_calls FILE: those that it imports.
unportable_calls() {
    nm -u "$1" | sed -nE 's/.* (qsort|qsort_r|bsearch|rand|random|strcoll|setlocale)(@.*)?$/\1/p' | sort -u
}

assert_equal "" "$(unportable_calls "$BUILD/src/libasm_library.a")"
# glibc's header has the body of bsearch, so that one may leave no import.
assert_status 1 grep -rE --include='*.[ch]' '^[^"]*\b(qsort|bsearch)\(' "$ROOT/src"

# The check sees what it is meant to.
lines planted.asm 'extern qsort, sort_items|call qsort|call sort_items'
"$ASM" -f elf64 planted.asm -o planted.o
assert_equal qsort "$(unportable_calls planted.o)"
