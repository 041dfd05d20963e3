# -M and its kin: the text of the rule, and that Make and Ninja read the names back.
. "$(dirname "$0")/lib.sh"

mkdir inc
echo nop >inc/a.inc
echo x >blob
printf '%%include "a.inc"\n%%include "inc/a.inc"\nincbin "blob"\n%%depend "note"\n' >s.asm
all="s.asm inc/a.inc blob note"
export NASMENV="-f elf64 -Iinc"

assert_prints "s.o : $all" "$NASM" -M s.asm
assert_prints "s.o : $all" "$NASM" -M -E s.asm
assert_prints 'a\ $$b : '"$all" "$NASM" -M s.asm -o 'a $b'
assert_prints 'a\ $$b : '"$all" "$NASM" -M s.asm -MQ 'a $b'
assert_prints 'a $b : '"$all" "$NASM" -M s.asm -MT 'a $b'
assert_prints '"a $#" : '"$all" "$NASM" -M s.asm -MW -MQ 'a #'
[[ ! -e s.o ]] || fail "-M made an object"

# assert_rule FILE TARGET OPTION...
assert_rule() {
    rm -f "$1" "$2"
    assert_prints "" "$NASM" "${@:3}" s.asm
    assert_equal "$2 : $all" "$(cat "$1")"
    assert_equal elf64 "$(kind "$2")"
}
assert_rule d s.o -MD d
assert_rule d s.o -MF d
assert_rule d x.o -MD -MF d -o x.o
assert_rule x.o.d x.o -MD -o x.o
assert_rule s.d s.o -MD -Ox
unset NASMENV

echo '%include "made later"' >later.asm
assert_prints $'later : later.asm made\\ later\n\nlater.asm :\n\nmade\\ later :' "$NASM" -MG -MP later.asm
assert_prints 'later : later.asm made\ later' "$NASM" -M later.asm
assert_refuses "cannot find 'made later'" "$NASM" -MD d later.asm
assert_refuses "line break" "$NASM" -M later.asm --before '%depend `a\nb:`'

echo "org 0x7c00" >boot.asm
assert_prints "" "$ASM" boot.asm -MF d
assert_equal "boot.bin : boot.asm" "$(cat d)"

need make ninja
cat >Makefile <<END
out: tool.asm
	@echo built && "$NASM" tool.asm -o out -MD out.d -MP
-include out.d
END
cat >build.ninja <<END
rule nasm
  command = echo built && "$NASM" tool.asm -o out -MD out.d
  description = nasm
  depfile = out.d
  deps = gcc
build out: nasm tool.asm
END

# assert_follows TOOL NAME: the tool rebuilds when the file of that name changes, and only then.
assert_follows() {
    rm -f out out.d
    echo nop >"$2"
    echo "%include '$2'" >tool.asm
    touch -d "1 hour ago" tool.asm "$2"
    assert_contains built "$($1)"
    [[ $($1) != *built* ]] || fail "$1 did not find '$2'"
    touch -d "1 hour" "$2"
    assert_contains built "$($1 2>&1)"
    rm "$2"
}
for name in 'a b' 'a$b' 'a#b' 'a:b' 'a\b' 'a\ b' '$(a) #: é'; do
    assert_follows make "$name"
    assert_follows ninja "$name"
done
for name in 'a;b' 'a|b' 'a\#b' 'a\:b'; do
    assert_follows make "$name"
done
