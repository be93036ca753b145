# What test_gdb and test_perf share. Their argument is launch_kernel.
# shellcheck shell=sh disable=SC2034 # the tests use these
launch=$1
kernels=$(cd "$(dirname "$0")" && pwd)/blur.cl
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
export ANYCL_DEVICES=cpu ANYCL_THREADS=1 ANYCL_CACHE="$work/cache" ASAN_OPTIONS=detect_leaks=0
unset ANYCL_JIT ANYCL_PERF PERF_BUILDID_DIR DEBUGINFOD_URLS

skip() {
    echo "$*"
    exit 77
}

# Each pattern must match a line of the file "output".
expect() {
    for pattern in "$@"; do
        grep -Eq -- "$pattern" output || {
            cat output
            echo "FAILED: no line matches: $pattern"
            exit 1
        }
    done
}

"$launch" "$kernels" blur -g >output
expect '^first result 0.25$'
[ -d cache/sources ] || skip "This processor's native code does not come from the driver's own generator."
