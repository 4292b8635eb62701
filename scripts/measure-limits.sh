#!/usr/bin/env bash
# Prints the figures of docs/limits.md: large input, and input past the limits. Needs GNU time and ./dev build.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export SPILLWAY_CACHE=off

# Processor time is that of the program and its workers together, and memory that of the largest of them.
measure() {
    local status=0 user system peak
    command time -o time.txt -f '%U %S %M' "$root/build/bin/spillway" "${@:2}" >out.txt 2>errors.txt || status=$?
    read -r user system peak < <(tail -n 1 time.txt)
    awk -v what="$1" "BEGIN { printf \"%-36s %6.1f s %6.0f MiB\", what, $user + $system, $peak / 1024 }"
    if ((status)); then echo "  status $status: $(tail -n 1 errors.txt | cut -c 1-200)"; else echo; fi
}

repeat() { seq "$2" | sed "s/.*/$1/"; }

# Functions of 100 lines, all called by one kernel.
long_source() {
    for f in $(seq $(($1 / 100))); do
        echo "__device__ __noinline__ void f$f(float* p) {"
        repeat "p[&] = expf(p[& + threadIdx.x]) * p[& + $f] + p[& + 1];" 98
        echo '}'
    done
    echo "__global__ void k(float* p) { $(repeat 'f&(p);' $(($1 / 100)) | tr -d '\n') }"
}

zeros_as_npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': ($1,), }" >"$2"
    truncate --size=+$(($1 * 4)) "$2"
}

echo "Usual sizes, and ten times those"
cp "$root/samples/sgemm/sgemm".{cu,spillway.toml} .
echo '__global__ void k(const float* in, float* out) { out[0] = in[0]; }' | tee small.cu >array.cu
echo 'args.in.file = "in.npy"' >array.spillway.toml
for scale in 1 10; do
    long_source $((500 * scale)) >long.cu
    measure "source, $((500 * scale)) lines" inspect long.cu --sass
    measure "sweep, $((32 * scale)) points" sweep sgemm.cu --no-launch --caps 24:148:4 \
        --vary "COPY=$(seq -s , "$scale")" --out results.json
    measure "results, $(($(stat -c %s results.json) / 1024)) KiB" chart results.json -o chart.svg
    zeros_as_npy $((scale << 24)) in.npy
    measure ".npy, $((64 * scale)) MiB" sweep array.cu --no-launch --caps none
done

echo "Past the limits, with 2 GB of address space"
ulimit -v 2000000
{ echo '#define A0 x++;' && for i in {1..40}; do echo "#define A$i A$((i - 1)) A$((i - 1))"; done; } >bomb.cu
echo '__global__ void k(int x) { A40 }' >>bomb.cu
measure "a macro bomb" inspect bomb.cu
truncate --size=100G huge.cu
measure "a source of 100 GiB" inspect huge.cu
repeat '[' 5000000 >deep.json
measure "deep JSON" chart deep.json -o chart.svg
{ printf 'a = { ' && repeat 'a.' 400000 | tr -d '\n' && echo 'a = 1 }'; } >deep.toml
measure "deep TOML" inspect small.cu --experiment deep.toml
measure "a billion caps" sweep small.cu --caps 1:1000000000
measure "a billion variants" sweep small.cu --vary "A=$(seq -s , 1000)" --vary "B=$(seq -s , 1000)" --vary "C=$(seq -s , 1000)"
echo '{"format": 2}' >newer.json
measure "a newer format" chart newer.json -o chart.svg
