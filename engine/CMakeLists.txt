set(common_headers ${SPILLWAY_STANDARD_HEADERS})

add_layer(base USES Threads::Threads PRIVATE xxhash)
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(version BYPRODUCTS ${version_source} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DVERSION=${PROJECT_VERSION} -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake VERBATIM)
target_sources(engine_base PRIVATE ${version_source})
set_source_files_properties(${version_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_layer(system USES engine_base boost_pfr PRIVATE ${CMAKE_DL_LIBS})
add_layer(device USES engine_base PRIVATE cuda_headers)
add_layer(ptx USES engine_base)
add_layer(search USES engine_base PRIVATE Eigen3::Eigen)
add_layer(source USES engine_system PRIVATE Iconv::Iconv ${IBERTY_LIBRARY})
add_layer(syntax O1 USES engine_device engine_source PRIVATE tree_sitter)
add_layer(rewrite O1 USES engine_syntax)
add_layer(table USES engine_source nlohmann_json::nlohmann_json)
add_layer(compile BATCH 14 USES engine_device engine_ptx engine_source PRIVATE cuda_headers nlohmann_json::nlohmann_json)
add_layer(listing USES engine_compile)
add_layer(binary USES engine_compile)
add_layer(capture O1 BATCH 12 USES engine_device engine_source PRIVATE nlohmann_json::nlohmann_json zstd)
add_layer(recorder BATCH 16 USES engine_capture PRIVATE engine_binary cuda_headers)
add_layer(launch USES engine_capture engine_compile PRIVATE cuda_headers)
add_layer(experiment O1 USES engine_launch tomlplusplus::tomlplusplus PRIVATE muparser::muparser nlohmann_json::nlohmann_json)
add_layer(instrument O1 USES engine_launch engine_listing)
add_layer(worker O1 BATCH 6 USES engine_launch PRIVATE cuda_headers nlohmann_json::nlohmann_json)
add_layer(remote O1 USES engine_worker PRIVATE engine_experiment)
add_layer(job O1 USES engine_binary engine_experiment engine_listing engine_syntax engine_worker)
add_layer(profile O1 USES engine_experiment engine_instrument engine_syntax engine_worker)
add_layer(verify O1 USES engine_job engine_profile)
add_layer(results O1 BATCH 8 USES engine_table engine_verify)
add_layer(sweep O1 BATCH 11 USES engine_results engine_search)
add_layer(optimize O1 BATCH 6 USES engine_rewrite engine_sweep)
add_layer(project USES engine_job)
add_layer(check O1 USES engine_project engine_results)
add_layer(report BATCH 12 USES engine_check engine_optimize)
add_layer(api O1 USES engine_remote engine_report)

# The recorder links all but the first, and has no use for their neighbours.
set_source_files_properties(experiment/toml.cpp compile/cubin.cpp compile/cubin_sections.cpp source/kernel_name.cpp
    binary/cubin_usage.cpp binary/slow_paths.cpp binary/stack_growth.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Unoptimised, Eigen is a hundred times slower, and hashing and expanding macros would hold up the tests.
set(always_optimised search/model.cpp)
if(SPILLWAY_OPTIMIZATION STREQUAL -O0)
    list(APPEND always_optimised base/hash.cpp source/expansion.cpp)
endif()
set_source_files_properties(${always_optimised}
    PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

add_library(spillway_engine INTERFACE)
target_link_libraries(spillway_engine INTERFACE engine_api)
