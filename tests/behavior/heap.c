// A kernel's heap: under contention, across launches, and when it runs out.
#include "check.h"

#include <stdint.h>

enum { HEAP_BYTES = 4 << 20, ITEMS = 2048, HELD = 3, BLOCK = 208 };

static unsigned next_random(unsigned *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 12;
}

static bool holds(const uint8_t *block, size_t bytes, uint8_t value) {
    for (size_t i = 0; i < bytes; i += i + 16 < bytes ? 13 : 1)
        if (block[i] != value)
            return false;
    return true;
}

// Blocks that overlapped would spoil each other's contents.
FERRY_KERNEL void churn(int rounds, int *failures) {
    unsigned state = (unsigned)ferry_global_id(0), sizes[HELD] = {0};
    uint8_t *blocks[HELD] = {0}, tag = (uint8_t)(state % 251 + 1);
    bool is_right = true;
    for (int round = 0; round < rounds; round++) {
        unsigned slot = next_random(&state) % HELD, choice = next_random(&state) % 16;
        unsigned size = 1 + next_random(&state) % (choice ? 90 : 1500);
        is_right &= holds(blocks[slot], sizes[slot], tag);
        if (choice % 4) {
            free(blocks[slot]);
            blocks[slot] = choice % 4 == 1 ? calloc(size, 1) : malloc(size);
            is_right &= blocks[slot] && (choice % 4 != 1 || holds(blocks[slot], size, 0));
        } else {
            blocks[slot] = realloc(blocks[slot], size); // NOLINT(bugprone-suspicious-realloc-usage)
            is_right &=
                blocks[slot] && holds(blocks[slot], size < sizes[slot] ? size : sizes[slot], tag);
        }
        is_right &= (uintptr_t)blocks[slot] % 16 == 0;
        sizes[slot] = blocks[slot] ? size : 0;
        if (blocks[slot])
            memset(blocks[slot], tag, size);
    }
    for (int slot = 0; slot < HELD; slot++)
        free(blocks[slot]);
    if (!is_right)
        ferry_atomic_add(failures, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}

typedef struct node {
    struct node *next;
    size_t owner;
} node;

FERRY_KERNEL void take_all(size_t bytes, node **lists) {
    size_t id = ferry_global_id(0);
    lists[id] = NULL;
    for (node *added; (added = malloc(bytes)); lists[id] = added)
        *added = (node){lists[id], id};
}

static int free_list(node *first, size_t owner) {
    int count = 0;
    for (node *next; first; first = next) {
        next = first->next;
        count += first->owner == owner ? 1 : -HEAP_BYTES;
        free(first);
    }
    return count;
}

// Each frees what another work-item of another launch took.
FERRY_KERNEL void give_back(node **lists, int *count) {
    size_t owner = ITEMS - 1 - ferry_global_id(0);
    ferry_atomic_add(count, free_list(lists[owner], owner), FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}

FERRY_KERNEL void try_limits(size_t huge, int *results) {
    void *volatile blocks[] = {malloc(HEAP_BYTES), malloc(1), NULL};
    results[0] = blocks[0] && !blocks[1];
    free(blocks[0]);
    blocks[0] = malloc(huge);
    blocks[1] = calloc(huge / 2 + 2, 2);
    results[1] = !blocks[0] && !blocks[1];
    blocks[0] = aligned_alloc(256, 10);
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): what is tested
    blocks[1] = malloc(0);
    blocks[2] = realloc(blocks[0], HEAP_BYTES + 1);
    results[2] = blocks[0] && (uintptr_t)blocks[0] % 256 == 0 && blocks[1] && !blocks[2];
    free(blocks[0]); // NOLINT(clang-analyzer-unix.Malloc)
    free(blocks[1]);
    free(NULL);
}

static int count_blocks(ferry_queue *queue, size_t bytes, int *result) {
    node **lists = ferry_alloc(queue, ITEMS * sizeof(node *));
    ferry_launch(queue, ferry_range(ITEMS), take_all, bytes, lists);
    ferry_fill(queue, result, &(int){0}, sizeof *result, 1);
    ferry_launch(queue, ferry_range(ITEMS), give_back, lists, result);
    CHECK_OK(ferry_free(queue, (void *)lists));
    return *result;
}

static void check_openmp(void) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 1000; i++) {
        int *numbers = calloc(i % 50 + 1, sizeof *numbers);
        numbers[i % 50] = i;
        for (int j = 0; j <= i % 50; j++)
            sum += numbers[j];
        free(numbers);
    }
    CHECK(sum == 999 * 1000 / 2);
}

int main(void) {
    setenv("FERRY_HEAP_SIZE", "4M", true);
    ferry_queue *queue = open_queue();
    int *results = zeroed_pinned(queue, 3 * sizeof *results);
    ferry_launch(queue, ferry_range(ITEMS), churn, runs_on(queue, "check") ? 10 : 300, results);
    CHECK(ferry_wait(queue) == FERRY_OK && results[0] == 0);

    // Two such blocks fit into 512 bytes, unless the device is `check`, which only counts.
    int count = count_blocks(queue, BLOCK, results);
    CHECK(count == (runs_on(queue, "check") ? HEAP_BYTES / BLOCK : HEAP_BYTES / 256));
    count = count_blocks(queue, 64 << 10, results);
    CHECK(count > 56 && count <= 64);
    check_openmp();

    // All of it is one piece again.
    ferry_launch(queue, ferry_range(1), try_limits, SIZE_MAX, results);
    CHECK(ferry_wait(queue) == FERRY_OK && results[0] && results[1] && results[2]);
}
