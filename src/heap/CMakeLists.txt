# What `ferry-c++ -stdpar` adds to a program: a library, and a header that has no suffix.
add_library(heap SHARED free.c)
target_compile_options(heap PRIVATE ${FERRY_WARNINGS} -fno-builtin)
target_compile_definitions(heap PRIVATE _GNU_SOURCE)
target_include_directories(heap PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(heap PRIVATE runtime)
target_link_options(heap PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(heap PROPERTIES OUTPUT_NAME ferry-heap SOVERSION 0 BUILD_WITH_INSTALL_RPATH ON
                                      INSTALL_RPATH "$ORIGIN" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(ferry heap)
install(TARGETS heap LIBRARY DESTINATION lib)

set(header include/stdpar/library/execution)
configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
