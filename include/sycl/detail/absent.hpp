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

namespace experimental::matrix {
enum class use { a, b, accumulator };
enum class layout { row_major, col_major, ext_intel_packed, dynamic };
template <class Group, class T, use Use, std::size_t Rows, std::size_t Columns,
          layout Layout = layout::dynamic>
struct joint_matrix;
template <class... Arguments> void joint_matrix_copy(Arguments &&...) = delete;
} // namespace experimental::matrix

namespace detail {
template <class... Arguments> void get_wi_data(Arguments &&...) = delete;
} // namespace detail

} // namespace sycl::ext::oneapi

#endif
