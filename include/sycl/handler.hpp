// The handler, through which a command group states its command and what that needs.
#ifndef FERRY_SYCL_HANDLER_HPP
#define FERRY_SYCL_HANDLER_HPP

#include <sycl/detail/hide_macros.h>

#include <memory>
#include <optional>
#include <sycl/detail/command.hpp>
#include <sycl/detail/kernel.hpp>
#include <sycl/detail/native_arguments.hpp>
#include <sycl/interop_handle.hpp>

#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND 1
#define SYCL_EXT_ONEAPI_MEMCPY2D 1

namespace sycl {

enum class bundle_state { input, object, executable };
template <bundle_state State> class kernel_bundle;
class kernel;

namespace ext::oneapi::experimental {
template <class T, class Properties> class device_global;
} // namespace ext::oneapi::experimental

namespace detail {

template <> inline constexpr bool launches_itself<kernel> = true;

class submission;

// <sycl/reduction.hpp> defines it.
template <class Name, class Space, class... Arguments> struct reducing_launch;

template <class Callable> struct host_call final : host_work {
    template <class Given>
    host_call(Given &&given, const interop_handle &given_handle)
        : callable(std::forward<Given>(given)), handle(given_handle) {}

    void run() override {
        if constexpr (std::is_invocable_v<Callable &, interop_handle>)
            handle.pass_to_(callable);
        else
            callable();
    }

    Callable callable;
    interop_handle handle;
};

inline ferry_sycl_box row(const void *start, std::size_t bytes) {
    return {const_cast<void *>(start), bytes, 1, 1, bytes, bytes};
}
inline ferry_sycl_box rows(const void *start, std::size_t pitch, std::size_t width,
                           std::size_t height) {
    require(width <= pitch, errc::invalid, "the width is larger than the pitch");
    require(!height || pitch <= PTRDIFF_MAX / height, errc::invalid,
            "the rows are larger than any memory");
    return {const_cast<void *>(start), width, height, 1, pitch, pitch * height};
}
inline std::size_t bytes_in(const ferry_sycl_box &box) {
    return box.row_bytes * box.rows * box.planes;
}

// A size that overflows stays too large for any allocation.
inline std::size_t bytes_for(std::size_t count, std::size_t each) {
    return count > SIZE_MAX / each ? SIZE_MAX : count * each;
}

// auto_range() has this size in each dimension.
inline constexpr std::size_t automatic_size = SIZE_MAX;

// Gives each dimension, from the fastest, the largest size that divides it and still fits.
template <int D> FERRY_APART_ range<D> choose_group(range<D> size, const ferry_device *facts) {
    std::size_t room = facts->max_group_size < 256 ? facts->max_group_size : 256;
    for (int d = D - 1; d >= 0; d--) {
        const std::size_t depth = ferry_sycl_group_depth(facts);
        std::size_t items = d == D - 3 && depth < room ? depth : room;
        while (size[d] % items)
            items--;
        size[d] = items;
        room /= items;
    }
    return size;
}

template <class T> using when_accessor = decltype(std::declval<const T &>().state_(), 0);

} // namespace detail

class handler {
    template <class Name, class... Values>
    using name_with = detail::name_with<Name, detail::experimental::properties<Values...>>;

  public:
    handler(const handler &) = delete;
    handler &operator=(const handler &) = delete;

    template <class Accessor, detail::when_accessor<Accessor> = 0>
    void require(const Accessor &needed) {
        command_.add_requirement(needed.state_());
    }

    FERRY_APART_ void depends_on(const event &earlier) {
        if (!earlier.native_() && !earlier.is_recorded_())
            return;
        if (!command_.after)
            command_.after = detail::shared(new detail::wait_list);
        command_.after->origins.add(earlier.origin_);
        command_.after->tasks.add(earlier.task_);
    }

    FERRY_LAZY_ void depends_on(const std::vector<event> &events) {
        for (const event &next : events)
            depends_on(next);
    }

    // SYCLomatic has written calls that pass it a queue's last event.
    template <class Event> void depends_on(const std::optional<Event> &earlier) {
        if (earlier)
            depends_on(*earlier);
    }

    // Kernels

    template <class Name = detail::unnamed, class Body> void single_task(const Body &body) {
        launch_<Name, detail::single_closure<Body>>(ferry_range(1), body);
    }
    template <class Name = detail::unnamed, class... Values, class Body>
    void single_task(const detail::experimental::properties<Values...> &list, const Body &body) {
        take<Body>(list);
        single_task<name_with<Name, Values...>>(body);
    }

