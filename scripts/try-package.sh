#!/usr/bin/env bash
# Unpacks dist/spillway.tar.xz somewhere else and uses it with an empty environment.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xf "$root/dist/spillway.tar.xz"
cd "$work/spillway"

if find . -name 'libnv*' -o -name 'libcud*' -o -name 'nv*' | grep .; then
    echo "The package holds NVIDIA files." >&2
    exit 1
fi
if ldd bin/spillway bin/spillway-worker plugins/*/*.so | grep -F -e 'not found' -e "$root"; then
    echo "The package needs libraries that are not in it." >&2
    exit 1
fi
env -i HOME="$work" bin/spillway sweep share/spillway/samples/sgemm/sgemm.cu --toolkit "$root/build/toolkit" \
    --arch sm_90 --no-launch --caps 64,none --chart "$work/chart.svg"
grep -q 'Register cap' "$work/chart.svg"
echo "The package works."
