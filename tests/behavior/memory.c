// The three kinds of memory, fills, copies and device variables.
#include "check.h"

#include <stdint.h>

FERRY_KERNEL void add(int *cells, int amount) {
    cells[ferry_global_id(0)] += amount;
}

FERRY_GLOBAL int counter = 5;
static FERRY_GLOBAL double weights[3] = {1, 2, 3};
static FERRY_GLOBAL double *second_weight = &weights[1];
static int *const counter_address = &counter;
static const int squares[] = {0, 1, 4, 9};

FERRY_KERNEL void bump(void) {
    __atomic_fetch_add(counter_address, squares[ferry_global_id(0) % 4], __ATOMIC_RELAXED);
}

FERRY_KERNEL void read_variables(double *out) {
    out[0] = counter;
    out[1] = *second_weight + weights[2];
}

static void check_kinds(ferry_queue *queue) {
    enum { COUNT = 100000 };
    size_t bytes = COUNT * sizeof(int);
    int *host = malloc(bytes), *pinned = ferry_alloc_pinned(queue, bytes);
    int *shared = ferry_alloc_shared(queue, bytes), *first = ferry_alloc(queue, bytes);
    int *second = ferry_alloc(queue, bytes);
    CHECK((uintptr_t)first % 256 == 0 && (uintptr_t)shared % 256 == 0 &&
          (uintptr_t)pinned % 256 == 0);
    for (int i = 0; i < COUNT; i++)
        host[i] = i;
    ferry_copy(queue, first, host, bytes);
    memset(host, 0, bytes); // the copy has finished with it
    int *const stages[] = {first, second, shared, pinned};
    for (int i = 0; i < 4; i++) {
        ferry_launch(queue, ferry_range(COUNT), add, stages[i], 1);
        ferry_copy(queue, i < 3 ? stages[i + 1] : host, stages[i], bytes);
    }
    for (int i = 0; i < COUNT; i++)
        CHECK(host[i] == i + 4 && pinned[i] == i + 4 && shared[i] == i + 3);
    for (int i = 0; i < 4; i++)
        CHECK_OK(ferry_free(queue, stages[i]));
    free(host);
}

static void check_fills(ferry_queue *queue) {
    enum { BYTES = 3 << 20, OFFSET = 20 };
    static const uint8_t pattern[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    uint8_t *device = ferry_alloc(queue, BYTES), *host = malloc(BYTES);
    for (size_t size = 1; size <= 16; size *= 2) {
        size_t count = (BYTES - 100) / size - 3;
        ferry_fill(queue, device, &(uint64_t){0}, sizeof(uint64_t), BYTES / sizeof(uint64_t));
        ferry_fill(queue, device + OFFSET, pattern, size, count);
        ferry_copy(queue, host, device, BYTES);
        CHECK_OK(ferry_wait(queue));
        for (size_t i = 0; i < BYTES; i++)
            CHECK(host[i] ==
                  (i >= OFFSET && i < OFFSET + count * size ? pattern[(i - OFFSET) % size] : 0));
    }
    ferry_free(queue, device);
    free(host);
}

static void check_variables(ferry_queue *queue) {
    double *out = zeroed_pinned(queue, 2 * sizeof *out), changed = 40;
    ferry_launch(queue, ferry_range(400), bump);
    double *on_device = ferry_device_address(queue, weights);
    CHECK(on_device && on_device != weights);
    ferry_copy(queue, on_device + 1, &changed, sizeof changed);
    ferry_launch(queue, ferry_range(1), read_variables, out);
    int value = 0;
    ferry_copy(queue, &value, ferry_device_address(queue, &counter), sizeof value);
    CHECK_OK(ferry_wait(queue));
    CHECK(out[0] == 1405 && out[1] == 43 && value == 1405);
    CHECK(counter == 5 && weights[1] == 2);
}

// Blocks of many sizes come and go, and those that are live never overlap.
static void check_pool(ferry_queue *queue) {
    enum { SLOTS = 64 };
    uint8_t *blocks[SLOTS] = {0};
    size_t sizes[SLOTS] = {0};
    unsigned seed = 1;
    for (int round = 0; round < 1000; round++) {
        int slot = rand_r(&seed) % SLOTS;
        uint8_t ends[2] = {0};
        if (sizes[slot]) {
            ferry_copy(queue, ends, blocks[slot], 1);
            ferry_copy(queue, ends + 1, blocks[slot] + sizes[slot] - 1, 1);
            CHECK(ends[0] == slot && ends[1] == slot);
        }
        CHECK_OK(ferry_free(queue, blocks[slot]));
        sizes[slot] = (size_t)rand_r(&seed) % ((size_t)1 << rand_r(&seed) % 23);
        blocks[slot] = ferry_alloc(queue, sizes[slot]);
        CHECK(blocks[slot] != NULL);
        CHECK_OK(ferry_fill(queue, blocks[slot], &(uint8_t){(uint8_t)slot}, 1, sizes[slot]));
    }
}

int main(void) {
    ferry_queue *queue = open_queue();
    check_kinds(queue);
    check_fills(queue);
    check_variables(queue);
    check_pool(queue);
    CHECK_OK(ferry_queue_close(queue));
}
