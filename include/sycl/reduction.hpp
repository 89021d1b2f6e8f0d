// Reductions. Each group leaves one record, and the last group to finish combines them.
#ifndef FERRY_SYCL_REDUCTION_HPP
#define FERRY_SYCL_REDUCTION_HPP

#include <sycl/detail/hide_macros.h>

#include <ferry/atomic.h>
#include <sycl/buffer.hpp>
#include <sycl/groups.hpp>
#include <sycl/span.hpp>
#include <tuple>

namespace sycl {
namespace detail {

template <class> struct is_reduction : std::false_type {};

// Without an identity, a work-item that has combined nothing has no value.
template <class T> struct maybe {
    alignas(T) unsigned char bytes[sizeof(T)] = {};
    bool exists = false;

    maybe() = default;
    maybe(const T &value) : exists(true) {
        new (bytes) T(value);
    }
    const T &get() const {
        return *reinterpret_cast<const T *>(bytes);
    }
};

// `Count` variables, from `first` on.
template <class T, class Operation, int Dimensions, std::size_t Count, bool HasIdentity>
struct reduction_of {
    using value_type = T;
    using operation_type = Operation;
    using partial = std::conditional_t<HasIdentity, T, maybe<T>>;
    static constexpr int dimensions = Dimensions;
    static constexpr std::size_t count = Count;
    static constexpr bool has_identity = HasIdentity;

    T *first;
    Operation operation;
    partial identity;
    bool starts_afresh;

    partial combined(const partial &a, const partial &b) const {
        if constexpr (!HasIdentity) {
            return !a.exists   ? b
                   : !b.exists ? a
                               : partial(static_cast<T>(operation(a.get(), b.get())));
        } else if constexpr (std::is_floating_point_v<T> &&
                             operation_of<Operation> == detail::operation::plus) {
            // The order is open anyway, and a CPU's loop becomes vectors only if it may change it.
#pragma clang fp reassociate(on)
            return a + b;
        } else {
            return static_cast<T>(operation(a, b));
        }
    }

    template <class Group> partial over(Group members, const partial &own) const {
        if constexpr (HasIdentity)
            return sycl::reduce_over_group(members, own, operation);
        else
            return sycl::reduce_over_group(
                members, own,
                [*this](const partial &a, const partial &b) { return combined(a, b); });
    }

