# asm.exe on a console: colour, UTF-8, keys and Ctrl-C. The rig checks that each run puts back the
# console's settings. Wine's console shows escape sequences, and does not obey them.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"
start_windows
build_rig
cp "$CROSS/asm.exe" .

echo "mov eax, bl ; Ωé" >é.asm
assert_status 1 rig console "" "asm é.asm"
assert_contains $'é.asm:1:10: \033[1;31merror:' "$OUTPUT"
NO_COLOR=1 assert_status 1 rig console "" "asm é.asm"
assert_contains "é.asm:1:10: error:" "$OUTPUT"
assert_contains $'\n    1 | mov eax, bl ; Ωé\n      |          ^~' "$OUTPUT"
assert_refuses "unknown option '--Ω'" rig console "" "asm --Ω"
echo "db 'Ωé'" >text.asm
for output in - CON con; do
    assert_prints Ωé rig console "" "asm -f bin text.asm -o $output"
done

# This ends with the sum of the codes and the scan codes of its keys, up to a full stop.
cat >keys.asm <<'END'
        org 0x100
        mov ah, 2
        mov dl, '>'
        int 0x21
        xor bl, bl
again:  xor ah, ah
        int 0x16
        cmp al, '.'
        je done
        add bl, al
        add bl, ah
        jmp again
done:   mov al, bl
        mov ah, 0x4c
        int 0x21
END
assert_status $((0x61 + 0x1e)) rig console a. "asm run keys.asm"
assert_status $((0x48)) rig console ^. "asm run keys.asm"
assert_status $((0x82)) rig console é. "asm run keys.asm"
control_c_exit=$((0xc000013a & 0xff))
NO_COLOR=1 assert_status $control_c_exit rig console '!' "asm run keys.asm"
assert_contains "keys.asm:7" "$OUTPUT"
assert_status $((0x61 + 0x1e)) "$ASM" run keys.asm <<<a.
assert_equal ">" "$OUTPUT"