    template <class Name = detail::unnamed, class... Rest>
    void parallel_for(range<1> size, const Rest &...rest) {
        over<Name>(size, rest...);
    }
    template <class Name = detail::unnamed, class... Rest>
    void parallel_for(range<2> size, const Rest &...rest) {
        over<Name>(size, rest...);
    }
    template <class Name = detail::unnamed, class... Rest>
    void parallel_for(range<3> size, const Rest &...rest) {
        over<Name>(size, rest...);
    }
    template <class Name = detail::unnamed, int D, class... Rest>
    void parallel_for(nd_range<D> space, const Rest &...rest) {
        command_.has_groups = true;
        command_.work.groups = FERRY_SYCL_GIVEN_GROUPS;
        const bool is_automatic = space.get_local_range()[0] == detail::automatic_size;
        if (is_automatic)
            space = {space.get_global_range(),
                     detail::choose_group(space.get_global_range(), device_().identity_()),
                     space.get_offset()};
        over<Name>(space, rest...);
        if (is_automatic)
            use_required_group();
    }

    template <class Name = detail::unnamed, class Body, int D>
    void parallel_for_work_group(range<D> groups, range<D> group_size, const Body &body) {
        command_.has_groups = true;
        command_.work.groups = FERRY_SYCL_HIERARCHY;
        launch_<Name, detail::work_group_closure<Body, D>>(
            ferry_with_groups(shape_of_(groups), group_size.size()), body, group_size);
        const ferry_device *facts = device_().identity_();
        if (group_size.size() > facts->max_group_size || (!group_size.size() && groups.size()))
            detail::raise(ferry_sycl_is_compatible(command_.work.kernel, facts)
                              ? errc::nd_range
                              : errc::kernel_not_supported,
                          "the work-group size does not fit the device");
    }

    template <class Name = detail::unnamed, class Body, int D>
    void parallel_for_work_group(range<D> groups, const Body &body) {
        const ferry_sycl_kernel *code = detail::kernel_of<
            detail::name_of<Name, Body>,
            detail::whole_closure<Name, detail::work_group_closure<Body, D>, Body>>();
        constexpr std::size_t for_gpu[3][3] = {{128}, {8, 16}, {2, 4, 16}};
        range<D> group_size;
        for (int d = 0; d < D; d++)
            group_size[d] = code->dimensions == D ? code->group[d]
                            : device_().is_gpu()  ? for_gpu[D - 1][d]
                                                  : 1;
        parallel_for_work_group<Name>(groups, group_size, body);
    }

    template <class Name = detail::unnamed, class... Values, class Body, int D>
    void parallel_for_work_group(range<D> groups,
                                 const detail::experimental::properties<Values...> &list,
                                 const Body &body) {
        take<Body>(list);
        parallel_for_work_group<name_with<Name, Values...>>(groups, body);
    }
    template <class Name = detail::unnamed, class... Values, class Body, int D>
    void parallel_for_work_group(range<D> groups, range<D> group_size,
                                 const detail::experimental::properties<Values...> &list,
                                 const Body &body) {
        take<Body>(list);
        parallel_for_work_group<name_with<Name, Values...>>(groups, group_size, body);
    }

    // AdaptiveCpp's scoped parallelism, which has a header of its own.
    template <class Name = detail::unnamed, class... Arguments>
    void parallel(Arguments &&...arguments) {
        detail::scoped_launch<Name, std::decay_t<Arguments>...>::run(*this, arguments...);
    }

    // These serve free functions, and the kernels of make_kernel(), which only OpenCL has.
    template <class T> void set_arg(int index, const T &value) {
        const bool is_opencl = device_().get_backend() == backend::opencl;
        if (command_.has_action && !is_opencl)
            return;
        const detail::shared copy(new detail::argument_copy<T>(value));
        arguments_()->for_function.add({index, &detail::type_key<T>,
                                        __builtin_addressof(copy->value), sizeof(T),
                                        copy}); // NOLINT(bugprone-sizeof-expression)
        if (is_opencl)
            arguments_()->all.add(argument_for(static_cast<unsigned>(index), value));
    }
    template <class... T> void set_args(const T &...values) {
        [[maybe_unused]] int index = 0;
        (set_arg(index++, values), ...);
    }

