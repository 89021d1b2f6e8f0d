# The build folder is laid out like an install: bin/, lib/ and include/.
set(BIN ${PROJECT_BINARY_DIR}/bin)
set(LIB ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(device)

add_compile_options(${FERRY_WARNINGS} -Wmissing-prototypes -ffunction-sections -fdata-sections)
add_compile_definitions(_GNU_SOURCE FERRY_LIBOMP="${FERRY_LIBOMP}")
if(FERRY_SANITIZE)
  add_compile_options(${FERRY_SANITIZER_FLAGS} -O1 -g $<$<STREQUAL:${FERRY_SANITIZE},address>:-fsanitize=fuzzer-no-link>)
  add_link_options(${FERRY_SANITIZER_FLAGS})
endif()
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

# The build id is part of every cache key, so it covers all that can change an image.
file(GLOB_RECURSE deciding CONFIGURE_DEPENDS compiler/* format/* support/* runtime/devices/*)
list(APPEND deciding ${DEVICE_LIBRARIES})
ask_llvm(LLVM_VERSION --version)
add_custom_command(
  OUTPUT build_id.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${deciding}" -DLLVM_VERSION=${LLVM_VERSION}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_id.c
          -P ${PROJECT_SOURCE_DIR}/cmake/build_id.cmake
  DEPENDS ${deciding} ${PROJECT_SOURCE_DIR}/cmake/build_id.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

file(GLOB format_sources CONFIGURE_DEPENDS format/*.c)
add_library(common STATIC ${format_sources} build_id.c support/bytes.c support/cache_folder.c
            support/cpu_quota.c support/process.c support/settings.c support/system.c)
# Before glibc 2.34, these are libraries of their own.
target_link_libraries(common PUBLIC pthread dl rt)
add_dependencies(common device_libraries)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_library(runtime_objects OBJECT ${runtime_sources})
target_link_libraries(runtime_objects PUBLIC m)
add_library(runtime SHARED)
target_link_libraries(runtime PRIVATE runtime_objects common)
set_target_properties(runtime PROPERTIES OUTPUT_NAME ferry SUFFIX .so.0 LIBRARY_OUTPUT_DIRECTORY ${LIB}
                                         BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
# Its threads and signal handlers outlive any plug-in that brought it in.
target_link_options(runtime PRIVATE LINKER:-z,nodelete LINKER:--gc-sections
                                    $<$<NOT:$<BOOL:${FERRY_SANITIZE}>>:LINKER:-z,defs>)

# So that a plain -lferry links OpenMP programs too, those with wide atomics, and before glibc 2.34
# those that call what were then the last three libraries, as Ferry's headers and stubs do.
file(WRITE ${LIB}/libferry.so
     "INPUT(libferry.so.0 AS_NEEDED(${FERRY_LIBOMP} libatomic.so.1 libpthread.so.0 libdl.so.2 librt.so.1))\n")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/include/*.def)
foreach(header ${headers})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

ask_llvm(LLVM_INCLUDE --includedir)
ask_llvm(LLVM_LIBRARIES --link-static --libfiles ${LLVM_CODE_GENERATORS} passes linker irreader
         bitwriter object)
file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS compiler/*.c driver/*.c frontend/*.c)
add_library(tool STATIC ${tool_sources} support/command_line.c support/llvm_tools.c
            support/scratch.c support/tool.c support/words.c)
target_include_directories(tool SYSTEM PUBLIC ${LLVM_INCLUDE})
target_compile_definitions(tool PUBLIC FERRY_LLVM_MAJOR="${FERRY_LLVM_MAJOR}" FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(tool PUBLIC common ${LLVM_LIBRARIES} ${FERRY_LLVM_NEEDS})
target_link_options(tool PUBLIC -fuse-ld=lld LINKER:--gc-sections)
file(GLOB embedding_sources compiler/core/library.c compiler/targets/*/instructions.c)
set_source_files_properties(
  ${embedding_sources} PROPERTIES OBJECT_DEPENDS "${DEVICE_LIBRARIES}"
                                  COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}/device")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(ferry ${cli_sources})
target_link_libraries(ferry PRIVATE tool runtime ${FERRY_JANSSON})
# At a fixed address, LLVM's many tables need no relocating at each start.
target_link_options(ferry PRIVATE -no-pie)
include(${PROJECT_SOURCE_DIR}/cmake/unused_llvm.cmake)
set_target_properties(ferry PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BIN} BUILD_WITH_INSTALL_RPATH ON
                                       INSTALL_RPATH "${FERRY_COMMAND_RPATH}")
foreach(name ferry-cc ferry-c++ ferry-fc)
  add_custom_command(TARGET ferry POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink ferry ${BIN}/${name} VERBATIM)
endforeach()

add_subdirectory(explore)
set_property(TARGET ferry-explore PROPERTY INSTALL_RPATH "${FERRY_COMMAND_RPATH}:$ORIGIN/ferry-tools/lib")
