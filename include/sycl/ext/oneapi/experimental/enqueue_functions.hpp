// sycl_ext_oneapi_enqueue_functions: free functions that give a command to a queue or a handler.
#ifndef FERRY_SYCL_ENQUEUE_FUNCTIONS_HPP
#define FERRY_SYCL_ENQUEUE_FUNCTIONS_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/experimental/free_function_kernels.hpp>
#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_ENQUEUE_FUNCTIONS 1

namespace sycl {
namespace ext::oneapi::experimental {

template <class Range, class Properties = empty_properties_t> class launch_config {
  public:
    launch_config(Range size, Properties list = {}) : range_(size), properties_(list) {}

    Range range_;
    Properties properties_;
};

} // namespace ext::oneapi::experimental

namespace detail {

template <class Target, class Plain = std::decay_t<Target>>
using when_target = when<std::is_same_v<Plain, queue> || std::is_same_v<Plain, handler>>;

template <class Function> void give_command(handler &h, const Function &function) {
    function(h);
}
template <class Function> void give_command(queue q, const Function &function) {
    q.submit(function);
}

// What follows a kernel object or a free function is its arguments, and what follows a function
// object is its reductions.
template <class Name, class Space, class List, class Body, class... Rest>
void enqueue_over(handler &h, const experimental::launch_config<Space, List> &config,
                  const Body &body, const Rest &...rest) {
    if constexpr (std::is_same_v<Body, kernel>) {
        h.set_args(rest...);
        h.parallel_for(config.range_, config.properties_, body);
    } else {
        h.parallel_for<Name>(config.range_, config.properties_, rest..., body);
    }
}
template <class Name, class Space, class List, auto *Function, class... Rest>
void enqueue_over(handler &h, const experimental::launch_config<Space, List> &config,
                  const experimental::kernel_function_s<Function> &, const Rest &...rest) {
    h.parallel_for(config.range_, config.properties_, free_function<Function>::call::with(rest...));
}

} // namespace detail

namespace ext::oneapi::experimental {

template <class Function> event submit_with_event(queue q, Function &&function) {
    return q.submit([&](handler &h) { function(h); });
}
template <class... Values, class Function>
event submit_with_event(queue q, properties<Values...>, Function &&function) {
    return experimental::submit_with_event(std::move(q), function);
}
template <class... Rest> void submit(queue q, Rest &&...rest) {
    experimental::submit_with_event(std::move(q), rest...);
}

template <class Name = sycl::detail::unnamed, class Target, class Body, class... Arguments,
          sycl::detail::when_target<Target> = 0>
void single_task(Target &&to, const Body &body, const Arguments &...arguments) {
    sycl::detail::give_command(to, [&](handler &h) {
        h.set_args(arguments...);
        h.single_task<Name>(body);
    });
}

template <class Target, auto *Function, class... Arguments, sycl::detail::when_target<Target> = 0>
void single_task(Target &&to, const kernel_function_s<Function> &, const Arguments &...arguments) {
    sycl::detail::give_command(to, [&](handler &h) {
        h.single_task(sycl::detail::free_function<Function>::call::with(arguments...));
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define FERRY_LAUNCH_(name, parameter, space, ...)                                         \
    template <class Name = sycl::detail::unnamed, __VA_ARGS__ class Target, class... Rest, \
              sycl::detail::when_target<Target> = 0>                                       \
    void name(Target &&to, parameter, const Rest &...rest) {                               \
        sycl::detail::give_command(to, [&](handler &h) {                                   \
            sycl::detail::enqueue_over<Name>(h, launch_config(space), rest...);            \
        });                                                                                \
    }
#define FERRY_CONFIG_(kind) launch_config<kind<D>, P> config

FERRY_LAUNCH_(parallel_for, range<1> size, size, )
FERRY_LAUNCH_(parallel_for, range<2> size, size, )
FERRY_LAUNCH_(parallel_for, range<3> size, size, )
FERRY_LAUNCH_(parallel_for, FERRY_CONFIG_(range), config, int D, class P, )
FERRY_LAUNCH_(nd_launch, nd_range<D> space, space, int D, )
FERRY_LAUNCH_(nd_launch, FERRY_CONFIG_(nd_range), config, int D, class P, )

#define FERRY_COMMAND_(name, member)                                                   \
    template <class Target, class... Arguments, sycl::detail::when_target<Target> = 0> \
    void name(Target &&to, Arguments &&...arguments) {                                 \
        sycl::detail::give_command(to, [&](auto &h) { h.member(arguments...); });      \
    }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_COMMAND_(memcpy, memcpy)
FERRY_COMMAND_(copy, copy)
FERRY_COMMAND_(memset, memset)
FERRY_COMMAND_(fill, fill)
FERRY_COMMAND_(prefetch, prefetch)
FERRY_COMMAND_(mem_advise, mem_advise)
FERRY_COMMAND_(barrier, ext_oneapi_barrier)
FERRY_COMMAND_(execute_graph, ext_oneapi_graph)

template <class Target, sycl::detail::when_target<Target> = 0>
void partial_barrier(Target &&to, const std::vector<event> &events) {
    sycl::detail::give_command(to, [&](auto &h) { h.ext_oneapi_barrier(events); });
}

#undef FERRY_LAUNCH_
#undef FERRY_CONFIG_
#undef FERRY_COMMAND_

} // namespace ext::oneapi::experimental
} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
