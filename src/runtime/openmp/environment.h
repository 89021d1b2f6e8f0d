// OpenMP's devices, and each host thread's way to them.
#ifndef FERRY_RUNTIME_OPENMP_ENVIRONMENT_H
#define FERRY_RUNTIME_OPENMP_ENVIRONMENT_H

#include "runtime/openmp/table.h"
#include "runtime/queue.h"

typedef struct environment {
    device *device;
    int number;
    mapping_table table;
    uint64_t programs_generation; // that the table's declared variables are of
    struct lane *idle_lanes;
} environment;

enum { STAGING_BYTES = 16 << 10 };

// What one host thread uses for one device. With a queue and scratch memory of its own, its
// constructs neither wait for another thread's nor disturb them. It outlives the thread, for the
// next.
typedef struct lane {
    environment *home;
    ferry_queue *queue;
    _Atomic uint64_t round; // how often it has waited for its queue
    uint8_t *staging;       // pinned
    uint32_t *stop_reason;  // pinned
    const char *running;    // the name of its latest kernel
    reduction_scratch *scratch;
    size_t scratch_bytes;
    struct lane *next_idle;
} lane;

// Reports an error and ends the program, as OpenMP has it.
_Noreturn void terminate(const char *format, ...) PRINTF_LIKE(1);

// Terminates with the last error, unless the status is FERRY_OK.
void require(ferry_status status);

// Zeroed, for the caller to free. Terminates if there is none.
void *host_memory(size_t bytes) __attribute__((returns_nonnull));

// Also the number of the host.
int device_count(void);
int default_device(void);

// The calling thread's lane, or NULL if the number is no device's.
lane *lane_to(int64_t number);
// Terminates if work on the lane has failed.
void lane_require(const lane *path, ferry_status status);
void lane_wait(lane *path);

// Takes the device's table, with the `declare target` variables of all programs in it.
mapping_table *lane_lock(lane *path);
void lane_unlock(lane *path);

#endif