    template <class Callable> void host_task(Callable &&callable) {
        const bool is_interop = std::is_invocable_v<std::decay_t<Callable> &, interop_handle> &&
                                detail::has_native_buffers(device_().get_backend());
        set_call(is_interop ? FERRY_SYCL_INTEROP_CALL : FERRY_SYCL_CALL,
                 std::forward<Callable>(callable));
    }

    // Without a native queue to keep the order, it is a host task.
    template <class Callable> void ext_codeplay_enqueue_native_command(Callable &&callable) {
        set_call(detail::has_native_queues(device_().get_backend()) ? FERRY_SYCL_NATIVE
                                                                    : FERRY_SYCL_CALL,
                 std::forward<Callable>(callable));
    }

    void ext_oneapi_barrier() {
        command_.begin(FERRY_SYCL_BARRIER);
    }
    FERRY_LAZY_ void ext_oneapi_barrier(const std::vector<event> &events) {
        depends_on(events);
        command_.begin(events.empty() ? FERRY_SYCL_BARRIER : FERRY_SYCL_PARTIAL_BARRIER);
    }

    template <class Graph> void ext_oneapi_graph(const Graph &graph) {
        command_.begin(FERRY_SYCL_NOTHING);
        command_.on_host = graph.call_on_(device_());
    }

    // Unified shared memory

    void memcpy(void *to, const void *from, std::size_t bytes) {
        move(detail::row(to, bytes), detail::row(from, bytes));
    }
    template <class T> void copy(const T *from, T *to, std::size_t count) {
        memcpy(to, from, detail::bytes_for(count, sizeof(T)));
    }

    void memset(void *start, int value, std::size_t bytes) {
        const auto byte = static_cast<unsigned char>(value);
        fill_row(start, &byte, 1, bytes);
    }

    // Drivers have patterns only of some sizes.
    template <class T> void fill(void *start, const T &pattern, std::size_t count) {
        if constexpr (sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0 &&
                      (alignof(T) >= 4 || alignof(T) == sizeof(T)))
            fill_row(start, &pattern, sizeof(T), count);
        else
            parallel_for<detail::built_in>(range<1>(count), [=](std::size_t i) {
                __builtin_memcpy(static_cast<char *>(start) + i * sizeof(T),
                                 static_cast<const void *>(&pattern), sizeof(T));
            });
    }

    FERRY_LAZY_ void ext_oneapi_memcpy2d(void *to, std::size_t to_pitch, const void *from,
                                         std::size_t from_pitch, std::size_t width,
                                         std::size_t height) {
        move(detail::rows(to, to_pitch, width, height),
             detail::rows(from, from_pitch, width, height));
    }
    template <class T>
    void ext_oneapi_copy2d(const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                           std::size_t width, std::size_t height) {
        ext_oneapi_memcpy2d(to, detail::bytes_for(to_pitch, sizeof(T)), from,
                            detail::bytes_for(from_pitch, sizeof(T)),
                            detail::bytes_for(width, sizeof(T)), height);
    }

    template <class Byte = unsigned char>
    void ext_oneapi_memset2d(void *start, std::size_t pitch, int value, std::size_t width,
                             std::size_t height) {
        ext_oneapi_fill2d(start, pitch, static_cast<Byte>(value), width, height);
    }
    template <class T>
    void ext_oneapi_fill2d(void *start, std::size_t pitch, const T &pattern, std::size_t width,
                           std::size_t height) {
        detail::require(width <= pitch, errc::invalid, "the width is larger than the pitch");
        parallel_for<detail::built_in>(range<2>(height, width), [=](id<2> at) {
            __builtin_memcpy(static_cast<char *>(start) + (at[0] * pitch + at[1]) * sizeof(T),
                             static_cast<const void *>(&pattern), sizeof(T));
        });
    }

    void prefetch(const void *start, std::size_t bytes) {
        give_hint({start, bytes, 0, true});
    }
    void mem_advise(const void *start, std::size_t bytes, int advice) {
        give_hint({start, bytes, static_cast<unsigned>(advice), false});
    }

    // Accessors

    template <class From, class T, detail::when_accessor<From> = 0>
    void copy(const From &from, T *to) {
        move(detail::row(to, from.byte_size()), box_of(from));
    }

    template <class T, class To, detail::when_accessor<To> = 0>
    void copy(const T *from, const To &to) {
        move(box_of(to), detail::row(from, to.byte_size()));
    }

