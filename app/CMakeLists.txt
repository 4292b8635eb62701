add_executable(spillway-worker worker_main.cpp)
target_link_libraries(spillway-worker PRIVATE spillway_engine ${CMAKE_DL_LIBS})
target_link_options(spillway-worker PRIVATE -Wl,--export-dynamic-symbol=fopen)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(spillway main.cpp ${commands})
target_link_libraries(spillway PRIVATE spillway_gui CLI11::CLI11)
set_source_files_properties(cli/arguments.cpp cli/manual.cpp
    PROPERTIES COMPILE_DEFINITIONS SPILLWAY_VERSION="${PROJECT_VERSION}")
target_precompile_headers(spillway PRIVATE ${SPILLWAY_STANDARD_HEADERS})
add_dependencies(spillway spillway-worker)
unite_by_folder(spillway)
