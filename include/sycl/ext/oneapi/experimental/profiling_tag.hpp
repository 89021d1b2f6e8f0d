// sycl_ext_oneapi_profiling_tag: the time at which a queue reaches a point.
#ifndef FERRY_SYCL_PROFILING_TAG_HPP
#define FERRY_SYCL_PROFILING_TAG_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_PROFILING_TAG 1

namespace sycl::detail {

// It times the tags of a queue that does not profile, whose other commands then need no events.
template <class Queue> struct tag_timer final : counted {
    explicit tag_timer(const Queue &timed)
        : own(timed.get_context(), timed.get_device(),
              {property::queue::in_order(), property::queue::enable_profiling()}) {}

    static Queue &of(const Queue &timed) {
        counted **place = &const_cast<queue_state *>(timed.identity_())->timer,
                *known = __atomic_load_n(place, __ATOMIC_ACQUIRE);
        if (known)
            return static_cast<tag_timer *>(known)->own;
        auto *made = new tag_timer(timed);
        if (!__atomic_compare_exchange_n(place, &known, made, false, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE))
            delete made;
        return of(timed);
    }

    Queue own;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Queue> event submit_profiling_tag(Queue q) {
    event reached = q.ext_oneapi_submit_barrier();
    if (q.identity_()->flags & FERRY_SYCL_PROFILING || reached.is_recorded_())
        return reached;
    event tag = sycl::detail::tag_timer<Queue>::of(q).ext_oneapi_submit_barrier({reached});
    q.ext_oneapi_submit_barrier({tag});
    return tag;
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
