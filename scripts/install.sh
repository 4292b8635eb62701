#!/usr/bin/env bash
# Installs the tree that this script is at the top of. Its libraries stay in a folder of their own, where no other
# program finds them.
set -euo pipefail
umask 022

usage() {
    cat >&2 <<'END'
usage: install.sh [--toolkit FOLDER] [--list] PREFIX    install into PREFIX, such as ~/.local
       install.sh --remove PREFIX                       take it out again
  --toolkit  the CUDA toolkit to use for as long as it is there
  --list     print each file installed
END
    exit 2
}

refuse() {
    echo "install.sh: $*" >&2
    exit 2
}

tree=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
[[ -x $tree/bin/spillway ]] || refuse "This script is for a package. In a checkout, run ./dev install PREFIX."
toolkit='' lists=false removes=false
while (($# > 1)); do
    case $1 in
    --toolkit) toolkit=$(realpath -e -- "$2") && shift || exit 2 ;;
    --list) lists=true ;;
    --remove) removes=true ;;
    *) usage ;;
    esac
    shift
done
[[ $# == 1 && -n $1 && $1 != -* ]] || usage
prefix=$(realpath -ms -- "$1")
prefix=${prefix%/}
target=${DESTDIR:-}$prefix
home=$target/lib/spillway

# The files that belong in PREFIX/share itself, where the desktop and the shells look.
shared_files() { (cd "$1" && find share -path share/spillway -prune -o -type f -print); }

remove_links() {
    shared_files "$home" | while read -r file; do rm -f -- "$target/$file"; done
    rm -f -- "$target/bin/spillway"
}

# A desktop does not always have PREFIX/bin on its PATH. An Exec line is unescaped twice.
desktop_entry() {
    local program line
    # shellcheck disable=SC2016  # the dollar sign is sed's to match
    program=$(sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g' <<<"$prefix/bin/spillway")
    while IFS= read -r line; do
        if [[ $line == 'Exec=spillway '* ]]; then line="Exec=\"$program\" ${line#* }"; fi
        printf '%s\n' "$line"
    done <"$home/share/applications/spillway.desktop"
}

if [[ -e $home && ! -f $home/bin/spillway-worker ]]; then
    refuse "$home is not an install of Spillway, and is left as it is. Move it, or choose another prefix."
fi
if [[ -e $target/bin/spillway && ! -L $target/bin/spillway ]]; then
    refuse "$target/bin/spillway is not from an install, and is left as it is. Move it, or choose another prefix."
fi
if $removes; then
    [[ -d $home ]] || refuse "Spillway is not installed in $target."
    remove_links
    rm -rf -- "$home"
    echo "Removed Spillway from $target." >&2
    exit
fi
[[ $(realpath -m -- "$target")/ != "$(realpath -- "$tree")"/* ]] || refuse "Choose a prefix outside $tree."

# An earlier install stays whole until the new one has been copied.
mkdir -p -- "$target"/{bin,lib,share} || refuse "Cannot write in $target. Choose a prefix of your own, such as ~/.local."
work=$(mktemp -d -- "$target/lib/.spillway-XXXXXX") ||
    refuse "Cannot write in $target/lib. Choose a prefix of your own, such as ~/.local."
trap 'rm -rf -- "$work"' EXIT
cp -RP -- "$tree" "$work/new"
# Not for another machine, and not one that somebody else could change under this install's users.
if [[ -n $toolkit && -z ${DESTDIR:-} && -O $toolkit ]]; then
    ln -sfn -- "$toolkit" "$work/new/toolkit"
elif [[ -L $home/toolkit ]]; then
    ln -sfn -- "$(readlink -- "$home/toolkit")" "$work/new/toolkit"
fi
if [[ -d $home ]]; then
    remove_links
    mv -- "$home" "$work/old"
fi
mv -- "$work/new" "$home"
ln -sfn ../lib/spillway/bin/spillway "$target/bin/spillway"
shared_files "$home" | while read -r file; do install -D -m 644 -- "$home/$file" "$target/$file"; done
if [[ -f $home/bin/spillway-window ]]; then desktop_entry >"$target/share/applications/spillway.desktop"; fi

if $lists; then
    { echo bin/spillway && shared_files "$home" && (cd "$target" && find lib/spillway ! -type d); } |
        while read -r file; do printf '%s\n' "$prefix/$file"; done
fi
echo "Installed $target/bin/spillway. 'spillway doctor' tells which CUDA toolkit it finds." >&2
if [[ -L $home/toolkit ]]; then
    echo "It uses the toolkit in $(readlink -- "$home/toolkit") while that is there: see docs/installing.md." >&2
fi