    template <class From, class T, detail::when_accessor<From> = 0>
    void copy(const From &from, std::shared_ptr<T> to) {
        copy(from, to.get());
        keep_until_done(std::move(to));
    }

    template <class T, class To, detail::when_accessor<To> = 0>
    void copy(std::shared_ptr<T> from, const To &to) {
        copy(from.get(), to);
        keep_until_done(std::move(from));
    }

    template <class From, class To, detail::when_accessor<From> = 0, detail::when_accessor<To> = 0>
    void copy(const From &from, const To &to) {
        detail::require(from.byte_size() <= to.byte_size(), errc::invalid,
                        "the destination of a copy is smaller than its source");
        move(box_of(to), box_of(from));
    }

    template <class Accessor, detail::when_accessor<Accessor> = 0>
    void update_host(const Accessor &wanted) {
        require(wanted);
        host_task([wanted] {
            if (wanted.state_())
                ferry_sycl_buffer_publish(&wanted.state_()->access);
        });
    }

    template <class T, int D, access_mode Mode, target Target, access::placeholder P>
    void fill(const accessor<T, D, Mode, Target, P> &to, const std::remove_const_t<T> &value) {
        require(to);
        parallel_for<detail::built_in>(range<1>(to.size()), [to, value](std::size_t i) {
            to.begin()[static_cast<std::ptrdiff_t>(i)] = value;
        });
    }

    // Device globals

    template <class T, class P>
    void memcpy(ext::oneapi::experimental::device_global<T, P> &to, const void *from,
                std::size_t bytes = sizeof(T), std::size_t offset = 0) {
        memcpy(part_of(&to, sizeof(T), offset, bytes), from, bytes);
    }

    template <class T, class P>
    void memcpy(void *to, const ext::oneapi::experimental::device_global<T, P> &from,
                std::size_t bytes = sizeof(T), std::size_t offset = 0) {
        memcpy(to, part_of(&from, sizeof(T), offset, bytes), bytes);
    }

    template <class T, class P, class Element = std::remove_all_extents_t<T>>
    void copy(const std::remove_all_extents_t<T> *from,
              ext::oneapi::experimental::device_global<T, P> &to,
              std::size_t count = sizeof(T) / sizeof(Element), std::size_t first = 0) {
        memcpy(to, from, detail::bytes_for(count, sizeof(Element)),
               detail::bytes_for(first, sizeof(Element)));
    }

    template <class T, class P, class Element = std::remove_all_extents_t<T>>
    void copy(const ext::oneapi::experimental::device_global<T, P> &from,
              std::remove_const_t<std::remove_all_extents_t<T>> *to,
              // NOLINTNEXTLINE(bugprone-sizeof-expression, cert-arr39-c): 1 unless T is an array
              std::size_t count = sizeof(T) / sizeof(Element), std::size_t first = 0) {
        memcpy(to, from, detail::bytes_for(count, sizeof(Element)),
               detail::bytes_for(first, sizeof(Element)));
    }

    // Bundles and specialization constants

    template <bundle_state State> void use_kernel_bundle(const kernel_bundle<State> &bundle) {
        static_assert(State == bundle_state::executable, "only an executable bundle can be used");
        detail::require(bundle.get_context() == command_.queue.owner, errc::invalid,
                        "the bundle is of another context than the queue");
        detail::require(bundle_ || !command_.has_constants(), errc::invalid,
                        "a command group takes its specialization constants from a bundle or from "
                        "its handler, not both");
        bundle_ = bundle.state_;
        bundle_has_ = kernel_bundle<State>::has_;
        command_.constants() = bundle.state_->constants;
    }

    template <auto &Id> void set_specialization_constant(detail::constant_type<Id> value) {
        own_constants().set(detail::key_of<Id>(), &value, sizeof value);
    }

    template <auto &Id> detail::constant_type<Id> get_specialization_constant() {
        return own_constants().template get<Id>();
    }

    // The rest serves Ferry's other headers.

    const device &device_() const {
        return command_.queue.target;
    }

    template <int D> static ferry_shape shape_of_(const range<D> &size) {
        ferry_shape shape = {};
        detail::store_reversed(shape.size, size);
        return shape;
    }

    template <int D> static ferry_shape shape_of_(const nd_range<D> &space) {
        ferry_shape shape = shape_of_(space.get_global_range());
        detail::store_reversed(shape.group, space.get_local_range());
        return shape;
    }

