# Makes an install independent of the build folder, and of the tools that may lie in it.

install(FILES packaging/modulefile DESTINATION share/modulefiles/ferry RENAME ${PROJECT_VERSION})

# With these, an install fetches compilers for itself.
install(PROGRAMS scripts/conda DESTINATION share/ferry)
install(FILES scripts/conda-packages.txt scripts/omp_lib.F90 DESTINATION share/ferry)

# Compilers add folders of their own to a file's search path. A package manager that chooses search
# paths, as Spack does, needs them.
function(set_installed_rpath file rpath)
  if(CMAKE_INSTALL_RPATH)
    return()
  endif()
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\" NEW_RPATH [[${rpath}]])")
endfunction()
set_installed_rpath(bin/ferry "${FERRY_COMMAND_RPATH}")
set_installed_rpath(libexec/ferry-explore "${FERRY_COMMAND_RPATH}:$ORIGIN/ferry-tools/lib")
set_installed_rpath(libexec/ferry-selftest "$ORIGIN/../lib")
set_installed_rpath(lib/libferry.so.0 "$ORIGIN")
set_installed_rpath(lib/libferry-heap.so.0 "$ORIGIN")

if(NOT FERRY_FROM_CONDA)
  return()
endif()

# Programs do not search this folder, so they may have a Jansson of their own.
file(REAL_PATH ${FERRY_JANSSON} jansson)
install(FILES ${jansson} DESTINATION lib/ferry RENAME libjansson.so.4)

# Conda keeps a package's licenses in its cache.
foreach(work llvmdev llvm-openmp xxhash jansson zlib zstd-static libstdcxx)
  file(GLOB record ${LLVM_PREFIX}/conda-meta/${work}-[0-9]*.json)
  file(READ ${record} text)
  string(JSON folder ERROR_VARIABLE ignored GET "${text}" extracted_package_dir)
  install(DIRECTORY ${folder}/info/licenses/ DESTINATION share/doc/ferry/licenses/${work} OPTIONAL)
endforeach()
