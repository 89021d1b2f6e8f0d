# The install has the layout of the build folder. All its parts find each other by relative paths.
install(TARGETS ferry RUNTIME DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/bin/ferry-cc ${PROJECT_BINARY_DIR}/bin/ferry-c++ ${PROJECT_BINARY_DIR}/bin/ferry-fc
        DESTINATION bin)
install(TARGETS runtime LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/libferry.so DESTINATION lib)
install(TARGETS ferry-explore RUNTIME DESTINATION libexec)
install(PROGRAMS ${PROJECT_BINARY_DIR}/libexec/ferry-selftest DESTINATION libexec)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY packaging/compiler-explorer DESTINATION share/ferry)
install(DIRECTORY docs examples DESTINATION share/doc/ferry PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md LICENSE packaging/NOTICE DESTINATION share/doc/ferry)
foreach(work llvm-${FERRY_LLVM_MAJOR}-dev libxxhash-dev libjansson-dev libjs-codemirror)
  file(REAL_PATH /usr/share/doc/${work}/copyright text)
  install(FILES ${text} DESTINATION share/doc/ferry/licenses RENAME ${work} OPTIONAL)
endforeach()

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Ferry)
configure_file(packaging/FerryConfig.cmake ${package}/FerryConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(packaging/ferry.pc.in lib/pkgconfig/ferry.pc @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)

# Other compilers' names and packages have a prefix of their own, which only `ferry env` makes known.
set(env ${PROJECT_BINARY_DIR}/libexec/ferry-env)
set(aliases ${PROJECT_SOURCE_DIR}/src/driver/aliases.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${aliases})
file(MAKE_DIRECTORY ${env}/bin)
file(STRINGS ${aliases} rows REGEX "^ALIAS")
foreach(row ${rows})
  string(REGEX MATCH "\"([^\"]+)\"" name "${row}")
  file(CREATE_LINK ../../../bin/ferry ${env}/bin/${CMAKE_MATCH_1} SYMBOLIC)
endforeach()

# The prefix has the layout of CUDA's toolkit, in which every library is libferry.
file(MAKE_DIRECTORY ${env}/lib64 ${env}/nvvm/libdevice)
file(CREATE_LINK ../../include/cuda ${env}/include SYMBOLIC)
foreach(name libferry.so.0 libcudart.so)
  file(CREATE_LINK ../../../lib/libferry.so.0 ${env}/lib64/${name} SYMBOLIC)
endforeach()
foreach(name cuda cudadevrt cudart_static culibos cublas cublas_static cublasLt cublasLt_static cufft cufft_static
             curand curand_static hipblas hipfft hiprand)
  file(WRITE ${env}/lib64/lib${name}.a "INPUT(libferry.so.0)\n")
endforeach()
# Builds for DPC++ look for its runtime beside the compiler.
file(MAKE_DIRECTORY ${env}/lib)
file(CREATE_LINK ../../../lib/libferry.so.0 ${env}/lib/libsycl.so SYMBOLIC)
# Links for oneAPI name these even if they call nothing in them.
foreach(name OpenCL mkl_core mkl_sequential mkl_intel_lp64 mkl_intel_ilp64 mkl_intel_thread mkl_gnu_thread mkl_tbb_thread
             mkl_rt)
  file(WRITE ${env}/empty/lib${name}.a "!<arch>\n")
endforeach()

# An object from `nvcc -Xcompiler -fopenmp` needs libomp, also if g++ links it. That serves g++'s
# objects too, and a program with both libraries would get wrong thread numbers.
file(WRITE ${env}/lib64/libgomp.so "INPUT(-l:${FERRY_LIBOMP})\n")
if(FERRY_LIBOMP_FILE)
  file(CREATE_LINK ../../../lib/libomp.so ${env}/lib64/libomp.so SYMBOLIC)
endif()

# The version is that of the package whose interface it has. A file's name in lower case
# answers every spelling of the package's.
function(add_env_package name source version)
  string(TOLOWER ${name} file)
  configure_file(packaging/env/${source}.cmake ${env}/lib/cmake/${name}/${file}-config.cmake COPYONLY)
  write_basic_package_version_file(${env}/lib/cmake/${name}/${file}-config-version.cmake VERSION ${version}
                                   COMPATIBILITY AnyNewerVersion)
endfunction()
add_env_package(IntelSYCL IntelSYCL 1.0.0)
add_env_package(IntelDPCPP IntelDPCPP 1.0.0)
add_env_package(AdaptiveCpp AdaptiveCpp 25.02.0)
add_env_package(hipSYCL AdaptiveCpp 25.02.0)
add_env_package(MKL MKL 2025.3.0)
configure_file(packaging/env/onemath.cmake ${env}/lib/cmake/MKL/onemath.cmake COPYONLY)
# Without oneMath, the search goes on to Intel's package, except in oneMath's own build.
file(APPEND ${env}/lib/cmake/MKL/mkl-config-version.cmake [[
if(NOT (EXISTS "$ENV{ONEMATH_ROOT}/include/oneapi/math.hpp" OR EXISTS /usr/local/include/oneapi/math.hpp
        OR EXISTS /usr/include/oneapi/math.hpp OR PROJECT_NAME STREQUAL "oneMath"))
  set(PACKAGE_VERSION "none, until oneMath is in ONEMATH_ROOT as Ferry's docs/libraries.md says")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
]])
install(DIRECTORY ${env} DESTINATION libexec)

# The man pages are pages of the manual. Without lowdown, which conda-forge lacks, there are none.
find_program(FERRY_LOWDOWN lowdown)
file(WRITE ${PROJECT_BINARY_DIR}/man/end.md "\n# SEE ALSO\n\nferry(1), ferry-cc(1) and ferry(7). The whole manual is in \
share/doc/ferry/docs of the install, which for the Debian package is /usr/lib/ferry.\n")
function(add_man_page name section page purpose)
  if(NOT FERRY_LOWDOWN)
    return()
  endif()
  set(output ${PROJECT_BINARY_DIR}/share/man/man${section}/${name}.${section})
  set(start ${PROJECT_BINARY_DIR}/man/${name}.${section}.md)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man${section})
  file(WRITE ${start} "# NAME\n\n${name} - ${purpose}\n\n")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E cat ${start} ${PROJECT_SOURCE_DIR}/docs/${page} ${PROJECT_BINARY_DIR}/man/end.md |
            ${FERRY_LOWDOWN} -s -Tman --nroff-nolinks -M title=${name} -M section=${section} -M date=
            "-M" "source=Ferry ${PROJECT_VERSION}" -o ${output}
    DEPENDS docs/${page}
    VERBATIM)
  string(MAKE_C_IDENTIFIER man_${name}_${section} target)
  add_custom_target(${target} ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION share/man/man${section})
endfunction()
add_man_page(ferry 1 ferry.md "run, inspect and profile programs for accelerators")
add_man_page(ferry-cc 1 ferry-cc.md "compile C once, for every accelerator")
add_man_page(ferry-c++ 1 ferry-cc.md "compile C++ once, for every accelerator")
add_man_page(ferry 7 running.md "settings of programs that Ferry has built")

# This is the package for Debian. scripts/portable makes those for any Linux.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry developers")
# Debian's /usr/include may hold another SYCL, so the package has a prefix of its own.
set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/ferry)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/stage.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${FERRY_LLVM_MAJOR}, libomp-${FERRY_LLVM_MAJOR}-dev, lld-${FERRY_LLVM_MAJOR}, binutils, libc6 (>= 2.36), libstdc++6, zlib1g, libzstd1, libmicrohttpd12, libjansson4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "xdg-utils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${FERRY_LLVM_MAJOR}, libopenblas0, libfftw3-single3, libfftw3-double3")
include(CPack)
