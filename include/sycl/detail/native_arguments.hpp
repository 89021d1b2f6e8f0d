// What handler::set_arg() collects for a free function, or for a kernel that a back end's own
// compiler has made.
#ifndef FERRY_SYCL_NATIVE_ARGUMENTS_HPP
#define FERRY_SYCL_NATIVE_ARGUMENTS_HPP

#include <sycl/detail/command.hpp>

namespace sycl::detail {

// The value is the address of a copy, or the pointer itself, or null for local memory.
struct native_argument {
    unsigned index;
    bool is_pointer;
    const void *value;
    std::size_t bytes;
    shared<counted> copy;
};

template <class T> struct argument_copy final : counted {
    explicit argument_copy(const T &given) : value(given) {}
    T value;
};

struct function_argument {
    int index;
    const void *type, *value;
    std::size_t bytes;
    shared<counted> copy;
};

struct native_arguments final : counted {
    list<native_argument> all;
    list<function_argument> for_function;
};

// A command has this as its work for afterwards, until it launches such a kernel.
struct argument_holder final : host_work {
    shared<native_arguments> arguments = shared(new native_arguments);
};

} // namespace sycl::detail

#endif
