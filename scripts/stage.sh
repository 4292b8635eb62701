#!/usr/bin/env bash
# usage: stage.sh BUILD TREE [--with-tests | --no-window]
# Makes TREE, from which Spillway runs wherever it is put. A package and an install are both this tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$1
tree=$2
has_window=true
[[ ${3:-} == --no-window ]] && has_window=false
share=$tree/share/spillway
resources=$root/resources

setting() { sed -n "s/^$1=//p" "$build/stage.txt"; }
environment=$(setting qt_prefix)

add_shell_files() {
    install -D -m 644 "$resources/completions/spillway.bash" "$tree/share/bash-completion/completions/spillway"
    install -D -m 644 "$resources/completions/spillway.zsh" "$tree/share/zsh/site-functions/_spillway"
    install -D -m 644 "$resources/completions/spillway.fish" -t "$tree/share/fish/vendor_completions.d"
    mkdir -p "$tree/share/man/man1"
    "$build/bin/spillway" --manual "$resources/spillway.1.in" >"$tree/share/man/man1/spillway.1"
}

add_window() {
    cp "$build/bin/spillway-window" "$tree/bin"
    install -D -m 644 "$resources/spillway.desktop" -t "$tree/share/applications"
    install -D -m 644 "$resources/local.spillway.Spillway.metainfo.xml" -t "$tree/share/metainfo"
    install -D -m 644 "$resources/icons/spillway.svg" -t "$tree/share/icons/hicolor/scalable/apps"
}

add_qt_files() {
    mkdir -p "$share/fonts"
    cp "$environment"/fonts/{DejaVuSans,SourceCodePro-Regular,SourceCodePro-Bold,Ubuntu-R,Ubuntu-RI,Ubuntu-B}.ttf \
        "$resources/fonts.conf" "$share/fonts"
    local plugin
    for plugin in platforms/libq{offscreen,xcb,wayland-generic}.so wayland-shell-integration/libxdg-shell.so \
        wayland-decoration-client/libbradient.so imageformats/libqsvg.so iconengines/libqsvgicon.so \
        platformthemes/libqxdgdesktopportal.so platforminputcontexts/libcomposeplatforminputcontextplugin.so; do
        install -D "$environment/$(setting qt_plugins)/$plugin" "$tree/plugins/$plugin"
    done
    printf '[Paths]\nPrefix = ..\nPlugins = plugins\n' >"$tree/bin/qt.conf"
}

# Whatever the loader takes from the environment comes along. The C library is the machine's own.
add_libraries() {
    local programs name path file
    mkdir -p "$tree/lib"
    mapfile -t programs < <(find "$tree" -type f \( -path "$tree/bin/*spillway*" -o -name '*.so' \))
    LD_LIBRARY_PATH=$environment/lib ldd "${programs[@]}" | sed -n 's/^\t\(\S*\) => \(.*\) (0x[0-9a-f]*)$/\1 \2/p' | sort -u |
        while read -r name path; do
            if [[ $path == "$environment"/* || $name == libKF6* ]]; then install -m 755 "$path" "$tree/lib/$name"; fi
        done
    "$(setting strip)" --strip-unneeded "${programs[@]}" "$tree"/lib/lib{stdc++,gcc_s}.so.*
    for file in "${programs[@]}" "$tree"/lib/*; do
        PATH=$environment/bin:$PATH patchelf --force-rpath \
            --set-rpath "\$ORIGIN/$(realpath --relative-to="$(dirname "$file")" "$tree/lib")" "$file"
    done
}

mkdir -p "$tree/bin" "$share"
cp "$build"/bin/{spillway,spillway-worker,libspillway-capture.so} "$tree/bin"
cp -r "$root/samples" "$share"
cp -r "$root"/{README.md,CHANGELOG.md,CONTRIBUTING.md,LICENSE,docs,scripts/install.sh} "$tree"
install -D -m 644 "$resources/SpillwayConfig.cmake" -t "$tree/share/cmake/Spillway"
if [[ ${3:-} == --with-tests ]]; then
    cp "$build/bin/spillway-gpu-tests" "$tree/bin"
    mkdir "$share/tests"
    cp -r "$root"/tests/{cases,kernels,mcp,profile,programs} "$share/tests"
fi
add_shell_files
if $has_window; then add_window; fi
# A build against the system's own Qt goes on using that.
if [[ -d $environment/conda-meta ]]; then
    if $has_window; then add_qt_files; fi
    add_libraries
fi
chmod -R u+w,go-w,a+rX "$tree"
