// What the SYCL tests share.
#ifndef TESTS_SYCL_CHECK_HPP
#define TESTS_SYCL_CHECK_HPP

#include "check.h"

#include <sycl/usm.hpp>

// Whether the function throws this code, with a message that has this text.
template <class Function> bool throws(sycl::errc code, const char *text, const Function &function) {
    try {
        function();
    } catch (const sycl::exception &error) {
        if (error.code() == code && strstr(error.what(), text))
            return true;
        fprintf(stderr, "it threw %s: %s\n", error.code().message().c_str(), error.what());
    }
    return false;
}

// Zeroed host memory that kernels can reach.
template <class T> T *zeroed(sycl::queue &q, size_t count = 1) {
    T *memory = sycl::malloc_host<T>(count, q);
    CHECK(memory != nullptr);
    memset(static_cast<void *>(memory), 0, count * sizeof(T));
    return memory;
}

#endif
