#!/usr/bin/env bash
# Unpacks KSyntaxHighlighting into the folder given, without root. conda-forge has no build of it;
# Debian 13's is built for the same Qt 6.8 that environment.yml installs.
set -euo pipefail

target=$1
suite=trixie
packages=(libkf6syntaxhighlighting6 libkf6syntaxhighlighting-dev)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Asks the system's own Debian mirror, through a private set of apt lists.
download_with_apt() {
    local mirror
    # shellcheck disable=SC2016  # apt expands $(REPO_URI), not the shell
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' |
        grep -E '/debian(/|\.list/?)$' | head -n 1) || return 1
    mkdir -p "$work/lists/partial" "$work/cache" "$work/parts"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
    touch "$work/status"
    local options=(-q -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache"
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    apt-get "${options[@]}" update && (cd "$work" && apt-get "${options[@]}" download "${packages[@]}")
}

# Needs no apt, so it works on any distribution.
download_from_mirror() {
    local mirror=${1%/} package stanza
    curl -fL --progress-bar "$mirror/dists/$suite/main/binary-amd64/Packages.xz" | xz -d >"$work/Packages" || return 1
    for package in "${packages[@]}"; do
        stanza=$(sed -n "/^Package: $package\$/,/^\$/p" "$work/Packages")
        curl -fL --progress-bar -o "$work/$package.deb" "$mirror/$(sed -n 's/^Filename: //p' <<<"$stanza")" || return 1
        sha256sum --check --quiet <<<"$(sed -n 's/^SHA256: //p' <<<"$stanza")  $work/$package.deb" || return 1
    done
}

if [[ -n ${SPILLWAY_DEBIAN_MIRROR:-} ]]; then
    download_from_mirror "$SPILLWAY_DEBIAN_MIRROR"
elif grep -qsx 'ID=debian' /etc/os-release; then
    download_with_apt
else
    exit 1
fi

mkdir "$work/root"
for archive in "$work"/*.deb; do
    (cd "$work/root" && cmake -E tar xf "$archive" && cmake -E tar xf data.tar.* && rm ./*.tar.* debian-binary)
done
rm -rf "$target"
mv "$work/root" "$target"
