# On 32-bit PowerPC, which is big-endian, asm writes the same bytes.
# Runs only with --all.
. "$(dirname "$0")/machines/lib.sh"
need qemu-ppc

clang_build powerpc
assert_same_as_native qemu-ppc "$CROSS/asm"
assert_refuses "cannot run on Linux on PowerPC" qemu-ppc "$CROSS/asm" run "$ROOT/examples/hello.asm"
