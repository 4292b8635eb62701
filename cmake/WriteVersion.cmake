# Run at every build. It writes OUTPUT only if the version or the commit has changed.
execute_process(COMMAND git --git-dir ${SOURCE}/.git --work-tree ${SOURCE} describe --always --dirty --exclude=*
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit)
    string(APPEND VERSION +${commit})
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "engine/base/version.hpp"
std::string spillway::version() { return "@VERSION@"; }
]] @ONLY)
