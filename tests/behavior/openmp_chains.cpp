// Regions in a row are not waited for one by one, and nothing that the host does can tell.
#include "check.h"

#include <atomic>
#include <cassert>
#include <omp.h>
#include <stdexcept>
#include <thread>
#include <utility>

enum { CELLS = 64, ROUNDS = 12, SLOW_STEPS = 300 };

int team_count = 2;

// Slow enough that a missing wait shows.
void advance(long *cells, int count, int by) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
        for (int step = 0; step < SLOW_STEPS; step++)
            static_cast<volatile long *>(cells)[i] = cells[i] + by;
}

namespace {

struct request {
    long *cells;
    long padding[8];
    int by;
};

// Passed and returned in memory.
inline request advance_twice(request given) {
    advance(given.cells, CELLS, given.by);
    advance(given.cells, CELLS, given.by);
    given.by++;
    return given;
}

void advance_down(long *cells, int depth) {
    advance(cells, CELLS, 1);
    if (depth > 1)
        advance_down(cells, depth - 1);
    else
        throw std::runtime_error("the bottom");
}

void check_pinned(long *cells) {
    long expected = 0;
    auto has_arrived = [&](long more) {
        return cells[CELLS - 1] == (expected += more * SLOW_STEPS);
    };
    for (int round = 0; round < ROUNDS; round++)
        advance(cells, CELLS, 1);
    CHECK(cells[0] == long{ROUNDS} * SLOW_STEPS && has_arrived(ROUNDS));

    void (*volatile pointed)(long *, int, int) = advance;
    pointed(cells, CELLS, 2);
    CHECK(has_arrived(2));

    CHECK(advance_twice(advance_twice({cells, {}, 1})).by == 3 && has_arrived(6));
    try {
        advance_down(cells, 3);
    } catch (const std::runtime_error &) {
        CHECK(has_arrived(3));
    }

    std::atomic<bool> is_done{false};
    std::thread other([&] {
        while (!is_done)
            std::this_thread::yield();
        CHECK(has_arrived(2));
    });
    advance(cells, CELLS, 1);
    advance(cells, CELLS, 1);
    is_done = true;
    other.join();
}

// The device's copy of the bound grows, and the host's stays at 1.
void check_stale_bound(long *cells) {
    int bound[1] = {1}, *count = bound;
#pragma omp target data map(to : bound) map(cells[ : CELLS])
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < *count; i++)
            cells[i]++;
#pragma omp target
        *count += round > 1;
    }
    for (int i = 1; i < CELLS; i++)
        CHECK(cells[i] == (i < ROUNDS - 2 ? ROUNDS - 2 - i : 0));
}

// A region with copies follows others without.
void check_copies_between(long *cells) {
#pragma omp target data map(to : cells[ : CELLS])
    for (int round = 1; round <= ROUNDS; round++) {
        long last;
        advance(cells, CELLS, 1);
#pragma omp target map(from : last)
        last = cells[CELLS - 1];
        CHECK(last == long{round} * SLOW_STEPS);
    }
}

// The host counts too few iterations, although the bound follows from a plain value.
void check_other_bound(long *cells, int count) {
#pragma omp target data map(cells[ : CELLS])
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < (omp_is_initial_device() ? count : 2 * count); i++)
            cells[i]++;
    }
    CHECK(cells[CELLS - 1] == ROUNDS);
}

const long weights[] = {3, 1, 4, 1};

// The maps find their arrays present, and the constant is copied only once.
void blend_in_a_row(long *from, long *to) {
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for num_teams(team_count) map(to : from[ : CELLS]) \
    map(to[ : CELLS])
        for (int i = 0; i < CELLS; i++)
            to[i] = from[i] + weights[i % 4];
        std::swap(from, to);
    }
}

// A pointer to a constant, or just past it, finds the copy that its region uses.
void check_pointers_to_constant() {
    const long *end = weights + 4, *third = weights + 2;
    auto distance_from = [=](const long *start) { return third - start; };
    long length = 0, distance = 0;
#pragma omp target map(from : length)
    length = end - weights;
#pragma omp target map(from : distance)
    distance = distance_from(weights);
    CHECK(length == 4 && distance == 2);
}

void run_in_a_row(long *cells) {
#pragma omp target data map(cells[ : CELLS])
    for (int round = 0; round < ROUNDS; round++)
        advance(cells, CELLS, round);
}

