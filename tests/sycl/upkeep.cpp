// What is left after a kernel has stopped, and objects that outlive their scopes.
#include "sycl_check.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <malloc.h>
#include <sycl/buffer.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/reduction.hpp>
#include <thread>

using namespace sycl;

namespace {

void stop_on(queue &q, const int *zero) {
    q.single_task([=] { assert(*zero != 0); });
}

bool has_stopped(queue &q) {
    return throws(errc::kernel, "assertion", [&] { q.wait(); });
}

void test_reduction_after_stop(queue &q) {
    int *total = zeroed<int>(q);
    const auto add_up = [&](size_t fatal, int each) {
        *total = 0;
        q.parallel_for(nd_range<1>(4096, 64), reduction(total, plus<>()),
                       [=](nd_item<1> place, auto &sum) {
                           assert(place.get_global_id(0) != fatal);
                           sum += each;
                       });
    };
    add_up(3000, 1);
    CHECK(has_stopped(q));
    for (int each = 2; each < 5; each++) {
        add_up(SIZE_MAX, each);
        q.wait();
        CHECK(*total == 4096 * each);
    }
}

// The command is skipped, but the data that it would have used stays whole.
void test_buffer_after_stop(queue &q) {
    std::vector<int> sevens(1000, 7);
    {
        buffer data(sevens);
        stop_on(q, zeroed<int>(q));
        q.submit([&](handler &h) {
            const accessor all(data, h);
            h.single_task([=] { all[0] += 1; });
        });
        CHECK(has_stopped(q));
    }
    CHECK(sevens == std::vector<int>(1000, 7));
}

void test_queues_after_stop(queue &q) {
    int *cell = zeroed<int>(q, 2);
    {
        queue gone;
        stop_on(gone, cell);
    }
    queue().single_task([=] { cell[1] = 1; }).wait();
    CHECK(cell[1] == 1);

    size_t reported = 0;
    const auto count = [&](const exception_list &errors) { reported += errors.size(); };
    const auto stop_quietly = [&](queue &handled) {
        stop_on(handled, cell);
        while (!handled.ext_oneapi_empty())
            std::this_thread::yield();
    };
    {
        queue handled(count);
        stop_quietly(handled);
        handled.throw_asynchronous();
        CHECK(reported == 1);
        stop_quietly(handled);
    }
    CHECK(reported == 2);
}

void test_host_tasks(queue &q) {
    int values[2] = {};
    {
        buffer<int> data(values, 2);
        q.submit([&](handler &h) {
            const accessor all(data, h);
            // NOLINTNEXTLINE(bugprone-exception-escape): moving it copies the accessor
            h.host_task(std::function<void()>([=] { all[0] = 5; }));
        });
        // This one keeps the last copy of the buffer.
        q.submit([&](handler &h) {
            const accessor all(data, h, read_write_host_task);
            h.host_task([=] {
                std::this_thread::sleep_for(std::chrono::milliseconds(50));
                all[1] = static_cast<int>(data.size());
            });
        });
    }
    q.wait();
    CHECK(values[0] == 5 && values[1] == 2);
}

void test_final_data(queue &q) {
    double wide[2] = {};
    {
        buffer<float> data(2);
        data.set_final_data(&wide[0]);
        q.submit([&](handler &h) { h.fill(accessor(data, h), 1.5F); });
    }
    CHECK(wide[0] == 1.5 && wide[1] == 1.5);
}

void test_groups(queue &q) {
    int *sums = zeroed<int>(q, 64);
    q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> place) {
         for (int k = 0; k < 3; k++)
             sums[place.get_global_id(0)] +=
                 *ext::oneapi::group_local_memory<int>(place.get_group(), k);
     }).wait();
    CHECK(std::count(sums, sums + 64, 3) == 64);
    q.submit([&](handler &h) {
         h.parallel_for_work_group(range<1>(1),
                                   [=](group<1> all) [[sycl::reqd_work_group_size(16)]] {
                                       *sums = static_cast<int>(all.get_local_range(0));
                                   });
     }).wait();
    CHECK(*sums == 16);
}

// Neither queues that nobody has waited for, nor a buffer's former parts, pile up.
void test_nothing_piles_up() {
    enum { COUNT = 2000 };
    buffer<int> data(COUNT);
    const auto churn = [&](int times) {
        for (int i = 0; i < times; i++)
            host_accessor(data, range<1>(1), id<1>(i))[0] = i;
        host_accessor{data}[0] = 0;
        for (int i = 0; i < times; i++)
            queue().submit([&](handler &h) {
                const accessor all(data, h, read_only);
                h.single_task([=] { assert(all[1] == 1); });
            });
    };
    churn(COUNT / 10);
    const size_t before = mallinfo2().uordblks;
    churn(COUNT);
    CHECK(mallinfo2().uordblks < before + 4000000);
}

} // namespace

int main() try {
    queue q;
    test_host_tasks(q);
    test_final_data(q);
    test_groups(q);
    if (q.get_backend() != backend::ext_ferry_cpu) {
        puts("only `cpu` goes on after a stop, so the rest is skipped");
        return 0;
    }
    test_reduction_after_stop(q);
    test_buffer_after_stop(q);
    test_queues_after_stop(q);
    test_nothing_piles_up();
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
