# Random programs of branches and alignment agree with NASM.
. "$(dirname "$0")/lib.sh"

compare_programs layout.grammar
SEEDS="40 60" compare_programs layout.grammar -g
