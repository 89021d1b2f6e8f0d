// Marks the functions that only pass their arguments on to the device library.
#ifndef FERRY_SYCL_THIN_HPP
#define FERRY_SYCL_THIN_HPP

// Their arguments become constants, and messages name the line of their caller.
#define FERRY_THIN_ __attribute__((always_inline, nodebug)) inline

#endif
