#!/usr/bin/env bash
# Packs build/ into dist/spillway.tar.xz. With --with-tests, the GPU tests too. With --no-window, into
# dist/spillway-cli.tar.xz, without Qt.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
limit_bytes=55000000
archive=$root/dist/spillway.tar.xz
[[ ${1:-} == --no-window ]] && archive=$root/dist/spillway-cli.tar.xz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/stage.sh" "$root/build" "$work/spillway" "$@"
mkdir -p "$root/dist"
tar -C "$work" --owner=0 --group=0 -cf - spillway | XZ_OPT=${XZ_OPT:--2} xz -T0 >"$archive"
bytes=$(stat -c %s "$archive")
echo "$archive: $((bytes / 1000000)) MB"
if ((bytes > limit_bytes)); then
    echo "That is over the limit of $((limit_bytes / 1000000)) MB." >&2
    exit 1
fi
