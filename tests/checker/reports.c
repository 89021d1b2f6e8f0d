// Each bug that the `check` device must find, and its nearest correct neighbor, which it must pass.
//
// A line that a report must name ends in a comment with the case's name. Every case runs in a child
// that never waits for its queue, and must still fail.
#include "check.h"

#include <stdatomic.h>

enum { SIZE = 64, ITEMS = 4 * SIZE };

#define CASE(name) \
    FERRY_KERNEL void name(__attribute__((unused)) int *cells, __attribute__((unused)) int bug)
#define ID ((int)ferry_global_id(0))
#define LOCAL_ID ((int)ferry_local_id(0))

FERRY_GLOBAL int variable[4], next_variable[4];
static const int table[4] = {1, 2, 3, 4};

// Bounds

CASE(past_end) {
    cells[ID + bug] = 1; // past_end
}

CASE(before_start) {
    cells[ID] = ID ? 0 : cells[-bug]; // before_start
}

CASE(far_past_end) {
    cells[ID + bug * 1000000] = 1; // far_past_end
}

CASE(past_local) {
    FERRY_LOCAL int first[SIZE], second[SIZE];
    second[LOCAL_ID] = 0;
    first[LOCAL_ID + bug] = 1; // past_local
    cells[ID] = first[LOCAL_ID + bug] + second[LOCAL_ID];
}

CASE(past_launch_local) {
    ((int *)ferry_local_memory())[LOCAL_ID + bug] = 1; // past_launch_local
}

CASE(past_private) {
    int own[5] = {0};
    own[cells[ID] + 4 + bug] = 1; // past_private
    cells[ID] = own[ID % 5];
}

CASE(past_constant) {
    cells[ID] = table[ID % 4 + bug]; // past_constant
}

CASE(past_variable) {
    if (ID == 0)
        next_variable[0] = variable[3 + bug] = 1; // past_variable
}

CASE(past_end_by_copy) {
    if (ID == 0)
        memset(cells, 0, (size_t)(ITEMS + bug) * sizeof *cells); // past_end_by_copy
}

CASE(past_heap_block) {
    int *volatile block = malloc(3 * sizeof *block);
    block[2 + bug] = 1; // past_heap_block
    free(block);
}

CASE(after_kernel_free) {
    int *volatile block = malloc(sizeof *block);
    for (int round = 0; round < 2; round++) {
        *block = 1; // after_kernel_free NOLINT(clang-analyzer-unix.Malloc)
        if (round == !bug)
            free(block);
    }
}

CASE(after_free) {
    cells[ID] = 1; // after_free
}

CASE(host_pointer) {
    cells[ID] = 1; // host_pointer
}

typedef struct quad {
    _Alignas(16) int values[4];
} quad;

CASE(misaligned_store) {
    if (ID < 8)
        ((quad *)(cells + bug))[ID] = (quad){{ID, 1, 2, 3}}; // misaligned_store
}

CASE(misaligned_load) {
    if (ID == 0)
        cells[0] = *(int *)((char *)cells + 8 + bug); // misaligned_load
}

// Races

CASE(global_writes) {
    cells[ID >> bug] = ID; // global_writes
}

CASE(across_groups) {
    cells[ID] = 1; // across_groups
    ferry_barrier();
    if (ID == 0 && cells[bug ? SIZE : 1] == 7) // across_groups
        cells[0] = 2;
}

CASE(barrier_before_read) {
    FERRY_LOCAL int tile[SIZE];
    tile[LOCAL_ID] = 0;
    ferry_barrier();
    tile[LOCAL_ID] = ID; // barrier_before_read
    if (!bug)
        ferry_barrier();
    cells[ID] = tile[SIZE - 1 - LOCAL_ID]; // barrier_before_read
}

CASE(barrier_before_write) {
    FERRY_LOCAL int shared;
    if (LOCAL_ID == 0)
        shared = 1;
    ferry_barrier();
    cells[ID] = shared; // barrier_before_write
    if (!bug)
        ferry_barrier();
    if (LOCAL_ID == 0)
        shared = 2; // barrier_before_write
}

CASE(barrier_too_narrow) {
    cells[ID] = ID; // barrier_too_narrow
    ferry_group_barrier(ferry_fixed_size_group(ferry_sub_group(), bug ? 4 : 8));
    if (ID % 8 == 0 && cells[ID + 7] < 0) // barrier_too_narrow
        cells[ID] = 0;
}

