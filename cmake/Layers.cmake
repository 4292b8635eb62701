# Each folder of engine/ and gui/ is a library that can include only the headers of those that it links.

option(SPILLWAY_WHOLE_UNITS "Compile each target as one file, which is quickest where nothing will be edited" OFF)
set(SPILLWAY_SANITIZE "" CACHE STRING "A pattern for the folders of engine/ to test under the sanitizers as well")
set(SPILLWAY_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# So that an edit is tested within half a minute, a target that takes longer is compiled so many files at a time.
function(compile_in_batches target size)
    if(NOT SPILLWAY_WHOLE_UNITS)
        set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE ${size})
    endif()
endfunction()

# add_layer(FOLDER [O1] [BATCH files] [USES libraries that its headers need] [PRIVATE others] [EXCLUDE regex]) makes
# engine_FOLDER or gui_FOLDER. The first in a directory precompiles `common_headers` for the rest. O1 is for one with no
# hot loop: in place of -O2, it builds it a quarter sooner.
function(add_layer folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "O1" "BATCH;EXCLUDE" "USES;PRIVATE")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
    set(target ${part}_${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
    if(arg_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
    endif()
    add_library(${target} STATIC ${sources})
    target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
    if(arg_BATCH)
        compile_in_batches(${target} ${arg_BATCH})
    endif()

    # Its include path holds a link to this folder and nothing else.
    set(includes ${PROJECT_BINARY_DIR}/include/${target})
    file(MAKE_DIRECTORY ${includes}/${part})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${includes}/${part}/${folder} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${includes})

    if(part STREQUAL engine AND folder MATCHES "^(${SPILLWAY_SANITIZE})$")
        add_library(${target}_sanitized OBJECT ${sources})
        target_link_libraries(${target}_sanitized PRIVATE ${target} ${arg_PRIVATE})
        target_compile_options(${target}_sanitized PRIVATE ${SPILLWAY_SANITIZER_FLAGS} -O0 -g1)
        set_target_properties(${target}_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        set_property(GLOBAL APPEND PROPERTY SPILLWAY_SANITIZED_LAYERS ${target}_sanitized)
    endif()

    set(headers ${part}_headers)
    set(level "")
    if(arg_O1 AND CMAKE_BUILD_TYPE STREQUAL Release AND SPILLWAY_OPTIMIZATION STREQUAL -O2)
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
