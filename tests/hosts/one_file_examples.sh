# The builds in examples/one_file carry asm.c, and run no other assembler.
# Runs only with --all.
. "$(dirname "$0")/lib.sh"
PATH=$PATH:$ROOT/build-tools/rust/bin
need cc cargo meson ninja

mkdir broken
ln -s "$(type -P false)" broken/nasm
PATH=$SCRATCH/broken:$PATH
unset CC CFLAGS CARGO_TARGET_DIR
cp -r "$ROOT/examples/one_file" examples

# check SOURCE PROGRAM BUILD_COMMAND...: a change to the source does not rebuild the assembler.
check() {
    assert_status 0 "${@:3}"
    [[ $OUTPUT != *warning* ]] || fail "$OUTPUT"
    assert_prints 42 "$2"
    sed -i 's/edi, 7/edi, 8/' "$1"
    assert_status 0 "${@:3}"
    assert_prints 48 "$2"
    assert_prints nasm find . -type f -name nasm ! -newer "$1" -printf %f
}

cd "$SCRATCH/examples/cargo"
cp "$BUILD/asm.c" .
check src/scale.asm target/debug/scale cargo build --offline

cd "$SCRATCH/examples/meson"
cp "$BUILD/asm.c" subprojects/asm
assert_status 0 meson setup build --werror
check scale.asm build/scale ninja -C build
