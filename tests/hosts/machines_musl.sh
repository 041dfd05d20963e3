# A static build with musl writes the same bytes, and links against the system's glibc all the same.
# Runs only with --all.
. "$(dirname "$0")/machines/lib.sh"
need musl-gcc ldd readelf

static_build musl musl-gcc
assert_same_as_native "$CROSS/asm"
assert_prints "$("$ASM" run "$ROOT/examples/printf.asm")" "$CROSS/asm" run "$ROOT/examples/printf.asm"

# musl gives a thread 128 KiB of stack unless it is asked for more.
for name in a b; do
    printf 'db %s1%s\n' "$(printf '(%.0s' {1..4000})" "$(printf ')%.0s' {1..4000})" >$name.asm
done
assert_prints "" "$CROSS/asm" -j2 -f bin a.asm b.asm
assert_equal "01 01" "$(hex a) $(hex b)"

# As on NixOS, only the shell's loader shows where the C library is.
enter_root
store=/nix/store/hash-glibc/lib
install_libraries /bin/sh "root$store"
cp "$CROSS/asm" "$ROOT/tests/link/programs/tutorial.asm" root
assert_refuses "cannot find the 64-bit C library" "${ENTER[@]}" /asm link tutorial.asm -o program
mkdir root/bin
"$ASM" link root/tutorial.asm --dynamic-linker "$store/ld-linux-x86-64.so.2" -o root/bin/sh
assert_prints "" "${ENTER[@]}" /asm link tutorial.asm -o program
assert_contains "interpreter: $store/ld-linux-x86-64.so.2]" "$(readelf -lW root/program)"
LD_LIBRARY_PATH=$store assert_status 7 "${ENTER[@]}" /program word
assert_contains "30 word" "$OUTPUT"
