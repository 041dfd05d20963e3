# Another project can build the library as a part of itself: here with musl, and no warning.
. "$(dirname "$0")/lib.sh"
need musl-gcc

CC=musl-gcc CFLAGS= assert_example_builds -DASM_REPOSITORY=unused -DASM_WERROR=ON \
    -DFETCHCONTENT_SOURCE_DIR_ASM="$ROOT"

# The outer project's settings stay its own.
grep -qx 'CMAKE_BUILD_TYPE:STRING=' example/CMakeCache.txt
assert_status 0 cmake --install example --prefix "$SCRATCH/prefix"
[[ ! -e prefix && ! -e example/CPackConfig.cmake ]] || fail "it adds to the outer project's packages"
