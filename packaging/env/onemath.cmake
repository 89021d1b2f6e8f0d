# Answers find_package(MKL) in oneMath's own build, for ENABLE_MKLCPU_BACKEND. That back end's FFT
# and generators call only the C interface of Intel's library, which needs no SYCL runtime.
find_path(MKL_INCLUDE mkl_dfti.h HINTS ${MKL_ROOT} ENV MKLROOT PATH_SUFFIXES include include/mkl mkl)
set(_ferry_archives)
foreach(_ferry_name intel_ilp64 sequential core)
  find_library(MKL_${_ferry_name}_LIBRARY libmkl_${_ferry_name}.a HINTS ${MKL_ROOT} ENV MKLROOT PATH_SUFFIXES lib)
  if(NOT MKL_INCLUDE OR NOT MKL_${_ferry_name}_LIBRARY)
    message(FATAL_ERROR "ENABLE_MKLCPU_BACKEND needs the headers and the static archives of Intel's MKL "
                        "(conda-forge: mkl-include and mkl-static). Name their prefix in MKL_ROOT.")
  endif()
  list(APPEND _ferry_archives "${MKL_${_ferry_name}_LIBRARY}")
endforeach()

# The archives' symbols stay hidden, since they would replace those of a BLAS with 32-bit integers.
foreach(_ferry_name MKL MKL_SYCL::DFT)
  add_library(MKL::${_ferry_name} INTERFACE IMPORTED)
  target_include_directories(MKL::${_ferry_name} INTERFACE "${MKL_INCLUDE}")
  target_compile_definitions(MKL::${_ferry_name} INTERFACE MKL_ILP64)
  target_link_libraries(MKL::${_ferry_name} INTERFACE
                        -Wl,--exclude-libs,ALL -Wl,--start-group ${_ferry_archives} -Wl,--end-group)
endforeach()

# The back end's other domains call Intel's SYCL interface, and oneMath has no setting that leaves
# only those out. Its loader goes on to the next back end where one is missing.
macro(add_subdirectory folder)
  if(NOT "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" MATCHES "(blas|lapack)/backends/mklcpu$")
    _add_subdirectory(${ARGV})
  endif()
endmacro()
