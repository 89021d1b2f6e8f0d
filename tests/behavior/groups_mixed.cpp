// Groups from C++ and from OpenMP, and tangles where the source's structure is easily lost.
#include "check.h"

#include <omp.h>

struct range {
    double low;
    int count;
};

template <class T> static T spread(ferry_group group, T value) {
    return ferry_reduce(group, value, FERRY_MAX) - ferry_reduce(group, value, FERRY_MIN);
}

FERRY_KERNEL void from_cpp(int *out) {
    const ferry_group all = ferry_work_group();
    const int id = (int)ferry_member_id(all);
    auto merge = [](range *into, const range *next) {
        *into = {into->low < next->low ? into->low : next->low, into->count + next->count};
    };
    range whole = ferry_reduce_with(all, (range{10.0 - id, 1}), merge);
    int *neighbor = ferry_shuffle_xor(all, &out[id], 1);
    *neighbor = whole.count + (int)whole.low + spread(all, id) +
                ferry_reduce(all, ferry_shuffle_up(all, id, 1) - id, FERRY_ADD) + 1000 * id;
}

static unsigned tangle_size() {
    return ferry_member_count(ferry_tangle_group(ferry_sub_group()));
}

// Work-item i leaves in round i % 3. Before the `break` only its round is with it, and after it
// all.
FERRY_KERNEL void leave_in_turn(unsigned (*out)[3]) {
    size_t id = ferry_local_id(0), round = 0;
    while (true) {
        if (round++ < id % 3)
            continue;
        out[id][0] = tangle_size();
        break;
    }
    out[id][1] = tangle_size();
    for (size_t turn : (const size_t[]){0, 1, 2})
        if (turn == id % 3)
            [&] { out[id][2] = tangle_size(); }();
}

static void check_c_plus_plus(ferry_queue *queue, unsigned lanes) {
    enum { SIZE = 50 };
    auto *out = (int *)zeroed_pinned(queue, SIZE * sizeof(int));
    auto *sizes = (unsigned (*)[3])zeroed_pinned(queue, SIZE * sizeof(unsigned[3]));
    ferry_launch(queue, ferry_with_groups(ferry_range(SIZE), SIZE), from_cpp, out);
    ferry_launch(queue, ferry_with_groups(ferry_range(SIZE), SIZE), leave_in_turn, sizes);
    CHECK_OK(ferry_wait(queue));
    for (unsigned id = 0; id < SIZE; id++) {
        unsigned together = 0, alike = 0;
        for (unsigned other = 0; other < SIZE; other++) {
            together += other / lanes == id / lanes;
            alike += other / lanes == id / lanes && other % 3 == id % 3;
        }
        CHECK(out[id] == 11 + 1000 * (int)(id ^ 1));
        CHECK(sizes[id][0] == alike && sizes[id][1] == together && sizes[id][2] == alike);
    }
}

static void check_openmp_loop() {
    enum { N = 10007 };
    static int chosen[N];
    unsigned count = 0;
#pragma omp target teams distribute parallel for map(count)
    for (int i = 0; i < N; i++) {
        if (i % 3 == 0)
            continue;
        ferry_group here = ferry_tangle_group(ferry_sub_group());
        unsigned first = 0;
        if (ferry_is_leader(here))
            first = ferry_atomic_add(&count, ferry_member_count(here), FERRY_RELAXED,
                                     FERRY_SCOPE_DEVICE);
        chosen[ferry_broadcast(here, first, 0) + ferry_member_id(here)] = i;
    }
    long rest = 0;
    for (int i = 0; i < N; i++)
        rest += (long)chosen[i] * chosen[i] - (i % 3 ? (long)i * i : 0);
    CHECK(count == N - (N + 2) / 3 && rest == 0);
}

static void check_openmp_teams() {
    enum { TEAMS = 3, THREADS = 70 };
    int before[TEAMS][THREADS], rounds[TEAMS] = {};
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS)
    for (int round = 1; round <= 3; round++) {
        int team = omp_get_team_num();
        rounds[team]++;
#pragma omp parallel
        before[team][omp_get_thread_num()] =
            ferry_exclusive_scan(ferry_work_group(), round, FERRY_ADD);
    }
    for (int i = 0; i < TEAMS * THREADS; i++)
        CHECK(before[i / THREADS][i % THREADS] == 3 * (i % THREADS) && rounds[i / THREADS] == 3);
}

int main() {
    ferry_queue *queue = open_queue();
    check_c_plus_plus(queue, ferry_queue_device(queue)->subgroup_size);
    check_openmp_loop();
    check_openmp_teams();
}
