# shellcheck shell=bash
# Shared by the scripts that test what is shipped. Each works in a folder of its own, outside the checkout.

scratch=$(mktemp -d "${TMPDIR:-/tmp}/orrery test.XXXXXX") # With a space, as users' paths have.
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    "$@" >"$scratch/output" 2>&1 || fail "$*"$'\n'"$(cat "$scratch/output")"
}
