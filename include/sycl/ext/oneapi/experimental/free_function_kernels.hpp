// sycl_ext_oneapi_free_function_kernels: kernels that are functions with parameters. Templates
// cannot see a function's properties, so the traits such as is_kernel are missing, and so is the
// macro.
#ifndef FERRY_SYCL_FREE_FUNCTION_KERNELS_HPP
#define FERRY_SYCL_FREE_FUNCTION_KERNELS_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/kernel_bundle.hpp>

#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(...) FERRY_DEMANDS_(::std::decay_t<decltype(__VA_ARGS__)>)

namespace sycl::ext::oneapi::experimental {

template <auto *Function> struct kernel_function_s {};
template <auto *Function> inline constexpr kernel_function_s<Function> kernel_function{};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <auto *Function, class... Arguments> void invoke(const Arguments &...arguments) {
    Function(arguments...);
}

template <std::size_t Index, class T> struct parameter {
    T value;
};

template <auto *Function, class Indexes, class... Parameters> struct function_call;

[[noreturn]] FERRY_APART_ inline void refuse_argument(int index, const char *fault) {
    throw exception(errc::kernel_argument,
                    "the kernel's argument at index " + std::to_string(index) + " " + fault);
}

template <class Call> struct function_closure {
    Call call;

    void operator()() const {
        call();
    }
};

// A free function with its arguments.
template <auto *Function, std::size_t... Each, class... Parameters>
struct function_call<Function, std::index_sequence<Each...>, Parameters...>
    : parameter<Each, Parameters>... {
    using name = experimental::kernel_function_s<Function>;
    static constexpr bool has_constants = false;

    static function_call with(const Parameters &...arguments) {
        return {{arguments}...};
    }

    void operator()() const {
        detail::invoke<Function>(parameter<Each, Parameters>::value...);
    }

    template <class... Offset>
    void launch_(handler &h, const ferry_shape &shape, const Offset &...) const {
        h.launch_closure_<name, function_closure<function_call>>(shape, *this);
    }

    static void launch_with_arguments(handler &h, const ferry_shape &shape) {
        [[maybe_unused]] const shared<native_arguments> given = h.take_arguments_();
        with(argument<Parameters>(*given.get(), Each)...).launch_(h, shape);
    }

    // Plain data of another type is taken as its bytes, as a pointer is for one to `const`.
    template <class T> static T argument(const native_arguments &given, int index) {
        const function_argument *found = nullptr;
        for (const function_argument &next : given.for_function)
            found = next.index == index ? &next : found;
        if (!found)
            refuse_argument(index, "has not been set");
        if (found->type == &type_key<T>)
            return *static_cast<const T *>(found->value);
        if constexpr (std::is_trivially_copyable_v<T>) {
            using bytes = unsigned char[sizeof(T)]; // NOLINT(bugprone-sizeof-expression)
            if (found->bytes == sizeof(bytes))
                return __builtin_bit_cast(T, *static_cast<const bytes *>(found->value));
        }
        refuse_argument(index, "does not have the type of its parameter");
    }
};

template <auto *Function, class Indexes, class... Parameters>
inline constexpr bool launches_itself<function_call<Function, Indexes, Parameters...>> = true;

template <auto *Function, bool IsNoexcept, class... Parameters>
struct free_function<Function, void (*)(Parameters...) noexcept(IsNoexcept)> {
    using call = function_call<Function, std::index_sequence_for<Parameters...>,
                               std::decay_t<Parameters>...>;

    static kernel_id id() {
        // Clang would not define the key for an annotation alone.
        [[maybe_unused]] const void *key = name_key<typename call::name>;
        return kernel_id(kernel_of<typename call::name, function_closure<call>>());
    }
};

template <auto *Function>
[[gnu::visibility("default")]] inline const function_key key_of_function = {
    1, free_function<Function>::call::launch_with_arguments};
template <auto *Function>
inline constexpr const void *name_key<experimental::kernel_function_s<Function>> =
    &key_of_function<Function>;

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <auto *Function> kernel_id get_kernel_id() {
    return sycl::detail::free_function<Function>::id();
}

template <auto *Function, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return sycl::get_kernel_bundle<State>(owner, devices,
                                          {experimental::get_kernel_id<Function>()});
}
template <auto *Function, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner) {
    return experimental::get_kernel_bundle<Function, State>(owner, owner.get_devices());
}

template <auto *Function, bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return sycl::has_kernel_bundle<State>(owner, devices,
                                          {experimental::get_kernel_id<Function>()});
}
template <auto *Function, bundle_state State> bool has_kernel_bundle(const context &owner) {
    return experimental::has_kernel_bundle<Function, State>(owner, owner.get_devices());
}

template <auto *Function> bool is_compatible(const device &target) {
    return sycl::detail::runs_on(experimental::get_kernel_id<Function>(), target);
}

template <auto *Function, class Info>
typename Info::return_type get_kernel_info(const context &owner, const device &target) {
    return experimental::get_kernel_bundle<Function, bundle_state::executable>(owner, {target})
        .template ext_oneapi_get_kernel<Function>()
        .template get_info<Info>(target);
}
template <auto *Function, class Info, class Queue>
typename Info::return_type get_kernel_info(const Queue &q) {
    return experimental::get_kernel_info<Function, Info>(q.get_context(), q.get_device());
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
