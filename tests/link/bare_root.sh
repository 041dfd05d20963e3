# A printf program links and runs where there is only asm, libc.so.6 and the loader.
. "$(dirname "$0")/lib.sh"
need ldd chroot

if [[ $(id -u) == 0 ]]; then enter=(chroot root); else enter=(unshare -r chroot root); fi
for file in $(ldd "$ASM" | grep -o '/[^ ]*'); do
    install -D "$file" "root$file"
done
cp "$ASM" "$PROGRAMS/tutorial.asm" root
# Skipped with a sanitizer, whose run-time library wants /proc, and where chroot is not allowed.
[[ $(ldd "$ASM") != *san.so* ]] || exit 77
"${enter[@]}" /asm -v >/dev/null 2>&1 || exit 77

"${enter[@]}" /asm link tutorial.asm -o program
assert_status 7 env -i "$(command -v "${enter[0]}")" "${enter[@]:1}" /program word
assert_contains "30 word" "$OUTPUT"
assert_status 7 "${enter[@]}" /asm run tutorial.asm -- other
assert_contains "30 other" "$OUTPUT"
