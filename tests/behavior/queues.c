// Device queries, events, several queues, and several threads on one queue.
#include "check.h"

#include <pthread.h>

enum { COUNT = 4096, THREADS = 4, ROUNDS = 300 };

// Ends only when the host says so, which shows that launches do not wait.
FERRY_KERNEL void await_host(const volatile int *go, int *cells) {
    while (!*go) {
    }
    cells[0] = 1;
}

FERRY_KERNEL void copy_first(int *cells) {
    cells[1] = cells[0] + 1;
}

FERRY_KERNEL void increment(int *cells) {
    cells[ferry_global_id(0)]++;
}

static void check_queries(ferry_queue *queue) {
    const ferry_device *device = ferry_queue_device(queue);
    CHECK(*device->name && device->memory_bytes > 1 << 20 && device->compute_units > 0);
    CHECK(device->max_group_size >= 256 && device->max_group_size <= 1024 &&
          device->local_memory_bytes >= 16 << 10);
    size_t count = ferry_device_count(), matches = 0;
    for (size_t i = 0; i < count; i++)
        matches += ferry_device_at(i) == device;
    CHECK(matches == !runs_on(queue, "check") && !ferry_device_at(count));
    const ferry_device *last = ferry_device_at(count - 1);
    CHECK(strcmp(last->id, "cpu:0") == 0 && !last->is_gpu);
    ferry_queue *again = ferry_queue_open(device->id);
    CHECK(ferry_queue_device(again) == device);
    CHECK_OK(ferry_queue_close(again));
    CHECK(strcmp(ferry_status_name(FERRY_ERROR_FAULT), "FERRY_ERROR_FAULT") == 0);
}

static void check_events(ferry_queue *first) {
    ferry_queue *second = open_queue();
    int *cells = zeroed_pinned(first, 3 * sizeof *cells);
    volatile int *go = &cells[2];
    // Loading a kernel may wait for the device, so both are loaded before one of them spins.
    *go = 1;
    ferry_launch(first, ferry_range(1), await_host, go, cells);
    ferry_launch(first, ferry_range(1), copy_first, cells);
    CHECK_OK(ferry_wait(first));
    memset(cells, 0, 3 * sizeof *cells);

    ferry_event *start = ferry_event_record(first);
    CHECK_OK(ferry_event_wait(start));
    ferry_launch(first, ferry_range(1), await_host, go, cells);
    ferry_event *stop = ferry_event_record(first);
    CHECK_OK(ferry_queue_after(second, stop));
    ferry_launch(second, ferry_range(1), copy_first, cells);
    ferry_event_free(ferry_event_record(second));
    usleep(20000);
    CHECK(ferry_event_done(start) && !ferry_event_done(stop) && cells[1] == 0);
    *go = 1;
    CHECK_OK(ferry_queue_close(second));
    CHECK(cells[1] == 2 && ferry_event_done(stop));
    double seconds = 0;
    CHECK_OK(ferry_event_seconds(start, stop, &seconds));
    CHECK(seconds >= 0.019 && seconds < 600);
    ferry_event_free(start);
    ferry_event_free(stop);
}

static ferry_queue *common_queue;
static int *common_cells;

static void *submit_many(void *unused) {
    ferry_queue *own = open_queue();
    int *cells = ferry_alloc(own, COUNT * sizeof *cells), last = 0;
    ferry_fill(own, cells, &last, sizeof last, COUNT);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(ferry_launch(own, ferry_range(COUNT), increment, cells));
        CHECK_OK(ferry_launch(common_queue, ferry_range(COUNT), increment, common_cells));
    }
    ferry_copy(own, &last, cells + COUNT - 1, sizeof last);
    CHECK(last == ROUNDS);
    ferry_free(own, cells);
    CHECK_OK(ferry_queue_close(own));
    CHECK_OK(ferry_wait(common_queue));
    return unused;
}

// Where there is a GPU, one process uses it and the CPU together.
static void check_with_cpu(ferry_queue *queue) {
    ferry_queue *cpu = ferry_queue_open("CPU");
    int *there = ferry_alloc(queue, sizeof *there), *here = ferry_alloc(cpu, sizeof *here),
        value = 40;
    ferry_copy(queue, there, &value, sizeof value);
    ferry_launch(queue, ferry_range(1), increment, there);
    ferry_copy(queue, here, there, sizeof value);
    ferry_event *copied = ferry_event_record(queue);
    ferry_queue_after(cpu, copied);
    ferry_launch(cpu, ferry_range(1), increment, here);
    ferry_copy(cpu, &value, here, sizeof value);
    CHECK_OK(ferry_queue_close(cpu));
    CHECK(value == 42);
    ferry_event_free(copied);
}

int main(void) {
    common_queue = open_queue();
    check_queries(common_queue);
    check_events(common_queue);
    check_with_cpu(common_queue);

    common_cells = zeroed_pinned(common_queue, COUNT * sizeof(int));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, submit_many, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < COUNT; i++)
        CHECK(common_cells[i] == THREADS * ROUNDS);
}
