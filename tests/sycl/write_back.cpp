// When a buffer's host data changes, and when it must not.
#include "sycl_check.hpp"

#include <atomic>
#include <cassert>
#include <optional>
#include <random>
#include <sycl/reduction.hpp>
#include <thread>

using namespace sycl;

namespace {

using numbers = std::vector<int>;

void add(handler &h, const accessor<int> &all, int amount) {
    h.parallel_for(all.get_range(), [=](id<1> i) { all[i] += amount; });
}

event add(queue &q, buffer<int> &data, int amount) {
    return q.submit([&](handler &h) { add(h, accessor(data, h), amount); });
}

event add_on_host(queue &q, buffer<int> &data, int amount) {
    return q.submit([&](handler &h) {
        const accessor all(data, h, read_write_host_task);
        h.host_task([=] { // NOLINT(bugprone-exception-escape): moving an accessor copies it
            for (int &next : all)
                next += amount;
        });
    });
}

void add_to(numbers &all, int amount) {
    for (int &next : all)
        next += amount;
}

// Buffers that end inside a command group

accessor<int> through_new_buffer(handler &h, numbers &all) {
    buffer data(all);
    return {data, h};
}

accessor<int, 1, access_mode::read> table_of(handler &h, int value) {
    numbers table(1000, value);
    buffer data(table);
    return {data, h};
}

void test_inner_buffers(queue &q) {
    numbers all(100, 1), elsewhere(100);
    q.submit([&](handler &h) {
        buffer data(all);
        add(h, accessor(data, h), 1);
    });
    CHECK(all == numbers(100, 2));
    q.submit([&](handler &h) { add(h, through_new_buffer(h, all), 1); });
    CHECK(all == numbers(100, 3));
    q.submit([&](handler &h) {
        buffer<int> data(all.begin(), all.end());
        data.set_final_data(elsewhere.begin());
        buffer<int> part(data, 0, 50);
        const accessor placeholder(part);
        h.require(placeholder);
        add(h, placeholder, 1);
    });
    int answers[2] = {0, 1};
    q.submit([&](handler &h) {
        buffer data(answers, range(2));
        const accessor placeholder(data), bound(data, h);
        h.require(placeholder);
        h.single_task([=] {
            placeholder[0] = placeholder.is_placeholder();
            bound[1] = bound.is_placeholder();
        });
    });
    CHECK(answers[0] == 1 && answers[1] == 0);
    CHECK(all == numbers(100, 3) && elsewhere[49] == 4 && elsewhere[50] == 3);

    std::optional<buffer<int>> outer(all);
    q.submit([&](handler &h) {
        add(h, accessor(*outer, h), 1);
        outer.reset();
    });
    CHECK(all == numbers(100, 4));

    int sums[2] = {};
    q.submit([&](handler &h) {
        const auto first = reduction(buffer(sums, range(1)), h, plus<>());
        h.parallel_for(range(10), first, reduction(buffer(sums + 1, range(1)), h, plus<>()),
                       [](id<1>, auto &ones, auto &twos) { ones += 1, twos += 2; });
    });
    CHECK(sums[0] == 10 && sums[1] == 20);
}

// The host data ends with the command group too.
void test_inner_host_data(queue &q) {
    buffer<int> result(1);
    q.submit([&](handler &h) {
        const auto first = table_of(h, 5);
        numbers local(1000, 7);
        buffer data(local);
        const accessor second(data, h), sum(result, h);
        h.single_task([=] { sum[0] = first[999] + second[999]++; });
    });
    CHECK(host_accessor(result)[0] == 12);
}

void test_inner_errors(queue &q) {
    numbers all(10, 1);
    CHECK(throws(errc::nd_range, "does not divide", [&] {
        q.submit([&](handler &h) {
            buffer data(all);
            h.parallel_for(nd_range<1>(10, 4), [own = accessor(data, h)](nd_item<1>) { own[0]++; });
        });
    }));
    CHECK(throws(errc::runtime, "second thoughts", [&] {
        q.submit([&](handler &h) {
            buffer data(all);
            add(h, accessor(data, h), 1);
            throw exception(errc::runtime, "second thoughts");
        });
    }));
    CHECK(all == numbers(10, 1));
    const event earlier = q.ext_oneapi_submit_barrier();
    CHECK(throws(errc::invalid, "give these first", [&] {
        q.submit([&](handler &h) {
            {
                buffer data(all);
                add(h, accessor(data, h), 1);
            }
            h.depends_on(earlier);
        });
    }));
}

// Uses of a buffer in any order with the choices of where it goes, against plain vectors.
class random_life {
  public:
    random_life(queue &q, unsigned seed) : queue_(q), random_(seed) {}

