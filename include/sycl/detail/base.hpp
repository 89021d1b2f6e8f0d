// What all of Ferry's SYCL headers share: macros, small enumerations and forward declarations.
#ifndef FERRY_SYCL_BASE_HPP
#define FERRY_SYCL_BASE_HPP

#if __cplusplus < 201703L
// Only a warning can be made fatal, which spares the user all the errors that would follow.
#pragma clang diagnostic fatal "-W#warnings"
#warning "SYCL needs C++17 or later: compile with -std=c++17"
#error "SYCL needs C++17 or later: compile with -std=c++17"
#endif

#include <cstddef>
#include <cstdint>
#include <ferry/kernel.h>
#include <type_traits>

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#define SYCL_IMPLEMENTATION_FERRY 1
#define SYCL_FEATURE_SET_FULL 1
#define SYCL_DEVICE_COPYABLE 1
#define SYCL_EXTERNAL FERRY_EXTERNAL
#define __SYCL_SINGLE_SOURCE__ 1

// This is the release of DPC++ that the headers follow. oneDPL chooses its code by it, and GROMACS
// prints it.
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0
#define __SYCL_COMPILER_VERSION 20241008

// One parse serves the host and all devices. In a kernel, a function with this mark does nothing
// and returns zero, so it may use what only the host has.
#define FERRY_ON_HOST_ FERRY_MARK_("on_host")

// Gives each place that calls it a local variable of its own. Both arguments must be constants.
extern "C" void *ferry_fresh_local_(size_t bytes, size_t alignment);

namespace sycl {

enum class access_mode { read, write, read_write, discard_write, discard_read_write, atomic };
enum class target {
    device,
    host_task,
    constant_buffer,
    local,
    host_buffer,
    image,
    image_array,
    host_image,
    global_buffer = device
};

namespace access {
using mode = access_mode;
using sycl::target;
enum class placeholder { false_t, true_t };
enum class address_space {
    global_space,
    local_space,
    constant_space,
    private_space,
    generic_space,
    ext_intel_global_device_space,
    ext_intel_global_host_space
};
enum class decorated { no, yes, legacy };
enum class fence_space { local_space, global_space, global_and_local };
} // namespace access

// The values are those of ferry_order and ferry_scope.
enum class memory_order { relaxed = 0, acquire = 2, release, acq_rel, seq_cst };
enum class memory_scope { work_item, sub_group, work_group, device, system };

inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;
inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

class half;
class handler;
class property_list;
class queue;
class sub_group;
template <class T, int N> class vec;
template <class T, std::size_t N> class marray;
template <int Dimensions = 1> class range;
template <int Dimensions = 1> class id;
template <int Dimensions = 1> class nd_range;
template <int Dimensions = 1, bool WithOffset = true> class item;
template <int Dimensions = 1> class nd_item;
template <int Dimensions = 1> class group;
template <class T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
class multi_ptr;
template <class T, access::address_space Space = access::address_space::global_space> class atomic;
template <class T, int Dimensions = 1,
          access_mode Mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write,
          target Target = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor;
template <class T, int Dimensions = 1> class local_accessor;

namespace detail {

template <bool Condition> using when = std::enable_if_t<Condition, int>;

// AdaptiveCpp's handler::parallel() calls its static run(), once its header has defined it.
template <class Name, class... Arguments> struct scoped_launch;

} // namespace detail
} // namespace sycl

#endif
