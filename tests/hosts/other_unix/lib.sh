# For the tests that compile and link for a system whose programs nothing here can run.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
PATH=$ROOT/build-tools/zig/bin:$PATH
need zig file

export ZIG_GLOBAL_CACHE_DIR=$BUILD/hosts/zig-cache ZIG_LOCAL_CACHE_DIR=$BUILD/hosts/zig-cache

# builds_for TARGET SYSTEM DESCRIPTION: `file` says that of the program.
builds_for() {
    local tools=$BUILD/hosts/$1-tools tool
    mkdir -p "$tools"
    for tool in ar ranlib; do
        printf '#!/bin/sh\nexec zig %s "$@"\n' $tool >"$tools/$tool"
        chmod +x "$tools/$tool"
    done
    # Unless it is told not to, zig adds sanitizers to code that is not optimized.
    cross_build "$1" -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_C_COMPILER="$(command -v zig);cc;-target;$1" \
        -DCMAKE_AR="$tools/ar" -DCMAKE_RANLIB="$tools/ranlib" \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O0 -g0 -fno-sanitize=undefined"
    assert_contains "$3" "$(file "$CROSS/asm")"
}
