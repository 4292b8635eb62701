#!/usr/bin/env bash
# Unpacks tree-sitter's CUDA grammar into the folder given. conda-forge has no build of it, and its makers publish the
# parser's C source in a Python source package.
set -euo pipefail

python=$1
target=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "tree-sitter-cuda==0.21.2 --hash=sha256:40a5025e82819d351ffcf3daee5d11d1918147a2091d201685a391aa6f7442c4" >"$work/requirements.txt"
"$python" -m pip download --quiet --no-deps --no-binary tree-sitter-cuda --dest "$work" --requirement "$work/requirements.txt"
mkdir "$work/root"
tar -xzf "$work"/*.tar.gz -C "$work/root" --strip-components=1
rm -rf "$target"
mv "$work/root" "$target"
