#!/usr/bin/env bash
# Checks the files given, or all of them. With --fix it only formats.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fix=false
[[ ${1:-} == --fix ]] && fix=true && shift
files=("$@")
((${#files[@]})) || mapfile -t files < <(find app engine gui tests -name '*.[ch]pp' | sort)

if $fix; then exec clang-format -i "${files[@]}"; fi
clang-format --dry-run --Werror "${files[@]}"
shellcheck dev .ci/run scripts/*.sh

# clang cannot read GCC's precompiled headers, and must be told where GCC's standard library is.
mkdir -p build/lint
sed -E 's/ -Winvalid-pch| -include [^ ]*cmake_pch\.hxx//g' build/compile_commands.json >build/lint/compile_commands.json
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' build/CMakeCache.txt)
printf '%s\n' "${files[@]}" | grep '\.cpp$' |
    xargs -r -P "$(nproc)" -n 1 clang-tidy -p build/lint --quiet \
        "--extra-arg=--gcc-install-dir=$(dirname "$("$compiler" -print-libgcc-file-name)")" \
        "--extra-arg=--sysroot=$("$compiler" -print-sysroot)" --extra-arg=-w 2> >(grep -v 'warnings\? generated' >&2)
echo "lint: ${#files[@]} files are clean"
