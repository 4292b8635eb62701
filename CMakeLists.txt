cmake_minimum_required(VERSION 3.25)
project(Spillway VERSION 0.3.0 LANGUAGES C CXX)

option(SPILLWAY_REQUIRE_HIGHLIGHTING "Fail if KSyntaxHighlighting is missing" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# The programs find their samples, their manual and a CUDA toolkit relative to themselves, in a package and here alike.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/spillway)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/samples ${PROJECT_BINARY_DIR}/share/spillway/samples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs ${PROJECT_BINARY_DIR}/docs SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_BINARY_DIR}/README.md SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${PROJECT_BINARY_DIR}/CONTRIBUTING.md SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_BINARY_DIR}/CHANGELOG.md SYMBOLIC)
file(CREATE_LINK ${SPILLWAY_TOOLKIT_ROOT} ${PROJECT_BINARY_DIR}/toolkit SYMBOLIC)

add_subdirectory(engine)
add_subdirectory(gui)
add_subdirectory(app)
include(cmake/Install.cmake)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
