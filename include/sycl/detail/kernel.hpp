// What runs on the device around a program's kernel function.
#ifndef FERRY_SYCL_KERNEL_HPP
#define FERRY_SYCL_KERNEL_HPP

#include <sycl/detail/nd_item.hpp>
#include <sycl/detail/runtime.h>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#include <sycl/specialization.hpp>

namespace sycl::detail {

struct unnamed;
struct built_in; // the name of Ferry's own kernels, which no bundle lists

// A launch hands its list of properties on within the kernel's name.
template <class Name, class Properties> struct name_with;

template <class Name> struct naming {
    using name = Name;
    using properties = experimental::empty_properties_t;
};
template <class Name, class Properties> struct naming<name_with<Name, Properties>> {
    using name = Name;
    using properties = Properties;
};

template <class Name, class Body, class Given = typename naming<Name>::name>
using name_of = std::conditional_t<std::is_same_v<Given, unnamed>, Body, Given>;

// Kernel objects and free functions bring their own closures, through their launch_().
template <class Body> inline constexpr bool launches_itself = false;

template <class Name> inline constexpr const void *name_key = &type_key<Name>;
template <> inline constexpr const void *name_key<built_in> = nullptr;

// Nothing calls it. ferry-c++ looks whether it frees memory, which the kernel would then miss.
template <class Closure> void destroy(const Closure &closure) {
    closure.~Closure();
}
template <class Closure> inline constexpr void (*destroyer)(const Closure &) = destroy<Closure>;

// A device pass must keep a kernel even if only the host calls the function that submits it.
// Ferry's headers may differ between the passes in no other way, and ferry-c++ knows this spelling.
#ifdef __SYCL_DEVICE_ONLY__
#define FERRY_KEPT_ [[__gnu__::__used__]]
#else
#define FERRY_KEPT_
#endif

// ferry-c++ makes a kernel of run(), and leaves a ferry_sycl_kernel at its address. It knows the
// names `named`, `run` and `invoke`.
template <class Name> struct named {
    template <class Closure>
    [[clang::annotate("ferry.closure", name_key<Name>, sizeof(Closure), alignof(Closure),
                      destroyer<Closure>)]] FERRY_KEPT_ static void
    run(const Closure &closure) {
        closure();
    }
};

template <class Name, class Closure> const ferry_sycl_kernel *kernel_of() {
    return reinterpret_cast<const ferry_sycl_kernel *>(&named<Name>::template run<Closure>);
}

// ferry-c++ looks for demands on the function that run() calls, and on the one that invoke() calls.
template <class Closure, class Given, class Own> struct demanding_closure {
    Closure closure;

    FERRY_DEMANDS_(Given) FERRY_DEMANDS_(Own) void operator()() const {
        closure();
    }
};

template <class Name, class Closure, class Body, class Given = typename naming<Name>::properties,
          class Own = decltype(detail::own_properties(std::declval<const Body &>(), 0))>
using whole_closure = std::conditional_t<has_demands<Given> || has_demands<Own>,
                                         demanding_closure<Closure, Given, Own>, Closure>;

template <class Body, class... Arguments> void invoke(const Body &body, Arguments &...arguments) {
    body(arguments...);
}

template <class Body, class... Arguments>
inline constexpr bool takes_handler =
    std::conjunction_v<std::negation<std::is_invocable<const Body &, Arguments &...>>,
                       std::is_invocable<const Body &, Arguments &..., kernel_handler &>>;

// The program's function. Each closure begins with one, so the handler finds its constants.
template <class Body, bool TakesHandler> struct function {
    static constexpr bool has_constants = false;
    Body body;

    explicit function(const Body &given) : body(given) {} // NOLINT(modernize-pass-by-value)
    template <class... Arguments> void operator()(Arguments &&...arguments) const {
        detail::invoke(body, arguments...);
    }
};

template <class Body> struct function<Body, true> {
    static constexpr bool has_constants = true;
    constant_table constants;
    Body body;

    explicit function(const Body &given) : body(given) {}
    template <class... Arguments> void operator()(Arguments &&...arguments) const {
        kernel_handler handler(constants);
        detail::invoke(body, arguments..., handler);
    }
};

template <class Body, class... Arguments>
using function_for = function<Body, takes_handler<Body, Arguments...>>;

// A generic lambda gets an item<D>.
template <class Body, int D, class... Reducers>
using item_for =
    item<D, std::disjunction_v<
                std::is_invocable<const Body &, item<D> &, Reducers &...>,
                std::is_invocable<const Body &, item<D> &, Reducers &..., kernel_handler &>>>;

// SYCL's last dimension is Ferry's first.
#define FERRY_ASK_(question)                      \
    if constexpr (D == 1)                         \
        return {question(0)};                     \
    else if constexpr (D == 2)                    \
        return {question(1), question(0)};        \
    else                                          \
        return {                                  \
            question(2), question(1), question(0) \
        }

template <int D> id<D> own_id() {
    FERRY_ASK_(ferry_global_id);
}
template <int D> range<D> own_range() {
    FERRY_ASK_(ferry_global_size);
}

#undef FERRY_ASK_

template <int D> void store_reversed(std::size_t (&to)[3], const range<D> &from) {
    for (int d = 0; d < 3; d++)
        to[d] = d < D ? from[D - 1 - d] : 1;
}

template <class Body> struct single_closure {
    function_for<Body> call;

    void operator()() const {
        call();
    }
};

template <class Body, int D> struct range_closure {
    using item_type = item_for<Body, D>;
    function_for<Body, item_type> call;

    void operator()() const {
        call(item_type(make_item<D, false>(own_id<D>(), own_range<D>())));
    }
};

template <class Body, int D> struct offset_closure {
    function_for<Body, item<D>> call;
    id<D> offset;

    void operator()() const {
        call(make_item<D, true>(own_id<D>() + offset, own_range<D>(), offset));
    }
};

template <class Body, int D> struct nd_range_closure {
    function_for<Body, nd_item<D>> call;
    id<D> offset;

    void operator()() const {
        call(this_nd_item<D>(offset));
    }
};

template <class Body, int D> struct work_group_closure {
    function_for<Body, group<D>> call;
    range<D> group_size;

    void operator()() const {
        ferry_is_hierarchical_();
        call(hierarchical_group<D>(group_size));
    }
};

} // namespace sycl::detail

#endif
