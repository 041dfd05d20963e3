# What the tests of Windows output share.
. "$(dirname "${BASH_SOURCE[0]}")/../link/lib.sh"

# start_wine: every test uses one prefix, which takes seconds to make and stays in the build folder.
# Its server ends by itself soon after the last program.
start_wine() {
    need wine wineserver flock
    export WINEPREFIX=$BUILD/tests/wine WINEDEBUG=-all DISPLAY=
    export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe="
    mkdir -p "$WINEPREFIX"
    flock -o "$WINEPREFIX" sh -c 'wineserver -p5; wine cmd /c exit' >/dev/null 2>&1 </dev/null
}

# windows PROGRAM ARGUMENT...: runs it, and prints its lines with Unix's endings.
windows() {
    wine "$@" | tr -d '\r'
}

# links ARGUMENT...: `asm link` succeeds in silence, with no other program or library to be found.
links() {
    assert_prints "" env PATH= "$ASM" link -nostdlib "$@"
}

# lines FILE TEXT: writes a file, with a new line for each `|`.
lines() {
    tr '|' '\n' <<<"$2" >"$1"
}

# header FILE FIELD: one value from the headers.
header() {
    llvm-readobj --file-headers "$1" | awk -v field="$2:" '$1 == field { print $2 }'
}

# imports FILE: each DLL:NAME, or DLL:(ORDINAL), sorted.
imports() {
    llvm-readobj --coff-imports "$1" |
        awk '$1 == "Name:" { dll = tolower($2) } $1 == "Symbol:" { print dll ":" $2 }' | sort | xargs
}

# exports FILE: each ORDINAL:NAME.
exports() {
    llvm-readobj --coff-exports "$1" |
        awk '$1 == "Ordinal:" { n = $2 } $1 == "Name:" { name = $2 }
             $1 == "RVA:" && $2 != "0x0" { print n ":" name }' | xargs
}
