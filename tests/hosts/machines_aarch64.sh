# On 64-bit Arm, where `char` is unsigned, asm writes the same bytes and names what it cannot do.
# Runs only with --all.
. "$(dirname "$0")/machines/lib.sh"
need qemu-aarch64 ldd

clang_build aarch64
assert_same_as_native qemu-aarch64 "$CROSS/asm"
for verb in run trace; do
    assert_refuses "cannot run on Linux on arm64" qemu-aarch64 "$CROSS/asm" $verb "$ROOT/examples/hello.asm"
done

# A whole Arm system, whose own C library is in the folders where an x86 one would be.
enter_root
install_libraries "$(command -v qemu-aarch64)" root/emulator
install -D -t root/usr/lib /usr/aarch64-linux-gnu/lib/{libc.so.6,libc.so,libc.a,crt1.o}
cp "$(command -v qemu-aarch64)" "$CROSS/asm" "$ROOT"/examples/{hello,printf}.asm root
asm=("${ENTER[@]}" /emulator/ld-linux-x86-64.so.2 --library-path /emulator /qemu-aarch64 /asm)

lacks="Linux on arm64 comes with no C library for 64-bit x86 Linux"
assert_refuses "$lacks" "${asm[@]}" link printf.asm -o program
assert_refuses "$lacks" "${asm[@]}" link -static printf.asm -o program
lines root/own_start.asm 'global _start|extern exit|_start: xor edi, edi|call exit'
assert_refuses "$lacks" "${asm[@]}" link own_start.asm -o program

assert_prints "" "${asm[@]}" link hello.asm -o hello
assert_prints "$("$ASM" run root/hello.asm)" root/hello
assert_prints "" "${asm[@]}" link printf.asm -L/emulator -o printf
assert_prints "$("$ASM" run root/printf.asm)" root/printf
