# The program and its library compile and link for FreeBSD, with no warning.
# Runs only with --all.
. "$(dirname "$0")/other_unix/lib.sh"

builds_for x86_64-freebsd FreeBSD "for FreeBSD"
