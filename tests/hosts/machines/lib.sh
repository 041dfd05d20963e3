# For the tests of builds for other processors and C libraries. Each does the same work as the usual
# build, and every file and message must be the same.
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export SOURCE_DATE_EPOCH=1700000000

# static_build NAME COMPILER [CMAKE_OPTION...]: as cross_build, with the assertions and no optimizing.
static_build() {
    cross_build "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$2" -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_EXE_LINKER_FLAGS=-static "${@:3}"
}

# clang_build PROCESSOR: against Debian's C library for it.
clang_build() {
    local triple=$1-linux-gnu
    need clang "$triple-ld"
    # Without these, clang takes /usr/lib32 to be for any 32-bit processor.
    static_build "$1" clang -DCMAKE_C_COMPILER_TARGET="$triple" \
        -DCMAKE_C_FLAGS="-B/usr/$triple/lib -L/usr/$triple/lib -Qunused-arguments"
}

# split_cases SUITE: writes the source of each of its cases (see tests/cases.sh) to SUITE_N.asm.
split_cases() {
    awk -v suite="$1" '
        /^== / { file = suite "_" ++count ".asm"; next }
        /^--$/ { close(file); file = "" }
        file { print >file }' "$ROOT/tests/$1"/*.txt
}

# Fills the working folder, in which no two sources have one name.
gather_sources() {
    local file folder suite seed bits
    for folder in examples examples/two_files tests/{language,dump} tests/{frames,link,pe}/programs; do
        for file in "$ROOT/$folder"/*.asm; do
            cp "$file" "own_${folder//\//_}_${file##*/}"
        done
    done
    cp "$ROOT"/tests/language/*.inc "$ROOT"/tests/frames/programs/*.inc .
    for suite in messages crashes trace; do
        split_cases $suite
    done
    for seed in {1..10}; do
        random-program "$ROOT/tests/differential/layout.grammar" "$seed" >"random_layout$seed.asm"
        random-program "$ROOT/tests/differential/macros.grammar" "$seed" >"random_macros$seed.asm"
    done
    for bits in 16 32 64; do
        x86-samples varied $bits 1 1 | sed "1i bits $bits"$'\n''s/\.\.\./$/' >forms$bits.asm
    done
    # Symbols that tie in every order, so that a sort that is not stable shows.
    lines own_ties.asm '%assign n 0|%rep 99|%assign m 100 + n * 37 % 99|global t %+ m|t %+ m:'
    printf '%s\n' '%assign n n + 1' %endrep 'global _start' '_start: jmp t150' >>own_ties.asm
}

# step ARGUMENT...: runs the build that is being tried, and logs what it says and its status.
step() {
    local status=0
    echo "== $*"
    "${TRIED[@]}" "$@" 2>&1 </dev/null || status=$?
    echo "status $status"
}

assemble_in_all_formats() {
    local format
    for format in elf64 elfx32 elf32 win64 win32 coff bin; do
        step -j2 -f $format -g own_*.asm
        mkdir $format
        find . -maxdepth 1 -type f -name 'own_*' ! -name '*.asm' -exec mv -t $format {} +
    done
    step -j2 -f bin -w-all forms*.asm
    step -j2 -f elf64 --limit-macro-tokens 20000 random_*.asm
    step -j2 -f elf64 messages_*.asm crashes_*.asm trace_*.asm
}

write_listings() {
    local source
    for source in own_tests_language_*.asm random_layout1.asm; do
        step -f elf64 -Lme -l "$source.lst" -MD "$source.d" "$source" -o listed.o
    done
    step -E own_tests_language_multi_line.asm
}

check_programs() {
    local source
    for source in own_{examples,tests_frames,tests_link}_*.asm crashes_{,?}[05].asm; do
        [[ -e $source ]] && step check --frames "$source"
    done
    step check -f win64 --frames own_tests_pe_programs_frames.asm
}

link_programs() {
    local tutorial=own_tests_link_programs_tutorial pe=own_tests_pe_programs
    mkdir linked
    step link -g own_examples_hello.asm -o linked/hello
    step link own_ties.asm -Map ties.map -o linked/ties
    step link -g --build-id $tutorial.asm -Map tutorial.map -o linked/tutorial
    step link -pie own_examples_printf.asm -o linked/pie
    step link ${tutorial}32.asm -o linked/tutorial32
    step link -shared own_ties.asm -o linked/libties.so
    step link -static --gc-sections --build-id $tutorial.asm -Map static.map -o static
    step link -g own_examples_hello_win32.asm -o linked/hello32.exe
    step link -g ${pe}_unwind.asm -Map unwind.map -o linked/unwind.exe
    step link ${pe}_shapes.asm -o linked/shapes.dll
    step link ${pe}_uses_shapes.asm linked/shapes.dll -o linked/user.exe
}

dump_files() {
    local file
    for file in linked/* {elf64,elf32,win64}/own_{ties,tests_dump_*,tests_language_addresses}.o*; do
        step dump "$file"
    done
    step dump --tree static
    step dump --source elf64/own_tests_dump_awkward.o
    step dump --bits 64 forms64
    step dump --bits 16 forms16
    step explain 'vaddps zmm1{k1}{z}, zmm2, [rax + rbx*8 + 64]{1to16}'
}

# These are interpreted, so every host runs them.
run_16_bit_programs() {
    local source
    step run own_examples_boot.asm
    for source in $(grep -l '^org 100h' crashes_*.asm trace_*.asm); do
        step trace --steps 2000 --json "$source.json" --html "$source.html" "$source"
    done
}

# do_work NAME COMMAND...: leaves all results in the folder NAME. The work is done in one place,
# since debug information has its path.
do_work() {
    TRIED=("${@:2}")
    cp -r sources work
    (
        cd work
        assemble_in_all_formats
        write_listings
        check_programs
        link_programs
        dump_files
        run_16_bit_programs
    ) >log
    mv log work
    mv work "$1"
}

# assert_same_as_native COMMAND...: the command runs the other build.
assert_same_as_native() {
    mkdir sources
    (cd sources && gather_sources)
    do_work native "$ASM"
    do_work other "$@"
    diff -r native other >differences || fail "$(head -c 4000 differences)"

    # Two builds that refused everything would agree too.
    local folder
    for folder in elf64 elfx32 elf32 win64 win32 coff bin linked; do
        (($(ls other/$folder | wc -l) >= 10)) || fail "too little was written to $folder"
    done
    [[ -s other/forms16 && -s other/forms32 && -s other/forms64 ]] || fail "the forms were refused"
    assert_contains "Hello from the boot sector!" "$(grep -a -A1 '== run' other/log)"
    local program
    for program in linked/tutorial static; do
        assert_status 7 other/$program word
        assert_contains "30 word" "$OUTPUT"
    done
}

# enter_root: makes ENTER a command that runs another in the folder `root`.
enter_root() {
    need chroot
    if [[ $(id -u) == 0 ]]; then ENTER=(chroot root); else ENTER=(unshare -r chroot root); fi
}

# install_libraries PROGRAM FOLDER: copies its libraries and its loader.
install_libraries() {
    local file
    for file in $(ldd "$1" | grep -o '/[^ ]*'); do
        install -D "$file" "$2/${file##*/}"
    done
}
