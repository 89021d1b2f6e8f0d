# Finds what differs between Debian's LLVM, conda-forge's and others.
cmake_path(GET LLVM_BIN PARENT_PATH LLVM_PREFIX)
list(APPEND CMAKE_PREFIX_PATH ${LLVM_PREFIX})
set(FERRY_FROM_CONDA OFF)
if(EXISTS ${LLVM_PREFIX}/conda-meta)
  set(FERRY_FROM_CONDA ON)
endif()

# Ferry looks here first, so the build folder uses the compilers that have built it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${LLVM_PREFIX} ${PROJECT_BINARY_DIR}/libexec/ferry-tools SYMBOLIC)

# Debian's libomp has a name of its own, and lies where the dynamic loader looks. Any other is put
# beside libferry.
set(FERRY_LIBOMP libomp.so.5)
if(NOT EXISTS ${LLVM_PREFIX}/lib/${FERRY_LIBOMP})
  set(FERRY_LIBOMP libomp.so)
  ask_llvm(triple --host-target)
  find_library(FERRY_LIBOMP_FILE libomp.so HINTS ${LLVM_PREFIX}/lib ${LLVM_PREFIX}/lib/${triple} REQUIRED)
  configure_file(${FERRY_LIBOMP_FILE} ${PROJECT_BINARY_DIR}/lib/libomp.so COPYONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/libomp.so DESTINATION lib)
endif()

# A machine that only runs programs need not have conda-forge's newer libraries.
set(FERRY_LLVM_NEEDS z zstd stdc++ m)
if(FERRY_FROM_CONDA)
  set(FERRY_LLVM_NEEDS -l:libz.a -l:libzstd.a -l:libstdc++.a -static-libgcc m)
  # This leaves out the code generator for another host, to keep the archive under 25 MB.
  add_compile_definitions(FERRY_IS_PORTABLE)
  # The tests also build with Debian's older cmocka, which has only the old names.
  add_compile_definitions(CMOCKA_DISABLE_DEPRECTATION_WARNINGS)
  # Otherwise its folder would come before LD_LIBRARY_PATH when libferry looks for a driver.
  add_link_options(LINKER:--enable-new-dtags)
  # It has GNU's <iconv.h>, whose library would be one more to carry. This puts glibc's in its place.
  file(GLOB iconv_header ${LLVM_PREFIX}/*-conda-linux-gnu/sysroot/usr/include/iconv.h)
  cmake_language(DEFER CALL target_compile_options ferry-explore PRIVATE -D_LIBICONV_H -include ${iconv_header})
  # Its only copy of CodeMirror 5 is the one in Jupyter's classic notebook.
  file(GLOB folders ${LLVM_PREFIX}/lib/python3*/site-packages/nbclassic/static/components/codemirror)
  find_path(FERRY_CODEMIRROR mode/clike/clike.js HINTS ${folders})
endif()

set(FERRY_COMMAND_RPATH "$ORIGIN/../lib:$ORIGIN/../lib/ferry")
find_library(FERRY_JANSSON NAMES libjansson.a libjansson.so.4 NAMES_PER_DIR HINTS ${LLVM_PREFIX}/lib REQUIRED)
