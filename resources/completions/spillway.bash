# shellcheck shell=bash
# The program says what may come next: see app/cli/usage.hpp.
_spillway() {
    local word words=() kind reply
    # Bash splits words at "=" and ":".
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if ((${#words[@]})) && [[ $word == [=:] || ${words[-1]} == *[=:] ]]; then words[-1]+=$word; else words+=("$word"); fi
    done
    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r reply _; do COMPREPLY+=("$reply"); done
    } < <("${COMP_WORDS[0]/#\~/$HOME}" --complete "${words[@]}" 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac 2>/dev/null
}
complete -F _spillway spillway
