// DPC++'s first names for the function objects and for atomics.
#ifndef FERRY_SYCL_ONEAPI_FUNCTIONAL_HPP
#define FERRY_SYCL_ONEAPI_FUNCTIONAL_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/atomic.hpp>
#include <sycl/functional.hpp>

namespace sycl::ext::oneapi {

using sycl::atomic_fence, sycl::atomic_ref, sycl::memory_order, sycl::memory_scope;
using sycl::memory_order_acq_rel, sycl::memory_order_acquire, sycl::memory_order_relaxed,
    sycl::memory_order_release, sycl::memory_order_seq_cst;
using sycl::memory_scope_device, sycl::memory_scope_sub_group, sycl::memory_scope_system,
    sycl::memory_scope_work_group, sycl::memory_scope_work_item;

} // namespace sycl::ext::oneapi

#include <sycl/detail/restore_macros.h>

#endif