    void store(std::size_t index, const partial &total) const {
        if constexpr (HasIdentity)
            first[index] = starts_afresh ? total : combined(first[index], total);
        else
            first[index] = combined(first[index], total).get();
    }
};

template <class T, class Operation, int D, std::size_t Count, bool HasIdentity>
struct is_reduction<reduction_of<T, Operation, D, Count, HasIdentity>> : std::true_type {};

} // namespace detail

namespace property::reduction {
struct initialize_to_identity : detail::property_of<detail::is_reduction> {};
} // namespace property::reduction

// `Values` is what it combines into: an array of its own, or one element of another reducer's.
template <class T, class Operation, int Dimensions, class Reduction, class Values> class reducer {
    using kind = detail::operation;
    template <kind Kind, int N, bool Holds = true>
    using when_it = detail::when<N == 0 && detail::operation_of<Operation> == Kind && Holds>;

  public:
    using value_type = T;
    using binary_operation = Operation;
    static constexpr int dimensions = Dimensions;

    template <std::size_t... Each>
    reducer(const Reduction &reduction, std::index_sequence<Each...>)
        : reduction_(reduction), values_{(void(Each), reduction.identity)...} {}
    reducer(const Reduction &reduction, typename Reduction::partial *value)
        : reduction_(reduction), values_(value) {}
    reducer(const reducer &) = delete;
    reducer &operator=(const reducer &) = delete;

    template <int N = Dimensions, detail::when<N == 0> = 0> reducer &combine(const T &value) {
        values_[0] = reduction_.combined(values_[0], value);
        return *this;
    }

    template <int N = Dimensions, detail::when<N == 1> = 0>
    reducer<T, Operation, 0, Reduction, typename Reduction::partial *>
    operator[](std::size_t index) {
        return {reduction_, &values_[index]};
    }

    template <class R = Reduction, detail::when<R::has_identity> = 0> T identity() const {
        return reduction_.identity;
    }

    template <int N = Dimensions, when_it<kind::plus, N> = 0> reducer &operator+=(const T &value) {
        return combine(value);
    }
    template <int N = Dimensions, when_it<kind::multiplies, N> = 0>
    reducer &operator*=(const T &value) {
        return combine(value);
    }
    template <int N = Dimensions, when_it<kind::bit_and, N, std::is_integral_v<T>> = 0>
    reducer &operator&=(const T &value) {
        return combine(value);
    }
    template <int N = Dimensions, when_it<kind::bit_or, N, std::is_integral_v<T>> = 0>
    reducer &operator|=(const T &value) {
        return combine(value);
    }
    template <int N = Dimensions, when_it<kind::bit_xor, N, std::is_integral_v<T>> = 0>
    reducer &operator^=(const T &value) {
        return combine(value);
    }
    template <int N = Dimensions,
              when_it<kind::plus, N, std::is_integral_v<T> && !std::is_same_v<T, bool>> = 0>
    reducer &operator++() {
        return combine(1);
    }
    template <int N = Dimensions,
              when_it<kind::plus, N, std::is_integral_v<T> && !std::is_same_v<T, bool>> = 0>
    void operator++(int) {
        combine(1);
    }

    const Reduction &reduction_;
    Values values_;
};

namespace detail {

template <class R>
using reducer_for = reducer<typename R::value_type, typename R::operation_type, R::dimensions, R,
                            typename R::partial[R::count]>;

// The queue's scratch memory holds a count of finished groups, and then each reduction's records.
class records {
  public:
    static constexpr std::size_t alignment = 256;

    records(void *scratch, std::size_t groups)
        : start_(static_cast<char *>(scratch)), groups_(groups) {}

    template <class Reduction> typename Reduction::partial *take() {
        const std::size_t at = bytes;
        bytes +=
            (Reduction::count * groups_ * sizeof(typename Reduction::partial) + alignment - 1) /
            alignment * alignment;
        return start_ ? reinterpret_cast<typename Reduction::partial *>(start_ + at) : nullptr;
    }

    std::size_t bytes = alignment;