    void run() {
        {
            buffer data(given_);
            for (unsigned steps = random_() % 7; steps > 0; steps--)
                random_() % 2 ? use(data) : choose(data);
        }
        CHECK(given_ == (writes_back_ && goal_ == &given_ ? contents_ : first_));
        CHECK(other_ == (writes_back_ && goal_ == &other_ && is_written_ ? contents_ : numbers(8)));
    }

  private:
    void use(buffer<int> &data) {
        const unsigned kind = random_() % 5;
        add_to(contents_, kind < 3);
        is_written_ |= kind < 3;
        if (kind == 0) {
            add(queue_, data, 1);
        } else if (kind == 1) {
            add_on_host(queue_, data, 1);
        } else if (kind == 2) {
            for (int &next : host_accessor(data))
                next++;
        } else if (kind == 3) {
            const host_accessor all(data, read_only);
            CHECK(numbers(all.begin(), all.end()) == contents_);
        } else {
            buffer<int> part(data, 4, 4);
            CHECK(host_accessor(part, read_only)[1] == contents_[5]);
        }
    }

    void choose(buffer<int> &data) {
        const unsigned kind = random_() % 6;
        if (kind < 2) {
            data.set_write_back(writes_back_ = kind);
            return;
        }
        goal_ = kind == 2 ? nullptr : kind == 3 ? &other_ : &given_;
        if (!goal_)
            data.set_final_data();
        else if (kind == 5)
            data.set_final_data(goal_->begin());
        else
            data.set_final_data(goal_->data());
    }

