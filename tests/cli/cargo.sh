# The Cargo row of docs/switching.md: a crate that calls nasm as nasm-rs does builds with us instead.
# Runs only with --all.
. "$(dirname "$0")/lib.sh"
PATH=$PATH:$ROOT/build-tools/rust/bin
need cargo ar objdump

cp -r "$HERE/cargo" "a crate"
cd "a crate"
mkdir include
echo '%define FACTOR 7' >include/factor.inc
lines scale.asm '%include "factor.inc"|global scale|scale: imul eax, edi, FACTOR|%ifdef PIC|add eax, OFFSET|%endif|ret'
unset NASM CARGO_TARGET_DIR

assert_status 0 env PATH="$BUILD/libexec/asm:$PATH" cargo build --offline
assert_prints 142 target/debug/calls-nasm
# Our name in the debug information shows whose nasm it was.
assert_contains ": asm 0." "$(objdump --dwarf=info target/debug/build/*/out/scale.o | grep DW_AT_producer)"
assert_contains scale.asm "$(objdump --dwarf=decodedline target/debug/calls-nasm)"

assert_status 0 env NASM="$BUILD/libexec/asm/nasm" cargo build --offline --release
assert_prints 142 target/release/calls-nasm
