// What libferry passes to a running kernel. Both sides come from one build, so this may change.
#ifndef FERRY_FORMAT_LAUNCH_H
#define FERRY_FORMAT_LAUNCH_H

#include <stdint.h>

enum { MAX_GROUP_SIZE = 1024 };

// GPUs use this size unless the program gives one. It measured best on an H200 for streaming loops.
enum { USUAL_GROUP_SIZE = 256 };

// The largest factor of vectorization or thread coarsening.
enum { MAX_WIDTH = 32 };

// How an OpenMP kernel maps its teams and threads to groups and work-items.
typedef enum execution_mode {
    MODE_SINGLE_THREAD, // a team is one work-item, and a group may hold many teams
    MODE_SPMD,    // each work-item runs the team's serial code, on its own copy of the variables
    MODE_GENERIC, // the serial code takes effect once, and the team shares its variables
} execution_mode;

// With more iterations, an OpenMP loop's 32-bit counter could overflow on a thread's last stride.
enum { MAX_SHORT_LOOP = INT32_MAX - MAX_GROUP_SIZE };

// An OpenMP kernel that does not do its work reports one of these.
typedef enum stop_reason {
    STOP_NONE,
    STOP_PARTIAL_GROUP, // it trapped at a group function that only part of the group reaches
    STOP_MISCOUNTED,    // its loop is longer than the header says, so it did not start
    STOP_FAULTED,       // libferry tells the other threads of the CPU that one has faulted
} stop_reason;

// The argument buffer starts with this header, and the kernel's own arguments follow directly.
typedef struct launch_header {
    _Alignas(16) uint64_t size[3]; // the global range, in work-items
    uint32_t groups[3];
    uint32_t first_group[3]; // not zero where a large range takes several launches

    // The device's C library uses these. They are set only if the image's traits ask for them.
    struct console *console;
    struct stop_report *stop;
    union {
        struct heap *heap;
        uint32_t serial; // `check` has no such heap, and numbers its commands here
    };
    uint32_t heap_words;
    uint32_t zero; // a zero that the optimizer cannot fold

    // Only OpenMP uses the members from here to `thread_limit`.
    struct reduction_scratch *scratch;
    uint32_t *stop_reason;                    // in pinned memory, which outlives a fault
    uint32_t iterations, iterations_per_team; // for a loop of at most MAX_SHORT_LOOP iterations
    int32_t device_number, device_count;
    int32_t max_teams, teams_thread_limit; // the control variables, or 0
    uint32_t thread_limit;                 // from a clause or the environment, or 0

    uint32_t local_bytes; // the dynamic local memory of a SYCL launch
} launch_header;

// A launch may swap one dimension of its range with dimension 0, so that neighboring lanes access
// neighboring memory. This maps the program's dimension to that of the header and the hardware.
static inline unsigned axis_of(unsigned dimension, unsigned fastest) {
    return dimension == fastest ? 0 : dimension == 0 ? fastest : dimension;
}

// The groups of one launch combine their partial reductions here. Each queue has its own.
typedef struct reduction_scratch {
    uint32_t arrived; // zero between launches
    _Alignas(256) uint8_t records[];
} reduction_scratch;

// On the CPU an image's entry runs `count` groups, from number `first` on, in the calling thread.
typedef struct cpu_groups {
    uint64_t first, count;
    uint32_t size[3];
} cpu_groups;

typedef enum cpu_result { CPU_FINISHED, CPU_DIVERGENT_BARRIER } cpu_result;

// The workspace holds the image's `item_bytes`, then its `local_bytes`, then the local memory that
// the launch asked for.
typedef cpu_result cpu_entry(const launch_header *header, const cpu_groups *groups,
                             uint8_t *workspace);

enum { WORKSPACE_ALIGNMENT = 4096 };

// On a host whose divisions do not fault, a kernel traps with this number instead.
enum { DIVISION_TRAP = 3 };

#endif
