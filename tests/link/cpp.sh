# A threaded C++ program with exceptions, in each kind of executable, and under a debugger.
. "$(dirname "$0")/lib.sh"
need g++ gdb readelf

expected="abc worker caught 1 main 2"
g++ -g -fPIC -ffunction-sections -c "$PROGRAMS/threads.cpp" "$PROGRAMS/thrower.cpp"

for mode in -no-pie -pie -static -static-pie; do
    for collect in --gc-sections --no-gc-sections; do
        via g++ $mode -pthread threads.o thrower.o -Wl,$collect -o program
        assert_prints "$expected" ./program
    done
    assert_sound program
    [[ $mode == *-pie ]] || continue
    assert_status 0 gdb -nx -batch -ex 'break fail_after if depth == 1' -ex run -ex bt ./program
    assert_contains "in fail_after (depth=3) at $PROGRAMS/thrower.cpp:17" "$OUTPUT"
done

# The exception crosses from a library, which shares the inline functions' variables.
via g++ -shared thrower.o -o libthrower.so
via g++ -pthread threads.o -L. -lthrower -Wl,-rpath,'$ORIGIN' -o program
assert_prints "$expected" ./program

# The same inputs give the same bytes.
via g++ -pthread threads.o -L. -lthrower -Wl,-rpath,'$ORIGIN' -o again
cmp program again
