# find_package(Ferry) gives
#   Ferry::ferry                        the headers and the library
#   Ferry_C_COMPILER, Ferry_CXX_COMPILER
#   ferry_target(TARGET [OPENMP] [SYCL]) compiles a target with those, whatever the project's compilers are
get_filename_component(_ferry_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_ferry_prefix "${_ferry_prefix}/../../.." ABSOLUTE)
set(Ferry_C_COMPILER "${_ferry_prefix}/bin/ferry-cc")
set(Ferry_CXX_COMPILER "${_ferry_prefix}/bin/ferry-c++")

if(NOT TARGET Ferry::ferry)
  add_library(Ferry::ferry SHARED IMPORTED)
  set_target_properties(
    Ferry::ferry PROPERTIES
    IMPORTED_LOCATION "${_ferry_prefix}/lib/libferry.so.0"
    IMPORTED_SONAME libferry.so.0
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}"
    INTERFACE_INCLUDE_DIRECTORIES "${_ferry_prefix}/include"
    FERRY_BIN "${_ferry_prefix}/bin")
endif()
unset(_ferry_prefix)

function(ferry_target target)
  cmake_parse_arguments(PARSE_ARGV 1 wants "OPENMP;SYCL" "" "")
  if(wants_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ferry_target() takes OPENMP and SYCL, not ${wants_UNPARSED_ARGUMENTS}")
  endif()
  get_target_property(bin Ferry::ferry FERRY_BIN)
  get_filename_component(lib "${bin}/../lib" ABSOLUTE)
  set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER "${bin}/ferry-cc" --ferry-in-place-of)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${bin}/ferry-c++" --ferry-in-place-of)
  set(libraries Ferry::ferry)
  if(wants_OPENMP)
    target_compile_options(${target} PRIVATE -fopenmp)
    # Only Debian's does not lie beside libferry.
    if(EXISTS "${lib}/libomp.so")
      list(APPEND libraries "${lib}/libomp.so")
    else()
      list(APPEND libraries -l:libomp.so.5)
    endif()
  endif()
  if(wants_SYCL)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsycl>)
    target_compile_features(${target} PRIVATE cxx_std_17)
  endif()
  # target_link_libraries() would commit the project to one of its two signatures.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${libraries})
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${lib}")
  # The project's compiler links, and may not read clang's bitcode.
  target_compile_options(${target} PRIVATE -fno-lto)
endfunction()