CASE(shuffle_is_no_barrier) {
    cells[ID] = ID; // shuffle_is_no_barrier
    int other = ferry_shuffle_xor(ferry_sub_group(), ID, 1);
    if (!bug)
        ferry_group_barrier(ferry_sub_group());
    if (cells[other] < 0) // shuffle_is_no_barrier
        __builtin_trap();
}

CASE(neighboring_bytes) {
    char *bytes = (char *)cells;
    if (ID == 0)
        cells[SIZE - bug] = 1; // neighboring_bytes
    bytes[ID] = 1;             // neighboring_bytes
}

CASE(plain_beside_atomic) {
    atomic_fetch_add((atomic_int *)cells, 1); // plain_beside_atomic
    if (ID == 9)
        cells[2] = cells[!bug]; // plain_beside_atomic
}

CASE(scope_too_narrow) {
    int *cell = &cells[bug ? 0 : ID / SIZE];
    ferry_atomic_add(cell, 1, FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP); // scope_too_narrow
}

static void pass_message(int *cells, ferry_order sending, ferry_order receiving, bool is_late) {
    if (ID == ITEMS - 1) {
        cells[is_late ? 3 : 1] = 1; // no_release no_acquire
        ferry_atomic_store(&cells[0], 1, sending, FERRY_SCOPE_DEVICE);
        cells[is_late ? 1 : 3] = 1; // write_after_release
    } else if (ID == 0) {
        while (!ferry_atomic_load(&cells[0], receiving, FERRY_SCOPE_DEVICE)) {
        }
        cells[2] = cells[1]; // no_release no_acquire write_after_release
    }
}

CASE(no_release) {
    pass_message(cells, bug ? FERRY_RELAXED : FERRY_RELEASE, FERRY_ACQUIRE, false);
}

CASE(no_acquire) {
    pass_message(cells, FERRY_RELEASE, bug ? FERRY_RELAXED : FERRY_ACQUIRE, false);
}

CASE(write_after_release) {
    pass_message(cells, FERRY_RELEASE, FERRY_ACQUIRE, bug);
}

// Meetings

CASE(barrier_in_branch) {
    if (LOCAL_ID < SIZE - bug)
        ferry_barrier(); // barrier_in_branch
}

CASE(two_barriers) {
    if (LOCAL_ID >= bug) {
        ferry_barrier(); // two_barriers
        cells[ID] = 1;
    } else {
        cells[ID] = 2;
        ferry_barrier(); // two_barriers
    }
}

CASE(reduce_in_branch) {
    ferry_group odd = ferry_ballot_group(ferry_sub_group(), bug || ID % 2);
    if (ID % 2)
        cells[ID] = ferry_reduce(odd, ID, FERRY_ADD); // reduce_in_branch
}

// Local memory that nothing wrote

CASE(unwritten) {
    FERRY_LOCAL int tile[SIZE];
    if (LOCAL_ID != 5 || ID < SIZE || !bug)
        tile[LOCAL_ID] = 1;
    ferry_barrier();
    cells[ID] = tile[SIZE - 1 - LOCAL_ID]; // unwritten
}

CASE(unwritten_bin) {
    FERRY_LOCAL int bins[2];
    if (LOCAL_ID < 2 - bug)
        bins[LOCAL_ID] = 0;
    ferry_barrier();
    ferry_atomic_add(&bins[ID % 2], 1, FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP); // unwritten_bin
}

// Neither padding nor the rest of a bit-field's word counts.
CASE(unwritten_struct) {
    typedef struct padded {
        int small;
        double large;
        unsigned flag : 1;
    } padded;
    FERRY_LOCAL padded tile[SIZE], copies[SIZE];
    if (LOCAL_ID < SIZE - 2 * bug) {
        tile[LOCAL_ID].small = 1;
        tile[LOCAL_ID].large = 2;
        tile[LOCAL_ID].flag = 1;
    }
    padded own = tile[LOCAL_ID]; // unwritten_struct
    own.large++;
    copies[LOCAL_ID] = own;
    ferry_barrier();
    cells[ID] = copies[0].small;
}

// Deadlocks

CASE(flag_never_set) {
    if (ID == ITEMS - 1)
        ferry_atomic_store(&cells[bug], 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    while (!ferry_atomic_load(&cells[0], FERRY_RELAXED, FERRY_SCOPE_DEVICE)) { // flag_never_set
    }
}

CASE(lock_across_barrier) {
    int *lock = &cells[ID / SIZE];
    for (bool waits = LOCAL_ID <= bug; waits;)
        waits = __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE); // lock_across_barrier
    ferry_barrier();                                            // lock_across_barrier
}

