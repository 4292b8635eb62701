# How every target is compiled and linked.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(SPILLWAY_OPTIMIZATION -O2 CACHE STRING "The optimisation flag of a release build")
set(CMAKE_CXX_FLAGS_RELEASE "${SPILLWAY_OPTIMIZATION} -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# For a directory whose time is spent in Qt or in the engine: -O1 builds it a quarter sooner. -Og makes typing stall.
macro(optimise_less)
    string(REPLACE -O2 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endmacro()

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-Wl,--as-needed)

# GCC builds a tenth sooner if it collects its garbage only above 1 GB, and emits no function for each std::move.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(--param=ggc-min-heapsize=1000000 -ffold-simple-inlines)
endif()

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
if(HAVE_MOLD)
    add_link_options(-fuse-ld=mold)
endif()

set(SPILLWAY_STANDARD_HEADERS
    <algorithm> <chrono> <expected> <filesystem> <format> <functional> <map> <memory> <optional> <ranges> <set>
    <stop_token> <string> <thread> <variant> <vector>)