    template <class Name, class Closure, class Body, class... Rest>
    void launch_(ferry_shape shape, const Body &body, const Rest &...rest) {
        if constexpr (detail::launches_itself<Body>)
            body.launch_(*this, shape, rest...);
        else
            launch_closure_<Name, Closure>(shape, body, rest...);
    }

    template <class Name, class Closure, class Body, class... Rest>
    void launch_closure_(ferry_shape shape, const Body &body, const Rest &...rest) {
        static_assert(sizeof(Closure) <= detail::max_closure_bytes,
                      "a kernel can capture at most 3968 bytes, or 1784 beside a "
                      "kernel_handler: put large data in device memory");
        using function = decltype(Closure::call);
        using name = detail::name_of<Name, Body>;
        using whole = detail::whole_closure<Name, Closure, Body>;
        // Clang would not define these for an annotation alone.
        [[maybe_unused]] auto *destroy = &detail::destroy<whole>;
        key_ = detail::name_key<name>;
        command_.begin(FERRY_SYCL_LAUNCH);
        if constexpr (!std::is_same_v<decltype(detail::own_properties(body, 0)),
                                      detail::experimental::empty_properties_t>)
            take<Body>(detail::own_properties(body, 0));
        const detail::command::capture guard(command_);
        const Closure closure{function(body), rest...};
        set_kernel(detail::kernel_of<name, whole>(), shape, &closure, sizeof closure,
                   function::has_constants);
    }

    FERRY_LAZY_ detail::native_arguments *arguments_() {
        detail::require(!command_.has_action, errc::invalid, "arguments must precede the command");
        if (!command_.afterwards)
            command_.afterwards = new detail::argument_holder;
        return static_cast<detail::argument_holder *>(command_.afterwards)->arguments.get();
    }

    FERRY_LAZY_ detail::shared<detail::native_arguments> take_arguments_() {
        auto taken = detail::shared<detail::native_arguments>::again(arguments_());
        delete std::exchange(command_.afterwards, nullptr);
        return taken;
    }

    detail::command command_;

  private:
    friend class detail::submission;
    FERRY_APART_ explicit handler(detail::queue_state &queue) : command_(queue) {}
    FERRY_APART_ ~handler() = default;

    FERRY_APART_ event submit() {
        detail::require(!bundle_ || bundle_has_(bundle_.get(), key_, device_()),
                        errc::kernel_not_supported,
                        "the handler's bundle does not hold the kernel for the queue's device");
        return {command_.submit(), command_.queue.origin_of_events, command_.after};
    }

    // Applies the properties that concern the launch rather than the kernel's code.
    template <class Body, class List> void take([[maybe_unused]] const List &list) {
        static_assert(
            !detail::launches_itself<Body> || !detail::has_demands<List>,
            "the launch of a kernel object or a free function cannot have properties that "
            "change its code");
        using scratch = detail::experimental::work_group_scratch_size;
        if constexpr (List::template has_property<scratch>())
            command_.add_group_scratch(list.template get_property<scratch>().size);
        if constexpr (List::template has_property<detail::experimental::use_root_sync_key>())
            if (command_.work.groups == FERRY_SYCL_GIVEN_GROUPS)
                command_.work.groups = FERRY_SYCL_RESIDENT_GROUPS;
    }

    // A reduction has already laid out its memory for the size that was chosen.
    void use_required_group() {
        const ferry_sycl_kernel *code = command_.work.kernel;
        if (!code || !code->dimensions || command_.has_scratch)
            return;
        for (std::size_t d = 0; d < 3; d++)
            command_.work.shape.group[d] =
                d < code->dimensions ? code->group[code->dimensions - 1 - d] : 1;
    }

    void set_kernel(const ferry_sycl_kernel *code, ferry_shape shape, const void *closure,
                    std::size_t bytes, bool takes_constants) {
        shape.local_bytes = command_.work.shape.local_bytes;
        command_.work.shape = shape;
        command_.work.kernel = code;
        command_.takes_constants = takes_constants;
        set_bytes(closure, bytes);
    }

    void set_bytes(const void *start, std::size_t count) {
        command_.work.bytes = std::memcpy(command_.bytes, start, count);
        command_.work.byte_count = count;
    }

    template <class Name, int D, class Body> void over(range<D> size, const Body &body) {
        if constexpr (detail::launches_itself<Body>)
            body.launch_(*this, shape_of_(size), id<D>());
        else
            launch_<Name, detail::range_closure<Body, D>>(shape_of_(size), body);
    }