    queue &queue_;
    std::mt19937 random_;
    const numbers first_ = {1, 2, 3, 4, 5, 6, 7, 8};
    numbers given_ = first_, contents_ = first_, other_ = numbers(8), *goal_ = &given_;
    bool writes_back_ = true, is_written_ = false;
};

// Too large for a backup.
void test_spared_data(queue &q) {
    numbers all(5 << 20, 1);
    {
        buffer data(all);
        data.set_write_back(false);
        buffer<int> part(data, 0, 64);
        add(q, part, 1);
        const host_accessor seen(data);
        seen[100] = 5;
        CHECK(seen[0] == 2 && seen[64] == 1 && all[0] == 1 && all[100] == 1);
    }
    CHECK(all[0] == 1 && all[100] == 1);
}

// What programs for DPC++ count on.
void test_data_in_place(queue &q) {
    numbers plain(4, 1), fixed(4, 1), updated(4, 1);
    buffer first(plain), second(fixed, property::buffer::use_host_ptr()), third(updated);
    second.set_write_back(false);
    third.set_final_data(nullptr);
    for (buffer<int> *next : {&first, &second, &third})
        add(q, *next, 1);
    q.update_host(accessor(third, read_only)).wait();
    CHECK(&host_accessor(first)[0] == plain.data() && &host_accessor(second)[0] == fixed.data());
    CHECK(plain[3] == 2 && fixed[3] == 2 && updated[3] == 2);
}

// The program's copy of the buffer is the last, so the data is back when its scope ends.
void test_captured_buffer(queue &q) {
    struct slow_to_go {
        bool is_captured;
        ~slow_to_go() {
            std::this_thread::sleep_for(std::chrono::milliseconds(is_captured ? 50 : 0));
        }
    };
    numbers all(4, 1);
    {
        buffer data(all);
        const event done = add(q, data, 1);
        q.submit([&](handler &h) {
             h.depends_on(done);
             h.host_task([data, last = std::make_shared<slow_to_go>(slow_to_go{false})] {
                 last->is_captured = data.size();
             });
         }).wait();
    }
    CHECK(all == numbers(4, 2));
}

// use_mutex

bool is_locked(std::mutex &mutex) {
    bool was_free = false;
    std::thread([&] { was_free = std::unique_lock(mutex, std::try_to_lock).owns_lock(); }).join();
    return !was_free;
}

void test_mutex(queue &q) {
    std::mutex mutex;
    numbers all(64, 0), twin(64, 0);
    buffer data(all, property::buffer::use_mutex(mutex));
    buffer second(twin, property::buffer::use_mutex(mutex));
    buffer<int> ordinary(64);
    {
        const std::lock_guard held(mutex);
        CHECK(host_accessor(data)[0] == 0);
        add(q, data, 1);
        add_on_host(q, data, 10);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        CHECK(all == numbers(64, 0));
        add_to(all, 100);
    }
    q.wait();
    CHECK(!is_locked(mutex) && all == numbers(64, 111));

    q.submit([&](handler &h) {
         const accessor from(data, h, read_only);
         const accessor to(second, h, write_only, no_init), also(ordinary, h, write_only, no_init);
         h.parallel_for(64, [=](id<1> i) { also[i] = to[i] = from[i]; });
     }).wait();
    CHECK(!is_locked(mutex) && twin == all && host_accessor(ordinary)[63] == 111);

    q.submit([&](handler &h) {
         const accessor unused(data, h, read_only_host_task);
         h.host_task([&] { CHECK(is_locked(mutex)); });
     }).wait();
    {
        const host_accessor held(data);
        add(q, second, 1);
        CHECK(host_accessor(second)[0] == 112 && is_locked(mutex));
    }
    CHECK(!is_locked(mutex));

    numbers source(64, 0), result(64, 0);
    {
        buffer redirected(source, property::buffer::use_mutex(mutex));
        redirected.set_final_data(result.data());
        add(q, redirected, 1);
        q.wait();
        const std::lock_guard held(mutex);
        add_to(source, 10);
    }
    CHECK(result == numbers(64, 11));
}

// No update is lost, and none is seen half done.
void test_mutex_under_contention(queue &q) {
    enum { TIMES = 100 };
    std::mutex mutex;
    numbers all(256, 0);
    {
        buffer data(all, property::buffer::use_mutex(mutex));
        std::thread other([&] {
            for (int i = 0; i < TIMES; i++, std::this_thread::yield()) {
                const std::lock_guard held(mutex);
                CHECK(all == numbers(256, all[0]));
                add_to(all, 1000);
            }
        });
        queue second;
        for (int i = 0; i < TIMES; i++)
            add(i % 2 ? q : second, data, 1);
        other.join();
    }
    CHECK(all == numbers(256, 1001 * TIMES));
}

void test_failure_goes_to_handler() {
    size_t reported = 0;
    queue handled([&](const exception_list &errors) { reported += errors.size(); });
    int zero = 0;
    {
        buffer data(&zero, range(1));
        handled.submit([&](handler &h) {
            const accessor value(data, h);
            h.single_task([=] { assert(value[0] != 0); });
        });
    }
    handled.wait_and_throw();
    CHECK(reported == 1);
}

} // namespace

int main() try {
    queue q;
    test_inner_buffers(q);
    test_inner_host_data(q);
    test_inner_errors(q);
    for (unsigned seed = 1; seed <= 1000; seed++)
        random_life(q, seed).run();
    test_spared_data(q);
    test_data_in_place(q);
    test_captured_buffer(q);
    test_mutex(q);
    test_mutex_under_contention(q);
    if (q.get_backend() == backend::ext_ferry_cpu)
        test_failure_goes_to_handler();
    else
        puts("only `cpu` goes on after a stop, so the rest is skipped");
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
