# Each folder of engine/ and gui/ is a library that can include only the headers of those that it links.

set(SPILLWAY_UNITY_SIZE 10 CACHE STRING "How many files are compiled as one; 0 for a whole target")
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE ${SPILLWAY_UNITY_SIZE})

# add_layer(FOLDER [WAITS] [USES libraries that its headers need] [PRIVATE others] [EXCLUDE regex]) makes engine_FOLDER
# or gui_FOLDER. The first in a directory precompiles `common_headers` for the rest. One that WAITS spends its time
# waiting for compilers and the GPU, and gets -O1 in place of -O2, which builds it a quarter sooner.
function(add_layer folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "WAITS" "EXCLUDE" "USES;PRIVATE")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
    set(target ${part}_${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
    if(arg_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
    endif()
    add_library(${target} STATIC ${sources})
    target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})

    # Its include path holds a link to this folder and nothing else.
    set(includes ${PROJECT_BINARY_DIR}/include/${target})
    file(MAKE_DIRECTORY ${includes}/${part})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${includes}/${part}/${folder} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${includes})

    set(headers ${part}_headers)
    set(level "")
    if(arg_WAITS AND CMAKE_BUILD_TYPE STREQUAL Release AND SPILLWAY_OPTIMIZATION STREQUAL -O2)
        set(headers ${part}_headers_O1)
        set(level -O1)
    endif()
    if(NOT TARGET ${headers})
        file(CONFIGURE OUTPUT headers.cpp CONTENT "")
        add_library(${headers} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
        set_target_properties(${headers} PROPERTIES AUTOMOC OFF UNITY_BUILD OFF)
        target_link_libraries(${headers} PRIVATE ${arg_USES})
        target_compile_options(${headers} PRIVATE ${level})
        target_precompile_headers(${headers} PRIVATE ${common_headers})
    endif()
    target_compile_options(${target} PRIVATE ${level})
    target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()
