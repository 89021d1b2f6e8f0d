// The source of closures.o: buffers, USM, a group algorithm and a host task.
#include <cstdio>
#include <sycl/sycl.hpp>

int main() try {
    sycl::queue q;
    int *sum = sycl::malloc_shared<int>(1, q), seen = 0, values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    if (!sum)
        throw sycl::exception(sycl::errc::memory_allocation, "no shared memory");
    {
        sycl::buffer<int> data(values, 8);
        const sycl::event summed = q.submit([&](sycl::handler &h) {
            const sycl::accessor all(data, h);
            h.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> place) {
                int &own = all[place.get_global_id()];
                own = sycl::reduce_over_group(place.get_group(), own, sycl::plus<>()) - own;
                if (place.get_group().leader())
                    *sum = own;
            });
        });
        q.submit([&](sycl::handler &h) {
            h.depends_on(summed);
            h.host_task([&] { seen = *sum; });
        });
        q.wait_and_throw();
        values[7] = sycl::host_accessor(data)[7];
    }
    sycl::free(sum, q);
    printf("all is %s\n", seen == 35 && values[7] == 28 ? "well" : "wrong");
} catch (const std::exception &error) {
    puts(error.what());
    return 1;
}
