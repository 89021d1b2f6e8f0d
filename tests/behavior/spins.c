// A work-item may spin until another has acted, where lanes do not run in step.
#include "check.h"

#include <stdatomic.h>

enum { GROUP = 64, ITEMS = 3 * GROUP, SMALL_GROUP = 4 };

static int read_flag(int *flag) {
    return ferry_atomic_load(flag, FERRY_ACQUIRE, FERRY_SCOPE_WORK_GROUP);
}

__attribute__((noinline)) static bool is_clear(int *flag) {
    return ferry_atomic_add(flag, 0, FERRY_ACQUIRE, FERRY_SCOPE_WORK_GROUP) == 0;
}

static int left(void) {
    return GROUP - 1 - (int)ferry_local_id(0);
}

// Each waits for the next one, so the last of a group must run first.
// NOLINTBEGIN(bugprone-macro-parentheses): `wait` is a statement
#define CHAIN(name, wait)                                                         \
    FERRY_KERNEL void name(int *cells) {                                          \
        int *own = &cells[ferry_global_id(0)], *next = own + 1;                   \
        bool is_last = ferry_local_id(0) == GROUP - 1;                            \
        if (!is_last)                                                             \
            wait;                                                                 \
        ferry_atomic_store(own, is_last ? 1 : read_flag(next) + 1, FERRY_RELEASE, \
                           FERRY_SCOPE_WORK_GROUP);                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
CHAIN(by_load, while (!read_flag(next)))
CHAIN(by_call, while (is_clear(next)))
CHAIN(by_volatile, while (!*(volatile int *)next))
CHAIN(by_variable, for (bool is_done = false; !is_done;) if (read_flag(next)) is_done = true)
CHAIN(by_swap, while (atomic_compare_exchange_strong((atomic_int *)next, &(int){0}, 0)))
CHAIN(by_maximum, while (!ferry_atomic_max(next, -1, FERRY_ACQUIRE, FERRY_SCOPE_WORK_GROUP)))
CHAIN(by_fence, while (!*next) ferry_atomic_fence(FERRY_SEQ_CST, FERRY_SCOPE_WORK_GROUP))
CHAIN(by_cursor, for (int i = 0; i < left();) i += read_flag(next + i) != 0)
CHAIN(by_rotation, for (int i = 0; read_flag(next + i) != left(); i = (i + 1) % left()))
CHAIN(by_rescan, for (int set = 0, i; set < left();) for (set = i = 0; i < left(); i++) set +=
                 !!read_flag(next + i))
CHAIN(among_lanes, while (!read_flag(next) * ferry_member_count(ferry_sub_group())))

// These move through memory as searches do, but end only when the last cell has been set to 1.
static void probe(int *cells, int start) {
    for (int i = start; !read_flag(&cells[i]);)
        i = (i + 1) % GROUP;
}

static void probe_by_count(int *cells, int start) {
    for (unsigned i = 0; !read_flag(&cells[(start + 3 * i) % GROUP]);)
        i++;
}

static void follow_links(int *cells, int start) {
    for (int at = start / GROUP; at != 1;)
        at = read_flag(&cells[GROUP - 1 - at]);
}

static void look_back(int *cells, int start) {
    for (int i = GROUP - 1 + start / GROUP; i == GROUP - 1;)
        i -= read_flag(&cells[i]);
}

static void probe_by_turns(int *cells, int start) {
    for (int i = start, j = 0; !read_flag(&cells[i * 8 % GROUP + j]);) {
        j = (j + 1) % 8;
        i = j ? i : (i + 1) % GROUP;
    }
}

static void probe_for_own_number(int *cells, int start) {
    for (int i = start; read_flag(&cells[GROUP - 1 - i]) <= i;)
        i = (i + 1) % GROUP;
}

// The nodes count from the last cell, which is a root until it is set.
static void climb_again(int *cells, int start) {
    for (int root = 0; root == 0;)
        for (int parent = start / GROUP;
             root = parent, (parent = read_flag(&cells[GROUP - 1 - root])) > root;)
            continue;
}

// A sub-group searches as a whole, so the last one must not.
static void probe_together(int *cells, int start) {
    ferry_group lanes = ferry_sub_group();
    if (ferry_part_id(lanes) + 1 == ferry_part_count(lanes))
        return;
    for (int i = start - (int)ferry_member_id(lanes); !ferry_any(lanes, read_flag(&cells[i]));)
        i = (i + 1) % GROUP;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `around` is a statement
#define SEARCH(name, search, around)                                                            \
    FERRY_KERNEL void name(int *cells, int rounds) {                                            \
        int *group = &cells[ferry_group_id(0) * GROUP], me = (int)ferry_local_id(0);            \
        for (int i = 0; i < rounds; i++)                                                        \
            around;                                                                             \
        if (left())                                                                             \
            search(group, me);                                                                  \
        ferry_atomic_store(&group[me], left() + rounds, FERRY_RELEASE, FERRY_SCOPE_WORK_GROUP); \
        around;                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)
SEARCH(by_probe, probe, (void)0)
SEARCH(by_links, follow_links, ferry_barrier())
SEARCH(by_probe_of_lanes, probe_together, ferry_barrier())
SEARCH(by_count_in_lanes, probe_by_count, (void)ferry_lane_count())
SEARCH(by_links_in_lanes, follow_links, (void)ferry_lane_count())
SEARCH(by_look_back_in_lanes, look_back, (void)ferry_lane_count())
SEARCH(by_turns_in_lanes, probe_by_turns, (void)ferry_lane_count())
SEARCH(by_own_number_in_lanes, probe_for_own_number, (void)ferry_lane_count())
SEARCH(by_climbs_in_lanes, climb_again, (void)ferry_lane_count())

FERRY_KERNEL void by_alias_in_lanes(int *cells, int *same) {
    if (left() * ferry_lane_count())
        probe(&cells[ferry_group_id(0) * GROUP], (int)ferry_local_id(0));
    ferry_atomic_store(&same[ferry_global_id(0)], left() + 1, FERRY_RELEASE,
                       FERRY_SCOPE_WORK_GROUP);
}

// The lock is free again before the lanes wait for each other.
FERRY_KERNEL void count_then_tangle(int *lock, int *total, int *members) {
    while (ferry_atomic_exchange(lock, 1, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE))
        continue;
    ++*total;
    ferry_atomic_store(lock, 0, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    ferry_group here = ferry_tangle_group(ferry_sub_group());
    members[ferry_global_id(0)] = (int)(ferry_member_count(here) == ferry_lane_count());
}

// One lane polls for its sub-group, which waits for the group's last work-item.
FERRY_KERNEL void wait_together(int *flags, int *seen) {
    ferry_group lanes = ferry_sub_group();
    int *flag = &flags[ferry_group_id(0)], value = 0;
    if (ferry_local_id(0) == GROUP - 1)
        ferry_atomic_store(flag, 1, FERRY_RELEASE, FERRY_SCOPE_WORK_GROUP);
    while (!value)
        value = ferry_broadcast(lanes, ferry_is_leader(lanes) ? read_flag(flag) : 0, 0);
    seen[ferry_global_id(0)] = value;
}

// One lane takes the lock for its group of lanes.
static void count_together(ferry_group lanes, int *lock, int *total, int *seen) {
    for (int is_taken = 1; is_taken;) {
        if (ferry_is_leader(lanes))
            is_taken = ferry_atomic_exchange(lock, 1, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE);
        is_taken = ferry_broadcast(lanes, is_taken, 0);
    }
    seen[ferry_global_id(0)] = 1;
    if (ferry_is_leader(lanes)) {
        *total += (int)ferry_member_count(lanes);
        ferry_atomic_store(lock, 0, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    }
}

FERRY_KERNEL void count_by_sub_group(int *lock, int *total, int *seen) {
    count_together(ferry_sub_group(), lock, total, seen);
}

FERRY_KERNEL void count_by_chunk(int *lock, int *total, int *seen) {
    count_together(ferry_fixed_size_group(ferry_sub_group(), 4), lock, total, seen);
}

// These two locks are no test-and-set, and their kernels can notice their sub-groups.
static void count_one(int *total, int *seen) {
    ++*total;
    seen[ferry_global_id(0)] = ferry_lane_count() > 0;
}

FERRY_KERNEL void count_by_semaphore(int *users, int *total, int *seen) {
    while (ferry_atomic_add(users, 1, FERRY_ACQ_REL, FERRY_SCOPE_DEVICE) > 0)
        ferry_atomic_sub(users, 1, FERRY_ACQ_REL, FERRY_SCOPE_DEVICE);
    count_one(total, seen);
    ferry_atomic_sub(users, 1, FERRY_ACQ_REL, FERRY_SCOPE_DEVICE);
}

FERRY_KERNEL void count_by_owner(int *owner, int *total, int *seen) {
    int nobody = (int)ferry_global_size(0) - ITEMS, me = (int)ferry_global_id(0) + 1;
    while (!atomic_compare_exchange_strong((atomic_int *)owner, &(int){nobody}, me))
        continue;
    count_one(total, seen);
    atomic_store((atomic_int *)owner, nobody);
}

// The lock starts out held, and the group's last sub-group opens it.
FERRY_KERNEL void signal_by_lock(int *locks, int *seen) {
    ferry_group lanes = ferry_sub_group();
    int *lock = &locks[ferry_group_id(0)];
    for (int is_taken = ferry_part_id(lanes) + 1 < ferry_part_count(lanes); is_taken;) {
        if (ferry_is_leader(lanes))
            is_taken = ferry_atomic_exchange(lock, 1, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE);
        is_taken = ferry_broadcast(lanes, is_taken, 0);
    }
    if (ferry_is_leader(lanes))
        ferry_atomic_store(lock, 0, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    seen[ferry_global_id(0)] = 1;
}

// The count is taken down only if it is not zero.
FERRY_KERNEL void count_by_permit(int *permits, int *total, int *seen) {
    for (;;) {
        int now = ferry_atomic_load(permits, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
        if (now > -1 && atomic_compare_exchange_strong((atomic_int *)permits, &now, now - 1))
            break;
    }
    count_one(total, seen);
    ferry_atomic_add(permits, 1, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
}

// These two are barriers of all groups, of which a GPU holds far more at once than `cpu` has
// threads.
static int arrive(int *arrived, int amount) {
    return amount ? ferry_atomic_add(arrived, 1, FERRY_ACQ_REL, FERRY_SCOPE_DEVICE)
                  : ferry_atomic_load(arrived, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE);
}

FERRY_KERNEL void meet_by_leader(int *arrived, int *seen) {
    FERRY_LOCAL size_t group;
    if (ferry_local_id(0) == 0) {
        group = ferry_group_id(0);
        arrive(arrived, 1);
        while (arrive(arrived, 0) < ITEMS / SMALL_GROUP)
            continue;
    }
    ferry_barrier();
    seen[ferry_global_id(0)] = group == ferry_group_id(0);
}

FERRY_KERNEL void meet_in_rounds(int *arrived, int *seen) {
    FERRY_LOCAL int count;
    size_t me = ferry_global_id(0);
    if (ferry_local_id(0) == 0)
        arrive(arrived, 1);
    do {
        ferry_barrier();
        if (ferry_local_id(0) == 0)
            count = arrive(arrived, 0);
        ferry_barrier();
    } while (count < ITEMS / SMALL_GROUP);
    seen[me] = 1;
}

// Each group goes round the flags until the last group has set one.
FERRY_KERNEL void await_last_group(int *seen) {
    FERRY_LOCAL int found;
    size_t me = ferry_global_id(0), at = me;
    if (me == ITEMS - 1)
        arrive(&seen[me], 1);
    do {
        ferry_barrier();
        if (ferry_local_id(0) == 0)
            found = arrive(&seen[at], 0);
        at = (at + 1) % ITEMS | (SMALL_GROUP - 1);
        ferry_barrier();
    } while (!found);
    if (me != ITEMS - 1)
        arrive(&seen[me], 1);
}

// Each step of the sum would copy the whole array, if that lay on a fiber's stack.
FERRY_KERNEL void sum_bins(int *seen) {
    enum { BINS = 4096 };
    int bins[BINS], me = (int)ferry_global_id(0), sum = 0;
    for (int i = 0; i < BINS; i++)
        bins[(i + me) % BINS] = i + me;
    for (int i = ITEMS; i < ITEMS + 8; i++)
        sum += ferry_reduce(ferry_work_group(), bins[i], FERRY_ADD) == GROUP * i;
    seen[me] = sum == 8 && bins[0] == (me ? BINS : 0) && bins[me] == me;
}

static ferry_queue *queue;
static int *cells, results[ITEMS + 2];

static void fetch(void) {
    ferry_copy(queue, results, cells, sizeof results);
    ferry_fill(queue, cells, &(int){0}, sizeof(int), ITEMS + 2);
    CHECK_OK(ferry_wait(queue));
}

static void check_chain(void) {
    fetch();
    for (int i = 0; i < ITEMS; i++)
        CHECK(results[i] == GROUP - i % GROUP);
}

static void check_count(int total) {
    fetch();
    for (int i = 0; i < ITEMS; i++)
        CHECK(results[i] == 1 && results[ITEMS + 1] == total);
}

int main(void) {
    queue = open_queue();
    if (!is_built_in(queue) && !runs_on(queue, "cuda")) {
        puts("this device's lanes run in step");
        return SKIPPED;
    }
    cells = ferry_alloc(queue, sizeof results);
    ferry_copy(queue, cells, results, sizeof results);
    const ferry_shape range = ferry_with_groups(ferry_range(ITEMS), GROUP);
#define RUN(kernel) (ferry_launch(queue, range, kernel, cells), check_chain())
    RUN(by_load);
    RUN(by_call);
    RUN(by_volatile);
    RUN(by_variable);
    RUN(by_swap);
    RUN(by_maximum);
    RUN(by_cursor);
    RUN(by_rotation);
    RUN(by_rescan);
    // The languages call this a data race.
    if (runs_on(queue, "cpu"))
        RUN(by_fence);
    RUN(among_lanes);
#define RUN_SEARCH(kernel) (ferry_launch(queue, range, kernel, cells, 1), check_chain())
    RUN_SEARCH(by_probe);
    RUN_SEARCH(by_links);
    RUN_SEARCH(by_probe_of_lanes);
    RUN_SEARCH(by_count_in_lanes);
    RUN_SEARCH(by_links_in_lanes);
    RUN_SEARCH(by_look_back_in_lanes);
    RUN_SEARCH(by_turns_in_lanes);
    RUN_SEARCH(by_own_number_in_lanes);
    RUN_SEARCH(by_climbs_in_lanes);
    ferry_launch(queue, range, by_alias_in_lanes, cells, cells);
    check_chain();
#define COUNT(kernel)                                                             \
    (ferry_launch(queue, range, kernel, cells + ITEMS, cells + ITEMS + 1, cells), \
     check_count(ITEMS))
    COUNT(count_then_tangle);
    COUNT(count_by_sub_group);
    COUNT(count_by_chunk);
    COUNT(count_by_owner);
    COUNT(count_by_permit);
    // Where many contend for it at once, such a semaphore may never be found free.
    if (runs_on(queue, "cpu"))
        COUNT(count_by_semaphore);
    ferry_launch(queue, range, wait_together, zeroed_pinned(queue, ITEMS / GROUP * sizeof(int)),
                 cells);
    check_count(0);
    int *locks = ferry_alloc(queue, ITEMS / GROUP * sizeof(int));
    ferry_fill(queue, locks, &(int){1}, sizeof(int), ITEMS / GROUP);
    ferry_launch(queue, range, signal_by_lock, locks, cells);
    check_count(0);
    ferry_free(queue, locks);
    const ferry_shape small_groups = ferry_with_groups(ferry_range(ITEMS), SMALL_GROUP);
    ferry_launch(queue, small_groups, meet_by_leader, cells + ITEMS + 1, cells);
    check_count(ITEMS / SMALL_GROUP);
    ferry_launch(queue, small_groups, meet_in_rounds, cells + ITEMS + 1, cells);
    check_count(ITEMS / SMALL_GROUP);
    ferry_launch(queue, small_groups, await_last_group, cells);
    check_count(0);
    ferry_launch(queue, range, sum_bins, cells);
    check_count(0);
}
