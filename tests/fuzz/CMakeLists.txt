# A project of its own, which scripts/fuzz.sh builds with clang: the harnesses and only the parsers behind them.
cmake_minimum_required(VERSION 3.25)
project(SpillwayFuzzer LANGUAGES C CXX)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(SPILLWAY_OPTIMIZATION -O1 CACHE STRING "")
include(${root}/cmake/Settings.cmake)
find_package(nlohmann_json REQUIRED)
find_library(GNU_ICONV iconv REQUIRED)
find_library(ZSTD zstd REQUIRED)
find_library(IBERTY libiberty.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
find_package(CUDAToolkit REQUIRED)

set(parsers
    base/hash base/json_limits base/text system/files system/shell device/arch binary/cubin_usage
    ptx/declaration ptx/header ptx/module ptx/parameter_copies ptx/pointers ptx/statements
    compile/cubin_sections compile/ptx_interface
    compile/build compile/cubin compile/diagnostics compile/missing_headers compile/preamble compile/ptxas_report
    capture/capture capture/capture_file capture/capture_json device/gpu device/texture launch/captured_workload
    experiment/npy
    listing/flow listing/listing listing/local_memory listing/pressure listing/ptx listing/sass
    instrument/instrument instrument/kernel_code instrument/operation instrument/probes
    source/debug_interface source/dwarf source/expansion source/includes
    source/kernel_edits source/kernel_name source/launch_text source/location source/outline source/repairs
    source/scalar source/signature source/text_file source/tokens
    remote/relay_message worker/frame worker/protocol)
list(TRANSFORM parsers REPLACE "(.+)" "${root}/engine/\\1.cpp")

add_executable(fuzzer harnesses.cpp ${parsers})
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE ${sanitizers} -gline-tables-only -ffunction-sections -fpch-instantiate-templates)
# What those files do besides parsing is never called, so the rest of the engine is left out.
target_link_options(fuzzer PRIVATE ${sanitizers} -Wl,--unresolved-symbols=ignore-all)
target_include_directories(fuzzer PRIVATE ${root} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(fuzzer PRIVATE nlohmann_json::nlohmann_json ${GNU_ICONV} ${ZSTD} ${IBERTY})
target_precompile_headers(fuzzer PRIVATE ${SPILLWAY_STANDARD_HEADERS})
