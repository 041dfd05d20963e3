# For tests whose inputs stand beside what they print. A case in a .txt file of the suite is
#
#     == TITLE [| OPTIONS]
#     the source
#     --
#     what is printed
#
# The test defines `run_case TITLE`, which finds the source in case.txt and prints the whole case.
# UPDATE=1 rewrites the files with what is printed now, for `git diff` to show.
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

run_file() {
    local line title="" gap=""
    while IFS= read -r line; do
        if [[ $line == "== "* ]]; then
            title=$line
            : >case.txt
        elif [[ $title && $line == -- ]]; then
            printf %s "$gap"
            run_case "$title" </dev/null
            title="" gap=$'\n'
        elif [[ $title ]]; then
            printf '%s\n' "$line" >>case.txt
        fi
    done <"$1"
}

check_case_files() {
    local file
    for file in "$HERE"/*.txt; do
        [[ $file != */CMakeLists.txt ]] || continue
        run_file "$file" >actual.txt
        [[ ! ${UPDATE:-} ]] || cp actual.txt "$file"
        diff -au "$file" actual.txt
    done
}
