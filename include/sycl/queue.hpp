// Queues.
#ifndef FERRY_SYCL_QUEUE_HPP
#define FERRY_SYCL_QUEUE_HPP

#include <sycl/detail/hide_macros.h>

#include <optional>
#include <sycl/detail/submission.hpp>

#define SYCL_EXT_ONEAPI_IN_ORDER_QUEUE_EVENTS 1
#define SYCL_EXT_ONEAPI_PROD 1
#define SYCL_EXT_ONEAPI_QUEUE_EMPTY 1
#define SYCL_EXT_ONEAPI_QUEUE_PRIORITY 1
#define SYCL_EXT_INTEL_QUEUE_IMMEDIATE_COMMAND_LIST 1

namespace sycl {
namespace detail {

template <class T> using is_queue = std::is_same<T, queue>;

template <class T>
inline constexpr bool is_dependency =
    std::is_same_v<T, event> || std::is_same_v<T, std::vector<event>>;

} // namespace detail

namespace property::queue {
struct in_order : detail::property_of<detail::is_queue> {};
struct enable_profiling : detail::property_of<detail::is_queue> {};
} // namespace property::queue

// DPC++'s hints, which make no difference here.
namespace ext::oneapi::property::queue {
struct priority_normal : sycl::detail::property_of<sycl::detail::is_queue> {};
struct priority_low : sycl::detail::property_of<sycl::detail::is_queue> {};
struct priority_high : sycl::detail::property_of<sycl::detail::is_queue> {};
struct discard_events : sycl::detail::property_of<sycl::detail::is_queue> {};
} // namespace ext::oneapi::property::queue

namespace ext::intel::property::queue {
struct immediate_command_list : sycl::detail::property_of<sycl::detail::is_queue> {};
struct no_immediate_command_list : sycl::detail::property_of<sycl::detail::is_queue> {};
} // namespace ext::intel::property::queue

namespace info::queue {
FERRY_INFO_(context, sycl::context, asked.get_context())
FERRY_INFO_(device, sycl::device, asked.get_device())
} // namespace info::queue

// A shortcut submits one call of the handler, after nothing, an event, or several.
#define FERRY_AFTER_(call)   \
    submit([&](handler &h) { \
        h.depends_on(after); \
        h.call;              \
    })
#define FERRY_ITEMS_(...) __VA_ARGS__
#define FERRY_SHORTCUT_(head, name, parameters, arguments)                                      \
    FERRY_ITEMS_ head event name(FERRY_ITEMS_ parameters, const event &after = {}) {            \
        return FERRY_AFTER_(name arguments);                                                    \
    }                                                                                           \
    FERRY_ITEMS_ head event name(FERRY_ITEMS_ parameters, const std::vector<event> &after) {    \
        return FERRY_AFTER_(name arguments);                                                    \
    }                                                                                           \
    FERRY_ITEMS_ head event name(FERRY_ITEMS_ parameters, std::initializer_list<event> after) { \
        return FERRY_AFTER_(name arguments);                                                    \
    }

#define FERRY_LAUNCHES_(space, ...)                                                           \
    template <class Name = detail::unnamed, __VA_ARGS__ class First, class... Rest,           \
              detail::when<!detail::is_dependency<First>> = 0>                                \
    event parallel_for(space size, const First &first, const Rest &...rest) {                 \
        return submit([&](handler &h) { h.parallel_for<Name>(size, first, rest...); });       \
    }                                                                                         \
    template <class Name = detail::unnamed, __VA_ARGS__ class... Rest>                        \
    event parallel_for(space size, const event &after, const Rest &...rest) {                 \
        return FERRY_AFTER_(template parallel_for<Name>(size, rest...));                      \
    }                                                                                         \
    template <class Name = detail::unnamed, __VA_ARGS__ class... Rest>                        \
    event parallel_for(space size, const std::vector<event> &after, const Rest &...rest) {    \
        return FERRY_AFTER_(template parallel_for<Name>(size, rest...));                      \
    }                                                                                         \
    template <class Name = detail::unnamed, __VA_ARGS__ class... Rest>                        \
    event parallel_for(space size, std::initializer_list<event> after, const Rest &...rest) { \
        return FERRY_AFTER_(template parallel_for<Name>(size, rest...));                      \
    }

class queue : public detail::by_reference<queue>, public detail::with_properties {
  public:
    explicit queue(const property_list &properties = {}) : queue(device(), properties) {}
    explicit queue(const async_handler &handler, const property_list &properties = {})
        : queue(device(), handler, properties) {}
    explicit queue(const device &target, const property_list &properties = {})
        : queue(target, async_handler(), properties) {}
    explicit queue(const device &target, const async_handler &handler,
                   const property_list &properties = {})
        : queue(context::default_(target), target, handler, properties) {}
    explicit queue(const context &owner, const device &target, const property_list &properties = {})
        : queue(owner, target, async_handler(), properties) {}
    // oneDPL's policies take a queue that starts with a zero for no queue.
    FERRY_APART_ explicit queue(const context &owner, const device &target,
                                const async_handler &handler, const property_list &properties = {})
        : with_properties(properties.never_null_()) {
        detail::require(owner.has_(target), errc::invalid,
                        "the queue's device is not in its context");
        const unsigned flags =
            (has_property<property::queue::in_order>() ? FERRY_SYCL_IN_ORDER : 0) |
            (has_property<property::queue::enable_profiling>() ? FERRY_SYCL_PROFILING : 0);
        state_ = detail::shared(new detail::queue_state(owner, target, handler, flags));
    }

