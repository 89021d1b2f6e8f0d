// SYCL 1.2.1's header and namespace.
#ifndef FERRY_SYCL_CL_HPP
#define FERRY_SYCL_CL_HPP

#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl;
} // namespace cl

#endif
