#compdef spillway
# The program says what may come next: see app/cli/usage.hpp.
local program=${(Q)words[1]} found=1
local -a lines=("${(@f)$(${program/#\~/$HOME} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
local -a replies=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
compset -P 1 '--[^=]#='
(($#replies)) && _describe -t arguments argument replies && found=0
case $lines[1] in
files) _files && found=0 ;;
folders) _files -/ && found=0 ;;
esac
return found
