# An install is the package's tree, put in place by the package's own script. See scripts/stage.sh.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/stage.txt CONTENT "\
qt_prefix=${QT6_INSTALL_PREFIX}
qt_plugins=${QT6_INSTALL_PLUGINS}
strip=${CMAKE_STRIP}
")

install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])\nset(build [[${PROJECT_BINARY_DIR}]])")
install(CODE [[
    execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${source}/scripts/stage.sh ${build} ${work}/spillway RESULT_VARIABLE status)
    if(status EQUAL 0)
        execute_process(COMMAND ${work}/spillway/install.sh --list --toolkit ${build}/toolkit "${CMAKE_INSTALL_PREFIX}/"
            RESULT_VARIABLE status OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    file(REMOVE_RECURSE ${work})
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "Spillway was not installed.")
    endif()
    string(REPLACE "\n" ";" files "${files}")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${files})
]])
