find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(muparser REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Qt6 6.8 REQUIRED COMPONENTS Widgets Charts Svg)

find_path(PFR_INCLUDE_DIR boost/pfr.hpp REQUIRED)
add_library(boost_pfr INTERFACE)
target_include_directories(boost_pfr SYSTEM INTERFACE ${PFR_INCLUDE_DIR})

# xxHash is used as a header alone.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(xxhash INTERFACE)
target_include_directories(xxhash SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})

# Static, since it goes into other people's programs with the recorder.
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
add_library(zstd INTERFACE)
target_include_directories(zstd SYSTEM INTERFACE ${ZSTD_INCLUDE_DIR})
target_link_libraries(zstd INTERFACE ${ZSTD_LIBRARY})

# tree-sitter, and its CUDA grammar from the folder that scripts/fetch-grammar.sh unpacks.
find_library(TREE_SITTER_LIBRARY NAMES libtree-sitter.a tree-sitter REQUIRED)
find_path(TREE_SITTER_INCLUDE_DIR tree_sitter/api.h REQUIRED)
find_path(CUDA_GRAMMAR_DIR src/parser.c REQUIRED)
add_library(tree_sitter STATIC ${CUDA_GRAMMAR_DIR}/src/parser.c ${CUDA_GRAMMAR_DIR}/src/scanner.c)
target_compile_options(tree_sitter PRIVATE -w -O0)
target_include_directories(tree_sitter SYSTEM PUBLIC ${TREE_SITTER_INCLUDE_DIR})
target_link_libraries(tree_sitter PUBLIC ${TREE_SITTER_LIBRARY})

# For its demangler. conda's GCC has it among its own libraries, and Debian in libiberty-dev.
find_library(IBERTY_LIBRARY libiberty.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)

# Where GNU libiconv is installed, its header hides the C library's.
find_library(GNU_ICONV iconv)
if(GNU_ICONV)
    set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)

# Only the toolkit's headers are used at build time: NVRTC and the driver are loaded by the worker.
find_package(CUDAToolkit 12.4 REQUIRED)
add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
find_path(NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_TARGET_DIR}/extras/CUPTI/include REQUIRED)
target_include_directories(cuda_headers SYSTEM INTERFACE ${NVML_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR})
string(REGEX REPLACE "(/targets/[^/]+)?/bin$" "" SPILLWAY_TOOLKIT_ROOT ${CUDAToolkit_BIN_DIR})

# A system's KSyntaxHighlighting may be built for another Qt than ours, so finding it is not enough.
find_package(KF6SyntaxHighlighting QUIET)
if(KF6SyntaxHighlighting_FOUND)
    # It was linked against a newer glibc than our sysroot, so its own needs can be checked only by running it.
    target_link_options(KF6::SyntaxHighlighting INTERFACE -Wl,--allow-shlib-undefined -Wl,--disable-new-dtags)
    # Its folder may be the system's, whose Qt and C++ library must not be found before ours.
    target_link_options(KF6::SyntaxHighlighting INTERFACE -Wl,-rpath,${QT6_INSTALL_PREFIX}/${QT6_INSTALL_LIBS})
    include(CheckCXXSourceRuns)
    set(CMAKE_REQUIRED_LIBRARIES KF6::SyntaxHighlighting)
    check_cxx_source_runs([[
        #include <KSyntaxHighlighting/Theme>
        int main() { return KSyntaxHighlighting::Theme().isValid(); }
    ]] SPILLWAY_HIGHLIGHTING)
    unset(CMAKE_REQUIRED_LIBRARIES)
endif()
if(NOT KF6SyntaxHighlighting_FOUND OR NOT SPILLWAY_HIGHLIGHTING)
    unset(SPILLWAY_HIGHLIGHTING CACHE)
    set(severity WARNING)
    if(SPILLWAY_REQUIRE_HIGHLIGHTING)
        set(severity FATAL_ERROR)
    endif()
    message(${severity}
        "No KSyntaxHighlighting for Qt ${Qt6_VERSION} was found, so the editor will have no colours. Install your "
        "distribution's KF6 syntax-highlighting development package, or name a Debian mirror to take it from: "
        "SPILLWAY_DEBIAN_MIRROR=URL ./dev build")
endif()
