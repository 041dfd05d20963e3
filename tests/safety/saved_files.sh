# However a source was saved or pasted, it gives the same object.
. "$(dirname "$0")/../lib.sh"
need iconv

mkdir clean saved
cat >clean/a.asm <<'END'
%include "b.inc"
%if 0
    no such thing ; in a branch that is skipped
%endif
section .text
start: mov eax, \
    1 ; café “quoted” – and a dash
    twice nop
%ifdef NOTHING
%else
    ret
%endif
text: db "é“–"
END
printf '%s\n' "%macro twice 1" "    %1" "    %1" %endmacro >clean/b.inc
(cd clean && "$ASM" a.asm -o a.bin)
assert_equal "66 b8 01 00 00 00 90 90 c3 c3 a9 e2 80 9c e2 80 93" "$(hex clean/a.bin)"

with_mark() { printf '\xef\xbb\xbf' && cat; }
crlf() { sed 's/$/\r/'; }
cr() { tr '\n' '\r'; }
no_last_newline() { head -c -1; }
control_z() { crlf && printf '\x1a'; }
control_z_on_the_last_line() { no_last_newline && printf '\x1a'; }
padded_with_control_z() { crlf && printf '\x1a%.0s' {1..70}; }
utf16_little() { printf '\xff\xfe' && crlf | iconv -f UTF-8 -t UTF-16LE; }
utf16_big() { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE; }
non_breaking_spaces() { sed 's/ /\xc2\xa0/g'; }
latin1_spaces() { sed 's/ /\xa0/g'; }
tabs_and_form_feeds() { sed 's/ /\t/g; s/^section/\f&/'; }

for saving in with_mark crlf cr no_last_newline control_z control_z_on_the_last_line \
    padded_with_control_z utf16_little utf16_big non_breaking_spaces latin1_spaces \
    tabs_and_form_feeds; do
    echo "$saving"
    $saving <clean/a.asm >saved/a.asm
    $saving <clean/b.inc >saved/b.inc
    (cd saved && assert_prints "" "$ASM" a.asm -o a.bin)
    cmp clean/a.bin saved/a.bin
    echo "mvo eax, 1" | cat clean/b.inc - | $saving >wrong.asm
    assert_refuses "wrong.asm:5:1: error: unknown instruction 'mvo'" "$ASM" wrong.asm
done

printf 'db "\xff\x00\xa0\xc2\xa0\x1a\x93", 1 ; \xff\x00\x1a\x93\ndb 2\n' >bytes.asm
assert_prints "" "$ASM" bytes.asm -o bytes.bin
assert_equal "ff 00 a0 c2 a0 1a 93 01 02" "$(hex bytes.bin)"

printf '\xff\xfen\x00o' >cut.asm
assert_refuses "starts like UTF-16 but is not" "$ASM" cut.asm

# Surrogates count only as a pair, high and then low.
utf16_big <<<"db 'é€😀'" >wide.asm
assert_prints "" "$ASM" wide.asm -o wide.bin
assert_equal "c3 a9 e2 82 ac f0 9f 98 80" "$(hex wide.bin)"
for units in '\xd8\x3d' '\xd8\x3d\x00n' '\xd8\x3d\xd8\x3d' '\xde\x00\xde\x00' '\xd8\x3d\xe0\x00'; do
    printf '\xfe\xff\x00;%b' "$units" >unpaired.asm
    assert_refuses "starts like UTF-16 but is not" "$ASM" unpaired.asm
done

folder="Mes cours/été"
mkdir -p "$folder"
cp clean/a.asm "$folder/exercice n°1.asm"
cp clean/b.inc "$folder"
assert_prints "" "$ASM" -I "$folder" "$folder/exercice n°1.asm" -o "$folder/n°1.bin"
cmp clean/a.bin "$folder/n°1.bin"
