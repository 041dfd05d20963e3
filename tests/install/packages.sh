# The packages that cpack makes hold a toolchain and a library that work where they are unpacked.
. "$(dirname "$0")/lib.sh"
need dpkg-deb dpkg-shlibdeps file

assert_status 0 cpack --config "$BUILD/CPackConfig.cmake" -B "$SCRATCH/made"

dpkg-deb --extract made/asm_*.deb deb
assert_contains libc6 "$(dpkg-deb --field made/asm_*.deb Depends)"
assert_toolchain_works "$SCRATCH/deb/usr"
assert_example_builds -DCMAKE_PREFIX_PATH="$SCRATCH/deb/usr"

mkdir tar
tar -xf made/asm-*.tar.gz -C tar --strip-components 1
assert_toolchain_works "$SCRATCH/tar"
