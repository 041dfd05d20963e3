# The comparisons are only as good as objdiff: it must see each kind of change, and no others.
. "$(dirname "$0")/../lib.sh"
need nasm

source_text='extern one, two
global start
section .data
item: dd one, two, 5
section .text
start: mov eax, item
spare: ret'

for format in elf64 elf32 win64 win32; do
    echo "$source_text" >first.asm
    nasm -f $format first.asm -o first.o

    sed 's/extern one, two/extern two, one/' first.asm >reordered.asm
    nasm -f $format reordered.asm -o reordered.o
    assert_prints "" objdiff first.o reordered.o

    for change in 's/, 5/, 6/' 's/dd one, two/dd two, one/' 's/, item/, item + 1/' '/global/d' \
        's/spare/other/' 's/\.data/.data align=64/' '$a section more'; do
        sed "$change" first.asm >changed.asm
        nasm -f $format changed.asm -o changed.o
        assert_status 1 objdiff first.o changed.o
    done
done

printf 'abc' >short
printf 'abc\0' >long
assert_prints "" objdiff short short
assert_refuses "+ flat, size 4" objdiff short long
