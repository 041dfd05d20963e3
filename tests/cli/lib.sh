# What the tests of the command line share. NASM is the program under the name that builds call.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
NASM=$BUILD/compat/nasm
unset NASMENV

# assert_bytes HEX SOURCE OPTION...: the flat binary of SOURCE, whose lines are parted by " | ".
assert_bytes() {
    printf '%s\n' "${2// | /$'\n'}" >bytes.asm
    assert_prints "" "$NASM" bytes.asm "${@:3}"
    assert_equal "$1" "$(hex bytes)"
}

# kind FILE: prints what its first bytes say that it is.
kind() {
    case $(hex "$1") in
    "7f 45 4c 46 02"*) echo elf64 ;;
    "7f 45 4c 46 01"*) echo elf32 ;;
    "64 86"*) echo win64 ;;
    "4c 01"*) echo win32 ;;
    *) echo flat ;;
    esac
}
