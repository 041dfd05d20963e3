# Each source here gives NASM's output, in each format that its first line names, whether it is read
# once or on every pass, and is as quiet as it is with NASM.
. "$(dirname "$0")/../lib.sh"
need nasm

export SAMPLE_VARIABLE="two words"
cp "$HERE"/included.inc .
for source in "$HERE"/*.asm; do
    for format in $(sed -n '1s/^; formats://p' "$source"); do
        for level in -Ox -O1 -O0; do
            assert_status 0 nasm -f "$format" "$level" "$source" -o nasm.out
            for path in --reproducible --preprocess-every-pass; do
                assert_prints "" "$ASM" -f "$format" "$level" "$path" "$source" -o asm.out
                OUTPUT=$(objdiff nasm.out asm.out) || fail "$source $format $level $path: $OUTPUT"
            done
        done
    done
done
