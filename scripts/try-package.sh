#!/usr/bin/env bash
# Unpacks dist/spillway.tar.xz and installs build/, both somewhere else, and uses each with an empty environment.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "$*" >&2
    exit 1
}

# usage: try PROGRAM TREE
try() {
    local spillway=(env -i HOME="$work" "$1") sample=$2/share/spillway/samples/sgemm/sgemm.cu
    if find "$2" -name 'libnv*' -o -name 'libcud*' -o -name 'nv*' | grep .; then fail "$2 holds NVIDIA files."; fi
    if env -i ldd "$2"/bin/spillway{,-window,-worker} "$2"/plugins/*/*.so | grep -F -e 'not found' -e "$root"; then
        fail "$2 needs libraries that are not in it."
    fi
    rm -f results.json chart.svg report.html
    "${spillway[@]}" check "$sample" --arch sm_90 --max-regs 128
    "${spillway[@]}" sweep "$sample" --arch sm_90 --no-launch --caps 64,none --out results.json --chart chart.svg
    grep -q 'Register cap' chart.svg
    "${spillway[@]}" report results.json -o report.html
    grep -q 'From the code that NVRTC' report.html
}

# A project that calls spillway_check builds until its kernel gets worse than the baseline.
try_cmake_package() {
    local PATH=$root/build/toolkit/bin:$PATH build=("$cmake" --build user)
    cp -r "$root/tests/cases/binaries" project
    "$cmake" -S project -B user -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CUDA_ARCHITECTURES=90 \
        -DCMAKE_CUDA_HOST_COMPILER="$(cached CMAKE_CXX_COMPILER)" >/dev/null
    "${build[@]}" --target kernels_spillway_baseline
    "${build[@]}"
    sed -i 's/define LIVE 8/define LIVE 64/' project/kernels.cu
    if "${build[@]}" >/dev/null; then fail "spillway_check let a new spill through."; fi
    grep -q 'baseline-spills' user/kernels.sarif
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$root/build/CMakeCache.txt"; }
cmake=$(cached CMAKE_COMMAND)
prefix="$work/my prefix"
"$cmake" --install "$root/build" --prefix "$prefix"
try "$prefix/bin/spillway" "$prefix/lib/spillway"
try_cmake_package
grep -qF "Exec=\"$prefix/bin/spillway\"" "$prefix/share/applications/spillway.desktop"
grep -qF 'max\-regs' "$prefix/share/man/man1/spillway.1"
# shellcheck disable=SC2016  # the inner shell expands these
completed=$(env -i PATH="$prefix/bin" "$BASH" -c 'source "$0"; COMP_WORDS=(spillway swe) COMP_CWORD=1
    _spillway; echo "${COMPREPLY[@]}"' "$prefix/share/bash-completion/completions/spillway")
[[ $completed == sweep ]] || fail "Completion gave '$completed'."
"$prefix/lib/spillway/install.sh" --remove "$prefix"
if find "$prefix" ! -type d | grep .; then fail "Removing the install left files."; fi

# A package has no toolkit, and finds the user's.
tar -xf "$root/dist/spillway.tar.xz"
mkdir -p .local/share/spillway
ln -s "$root/build/toolkit" .local/share/spillway/toolkit
try spillway/bin/spillway spillway
checkup=$(env -i HOME="$work" spillway/bin/spillway doctor)
[[ $checkup == *"$(realpath "$root/build/toolkit")/bin/nvcc"* ]] || fail "The package did not find the user's toolkit."

"$root/scripts/stage.sh" "$root/build" "$work/small" --no-window
if find small -iname '*qt*' | grep .; then fail "The package without the window holds Qt."; fi
small/install.sh "$work/small prefix"
small=(env -i HOME="$work" "$work/small prefix/bin/spillway")
"${small[@]}" check small/share/spillway/samples/sgemm/sgemm.cu --arch sm_90 --max-regs 128
"${small[@]}" chart results.json -o chart.svg 2>refusal.txt && fail "It drew a chart with no Qt."
grep -q "full package" refusal.txt
echo "The install and the package work."
