#!/bin/sh
# Runs libFuzzer targets in turn, and stops at the first finding, which it leaves in BUILD/findings.
#
#   scripts/fuzz.sh BUILD SECONDS [NAME ...]      NAME as in tests/fuzz/fuzz_NAME.c; default: all
set -eu
build=$1
seconds=$2
shift 2
names=${*:-$(for source in tests/fuzz/fuzz_*.c; do basename "$source" .c | cut -d _ -f 2-; done)}

for name in $names; do
    echo "Fuzzing $name for $seconds s"
    mkdir -p "$build/corpus/$name" "$build/findings"
    set -- "$build/corpus/$name"
    [ ! -d "tests/fuzz/seeds/$name" ] || set -- "$@" "tests/fuzz/seeds/$name"
    [ ! -f "tests/fuzz/$name.dict" ] || set -- "$@" "-dict=tests/fuzz/$name.dict"
    ASAN_OPTIONS=allocator_may_return_null=1 "$build/fuzz_$name" -max_total_time="$seconds" \
        -timeout=20 -verbosity=0 -print_final_stats=1 -artifact_prefix="$build/findings/$name-" "$@"
done
