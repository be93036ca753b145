# For tests of the command, whose path is the first argument. They run in a folder of their own.
anycl=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
    echo "FAILED: $*"
    exit 1
}

# expect STATUS PATTERN ARGUMENT...: the command ends with that status, and prints the pattern.
expect() {
    wanted_status=$1 pattern=$2
    shift 2
    "$anycl" "$@" >printed 2>&1
    status=$?
    if [ $status != "$wanted_status" ] || ! grep -Eq -e "$pattern" printed; then
        cat printed
        fail "anycl $*: status $status, but wanted $wanted_status and '$pattern'"
    fi
}