CASE(group_polls_together) {
    FERRY_LOCAL int is_set;
    if (ID == ITEMS - 1)
        ((volatile int *)cells)[bug] = 1;
    for (bool is_done = false; !is_done;) {
        if (LOCAL_ID == 0)
            is_set = *(volatile int *)cells;
        ferry_barrier();
        is_done = is_set;
        ferry_barrier();
    }
}

// clang-format off
#define CASES(X) \
    X(past_end, "writes out of bounds: 4 bytes at offset 1024 of an allocation of 1024 bytes") \
    X(before_start, "reads out of bounds: 4 bytes at offset -4") \
    X(far_past_end, "writes out of bounds") \
    X(past_local, "offset 256 of the local variable 'first' of 256 bytes") \
    X(past_launch_local, "of the launch's local memory of 256 bytes") \
    X(past_private, "offset 20 of a private or constant object of 20 bytes") \
    X(past_constant, "reads out of bounds") \
    X(past_variable, "work-item 0 (local id 0 in group 0) writes") \
    X(past_end_by_copy, "1028 bytes at offset 0") \
    X(past_heap_block, "offset 12 of an allocation of 12 bytes") \
    X(after_kernel_free, "writes after free") \
    X(after_free, "writes after free") \
    X(host_pointer, "a host pointer that was never mapped") \
    X(misaligned_store, "needs a multiple of 16 bytes") \
    X(misaligned_load, "reads at a misaligned address: offset 9 of an allocation") \
    X(global_writes, "has a data race") \
    X(across_groups, "work-item 64 (local id 0 in group 1) writes") \
    X(barrier_before_read, "of the local variable 'tile'") \
    X(barrier_before_write, "has a data race") \
    X(barrier_too_narrow, "has a data race") \
    X(shuffle_is_no_barrier, "has a data race") \
    X(neighboring_bytes, "has a data race at offset 25") \
    X(plain_beside_atomic, "writes atomically") \
    X(scope_too_narrow, "both need the device's scope") \
    X(no_release, "has a data race at offset 4") \
    X(no_acquire, "has a data race at offset 4") \
    X(write_after_release, "has a data race at offset 4") \
    X(barrier_in_branch, "(local id 63 in group") \
    X(two_barriers, "a barrier that only some members reach") \
    X(reduce_in_branch, "a group operation that only some members reach") \
    X(unwritten, "that nothing wrote, at offset 20 of the local variable 'tile'") \
    X(unwritten_bin, "that nothing wrote") \
    X(unwritten_struct, "that nothing wrote") \
    X(flag_never_set, "is in a deadlock") \
    X(lock_across_barrier, "is in a deadlock") \
    X(group_polls_together, "is in a deadlock")
// clang-format on

