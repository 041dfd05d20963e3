# What the tests of asm.exe share. It runs under Wine, in the prefix that tests/pe uses.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# use_wine [32]: exports the variables of tests/pe/lib.sh, and sets WINE to the program itself.
use_wine() {
    local settings status=0
    settings=$(ASM_BUILD=$BUILD bash -c '. "$0" && start_wine$1 && export WINE=$WINE_PROGRAM &&
        declare -p FIXED_ADDRESSES ${!WINE*} ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH}' "$ROOT/tests/pe/lib.sh" "${1:-}") ||
        status=$?
    ((status == 0)) || skip "Wine does not start: ${settings#skipped: }"
    eval "${settings//declare -/declare -g -}"
    WINE=$(command -v "$WINE")
    # This waits for input until the test ends, and so keeps the server from having to start again.
    exec {KEEPER}> >(cd / && exec $FIXED_ADDRESSES "$WINE" cmd >/dev/null 2>&1)
}

# wrap EXE SCRIPT: writes a script that runs the program with this Wine, whichever its caller uses.
# Wine reads names by the locale, and marks only its own kind of program as executable.
wrap() {
    cat >"$2" <<END
#!$BASH
unset \${!WINE*} LD_LIBRARY_PATH
$(declare -p ${!WINE*} ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH})
export LC_ALL=C.UTF-8 PATH=\$PATH:/usr/bin:/bin
[[ \$0 == */ld || \$1 == link ]] || exec $FIXED_ADDRESSES "$WINE" "$1" "\$@"
$FIXED_ADDRESSES "$WINE" "$1" "\$@" || exit
for word; do
    [[ \$previous != -o || ! -f \$word ]] || chmod +x "\$word"
    previous=\$word
done
END
    chmod +x "$2"
}

# stand_in: makes STAND_IN a folder that the scripts of other suites can take for a build, and in
# which the program is the asm.exe of CROSS.
stand_in() {
    STAND_IN=$(mktemp -d "$SCRATCH/build.XXXXXX")
    mkdir "$STAND_IN/compat"
    wrap "$CROSS/asm.exe" "$STAND_IN/asm"
    wrap "$CROSS/compat/nasm.exe" "$STAND_IN/compat/nasm"
    wrap "$CROSS/compat/ld.exe" "$STAND_IN/compat/ld"
    ln -s "$CROSS/asm.exe" "$BUILD/tests" "$BUILD/CMakeCache.txt" "$STAND_IN"
}

# passes SUITE/NAME...: those tests pass with the stand-in.
passes() {
    local name
    for name; do
        assert_status 0 env ASM_BUILD="$STAND_IN" bash "$ROOT/tests/$name.sh" </dev/null
    done
}

# build_rig: makes `rig` run tests/hosts/windows/rig.c, which says what it can do.
build_rig() {
    x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -municode "$ROOT/tests/hosts/windows/rig.c" -o "$SCRATCH/rig.exe"
    wrap "$SCRATCH/rig.exe" "$STAND_IN/rig"
    PATH=$STAND_IN:$PATH
}

# start_windows: from here on, $ASM, $AS_NASM and $LD are 64-bit Windows programs.
start_windows() {
    windows_build
    use_wine
    stand_in
    LINUX_ASM=$ASM ASM=$STAND_IN/asm AS_NASM=$STAND_IN/compat/nasm LD=$STAND_IN/compat/ld
}

# on_drive PATH: an absolute path as Windows writes it. Wine shows the whole tree as Z:.
on_drive() {
    echo "Z:${1//\//\\}"
}

# dlls_of FILE: those that it imports from.
dlls_of() {
    llvm-readobj --coff-imports "$1" | awk '$1 == "Name:" { print tolower($2) }' | sort -u | xargs
}

# check_depth: the deepest nesting that can be allowed meets its limit before the stack's, on the
# first thread and on others.
check_depth() {
    local limits=(--limit-eval 10000 --limit-define-levels 10000) start number=0
    for start in "(" "1||1&&1==1|1^1&1<<1+1*(" "1 dup (" "%eval(" "%is(" "value("; do
        number=$((number + 1))
        awk -v start="$start" 'BEGIN {
            printf "%%define value(=x) x\ndb "
            for (i = 0; i < 10001; i++) printf "%s", start
            printf "1"
            for (i = 0; i < 10001; i++) printf ")"
        }' >deep$number.asm
    done
    for threads in 1 6; do
        assert_status 1 "$BUILD/asm" -j$threads "${limits[@]}" deep?.asm
        local expected=$OUTPUT
        assert_contains "within one another" "$expected"
        assert_status 1 "$STAND_IN/asm" -j$threads "${limits[@]}" deep?.asm
        assert_equal "$expected" "$OUTPUT"
    done
}

exports_of() {
    llvm-readobj --coff-exports "$1" | awk '$1 == "Name:" { print $2 }' | sort | xargs
}

# check_build DLLS: the program and the library in CROSS import from just those, in which `ucrt`
# stands for the Universal C Runtime's many names. Only the API is exported, and the program works.
check_build() {
    need llvm-readobj
    local file api
    for file in asm.exe libasm-x86.dll; do
        assert_equal "$1" "$(dlls_of "$CROSS/$file" | sed -E 's/(api-ms-win-crt-[^ ]* )+/ucrt /')"
    done
    api=$(nm -D --defined-only "$BUILD/libasm-x86.so" | awk '{ print $3 }' | sort | xargs)
    assert_contains asm_assemble "$api"
    assert_equal "$api" "$(exports_of "$CROSS/libasm-x86.dll")"
    assert_equal "" "$(exports_of "$CROSS/asm.exe")"
    stand_in
    passes cli/outputs cli/messages cli/many_files
    check_depth
}
