// Names from extensions of DPC++ that Ferry lacks. The headers that Intel's migration tool adds to
// every program mention them. They have no definitions, so a program that uses one does not
// compile.
#ifndef FERRY_SYCL_ABSENT_HPP
#define FERRY_SYCL_ABSENT_HPP

#include <sycl/detail/base.hpp>

namespace sycl::ext::oneapi {

namespace experimental {
class physical_mem;
enum class address_access_mode : char { none, read, read_write };
} // namespace experimental

} // namespace sycl::ext::oneapi

#endif