    template <class Selector, detail::when_selector<Selector> = 0>
    explicit queue(const Selector &selector, const property_list &properties = {})
        : queue(device(selector), properties) {}
    template <class Selector, detail::when_selector<Selector> = 0>
    explicit queue(const Selector &selector, const async_handler &handler,
                   const property_list &properties = {})
        : queue(device(selector), handler, properties) {}
    template <class Selector, detail::when_selector<Selector> = 0>
    explicit queue(const context &owner, const Selector &selector,
                   const property_list &properties = {})
        : queue(owner, device(selector), properties) {}
    template <class Selector, detail::when_selector<Selector> = 0>
    explicit queue(const context &owner, const Selector &selector, const async_handler &handler,
                   const property_list &properties = {})
        : queue(owner, device(selector), handler, properties) {}

    // In DPC++, the selectors of SYCL 1.2.1 convert to a queue.
    template <info::device_type Type>
    queue(const detail::type_selector<Type> &selector, const property_list &properties = {})
        : queue(device(selector), properties) {}
    FERRY_LAZY_ queue(const device_selector &selector) : queue(device(selector)) {}

    backend get_backend() const noexcept {
        return state_->origin_of_events.kind;
    }
    context get_context() const {
        return state_->owner;
    }
    device get_device() const {
        return state_->target;
    }
    bool is_in_order() const {
        return state_->flags & FERRY_SYCL_IN_ORDER;
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }

    template <class Function> event submit(Function function) {
        detail::submission own(*state_.get());
        function(own.group);
        return own.finish_or_record();
    }

    // A failure is reported, and never retried elsewhere.
    template <class Function> event submit(Function function, const queue &) {
        return submit(std::move(function));
    }

    void wait() {
        state_->origin_of_events.errors->take(ferry_sycl_queue_wait(state_->native));
    }
    void throw_asynchronous() {
        state_->origin_of_events.errors->take(ferry_sycl_queue_poll(state_->native));
        state_->origin_of_events.errors->report();
    }
    void wait_and_throw() {
        wait();
        state_->origin_of_events.errors->report();
    }

    bool ext_oneapi_empty() const {
        return ferry_sycl_queue_is_empty(state_->native);
    }
    // Commands start without being asked to.
    void ext_oneapi_prod() {}
    template <class Event = event> std::optional<Event> ext_oneapi_get_last_event() const {
        require_order();
        const detail::watched_task last(ferry_sycl_last_task(state_->native));
        if (!last.get())
            return std::nullopt;
        return Event(last, state_->origin_of_events, {});
    }
    FERRY_LAZY_ void ext_oneapi_set_external_event(const event &earlier) {
        require_order();
        ferry_sycl_queue_follow(state_->native, earlier.native_());
    }
    FERRY_LAZY_ event ext_oneapi_submit_barrier(const std::vector<event> &after = {}) {
        return submit([&](handler &h) { h.ext_oneapi_barrier(after); });
    }

    template <class Name = detail::unnamed, class First, class... Rest,
              detail::when<!detail::is_dependency<First>> = 0>
    event single_task(const First &first, const Rest &...rest) {
        return single_task<Name>(event(), first, rest...);
    }
    template <class Name = detail::unnamed, class... Rest>
    event single_task(const event &after, const Rest &...rest) {
        return FERRY_AFTER_(template single_task<Name>(rest...));
    }
    template <class Name = detail::unnamed, class... Rest>
    event single_task(const std::vector<event> &after, const Rest &...rest) {
        return FERRY_AFTER_(template single_task<Name>(rest...));
    }
    template <class Name = detail::unnamed, class... Rest>
    event single_task(std::initializer_list<event> after, const Rest &...rest) {
        return FERRY_AFTER_(template single_task<Name>(rest...));
    }

    FERRY_LAUNCHES_(range<1>, )
    FERRY_LAUNCHES_(range<2>, )
    FERRY_LAUNCHES_(range<3>, )
    FERRY_LAUNCHES_(nd_range<D>, int D, )

    template <class Name = detail::unnamed, class... Arguments>
    event parallel(Arguments &&...arguments) {
        return submit([&](handler &h) { h.parallel<Name>(arguments...); });
    }

