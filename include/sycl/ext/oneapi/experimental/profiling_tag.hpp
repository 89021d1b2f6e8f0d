// sycl_ext_oneapi_profiling_tag: the time at which a queue reaches a point.
#ifndef FERRY_SYCL_PROFILING_TAG_HPP
#define FERRY_SYCL_PROFILING_TAG_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_PROFILING_TAG 1

namespace sycl::ext::oneapi::experimental {

template <class Queue> event submit_profiling_tag(Queue q) {
    event reached = q.ext_oneapi_submit_barrier();
    if (q.identity_()->flags & FERRY_SYCL_PROFILING || reached.is_recorded_())
        return reached;
    event tag = q.tag_(reached);
    q.ext_oneapi_submit_barrier({tag});
    return tag;
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
