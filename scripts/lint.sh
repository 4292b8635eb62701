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
PATH=$PATH:$PWD/.deps/env/python-tools/bin
ruff check --quiet scripts tests
ruff format --check --quiet scripts tests
mypy --strict --no-error-summary --cache-dir build/mypy scripts

# Every file is checked with the defines and libraries of all. clang must be told where GCC's standard library is.
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' build/CMakeCache.txt)
mapfile -t flags < <(grep -oP '(?<= )(-D[^ ]+|-isystem [^ ]+)' build/compile_commands.json |
    sed 's/\\//g; s/^-isystem /-isystem/' | awk '!seen[$0]++')
flags+=(-std=c++23 -fPIC -w "-I$PWD" "--gcc-install-dir=$(dirname "$("$compiler" -print-libgcc-file-name)")"
    "--sysroot=$("$compiler" -print-sysroot)")
grep -q KF6 build/compile_commands.json || files=("${files[@]/*highlighting_kf6.cpp/}")

tidy() {
    xargs -r -P "$(nproc)" -I{} clang-tidy --quiet --config-file=.clang-tidy "$@" {} -- "${flags[@]}" \
        2> >(grep -v 'warnings\? generated' >&2)
}
sources() { printf '%s\n' "${files[@]}" | { grep -E "^($1).*\.cpp$" || true; }; }

# Writes a file that includes those that it reads, each with a main of its own, and prints its path.
unit() {
    mkdir -p build/lint
    awk '{ printf "#undef main\n#define main main_%d\n#include \"%s\"  // NOLINT\n", NR, $0 }' >"build/lint/$1.cpp"
    echo "build/lint/$1.cpp"
}

if (($#)); then
    sources '' | tidy
else
    # Headers and their templates take most of the time, so files are checked together, the largest part first.
    plain=gui/editor/highlighting_plain.cpp  # it defines what highlighting_kf6.cpp does
    {
        sources engine/ | unit engine
        sources tests/ | unit tests
        sources 'gui/|app/' | grep -vxF "$plain" | unit program
        echo "$plain"
    } | tidy
    # These two look only at a file that stands alone.
    sources '' | { xargs grep -lE '^ *(using [a-z_]+::|namespace [a-z_]+ =)' || true; } |
        tidy --checks='-*,misc-unused-using-decls,misc-unused-alias-decls'
fi
echo "lint: ${#files[@]} files are clean"
