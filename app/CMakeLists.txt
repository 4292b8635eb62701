optimise_less()
add_executable(spillway-worker worker_main.cpp)
target_link_libraries(spillway-worker PRIVATE engine_remote ${CMAKE_DL_LIBS})
target_link_options(spillway-worker PRIVATE -Wl,--export-dynamic-symbol=fopen)

# This is loaded into other people's programs, so it holds the libraries that it needs and exports none of them.
add_library(spillway-capture MODULE capture_main.cpp)
set_target_properties(spillway-capture PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
find_library(STATIC_ICONV libiconv.a)
if(STATIC_ICONV)
    target_link_libraries(spillway-capture PRIVATE ${STATIC_ICONV})
endif()
target_link_libraries(spillway-capture PRIVATE engine_recorder ${CMAKE_DL_LIBS})
target_link_options(spillway-capture PRIVATE -static-libstdc++ -static-libgcc -Wl,--no-undefined,--gc-sections
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capture.map)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp mcp/*.cpp)
add_library(commands STATIC ${commands})
target_include_directories(commands PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(commands PUBLIC spillway_engine PRIVATE CLI11::CLI11)
if(TARGET engine_headers_O1)  # as optimise_less() below has it
    target_precompile_headers(commands REUSE_FROM engine_headers_O1)
else()
    target_precompile_headers(commands REUSE_FROM engine_headers)
endif()
compile_in_batches(commands 11)

add_executable(spillway-window window_main.cpp)
target_link_libraries(spillway-window PRIVATE commands gui_window)
target_precompile_headers(spillway-window REUSE_FROM gui_headers)

# It links no Qt, and starts spillway-window for the window, charts and web pages.
add_executable(spillway main.cpp)
target_link_libraries(spillway PRIVATE commands)
add_dependencies(spillway spillway-worker spillway-capture)