    template <class Name, int D, class Body> void over(nd_range<D> space, const Body &body) {
        launch_<Name, detail::nd_range_closure<Body, D>>(shape_of_(space), body,
                                                         space.get_offset());
    }

    template <class Name, class Space, class First, class Second, class... Rest>
    void over(Space space, const First &first, const Second &second, const Rest &...rest) {
        if constexpr (detail::experimental::is_property_list_v<First>) {
            take<Second>(first);
            over<detail::name_with<Name, First>>(space, second, rest...);
        } else if constexpr (std::is_convertible_v<First, id<Space::dimensions>>)
            launch_<Name, detail::offset_closure<Second, Space::dimensions>>(
                shape_of_(space), second, id<Space::dimensions>(first));
        else
            detail::reducing_launch<Name, Space, First, Second, Rest...>::run(*this, space, first,
                                                                              second, rest...);
    }

    template <class T> detail::native_argument argument_for(unsigned index, const T &value) {
        if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            return {index, true, value, 0, {}};
        } else {
            const detail::shared copy(new detail::argument_copy<T>(value));
            return {index, false, __builtin_addressof(copy->value), sizeof value, copy};
        }
    }
    template <class T, int D>
    detail::native_argument argument_for(unsigned index, const local_accessor<T, D> &memory) {
        return {index, false, nullptr, memory.byte_size(), {}};
    }
    template <class T, int D, access_mode Mode, target Target, access::placeholder P>
    detail::native_argument argument_for(unsigned index,
                                         const accessor<T, D, Mode, Target, P> &data) {
        if constexpr (Target == target::local) {
            return {index, false, nullptr, data.byte_size(), {}};
        } else {
            const detail::accessor_state *state = data.state_();
            const auto *first = static_cast<const char *>(box_of(data).start);
            return {index,
                    true,
                    state ? first - (state->first_byte - state->access.offset) : first,
                    0,
                    {}};
        }
    }

    interop_handle interop() const {
        return {device_(), command_.queue.native, command_.work.action != FERRY_SYCL_NATIVE};
    }

    template <class Callable> void set_call(ferry_sycl_action action, Callable &&callable) {
        command_.begin(action);
        const detail::command::capture guard(command_);
        using plain = std::decay_t<Callable>;
        // Moving a std::function or a vector would hide the accessors in it.
        using given =
            std::conditional_t<std::is_copy_constructible_v<plain>, const plain &, Callable &&>;
        command_.on_host = new detail::host_call<plain>(static_cast<given>(callable), interop());
    }

    void move(const ferry_sycl_box &to, const ferry_sycl_box &from) {
        command_.begin(FERRY_SYCL_COPY);
        command_.work.to = to;
        command_.work.from = from;
    }

    void fill_row(void *start, const void *pattern, std::size_t pattern_bytes, std::size_t count) {
        command_.begin(FERRY_SYCL_FILL);
        command_.work.to = detail::row(start, detail::bytes_for(count, pattern_bytes));
        set_bytes(pattern, pattern_bytes);
    }

    void give_hint(const ferry_sycl_hint &hint) {
        command_.begin(FERRY_SYCL_HINT);
        set_bytes(&hint, sizeof hint);
    }

    template <class Accessor> ferry_sycl_box box_of(const Accessor &side) {
        require(side);
        return side.box_(side.state_() ? side.state_()->first_on(device_().identity_()) : nullptr);
    }

    template <class T> void keep_until_done(std::shared_ptr<T> memory) {
        auto keep = [kept = std::move(memory)] {};
        delete std::exchange(command_.afterwards,
                             new detail::host_call<decltype(keep)>(std::move(keep), interop()));
    }

    void *part_of(const void *variable, std::size_t size, std::size_t offset,
                  std::size_t bytes) const {
        detail::require(offset <= size && bytes <= size - offset, errc::invalid,
                        "the copy runs past the end of the device_global");
        return static_cast<char *>(detail::checked(
                   ferry_sycl_variable(command_.queue.native, variable), errc::invalid)) +
               offset;
    }

    detail::constant_table &own_constants() {
        detail::require(!bundle_, errc::invalid,
                        "the handler's bundle has the specialization constants");
        return command_.constants();
    }

    const void *key_ = nullptr;
    detail::shared<detail::counted> bundle_;
    bool (*bundle_has_)(const detail::counted *bundle, const void *key,
                        const device &target) = nullptr;
};

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
