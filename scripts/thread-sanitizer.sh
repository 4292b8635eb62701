#!/usr/bin/env bash
# Runs the tests of the compile pool, the cache and the sweep under the thread sanitizer. Run ./dev build first.
# Arguments go to GoogleTest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
prefix=$PWD/.deps/env
export PATH=$prefix/bin:$PATH

if [[ ! -e build-threads/build.ninja ]]; then
    mapfile -t same < <(sed -nE 's/^(CMAKE_(C_COMPILER|CXX_COMPILER|PREFIX_PATH|BUILD_RPATH)|CUDAToolkit_ROOT|(NVML|CUPTI)_INCLUDE_DIR):[A-Z]*=/-D\1=/p' build/CMakeCache.txt)
    cmake -S . -B build-threads -G Ninja --log-level=ERROR "${same[@]}" -DCMAKE_BUILD_TYPE=Release \
        -DSPILLWAY_THREAD_TESTS=ON -DSPILLWAY_OPTIMIZATION=-O0 -DCMAKE_CXX_FLAGS='-fsanitize=thread -g1'
fi
cmake --build build-threads --parallel "$(nproc)" --target spillway-thread-tests
# It starts the ordinary workers beside it, as a sanitized one would not fit in a compile's memory limit.
cp build-threads/bin/spillway-thread-tests build/bin/
TSAN_OPTIONS="halt_on_error=1 ${TSAN_OPTIONS:-}" exec build/bin/spillway-thread-tests "$@"
