# Under Wine, asm.exe passes the tests of these suites. With ALL_ON_WINDOWS=1, the slow ones run too.
# A script leaves out the few of its cases that do not apply: look in it for on_windows and is_file_name.
# Runs only with --all.
. "$(dirname "$0")/windows/lib.sh"
suites=(language formats cli messages pe)

declare -A does_not_apply=(
    [cli/cargo]="the crate is built for Linux"
    [cli/docs]="the guide runs Linux programs, and debugs them with gdb"
    [pe/corrupt]="its tool has the library inside, and does not call the program"
)
slow=" language/doubtful cli/switching pe/debug pe/efi pe/run32 "

start_windows
cd "$ROOT/tests"
for suite in "${suites[@]}"; do
    for script in "$suite"/*.sh; do
        name=${script%.sh}
        [[ $name != */lib && ! ${does_not_apply[$name]:-} ]] || continue
        [[ ${ALL_ON_WINDOWS:-} || $slow != *" $name "* ]] || continue
        passes "$name"
    done
done
