# One C program in every kind of output, for both machines, with each way of reaching TLS.
. "$(dirname "$0")/lib.sh"
need gcc readelf musl-gcc

expected="tls 1116 1006 0 ifunc 42 42 data 10 1 0 ONLY=here 1 2 7 1 0.54 end"

check() {
    assert_status 0 via "$@" -lm -pthread -o program
    assert_prints "$expected" ./program
    assert_sound program
}

for machine in -m64 -m32; do
    gcc $machine -O1 -c -fno-pic "$PROGRAMS/features.c" -o fixed.o
    for style in -fplt -fno-plt -mtls-dialect=gnu2; do
        gcc $machine -O1 -c -fPIC $style "$PROGRAMS/features.c" "$PROGRAMS/library.c"
        for mode in -no-pie -pie -static -static-pie; do
            check gcc $machine $mode features.o library.o
        done
        via gcc $machine -shared library.o -o libfeature.so
        assert_sound libfeature.so
        check gcc $machine -pie features.o ./libfeature.so -Wl,-z,now,--gc-sections
        check gcc $machine -no-pie fixed.o ./libfeature.so -Wl,--hash-style=both
    done
    check gcc $machine -static fixed.o library.o -Wl,--gc-sections -s

    # With no compiler driver.
    for mode in -no-pie -pie -static -static-pie; do
        "$ASM" link -lm features.o library.o $mode -o program
        assert_prints "$expected" ./program
    done
done

gcc -O1 -c -fPIC -mcmodel=large "$PROGRAMS/features.c" "$PROGRAMS/library.c"
check gcc -pie features.o library.o

musl-gcc -O1 -c -fPIC "$PROGRAMS/features.c" "$PROGRAMS/library.c"
check musl-gcc -static features.o library.o
check musl-gcc features.o library.o
musl=$(dirname "$(musl-gcc -### features.o 2>&1 | grep -o '[^ "]*/crti\.o')")
for mode in -no-pie -static; do
    "$ASM" link $mode -L "$musl" features.o library.o -o program
    assert_prints "$expected" ./program
done
