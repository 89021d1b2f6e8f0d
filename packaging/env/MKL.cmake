# Answers find_package(MKL) with the open oneMath, for oneMKL's SYCL interface. It gives
# MKL::MKL_SYCL with its parts, such as MKL::MKL_SYCL::BLAS. The compiler's -qmkl does the work.
if(PROJECT_NAME STREQUAL "oneMath")
  include("${CMAKE_CURRENT_LIST_DIR}/onemath.cmake")
  return()
endif()

foreach(_ferry_name DPCPP SYCL SYCL::BLAS SYCL::DFT SYCL::LAPACK SYCL::RNG)
  if(NOT TARGET MKL::MKL_${_ferry_name})
    add_library(MKL::MKL_${_ferry_name} INTERFACE IMPORTED)
    set_target_properties(MKL::MKL_${_ferry_name} PROPERTIES
                          INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-fsycl;-qmkl>"
                          INTERFACE_LINK_OPTIONS "-fsycl;-qmkl")
  endif()
endforeach()
