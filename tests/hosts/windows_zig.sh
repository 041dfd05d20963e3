# The program builds with no warning by clang for the Universal C Runtime, and works.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"
zig=$ROOT/build-tools/zig/bin/zig
need "$zig"

cross_build windows_zig -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_BUILD_TYPE=None \
    "-DCMAKE_C_COMPILER=$zig;cc;-target;x86_64-windows-gnu" -DCMAKE_C_FLAGS="-O0 -fno-sanitize=undefined"
use_wine
check_build "ucrt kernel32.dll"
