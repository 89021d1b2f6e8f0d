find_path(FERRY_CODEMIRROR mode/clike/clike.js PATHS /usr/share/javascript/codemirror REQUIRED
          DOC "The folder of CodeMirror 5, which the explorer's page includes")

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB markup CONFIGURE_DEPENDS page/*.html page/*.css)

# The page's scripts share one scope. Two of them are needed while the others load, and one starts the page.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*.js)
list(REMOVE_ITEM scripts dom.js requests.js start.js)
set(scripts dom.js requests.js ${scripts} start.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
set(script ${CMAKE_CURRENT_BINARY_DIR}/page.js)
add_custom_command(OUTPUT ${script} COMMAND ${CMAKE_COMMAND} -E cat ${scripts} > ${script}
                   DEPENDS ${scripts} VERBATIM)

add_executable(ferry-explore ${sources} ../support/command_line.c ../support/scratch.c
                             ../support/tool.c ../support/words.c)
target_link_libraries(ferry-explore PRIVATE common runtime microhttpd jansson)
set_source_files_properties(
  page.c PROPERTIES OBJECT_DEPENDS "${markup};${script}"
                    COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_SOURCE_DIR};-Wa,-I${CMAKE_CURRENT_BINARY_DIR};-Wa,-I${FERRY_CODEMIRROR}")
set_target_properties(ferry-explore PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec
                                               BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib")
