file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(spillway_engine STATIC ${sources})
target_include_directories(spillway_engine PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(spillway_engine
    PUBLIC Threads::Threads nlohmann_json::nlohmann_json
    PRIVATE cuda_headers Iconv::Iconv muparser::muparser reproc++ tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_precompile_headers(spillway_engine PRIVATE ${SPILLWAY_STANDARD_HEADERS})
unite_by_folder(spillway_engine)