    FERRY_SHORTCUT_((FERRY_LAZY_), memcpy, (void *to, const void *from, std::size_t bytes),
                    (to, from, bytes))
    FERRY_SHORTCUT_((FERRY_LAZY_), memset, (void *start, int value, std::size_t bytes),
                    (start, value, bytes))
    FERRY_SHORTCUT_((FERRY_LAZY_), prefetch, (const void *start, std::size_t bytes), (start, bytes))
    FERRY_SHORTCUT_((FERRY_LAZY_), mem_advise, (const void *start, std::size_t bytes, int advice),
                    (start, bytes, advice))
    FERRY_SHORTCUT_((template <class T>), copy, (const T *from, T *to, std::size_t count),
                    (from, to, count))
    FERRY_SHORTCUT_((template <class T>), fill, (void *start, const T &pattern, std::size_t count),
                    (start, pattern, count))
    FERRY_SHORTCUT_((FERRY_LAZY_), ext_oneapi_memcpy2d,
                    (void *to, std::size_t to_pitch, const void *from, std::size_t from_pitch,
                     std::size_t width, std::size_t height),
                    (to, to_pitch, from, from_pitch, width, height))
    FERRY_SHORTCUT_((template <class T>), ext_oneapi_copy2d,
                    (const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                     std::size_t width, std::size_t height),
                    (from, from_pitch, to, to_pitch, width, height))
    FERRY_SHORTCUT_((template <class Byte = unsigned char>), ext_oneapi_memset2d,
                    (void *start, std::size_t pitch, int value, std::size_t width,
                     std::size_t height),
                    (start, pitch, static_cast<Byte>(value), width, height))
    FERRY_SHORTCUT_((template <class T>), ext_oneapi_fill2d,
                    (void *start, std::size_t pitch, const T &pattern, std::size_t width,
                     std::size_t height),
                    (start, pitch, pattern, width, height))

    FERRY_SHORTCUT_((template <class Graph>), ext_oneapi_graph, (const Graph &graph), (graph))

    // For accessors and device globals, with whatever the handler takes.

    template <class From, class To,
              class = decltype(std::declval<handler &>().copy(std::declval<From>(),
                                                              std::declval<To>()))>
    event copy(From &&from, To &&to) {
        return submit([&](handler &h) { h.copy(from, to); });
    }
    template <class T, int D, access_mode Mode, target Target, access::placeholder P>
    event fill(const accessor<T, D, Mode, Target, P> &to, const std::remove_const_t<T> &value) {
        return submit([&](handler &h) { h.fill(to, value); });
    }
    template <class Accessor, detail::when_accessor<Accessor> = 0>
    event update_host(const Accessor &wanted) {
        return submit([&](handler &h) { h.update_host(wanted); });
    }

    template <class T, class P> using global_ = ext::oneapi::experimental::device_global<T, P>;
    template <class T> using element_ = std::remove_const_t<std::remove_all_extents_t<T>>;

    template <class T, class P, class After = event>
    event memcpy(global_<T, P> &to, const void *from, std::size_t bytes = sizeof(T),
                 std::size_t offset = 0, const After &after = {}) {
        return FERRY_AFTER_(memcpy(to, from, bytes, offset));
    }
    template <class T, class P, class After = event>
    event memcpy(void *to, const global_<T, P> &from, std::size_t bytes = sizeof(T),
                 std::size_t offset = 0, const After &after = {}) {
        return FERRY_AFTER_(memcpy(to, from, bytes, offset));
    }
    template <class T, class P, class After = event>
    event copy(const element_<T> *from, global_<T, P> &to, std::size_t count, std::size_t first = 0,
               const After &after = {}) {
        return FERRY_AFTER_(copy(from, to, count, first));
    }
    template <class T, class P, class After = event>
    event copy(const global_<T, P> &from, element_<T> *to, std::size_t count, std::size_t first = 0,
               const After &after = {}) {
        return FERRY_AFTER_(copy(from, to, count, first));
    }

    const detail::queue_state *identity_() const noexcept {
        return state_.get();
    }

    FERRY_LAZY_ event tag_(const event &reached) const {
        const detail::watched_task tag(detail::checked(
            ferry_sycl_queue_tag(state_->native, reached.native_()), errc::runtime));
        return {tag, {state_->origin_of_events.errors, get_backend(), true}, {}};
    }

  private:
    void require_order() const {
        detail::require(is_in_order(), errc::invalid, "the queue lacks the property in_order");
    }

    detail::shared<detail::queue_state> state_;
};

#undef FERRY_AFTER_
#undef FERRY_ITEMS_
#undef FERRY_SHORTCUT_
#undef FERRY_LAUNCHES_

} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::hash_identity {};

#include <sycl/detail/restore_macros.h>

#endif
