find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(GoogleTest)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/spillway/tests SYMBOLIC)
include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-O0)  # halves the time that the tests take to build
add_compile_options(-fPIC)  # as Qt has it, so that all can share one precompiled header

add_executable(fake-worker support/fake_worker.cpp)
target_link_libraries(fake-worker PRIVATE spillway_engine)

add_library(test_support OBJECT support/support.cpp)
target_link_libraries(test_support PUBLIC spillway_engine GTest::gmock)
target_precompile_headers(test_support PRIVATE ${SPILLWAY_STANDARD_HEADERS} <gmock/gmock.h>)
add_library(window_support OBJECT support/window.cpp)
target_link_libraries(window_support PUBLIC gui_window GTest::gmock Qt6::Test)
target_precompile_headers(window_support REUSE_FROM test_support)

# The tests share a build cache that starts empty, but for those that look at what is compiled and when.
set(on_caching "*Cache.*:Precompiled.*:Killed*:CompilePool.*")
set(shared_cache ${CMAKE_CURRENT_BINARY_DIR}/cache)
add_test(NAME EmptyTheSharedCache COMMAND ${CMAKE_COMMAND} -E rm -rf ${shared_cache})
set_tests_properties(EmptyTheSharedCache PROPERTIES FIXTURES_SETUP cache)

function(add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
    add_executable(${name} ${sources})
    compile_in_batches(${name} 10)
    target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
    target_precompile_headers(${name} REUSE_FROM test_support)
    add_dependencies(${name} spillway spillway-window fake-worker)
    set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
    gtest_discover_tests(${name} ${discovery} TEST_FILTER ${on_caching}
        PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
    gtest_discover_tests(${name} ${discovery} TEST_FILTER -${on_caching}
        PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1 FIXTURES_REQUIRED cache
        ENVIRONMENT_MODIFICATION SPILLWAY_TEST_CACHE=set:${shared_cache})
endfunction()

add_tests(spillway-engine-tests FOLDERS engine fuzz LIBRARIES GTest::gtest_main rapidcheck engine_recorder cuda_headers)
add_tests(spillway-cli-tests FOLDERS cli LIBRARIES GTest::gtest_main rapidcheck)
add_tests(spillway-gui-tests FOLDERS gui LIBRARIES window_support)
add_tests(spillway-gpu-tests FOLDERS gpu LIBRARIES window_support cuda_headers)

# The engine's quick tests again, linked with sanitized copies of its folders. The workers that they start are the
# ordinary ones, as a sanitized one would not fit in a compile's memory limit.
get_property(sanitized_layers GLOBAL PROPERTY SPILLWAY_SANITIZED_LAYERS)
if(sanitized_layers)
    add_executable(spillway-sanitized-tests $<TARGET_OBJECTS:spillway-engine-tests>)
    target_link_libraries(spillway-sanitized-tests PRIVATE ${sanitized_layers} test_support GTest::gtest_main rapidcheck
        engine_recorder)
    target_link_options(spillway-sanitized-tests PRIVATE ${SPILLWAY_SANITIZER_FLAGS})
    add_dependencies(spillway-sanitized-tests spillway-engine-tests)
    set(quick Verdict Cells KernelEdits Fuzz Rewriting SyntaxTrees Text* Outline Repairs ForumPost Stubs KernelName* SavedElsewhere HostileFile
        ResultsFile Preamble Statements Operations Propert* Registers PtxSource Python* Listing Patches CaptureFiles
        CubinVariables PtxasReport CompileCommands Alignment Diff Expression* Experiment Editing Npy Fatbins LineMarkers)
    list(JOIN quick ".*:" quick)
    add_test(NAME TheQuickTestsPassUnderTheSanitizers COMMAND spillway-sanitized-tests --gtest_brief=1 --gtest_filter=${quick}.*)
    set_tests_properties(TheQuickTestsPassUnderTheSanitizers PROPERTIES TIMEOUT 600 FIXTURES_REQUIRED cache COST 100
        ENVIRONMENT "RC_PARAMS=seed=1;SPILLWAY_TEST_CACHE=${shared_cache}")
endif()

if(SPILLWAY_THREAD_TESTS)  # for scripts/thread-sanitizer.sh: the tests with threads, and no window to build
    add_executable(spillway-thread-tests
        engine/axes_test.cpp engine/cache_test.cpp engine/killing_test.cpp engine/precompiled_test.cpp
        engine/remote_test.cpp engine/search_test.cpp engine/sweep_test.cpp engine/worker_test.cpp)
    target_link_libraries(spillway-thread-tests PRIVATE test_support GTest::gtest_main rapidcheck)
    target_precompile_headers(spillway-thread-tests REUSE_FROM test_support)
endif()

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
add_executable(spillway-bench ${benchmarks})
target_link_libraries(spillway-bench PRIVATE test_support cuda_headers gui_window Qt6::Test)
target_precompile_headers(spillway-bench REUSE_FROM test_support)
add_dependencies(spillway-bench spillway spillway-window)
