// The order of commands, the coherence of buffers, and errors.
#include "sycl_check.hpp"

#include <atomic>
#include <malloc.h>
#include <random>
#include <sycl/buffer.hpp>
#include <thread>

using namespace sycl;

namespace {

void pause_briefly() {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

// Queues of both kinds on each device, with a plain vector as the reference.
class random_program {
  public:
    explicit random_program(unsigned seed)
        : random_(seed), expected_(count, seed), results_(expected_) {
        for (const device &next :
             ferry_sycl_devices_are_named() ? device::get_devices() : std::vector{device()}) {
            queues_.emplace_back(next);
            queues_.emplace_back(next, property::queue::in_order());
        }
    }

    void run() {
        {
            buffer<unsigned> whole(results_);
            for (int step = 0; step < 150; step++)
                take_step(whole);
        }
        CHECK(results_ == expected_);
    }

  private:
    static constexpr size_t count = 64;

    void take_step(buffer<unsigned> &whole) {
        const size_t size = random_() % 24 + 1, to = random_() % (count / 2 - size + 1),
                     from = count / 2 + random_() % (count / 2 - size + 1);
        const bool swaps = random_() % 2;
        const size_t first = swaps ? from : to, second = swaps ? to : from;
        buffer<unsigned> target(whole, first, size), source(whole, second, size);
        queue &q = queues_[random_() % queues_.size()];
        const unsigned kind = random_() % 6, value = random_();
        for (size_t i = 0; i < size; i++) {
            unsigned &own = expected_[first + i], other = expected_[second + i];
            own = kind < 3 ? 3 * own + other : kind == 3 ? other : kind == 4 ? value : own;
        }
        if (kind == 2 || kind == 5)
            on_host(target, source, kind == 2, first);
        else
            q.submit([&](handler &h) { command(h, kind, target, source, value); });
    }

    static void command(handler &h, unsigned kind, buffer<unsigned> &target,
                        buffer<unsigned> &source, unsigned value) {
        if (kind == 0) {
            const accessor own(target, h), other(source, h);
            h.parallel_for(target.get_range(), [=](id<1> i) { own[i] = 3 * own[i] + other[i]; });
        } else if (kind == 1) {
            const accessor own(target, h, read_write_host_task);
            const accessor other(source, h, read_only_host_task);
            // NOLINTNEXTLINE(bugprone-exception-escape): moving an accessor copies it
            h.host_task([=] {
                for (size_t i = 0; i < own.size(); i++)
                    own[i] = 3 * own[i] + other[i];
            });
        } else if (kind == 3) {
            h.copy(accessor(source, h, read_only), accessor(target, h, write_only, no_init));
        } else {
            h.fill(accessor(target, h, write_only, no_init), value);
        }
    }

    void on_host(buffer<unsigned> &target, buffer<unsigned> &source, bool changes, size_t first) {
        const host_accessor own(target);
        const host_accessor other(source, read_only);
        for (size_t i = 0; i < own.size(); i++) {
            own[i] = changes ? 3 * own[i] + other[i] : own[i];
            CHECK(own[i] == expected_[first + i]);
        }
    }

    std::mt19937 random_;
    std::vector<unsigned> expected_, results_;
    std::vector<queue> queues_;
};

// Only what depends on a host accessor waits for it, and no queue needs to outlive its work.
void test_held_buffer() {
    buffer<int> held(1), other(1);
    event blocked;
    {
        const host_accessor hold(held);
        queue q;
        blocked = q.submit([&](handler &h) {
            const accessor value(held, h);
            h.single_task([=] { value[0] *= 2; });
        });
        q.submit([&](handler &h) { h.fill(accessor(other, h), 5); });
        CHECK(host_accessor(other)[0] == 5);
        CHECK(blocked.get_info<info::event::command_execution_status>() ==
              info::event_command_status::submitted);
        hold[0] = 21;
    }
    CHECK(host_accessor(held)[0] == 42);
    blocked.wait();
    CHECK(blocked.get_info<info::event::command_execution_status>() ==
          info::event_command_status::complete);
}

// Boxes of different shapes, with the same number of elements.
void test_boxes(queue &q) {
    int from[4][5][6], to[7][8] = {}, flat[24];
    for (int i = 0; i < 120; i++)
        from[i / 30][i / 6 % 5][i % 6] = i;
    {
        buffer<int, 3> source(&from[0][0][0], {4, 5, 6});
        buffer<int, 2> target(&to[0][0], {7, 8});
        const accessor box(source, range(2, 3, 4), id(1, 2, 1), read_only);
        q.copy(box, accessor(target, range(4, 6), id(2, 1), write_only));
        q.copy(box, flat).wait();
    }
    for (int i = 0; i < 24; i++)
        CHECK(flat[i] == from[1 + i / 12][2 + i / 4 % 3][1 + i % 4] &&
              to[2 + i / 6][1 + i % 6] == flat[i]);
    CHECK(to[1][1] == 0 && to[2][0] == 0 && to[2][7] == 0 && to[6][1] == 0);
}

void test_write_back(queue &q) {
    const auto add_one = [&](buffer<int> &data) {
        q.submit([&](handler &h) {
            const accessor value(data, h);
            h.single_task([=] { value[0]++; });
        });
    };
    int kept = 1, dropped = 1, elsewhere = 0;
    const int constant = 7;
    {
        buffer<int> first(&kept, 1), second(&dropped, 1), third(&constant, 1);
        second.set_write_back(false);
        third.set_final_data(&elsewhere);
        add_one(first);
        add_one(second);
        add_one(third);
    }
    CHECK(kept == 2 && dropped == 1 && elsewhere == 8 && constant == 7);
}

// A command group need not use its accessors, nor have a command at all.
void test_idle_accessor(queue &q) {
    int value = 7;
    {
        buffer<int> data(&value, 1);
        q.submit([&](handler &h) { const accessor unused(data, h, read_write_host_task); });
    }
    CHECK(value == 7);
}

void test_events(queue &q) {
    queue second(q.get_device(), property::queue::enable_profiling());
    int *value = zeroed<int>(q);
    const event slow = q.submit([&](handler &h) {
        h.host_task([=] {
            pause_briefly();
            *value = 1;
        });
    });
    const event doubled = second.single_task(slow, [=] { *value *= 2; });
    q.single_task({doubled}, [=] { *value += 1; });
    q.ext_oneapi_submit_barrier();
    q.single_task([=] { *value *= 10; }).wait();
    CHECK(*value == 30 && doubled.get_wait_list() == std::vector{slow});
    const uint64_t submitted = doubled.get_profiling_info<info::event_profiling::command_submit>(),
                   start = doubled.get_profiling_info<info::event_profiling::command_start>();
    CHECK(submitted <= start &&
          start <= doubled.get_profiling_info<info::event_profiling::command_end>());
    CHECK(throws(errc::invalid, "enable_profiling",
                 [&] { slow.get_profiling_info<info::event_profiling::command_end>(); }));

    // Each of these ends only if the other runs beside it.
    std::atomic<int> arrived = 0;
    for (int i = 0; i < 2; i++)
        q.submit([&](handler &h) {
            h.host_task([&] {
                for (arrived++; arrived < 2;)
                    std::this_thread::yield();
            });
        });
    q.wait();
    free(value, q);
}

void test_memory(queue &q) {
    struct odd {
        char letters[3];
    };
    odd *filled = aligned_alloc_device<odd>(8192, 100, q), back[100];
    CHECK(reinterpret_cast<uintptr_t>(filled) % 8192 == 0 &&
          get_pointer_type(filled + 99, q.get_context()) == usm::alloc::device);
    q.copy(filled, back, 100, q.fill(filled, odd{"ab"}, 100)).wait();
    CHECK(strcmp(back[0].letters, "ab") == 0 && strcmp(back[99].letters, "ab") == 0);
    CHECK(throws(errc::invalid, "past the end", [&] { q.memset(filled, 0, 1 << 20); }));
    free(filled, q);
    CHECK(throws(errc::invalid, "already free", [&] { free(filled, q); }));
    CHECK(!malloc_device<double>(SIZE_MAX / 4, q) &&
          get_pointer_type(back, q.get_context()) == usm::alloc::unknown);

    std::vector<int, usm_allocator<int, usm::alloc::shared>> numbers(10, 3, {q});
    q.parallel_for(10, [all = numbers.data()](size_t i) { all[i] += static_cast<int>(i); }).wait();
    CHECK(numbers[9] == 12);
}

void test_errors(queue &q) {
    size_t reported = 0;
    queue handled(q.get_device(), [&](const exception_list &errors) { reported += errors.size(); });
    for (int i = 0; i < 3; i++)
        handled.submit(
            [](handler &h) { h.host_task([] { throw std::runtime_error("from a task"); }); });
    handled.wait();
    CHECK(reported == 0);
    handled.wait_and_throw();
    CHECK(reported == 3);

    buffer<int> data(4);
    const accessor placeholder(data);
    CHECK(throws(errc::kernel_argument, "require()",
                 [&] { q.single_task([=] { placeholder[0] = 1; }); }));
    CHECK(throws(errc::invalid, "past the end", [&] { accessor(data, range(3), id(2)); }));
    CHECK(throws(errc::nd_range, "does not divide",
                 [&] { q.parallel_for(nd_range<1>(10, 4), [](nd_item<1>) {}); }));
    CHECK(throws(errc::invalid, "one command", [&] {
        q.submit([](handler &h) {
            h.host_task([] {});
            h.host_task([] {});
        });
    }));
}

// Nothing may pile up for a command that is issued, whoever refers to it.
void test_long_run(queue &q) {
    const int one = 1;
    buffer<int> step(&one, 1), total(1);
    host_accessor{total}[0] = 0;
    event last;
    const auto submit = [&](int times) {
        for (int i = 0; i < times; i++)
            last = q.submit([&](handler &h) {
                const accessor amount(step, h, read_only);
                const accessor sum(total, h);
                h.depends_on(last);
                h.single_task([=] { sum[0] += amount[0]; });
            });
        last.wait();
    };
    // Other drivers keep what they like. The run is long enough to hide what specializing the
    // kernel takes once, whenever that happens.
    const bool is_measured = q.get_backend() == backend::ext_ferry_cpu;
    const int times = is_measured ? 50000 : 5000;
    submit(1000);
    const size_t before = mallinfo2().uordblks;
    submit(times);
    CHECK(!is_measured || mallinfo2().uordblks < before + 20 * static_cast<size_t>(times));
    CHECK(host_accessor(total)[0] == 1000 + times);
}

} // namespace

int main() try {
    for (unsigned seed = 1; seed <= 8; seed++)
        random_program(seed).run();
    queue q;
    test_held_buffer();
    test_boxes(q);
    test_write_back(q);
    test_idle_accessor(q);
    test_events(q);
    test_memory(q);
    test_errors(q);
    test_long_run(q);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
