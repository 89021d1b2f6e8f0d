// A dot product in SYCL: buffers bring the data, and a reduction adds it up.
#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

int main() try {
    const size_t n = 1 << 20;
    std::vector<float> x(n, 2), y(n, 3);
    float dot = 0;

    sycl::queue q;
    {
        sycl::buffer x_buffer(x), y_buffer(y);
        sycl::buffer<float> dot_buffer(&dot, 1);
        q.submit([&](sycl::handler &h) {
            const sycl::accessor a(x_buffer, h, sycl::read_only), b(y_buffer, h, sycl::read_only);
            h.parallel_for(n, sycl::reduction(dot_buffer, h, sycl::plus<>()),
                           [=](sycl::id<1> i, auto &sum) { sum += a[i] * b[i]; });
        });
    } // The buffers wait here, and write back.

    std::cout << dot / n << " for each element, on "
              << q.get_device().get_info<sycl::info::device::name>() << '\n';
    return dot == 6.0F * n ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
