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

# The build compiles several files as one. Each such unit is copied without moc's code, and each file gets an entry too.
rm -f build/lint/unit-*.cpp
sed -nE 's/ -Winvalid-pch//; s/ -include ([^ ]*cmake_pch\.hxx)/ -include-pch \1.clang/; s/^ *"command": "(.*) -c (.*)",$/\2 \1/p' \
    build/compile_commands.json | grep -E "^$PWD/(app|engine|gui|tests)/|/Unity/" | while read -r source command; do
    unit=$(mktemp "$PWD/build/lint/unit-XXXXXX.cpp")
    { grep '^#include "/.*\.cpp"' "$source" || echo "#include \"$source\""; } | sed '/mocs_compilation/d; s|$| // NOLINT|' >"$unit"
    for file in "$unit" $(cut -d '"' -f 2 "$unit"); do
        printf '{"directory": "%s", "file": "%s", "command": "%s -c %s"}\n' "$PWD/build" "$file" "$command" "$file"
    done
done | paste -sd, | sed 's/.*/[&]/' >build/lint/compile_commands.json

tidy() {
    xargs -r -P "$(nproc)" -n 1 clang-tidy -p build/lint --quiet "${like_gcc[@]/#/--extra-arg=}" "$@" \
        2> >(grep -v 'warnings\? generated' >&2)
}
if (($#)); then
    printf '%s\n' "$@" | { grep '\.cpp$' || true; } | tidy
else
    # Headers take most of the time, so files are checked together. Two checks look only at a file that stands alone.
    # The largest go first, so that no core waits for one at the end.
    stat -c '%s %n' "$PWD"/build/lint/unit-*.cpp | sort -rn | cut -d ' ' -f 2- | tidy
    printf '%s\n' "${files[@]}" | grep '\.cpp$' | xargs grep -lE '^ *(using [a-z_]+::|namespace [a-z_]+ =)' |
        tidy --checks='-*,misc-unused-using-decls,misc-unused-alias-decls'
fi
echo "lint: ${#files[@]} files are clean"
