# Random programs of macros and expressions agree with NASM.
. "$(dirname "$0")/lib.sh"

compare_programs macros.grammar