static void run_kernel(const char *name, int bug) {
    static int on_host[ITEMS];
    ferry_queue *queue = open_queue();
    int *cells = ferry_alloc(queue, sizeof on_host);
    ferry_copy(queue, cells, on_host, sizeof on_host);
    if (bug && strcmp(name, "after_free") == 0) {
        ferry_free(queue, cells);
        ferry_alloc(queue, sizeof on_host);
    }
    cells = bug && strcmp(name, "host_pointer") == 0 ? on_host : cells;
    ferry_shape shape =
        ferry_with_local_memory(ferry_with_groups(ferry_range(ITEMS), SIZE), SIZE * sizeof(int));
#define LAUNCH(kernel, text)        \
    if (strcmp(name, #kernel) == 0) \
        CHECK_OK(ferry_launch(queue, shape, kernel, cells, bug));
    CASES(LAUNCH)
}

static void run_region(const char *name, int bug) {
    int cells[ITEMS] = {0}, *inner = cells, sum = 0;
    struct {
        int *cells;
    } holder = {cells};
    if (strcmp(name, "unmapped_member") == 0) {
#pragma omp target map(holder) map(cells)
        (bug ? holder.cells : cells)[0] = 1; // unmapped_member
    } else if (strcmp(name, "short_map") == 0) {
#pragma omp target teams distribute parallel for map(inner[ : ITEMS - bug])
        for (int i = 0; i < ITEMS; i++)
            inner[i] = i; // short_map
    } else if (strcmp(name, "no_reduction") == 0) {
#pragma omp target teams distribute parallel for map(sum)
        for (int i = 0; i < (bug ? ITEMS : 1); i++)
            sum += i; // no_reduction
    } else {
        run_kernel(name, bug);
    }
}

static bool names_case(const char *line, const char *name) {
    const char *comment = strstr(line, "; // ") ? strstr(line, "; // ") : strstr(line, ") // ");
    comment = comment ? comment : strstr(line, " // ");
    for (const char *word = comment; word && (word = strstr(word, name)); word++)
        if (word[-1] == ' ' && strchr(" \n", word[strlen(name)]))
            return true;
    return false;
}

static void check_lines(const char *name, const char *report) {
    FILE *source = fopen(__FILE__, "r");
    CHECK(source != NULL);
    char line[256], place[64];
    for (int number = 1; fgets(line, sizeof line, source); number++) {
        snprintf(place, sizeof place, "reports.c:%d", number);
        if (names_case(line, name) && !strstr(report, place)) {
            fprintf(stderr, "%s: no %s in:\n%s", name, place, report);
            exit(1);
        }
    }
    fclose(source);
}

static void check_case(const char *name, const char *text) {
    CHECK(*expect_child(name, SETTINGS("BUG=0"), 0, "") == 0);
    for (int seed = 1; seed <= (strstr(text, "deadlock") ? 1 : 3); seed++) {
        char setting[32];
        snprintf(setting, sizeof setting, "FERRY_CHECK_SEED=%d", seed);
        const char *report = expect_child(name, SETTINGS("BUG=1", setting), 1, text);
        CHECK(strstr(report, "ferry: check: ") && strstr(report, "\n  work-item "));
        CHECK(strstr(report, name) || strstr(report, "the target region in 'run_region'"));
        check_lines(name, report);
    }
}

FERRY_KERNEL void take_tickets(int *next, int *tickets) {
    tickets[ID] = ferry_atomic_add(next, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}

static void print_schedule(void) {
    ferry_queue *queue = open_queue();
    int *tickets = zeroed_pinned(queue, (ITEMS + 1) * sizeof *tickets);
    ferry_launch(queue, ferry_range(ITEMS), take_tickets, &tickets[ITEMS], tickets);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS; i++)
        printf("%d ", tickets[i]);
}

static void check_seeds(void) {
    char *first = strdup(expect_child("schedule", SETTINGS("FERRY_CHECK_SEED=5"), 0, " "));
    CHECK(strcmp(first, expect_child("schedule", SETTINGS("FERRY_CHECK_SEED=5"), 0, " ")) == 0);
    CHECK(strcmp(first, expect_child("schedule", SETTINGS("FERRY_CHECK_SEED=6"), 0, " ")) != 0);
    CHECK(!strstr(first, "0 1 2 3 4 5 "));
    free(first);
}

FERRY_KERNEL void meet_on_device(int *arrived, int count) {
    if (LOCAL_ID == 0) {
        ferry_atomic_add(arrived, 1, FERRY_RELAXED, FERRY_SCOPE_SYSTEM);
        while (ferry_atomic_load(arrived, FERRY_RELAXED, FERRY_SCOPE_SYSTEM) < count) {
        }
    }
    ferry_barrier();
}

// Groups that are yet to start, and a host that takes its time, are no deadlock.
static void check_long_waits(void) {
    enum { GROUPS = 100 };
    ferry_queue *queue = open_queue();
    int *arrived = zeroed_pinned(queue, sizeof *arrived);
    ferry_launch(queue, ferry_with_groups(ferry_range((size_t)GROUPS * SIZE), SIZE), meet_on_device,
                 arrived, GROUPS + 1);
    sleep(3);
    CHECK(ferry_alloc(queue, 1) != NULL);
    ferry_atomic_add(arrived, 1, FERRY_RELAXED, FERRY_SCOPE_SYSTEM);
    CHECK(ferry_wait(queue) == FERRY_OK && *arrived == GROUPS + 1);
}

int main(int argc, char **argv) {
    setenv("FERRY_DEVICE", "check", true);
    setenv("FERRY_SUBGROUP_SIZE", "16", true);
    const char *bug = getenv("BUG");
    if (has_role(argc, argv, "schedule"))
        print_schedule();
    else if (argc > 1)
        run_region(argv[1], bug && *bug == '1');
    if (argc > 1)
        return 0;
#define CHECK_CASE(kernel, text) check_case(#kernel, text);
    CASES(CHECK_CASE)
    check_case("unmapped_member", "a host pointer that was never mapped");
    check_case("short_map", "work-item 255 (thread 255 of team 0) writes");
    check_case("no_reduction", "has a data race");
    check_seeds();
    check_long_waits();
}