  private:
    char *start_;
    std::size_t groups_;
};

template <class Group, class Reduction, class Partial>
void leave_records(Group members, const Reduction &reduction, const Partial *own, Partial *all) {
    for (std::size_t i = 0; i < Reduction::count; i++) {
        const Partial total = reduction.over(members, own[i]);
        if (members.leader())
            new (&all[i * members.get_group_linear_range() + members.get_group_linear_id()])
                Partial(total);
    }
}

template <class Group, class Reduction, class Partial>
void combine_records(Group members, const Reduction &reduction, const Partial *all) {
    const std::size_t groups = members.get_group_linear_range();
    for (std::size_t i = 0; i < Reduction::count; i++) {
        Partial own = reduction.identity;
        for (std::size_t g = members.get_local_linear_id(); g < groups;
             g += members.get_local_linear_range())
            own = reduction.combined(own, all[i * groups + g]);
        const Partial total = reduction.over(members, own);
        if (members.leader())
            reduction.store(i, total);
    }
}

template <class Group, class... Reducers>
void finish_reductions(Group members, void *scratch, const Reducers &...reducers) {
    const std::size_t groups = members.get_group_linear_range();
    records written(scratch, groups), read = written;
    (leave_records(members, reducers.reduction_, reducers.values_,
                   written.take<std::decay_t<decltype(reducers.reduction_)>>()),
     ...);
    auto *finished = static_cast<unsigned *>(scratch);
    const bool is_last = members.leader() && ferry_atomic_add(finished, 1U, FERRY_ACQ_REL,
                                                              FERRY_SCOPE_DEVICE) == groups - 1;
    if (!sycl::any_of_group(members, is_last))
        return;
    sycl::group_barrier(members);
    (combine_records(members, reducers.reduction_,
                     read.take<std::decay_t<decltype(reducers.reduction_)>>()),
     ...);
    if (is_last)
        *finished = 0;
}

// Each group takes a block of the range, through which its work-items stride.
template <int D> struct blocks {
    static constexpr int group_dimensions = 1;
    template <class Body, class... Reducers> using argument = item_for<Body, D, Reducers...>;

    range<D> size;
    std::size_t block;

    template <class Item, class Call, class... Reducers>
    void run(const Call &call, Reducers &...reducers) const {
        const std::size_t start = ferry_group_id(0) * block,
                          end = size.size() - start < block ? size.size() : start + block;
        for (std::size_t i = start + ferry_local_id(0); i < end; i += ferry_local_size(0))
            call(Item(make_item<D, false>(unflatten(i, size), size)), reducers...);
    }
};

template <int D> struct given_groups {
    static constexpr int group_dimensions = D;
    template <class Body, class... Reducers> using argument = nd_item<D>;

    id<D> offset;
    bool is_empty;

    template <class Item, class Call, class... Reducers>
    void run(const Call &call, Reducers &...reducers) const {
        if (!is_empty)
            call(this_nd_item<D>(offset), reducers...);
    }
};

template <class Body, class Work, class... Reductions> struct reducing_closure {
    using argument = typename Work::template argument<Body, reducer_for<Reductions>...>;

    function_for<Body, argument, reducer_for<Reductions>...> call;
    Work work;
    void *scratch;
    std::tuple<Reductions...> reductions;

    void operator()() const {
        start(std::index_sequence_for<Reductions...>());
    }

    template <std::size_t... I> void start(std::index_sequence<I...>) const {
        run(reducer_for<Reductions>(std::get<I>(reductions),
                                    std::make_index_sequence<Reductions::count>())...);
    }

    void run(reducer_for<Reductions> &&...reducers) const {
        work.template run<argument>(call, reducers...);
        finish_reductions(this_nd_item<Work::group_dimensions>({}).get_group(), scratch,
                          reducers...);
    }
};

// Enough groups to fill the device, and no more, since each costs a record. A CPU's have one item.
template <int D> blocks<D> divide(handler &h, const range<D> &size, ferry_shape &shape) {
    const ferry_device &facts = *h.device_().identity_();
    const std::size_t usual = facts.is_gpu || facts.subgroup_sizes > 1 ? 256 : 1,
                      width = usual < facts.max_group_size ? usual : facts.max_group_size,
                      most = std::size_t{8} * facts.compute_units,
                      items = size.size() ? size.size() : 1,
                      block = ((items - 1) / width / most + 1) * width;
    shape = ferry_with_groups(ferry_range(((items - 1) / block + 1) * width), width);
    h.command_.work.groups = FERRY_SYCL_OWN_GROUPS;
    return {size, block};
}

// Even an empty range must set its variables to their identities.
template <int D> given_groups<D> divide(handler &h, const nd_range<D> &space, ferry_shape &shape) {
    const bool is_empty = space.get_global_range().size() == 0;
    shape = is_empty ? ferry_with_groups(ferry_range(1), 1) : handler::shape_of_(space);
    if (is_empty)
        h.command_.work.groups = FERRY_SYCL_OWN_GROUPS;
    return {space.get_offset(), is_empty};
}

template <class Name, class Space, class... Arguments> struct reducing_launch {
    static void run(handler &h, const Space &space, const Arguments &...arguments) {
        split(h, space, std::tie(arguments...),
              std::make_index_sequence<sizeof...(Arguments) - 1>());
    }

    template <class All, std::size_t... I>
    static void split(handler &h, const Space &space, const All &all, std::index_sequence<I...>) {
        launch(h, space, std::get<sizeof...(I)>(all), std::get<I>(all)...);
    }

    template <class Body, class... Reductions>
    static void launch(handler &h, const Space &space, const Body &body,
                       const Reductions &...reductions) {
        static_assert((is_reduction<Reductions>::value && ...),
                      "only reductions can stand between a range and its kernel");
        ferry_shape shape;
        const auto work = divide(h, space, shape);
        std::size_t groups = 1;
        for (int d = 0; d < 3; d++)
            groups *= shape.group[d] ? shape.size[d] / shape.group[d] : 1;
        require(groups <= UINT32_MAX, errc::nd_range,
                "a reduction can have fewer than 2^32 work-groups");
        records needed(nullptr, groups);
        (needed.take<Reductions>(), ...);
        void *scratch = checked(ferry_sycl_scratch(h.command_.queue.native, needed.bytes),
                                errc::memory_allocation);
        h.command_.has_scratch = true;
        h.launch_<Name, reducing_closure<Body, std::decay_t<decltype(work)>, Reductions...>>(
            shape, body, work, scratch, std::make_tuple(reductions...));
    }
};

template <int D, std::size_t Count, class T, class Operation>
reduction_of<T, Operation, D, Count, true>
make_reduction(T *first, const T &identity, Operation operation, const property_list &properties) {
    static_assert(Count != dynamic_extent && Count != 0,
                  "a reduction's span must have a constant size");
    return {first, operation, identity,
            properties.has_property<property::reduction::initialize_to_identity>()};
}

template <int D, std::size_t Count, class T, class Operation>
auto make_reduction(T *first, Operation operation, const property_list &properties) {
    if constexpr (has_known_identity_v<Operation, T>) {
        return make_reduction<D, Count>(first, T(known_identity_v<Operation, T>), operation,
                                        properties);
    } else {
        require(!properties.has_property<property::reduction::initialize_to_identity>(),
                errc::invalid, "initialize_to_identity needs a reduction with an identity");
        return reduction_of<T, Operation, D, Count, false>{first, operation, {}, false};
    }
}

template <class T, int D, class Allocator>
T *only_element(buffer<T, D, Allocator> &variable, handler &h) {
    require(variable.size() == 1, errc::invalid, "a reduction's buffer must have one element");
    return static_cast<T *>(accessor<T, D>(variable, h).view_.first);
}

template <class T> using exactly = std::enable_if_t<true, T>;
template <class Operation>
using when_operation = when<!std::is_convertible_v<Operation, property_list>>;

} // namespace detail

template <class T, class Operation>
auto reduction(T *variable, Operation operation, const property_list &properties = {}) {
    return detail::make_reduction<0, 1>(variable, operation, properties);
}

template <class T, class Operation, detail::when_operation<Operation> = 0>
auto reduction(T *variable, const detail::exactly<T> &identity, Operation operation,
               const property_list &properties = {}) {
    return detail::make_reduction<0, 1>(variable, identity, operation, properties);
}

template <class T, std::size_t N, class Operation>
auto reduction(span<T, N> variables, Operation operation, const property_list &properties = {}) {
    return detail::make_reduction<1, N>(variables.data(), operation, properties);
}

template <class T, std::size_t N, class Operation, detail::when_operation<Operation> = 0>
auto reduction(span<T, N> variables, const detail::exactly<T> &identity, Operation operation,
               const property_list &properties = {}) {
    return detail::make_reduction<1, N>(variables.data(), identity, operation, properties);
}

template <class T, int D, class A, class Operation>
auto reduction(buffer<T, D, A> variable, handler &h, Operation operation,
               const property_list &properties = {}) {
    return sycl::reduction(detail::only_element(variable, h), operation, properties);
}

template <class T, int D, class A, class Operation, detail::when_operation<Operation> = 0>
auto reduction(buffer<T, D, A> variable, handler &h, const detail::exactly<T> &identity,
               Operation operation, const property_list &properties = {}) {
    return sycl::reduction(detail::only_element(variable, h), identity, operation, properties);
}

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