void check_blend(long *cells, long *others) {
#pragma omp target data map(cells[ : CELLS], others[ : CELLS])
    blend_in_a_row(cells, others);
    for (int i = 0; i < CELLS; i++)
        CHECK(cells[i] == ROUNDS * weights[i % 4]);
    CHECK(!omp_target_is_present(weights, 0) && !omp_target_is_present(cells, 0));
}

// Another thread takes the last reference while regions may still be running without one.
void check_unmapped_meanwhile(long *cells) {
    std::atomic<bool> has_started{false};
#pragma omp target enter data map(to : cells[ : CELLS])
    std::thread other([&] {
        while (!has_started)
            std::this_thread::yield();
#pragma omp target exit data map(from : cells[ : CELLS])
    });
    for (int round = 0; round < ROUNDS; round++) {
        if (round == 2)
            has_started = true;
#pragma omp target teams distribute parallel for map(cells[ : CELLS])
        for (int i = 0; i < CELLS; i++)
            for (int step = 0; step < SLOW_STEPS; step++)
                static_cast<volatile long *>(cells)[i] = cells[i] + 1;
    }
    other.join();
    CHECK(cells[CELLS - 1] == long{ROUNDS} * SLOW_STEPS);
}

struct tally {
    long *cells, *count;

    void add_up(int by) const {
        long *from = cells, *to = count;
#pragma omp target teams distribute parallel for
        for (int i = 0; i < CELLS; i++) {
#pragma omp atomic
            *to += from[i] + by;
        }
    }
};

void count_again(const tally &own, const int &by) {
    *own.count = by;
#pragma omp target update to(own.count[ : 1])
    own.add_up(by);
}

template <typename Action, typename... Arguments>
void repeat(Action action, const Arguments &...arguments) {
    for (int round = 0; round < ROUNDS; round++)
        action(arguments...);
}

// The host follows pointers, calls through one and resets a counter between the regions.
void check_tally(long *cells, long *count) {
#pragma omp target data map(to : cells[ : CELLS]) map(from : count[ : 1])
    repeat(count_again, tally{cells, count}, 3);
    CHECK(*count == 3L * (CELLS + 1));
}

void assert_in_a_row(long *cells) {
#pragma omp target data map(cells[ : CELLS])
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target
        {
            cells[0]++;
            assert(cells[0] != ROUNDS / 2);
        }
    }
}

// Without the optimizer, each region is waited for at once.
void check_one_wait() {
#ifdef __OPTIMIZE__
    const char *wait = "wait for the regions left running";
    const char *const settings[] = {"FERRY_DEVICE=check", "FERRY_LOG=1", nullptr};
    CHECK(!strstr(strstr(expect_child("row", settings, 0, wait), wait) + 1, wait));
    const char *log = expect_child("blend", settings, 0, wait);
    CHECK(!strstr(strstr(log, wait) + 1, wait) && !strstr(strstr(log, "weights") + 1, "weights"));
    // One more wait comes before the region's first run.
    log = strstr(expect_child("tally", settings, 0, wait), wait);
    CHECK(!strstr(strstr(log + 1, wait) + 1, wait));
    CHECK(strstr(expect_child("assert", settings, 1, wait), "!= ROUNDS / 2"));
#endif
}

} // namespace

int main(int argc, char **argv) {
    static long first[CELLS], second[CELLS], third[CELLS], fourth[CELLS], fifth[CELLS],
        sixth[CELLS];
    if (has_role(argc, argv, "blend")) {
        check_blend(first, second);
        return 0;
    }
    if (has_role(argc, argv, "row")) {
        run_in_a_row(first);
        return 0;
    }
    if (has_role(argc, argv, "tally")) {
        check_tally(first, second);
        return 0;
    }
    if (has_role(argc, argv, "assert")) {
        assert_in_a_row(first);
        return 0;
    }
    check_one_wait();
    check_tally(first, second);
    second[0] = 0;
    long *pinned =
        static_cast<long *>(omp_calloc(CELLS, sizeof(long), llvm_omp_target_host_mem_alloc));
    CHECK(pinned != nullptr);
    check_pinned(pinned);
    omp_free(pinned, llvm_omp_target_host_mem_alloc);
    check_stale_bound(first);
    check_copies_between(second);
    check_other_bound(third, CELLS / 2);
    check_blend(fourth, fifth);
    check_pointers_to_constant();
    check_unmapped_meanwhile(sixth);
}
