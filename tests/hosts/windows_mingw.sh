# MinGW's asm.exe needs only the system's DLLs, and a program can use the library's DLL.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"

windows_build
use_wine
check_build "kernel32.dll msvcrt.dll"

cat >user.c <<'END'
#include <asm/asm.h>
int main(void) {
    AsmBuffer code = {0};
    AsmAssembly assembly = {.path = "answer.asm", .source.format = ASM_FORMAT_BIN, .output.buffer = &code};
    return asm_assemble(NULL, &assembly) == ASM_OK ? code.bytes[0] : 1;
}
END
echo "db 6 * 7" >answer.asm
x86_64-w64-mingw32-gcc -I"$ROOT/include" user.c "$CROSS/src/libasm-x86.dll.a" -o user.exe
cp "$CROSS/libasm-x86.dll" .
assert_status 42 $FIXED_ADDRESSES "$WINE" user.exe
