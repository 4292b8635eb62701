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
shellcheck dev .ci/run scripts/*.sh resources/completions/*.bash

# clang must be told where GCC's standard library is.
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' build/CMakeCache.txt)
like_gcc=("--gcc-install-dir=$(dirname "$("$compiler" -print-libgcc-file-name)")" "--sysroot=$("$compiler" -print-sysroot)" -w)

# It cannot read GCC's precompiled headers either, so it gets its own, which halve its time.
mkdir -p build/lint
sed -nE 's/^ *"command": "[^ ]* (.*) -Winvalid-pch -x c\+\+-header -include ([^ ]*) .*/\1 -x c++-header \2 -o \2.clang/p' \
    build/compile_commands.json | sed -E 's/ -D[^ ]*"[^ ]*//g' |
    xargs -P "$(nproc)" -L 1 clang++-22 "${like_gcc[@]}" -fpch-instantiate-templates
sed -E 's/ -Winvalid-pch//; s/ -include ([^ ]*cmake_pch\.hxx)/ -include-pch \1.clang/' build/compile_commands.json \
    >build/lint/compile_commands.json
printf '%s\n' "${files[@]}" | grep '\.cpp$' |
    xargs -r -P "$(nproc)" -n 1 clang-tidy -p build/lint --quiet "${like_gcc[@]/#/--extra-arg=}" \
        2> >(grep -v 'warnings\? generated' >&2)
echo "lint: ${#files[@]} files are clean"
