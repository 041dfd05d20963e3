# What the tests of Windows output share.
. "$(dirname "${BASH_SOURCE[0]}")/../link/lib.sh"

# Where addresses are random, about one start of Wine in a thousand fails: its heap lands on a page
# that it needs. This goes in front of it, unless the system does not allow that.
FIXED_ADDRESSES="setarch -R"
$FIXED_ADDRESSES true 2>/dev/null || FIXED_ADDRESSES=

# start_prefix NAME SERVER: every test uses one prefix, which takes seconds to make and stays in the
# build folder. Its server ends by itself soon after the last program.
start_prefix() {
    need flock
    export WINEPREFIX=$BUILD/tests/$1 WINEDEBUG=-all DISPLAY=
    export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe="
    mkdir -p "$WINEPREFIX"
    flock -o "$WINEPREFIX" sh -c '"$0" -p5; "$1" cmd /c exit' "$2" "$WINE_PROGRAM" \
        >/dev/null 2>&1 </dev/null
}

# start_wine: makes `windows` run 64-bit programs.
start_wine() {
    need wine wineserver
    WINE_PROGRAM=wine
    start_prefix wine wineserver
}

# start_wine32: makes it run 32-bit programs, with the copy of Wine that install-all unpacks.
start_wine32() {
    local root=$ROOT/build-tools/wine32
    WINE_PROGRAM=$root/usr/lib/wine/wine
    [[ -x $WINE_PROGRAM ]] || skip "32-bit Wine is not in build-tools: see tests/pe/install-all"
    export WINEARCH=win32 WINELOADER=$WINE_PROGRAM WINESERVER=$root/usr/lib/wine/wineserver32
    export LD_LIBRARY_PATH=$root/usr/lib/i386-linux-gnu:$root/lib/i386-linux-gnu
    start_prefix wine32 "$WINESERVER"
}

# start_wine_for_both: makes it run 64-bit programs that start 32-bit ones. Each half of Wine finds
# the other beside itself.
start_wine_for_both() {
    local root=$ROOT/build-tools/wine32
    [[ -d $root && -x /usr/lib/wine/wine64 ]] || skip "both halves of Wine are needed: see tests/pe/install-all"
    WINE_PROGRAM=$root/usr/lib/wine/wine64
    cp -u /usr/lib/wine/wine64 "$WINE_PROGRAM"
    mkdir -p "$root/usr/lib/x86_64-linux-gnu"
    ln -sfT /usr/lib/x86_64-linux-gnu/wine "$root/usr/lib/x86_64-linux-gnu/wine"
    export WINELOADER=$root/usr/lib/wine/wine WINESERVER=/usr/lib/wine/wineserver64
    export WINEDLLPATH=$root/usr/lib/i386-linux-gnu/wine:/usr/lib/x86_64-linux-gnu/wine
    export LD_LIBRARY_PATH=$root/usr/lib/i386-linux-gnu:$root/lib/i386-linux-gnu
    start_prefix wine-both "$WINESERVER"
}

# windows PROGRAM ARGUMENT...: runs it, and prints its lines with Unix's endings.
windows() {
    $FIXED_ADDRESSES "$WINE_PROGRAM" "$@" | tr -d '\r'
}

# links ARGUMENT...: `asm link` succeeds in silence, with no other program or library to be found.
links() {
    assert_prints "" env PATH= "$ASM" link -nostdlib "$@"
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

# check_runtime COMPILER...: what the linker supplies for each compiler's code, in either width.
check_runtime() {
    local compiler
    for compiler; do
        $compiler -O1 -c "$PROGRAMS/supplied.c" "$PROGRAMS/unloads.c" "$PROGRAMS/exits.c"
        links supplied.o -o supplied.exe
        assert_prints "control word 37f, precise 1, frames 3 4" windows supplied.exe

        links unloads.o -o unloads.exe
        links exits.o -o exits.dll
        assert_prints "attach 0 1 detach second late first unloaded" windows unloads.exe
        assert_lacks atexit "$(imports exits.dll)"
        $compiler -O1 -DNO_ENTRY -c "$PROGRAMS/exits.c"
        lines msvcrt.def "LIBRARY msvcrt|EXPORTS|atexit|_onexit"
        links exits.o msvcrt.def --gc-sections -o exits.dll
        assert_prints "0 1 second late first unloaded" windows unloads.exe
    done
}
