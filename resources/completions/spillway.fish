# The program says what may come next: see app/cli/usage.hpp.
function __spillway_ask
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    type -q $program; and $program --complete $words "$typed" 2>/dev/null
end

function __spillway_words
    set -l lines (__spillway_ask)
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    if test "$lines[1]" = folders
        set -a lines (__fish_complete_directories (string replace -r -- '^--[^=]*=' '' "$typed"))
    end
    set -e lines[1]
    string join \n -- "$option"$lines
end

complete -c spillway -f -a '(__spillway_words)'
complete -c spillway -n 'contains -- files (__spillway_ask)' -F
