#!/usr/bin/env bash
# Records the results that the samples ship, on this machine's GPU. Takes the program and the samples' folder.
set -euo pipefail

spillway=$(realpath "$1")
scripts=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
cd "$2"

record() {
    local sample=$1 name=$2
    shift 2
    "$spillway" sweep "$sample/$sample.cu" --thorough --spill-map --roofline --profile --out "$sample/$name.new" "$@" || {
        rm -f "$sample/$name.new"
        echo "Recording $sample failed, and its results are as they were." >&2
        exit 1
    }
    # Where the samples happen to be is no part of a result, and one line a point is enough.
    sed -E -e 's|"(path\|file\|program)": ".*/|"\1": "|' -e 's|\\ncapture = \\"[^"]*\\"||' -e 's/^ *//' "$sample/$name.new" | tr -d '\n' |
        sed -e 's/{"cap": /\n&/g' -e 's/$/\n/' >"$sample/$name.json"
    rm "$sample/$name.new"
}

while read -r sample; do
    if grep -q '^int main' "$sample/$sample.cu"; then record "$sample" results --run; else record "$sample" results; fi
done <contents.txt
for sample in sgemm row-in-registers field-update; do
    findings=$("$scripts/record-findings.py" "$spillway" "$sample/$sample.cu")
    echo "$findings" >"$sample/findings.json"
done
record field-update blocks --blocks 32,64,128,256,512,768 --no-throttle
