#!/usr/bin/env bash
# Fuzzes our parsers with libFuzzer, under the address and undefined-behaviour sanitizers. Run ./dev build first.
#   scripts/fuzz.sh [SECONDS [HARNESS...]]      ten minutes for each of them, unless told otherwise
# An input that breaks one is left in build-fuzz/failures/. Mend the parser, and move it to tests/fuzz/failures/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH=$PWD/.deps/env/bin:$PATH
out=$PWD/build-fuzz
seconds=${1:-600}
names=("${@:2}")

if [[ ! -e $out/build.ninja ]]; then
    # clang must be told where GCC's standard library is.
    gcc=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' build/CMakeCache.txt)
    CXXFLAGS='' LDFLAGS='' cmake -S tests/fuzz -B "$out" -G Ninja -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_PREFIX_PATH="$PWD/.deps/env" \
        -DCUDAToolkit_ROOT="$PWD/.deps/env/targets/x86_64-linux" \
        -DCMAKE_CXX_FLAGS="--gcc-install-dir=$(dirname "$("$gcc" -print-libgcc-file-name)") --sysroot=$("$gcc" -print-sysroot)"
fi
cmake --build "$out" --parallel "$(nproc)" >"$out/build.log" || { cat "$out/build.log" && exit 1; }
[[ -d $out/corpus ]] || SPILLWAY_FUZZ_SEEDS=$out/corpus build/bin/spillway-engine-tests --gtest_filter='Fuzz.*'
((${#names[@]})) || mapfile -t names < <(ls "$out/corpus")

status=0
mkdir -p "$out/failures"
for name in "${names[@]}"; do
    log=$out/$name.log
    verdict=passed
    TIMEFORMAT='processor: %0U s'
    { time SPILLWAY_HARNESS=$name nice -n 15 "$out/bin/fuzzer" "$out/corpus/$name" -max_total_time="$seconds" \
        -max_len=16384 -timeout=60 -print_final_stats=1 -artifact_prefix="$out/failures/$name-"; } 2>"$log" ||
        { verdict="FAILED, see $log" && status=1; }
    echo "$name: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") runs, $(tail -n 1 "$log"); $verdict"
done
exit "$status"
