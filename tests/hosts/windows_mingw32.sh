# The program builds with no warning for 32-bit Windows, and works there.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"
need i686-w64-mingw32-gcc

cross_build windows32 -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=i686-w64-mingw32-gcc \
    -DCMAKE_BUILD_TYPE=None
use_wine 32
check_build "kernel32.dll msvcrt.dll"
