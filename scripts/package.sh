#!/usr/bin/env bash
# Packs build/ and the libraries that it takes from the environment given into dist/spillway.tar.xz.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
prefix=$1
limit_bytes=55000000
archive=$root/dist/spillway.tar.xz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/spillway
share=$stage/share/spillway

mkdir -p "$root/dist" "$stage"/{bin,lib,plugins} "$share/fonts"
cp "$root"/build/bin/{spillway,spillway-worker} "$stage/bin"
cp -r "$root/samples" "$share"
cp -r "$root"/{README.md,LICENSE,docs} "$stage"
cp "$prefix"/fonts/{DejaVuSans,SourceCodePro-Regular,SourceCodePro-Bold,Ubuntu-R,Ubuntu-RI,Ubuntu-B}.ttf "$root/resources/fonts.conf" "$share/fonts"
if [[ ${2:-} == --with-tests ]]; then
    cp "$root/build/bin/spillway-gpu-tests" "$stage/bin"
    mkdir "$share/tests"
    cp -r "$root"/tests/{kernels,profile} "$share/tests"
fi
(cd "$prefix/lib/qt6/plugins" && cp --parents -t "$stage/plugins" \
    platforms/libq{offscreen,xcb}.so imageformats/libqsvg.so iconengines/libqsvgicon.so \
    platforminputcontexts/libcomposeplatforminputcontextplugin.so)
printf '[Paths]\nPrefix = ..\nPlugins = plugins\n' >"$stage/bin/qt.conf"

# Whatever the loader takes from .deps/ comes along. The C library is the server's own.
mapfile -t programs < <(find "$stage/bin" "$stage/plugins" -type f ! -name qt.conf)
LD_LIBRARY_PATH=$prefix/lib ldd "${programs[@]}" | sed -n 's/^\t\(\S*\) => \(.*\) (0x[0-9a-f]*)$/\1 \2/p' | sort -u |
    while read -r name path; do
        if [[ $path == "$root"/.deps/* || $name == libKF6* ]]; then cp -L "$path" "$stage/lib/$name"; fi
    done

chmod -R u+w "$stage"
"$prefix/bin/x86_64-conda-linux-gnu-strip" --strip-unneeded "${programs[@]}" "$stage"/lib/lib{stdc++,gcc_s}.so.*
for file in "${programs[@]}" "$stage"/lib/*; do
    patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to="$(dirname "$file")" "$stage/lib")" "$file"
done

tar -C "$work" --owner=0 --group=0 -cf - spillway | xz -T0 -2 >"$archive"
bytes=$(stat -c %s "$archive")
echo "$archive: $((bytes / 1000000)) MB"
if ((bytes > limit_bytes)); then
    echo "That is over the limit of $((limit_bytes / 1000000)) MB." >&2
    exit 1
fi
