# The packages that cpack makes hold a toolchain and a library that work where they are unpacked.
. "$(dirname "$0")/lib.sh"
need dpkg-deb dpkg-shlibdeps file readelf strace

assert_status 0 cpack --config "$BUILD/CPackConfig.cmake" -B "$SCRATCH/made"

dpkg-deb --extract made/asm_*.deb deb
assert_contains libc6 "$(dpkg-deb --field made/asm_*.deb Depends)"
assert_toolchain_works "$SCRATCH/deb/usr"
assert_example_builds -DCMAKE_PREFIX_PATH="$SCRATCH/deb/usr"

mkdir tar
tar -xf made/asm-*.tar.gz -C tar --strip-components 1
assert_toolchain_works "$SCRATCH/tar"
assert_contains libc.so "$(readelf -d deb/usr/bin/asm)"

# With sanitizers, neither package's program is static.
[[ ! $(setting ASM_SANITIZE) ]] || exit 0

# The program of the .tar.gz needs nothing of a distribution: no loader, and no library even when it
# looks for the C library, or writes a name in UTF-16.
[[ $(readelf -l -d tar/bin/asm) != *@(INTERP|NEEDED)* ]] || fail "it is not static"
cp "$ROOT/examples/hello_win64.asm" 日本.asm
for command in "link printf.o -o printf" "-f win64 -g 日本.asm"; do
    assert_status 0 env LC_ALL=C.UTF-8 strace -o calls -e trace=%file tar/bin/asm $command
    assert_status 1 grep -E 'nss|nscd|gconv|ld\.so\.cache|/locale' calls
done
