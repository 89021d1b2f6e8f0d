// The interface between the core and a back end: a device, and the functions that drive it.
#ifndef FERRY_RUNTIME_DEVICES_COMMON_BACK_END_H
#define FERRY_RUNTIME_DEVICES_COMMON_BACK_END_H

#include "format/abi.h"
#include "format/image.h"
#include "format/launch.h"
#include "format/math_choice.h"
#include "format/targets.h"
#include "runtime/base/error.h"
#include "runtime/base/list.h"
#include "runtime/base/locks.h"

typedef struct back_end back_end;

typedef enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_SHARED, MEMORY_KINDS } memory_kind;

enum { MEMORY_ALIGNMENT = 256, KERNEL_NAME_BYTES = 128 };

// A GPU has these features, unless the table of targets or its driver says otherwise.
enum {
    GPU_FEATURES = FERRY_FEATURE_DOUBLE | FERRY_FEATURE_HALF | FERRY_FEATURE_RECURSION |
                   FERRY_FEATURE_ATOMIC64 | FERRY_FEATURE_CLOCK
};

// A driver is asked for these only when a program wants to know, since that can take milliseconds.
typedef enum device_property {
    PROPERTY_CLOCK_MEGAHERTZ,
    PROPERTY_CACHE_BYTES, // of the last level
    PROPERTY_CORRECTS_ERRORS,
    PROPERTY_MEMORY_MEGAHERTZ,
    PROPERTY_BUS_BITS,
    PROPERTY_FREE_BYTES,
    PROPERTY_VENDOR_ID, // only for a back end that drives any maker's devices
} device_property;

// This follows the values of ferry_native.
enum { NATIVE_EVENT = FERRY_NATIVE_STREAM + 1 };

typedef struct device {
    ferry_device info; // its strings point to the arrays below
    char id[32], name[128], target[16];
    digest fingerprint;     // other inputs of its images, such as the CPU's features
    digest driver_identity; // all inputs of the driver's own compiler, other than the image
    const char *assembler;  // the path of the tool that adds machine code to its images, or NULL
    uint32_t max_groups[3]; // the most groups in one launch
    uint32_t max_group_depth;
    uint32_t clock_kilohertz;   // the rate of its constant-rate counter, if devices differ in that
    bool stalls_to_compile;     // its driver compiles its images, and takes no launch meanwhile
    bool describes_memory;      // it knows the properties from PROPERTY_MEMORY_MEGAHERTZ on
    bool lacks_extras;          // its driver lacks what its back end's `extras` need
    bool hides_host_memory;     // it reaches the host's memory, but stands for a GPU that cannot
    bool locks_shared_memory;   // the host may not touch that while any kernel runs
    _Atomic bool shares_memory; // an OpenMP program has said that its kernels will use any memory

    void *_Atomic offered_context; // the program's, in which a back end may open it
    struct device *twin_of;        // the listed device, if this is it again in `offered_context`

    bool is_inherited; // it was found before this process was forked

    _Atomic bool has_shut_down; // its driver has shut down at exit

    const target_info *target_info;
    math_choice math; // set when it is opened

    const back_end *back_end;
    unsigned index; // among all devices
    _Atomic bool is_open;
    _Atomic bool has_loaded;      // its driver has loaded an image that needs its compiler
    _Atomic unsigned early_calls; // counts the first calls of its driver
    int ordinal;                  // the back end's own
    void *context;                // the back end's own

    // Only the core uses the remaining members.
    struct staging_buffer *idle_staging; // under LOCK_STAGING
    struct libc_state *libc_states;      // under LOCK_LIBC, as is the heap
    struct heap *heap;
    uint32_t heap_words;
    uint64_t heap_bytes;             // the size that the program has asked for, or 0
    void *export_tree;               // under LOCK_KERNELS: device variables, by host variable
    struct placed_variable *exports; // a list, with those that were replaced in the tree too
    void *epoch;                     // under LOCK_PROFILE: an event, and its time on the host
    double epoch_seconds;
} device;

// Tests whether kernels may use any of the host's memory, even if the program has not said so.
static inline bool reaches_all_memory(const device *self) {
    return self->info.features & FERRY_FEATURE_HOST_MEMORY && !self->hides_host_memory;
}

typedef struct argument_buffer {
    launch_header header;
    union {
        uint8_t arguments[MAX_ARGUMENT_BYTES];
        void *pointers[MAX_ARGUMENT_BYTES / sizeof(void *)];
    };
} argument_buffer;

// A back end that runs the groups itself may ask at any time whether a better module is ready for
// the rest of them. `find` takes no lock, and its result lasts as long as the launch's own module.
typedef struct successor_finder {
    void *(*find)(const void *context, const argument_buffer *args, const uint32_t group_size[3]);
    const void *context;
} successor_finder;

typedef struct launch {
    const char *name; // has KERNEL_NAME_BYTES bytes
    void *module;
    uint32_t groups[3], group_size[3];
    uint32_t local_bytes; // dynamic local memory, in addition to the image's
    const argument_buffer *args;
    size_t args_bytes;
    known_allocation allocations[MAX_KNOWN_ALLOCATIONS];
    successor_finder successor; // zeros if the module must stay
    uint32_t most_units;        // the compute units that it may use at once, or 0 for all
    bool is_cooperative;        // all its groups must be resident at once
} launch;

typedef struct row_copy {
    uint8_t *to;
    const uint8_t *from;
    size_t row_bytes, rows, to_pitch, from_pitch;
} row_copy;

// Hints say where the pages of shared memory should lie. All but a prefetch last until undone.
// A prefetch that is undone moves them to the host.
typedef enum memory_hint {
    HINT_PREFETCH,
    HINT_READ_MOSTLY,
    HINT_PREFER_DEVICE,
    HINT_PREFER_HOST,
    HINT_ACCESSED_BY_DEVICE,
    HINT_ACCESSED_BY_HOST,
} memory_hint;

typedef struct hinted_range {
    const void *start;
    size_t bytes;
    memory_hint hint;
    bool is_undone;
} hinted_range;

typedef void host_function(void *context);

// What the driver's compiler has made of a kernel.
typedef struct kernel_usage {
    int registers, stack_bytes;
    int resident_groups; // on one compute unit
} kernel_usage;

// One of the driver's own graphs, in both its forms. No other ever has the same number.
typedef struct driver_graph {
    void *source, *executable;
    uint64_t number;
} driver_graph;

// What CUDA's runtime API asks of a driver beyond the rest. Each function is optional, and the API
// does without it where it can.
typedef struct back_end_extras {
    // Calls the function between the stream's earlier and later work. Every back end has this.
    ferry_status (*call_host)(void *stream, host_function *function, void *context);

    // Lets kernels and copies reach host memory that the program has allocated.
    ferry_status (*pin)(device *self, void *memory, size_t bytes, void **on_device);
    void (*unpin)(device *self, void *memory);

    // A back end has all the others or none. Its driver then has CUDA's legacy default stream,
    // whose handle is NULL, and itself orders that with the blocking streams.
    ferry_status (*create_stream)(device *self, bool is_blocking, int priority, void **stream);
    int (*greatest_priority)(device *self);
    ferry_status (*query)(void *stream, bool *is_idle);
    ferry_status (*wait_device)(device *self);

    // Copies in the default stream, and waits as much as cudaMemcpy() does.
    ferry_status (*copy_blocking)(device *self, void *to, const void *from, size_t bytes);

    // The flags are those of CUDA's events. record_again() moves the event to the end of a stream.
    ferry_status (*create_event)(device *self, unsigned flags, void **event);
    ferry_status (*record_again)(void *stream, void *event);

    // Takes a cudaDeviceAttr. Returns false if the driver has no such attribute.
    bool (*read_attribute)(device *self, int attribute, int *value);
    ferry_status (*read_usage)(device *self, void *module, uint32_t group_size,
                               uint32_t local_bytes, kernel_usage *usage);
    ferry_status (*reserve_stack)(device *self, size_t bytes);

    // Makes the graph part of the run that is declared on this stream, until whose end it must
    // exist. If it does not, the caller launches the graph.
    void (*join_run)(void *stream, const driver_graph *work, bool *has_joined);
} back_end_extras;

// Streams, events and modules are the back end's own. Functions that enqueue work are asynchronous,
// and may be called by several threads at once.
struct back_end {
    const back_end_info *info;
    const void *vendor; // tells apart the back ends that share their functions

    // The back end lies wholly in libferry, so it has no vendor's driver that shuts down at exit.
    bool is_built_in;

    // Its devices are used only by name, and are not among those that ferry_device_at() gives.
    bool is_opt_in;

    // It must see each allocation and release, with the exact size, so nothing is pooled.
    bool tracks_memory;

    // Each of its devices has a context of its own, and knows nothing of the others' memory.
    bool has_isolated_devices;

    // Its allocations may be less aligned than MEMORY_ALIGNMENT.
    bool aligns_less;

    // It fills only with patterns of 1, 2 and 4 bytes.
    bool has_short_patterns;

    // Calls add_device() for each device. A failure is listed among the back end's problems.
    ferry_status (*discover)(const back_end *self);
    ferry_status (*open)(device *self);

    // Optional: returns 0 if the driver does not say. Only PROPERTY_FREE_BYTES needs an open
    // device.
    uint64_t (*read_property)(device *self, device_property which);

    ferry_status (*allocate)(device *self, memory_kind kind, size_t bytes, void **memory);
    void (*release)(device *self, memory_kind kind, void *memory, size_t bytes);

    // `addresses` goes into the image's VARIABLE_TABLE, unless it is NULL. If this fails after it
    // has set `*module`, the caller unloads that.
    ferry_status (*load)(device *self, const image *compiled, void *const *addresses,
                         void **module);

    // Optional: copies out the machine code that the driver has made for a module or, if `code` is
    // NULL, gives its size. A later run passes it to load() as the image's `machine_code`.
    ferry_status (*read_machine_code)(device *self, void *module, size_t *bytes, uint8_t *code);

    // Optional, for a driver whose load() waits until the device is idle and blocks its other
    // calls. The first returns whether a kernel may be running that waits for one of those. No such
    // kernel is launched from a call of the second with `true` to one with `false`.
    bool (*may_be_polling)(void);
    void (*hold_back_pollers)(bool is_held);

    // Waits for all launches that may still use the module.
    void (*unload)(device *self, void *module);

    ferry_status (*create_stream)(device *self, void **stream);
    void (*destroy_stream)(void *stream);
    ferry_status (*launch)(void *stream, const launch *work);
    ferry_status (*copy)(void *stream, void *to, const void *from, size_t bytes);
    ferry_status (*fill)(void *stream, void *to, span pattern, size_t bytes);
    ferry_status (*wait)(void *stream);

    // Optional, for a device that looks for races: the commands between these two get a number, and
    // need only follow those that have one of the listed numbers. All still run in order.
    void (*relax_order)(void *stream, uint64_t number, const uint64_t *followed, size_t count);
    void (*restore_order)(void *stream);

    // Optional, for a device that looks for reads of unwritten memory: code that it cannot see may
    // have written to the allocation at this address, if there is one.
    void (*assume_written)(const void *memory);

    // Optional: brackets launches of the calling thread that are likely to come again as a whole.
    void (*declare_run)(void *stream, bool begins);

    // Optional: wraps an existing stream of the driver's, which destroy_stream() leaves alive.
    ferry_status (*wrap_stream)(device *self, void *native, void **stream);

    // Optional: returns one of the driver's own handles. `stream` may be NULL for the others.
    void *(*native_handle)(const device *self, void *stream, ferry_native which);

    // Optional: adds a reference to such a handle or to a NATIVE_EVENT, if the driver counts them.
    void (*retain_native)(void *handle, unsigned kind);

    // Optional: returns the driver's program behind a module.
    void *(*native_program)(void *module);

    // Optional, for a back end that can work in the program's contexts: describes the device
    // afresh, as discover() does. It fails unless the context has the device.
    ferry_status (*describe_twin)(const device *self, void *context, device *twin);

    // Optional: calls the program's function while the device's context is the thread's current
    // one.
    void (*call_in_context)(device *self, void (*call)(void *context), void *context);

    // Optional: tells whether kernels can be allowed to use the device memory of a peer, and allows
    // or forbids that. Both devices are this back end's, and are open for the second function.
    bool (*can_access_peer)(device *self, const device *peer, bool with_atomics);
    ferry_status (*set_peer_access)(device *self, const device *peer, bool is_enabled);

    // Optional: waits for all streams, if the process must not exit with work in flight.
    void (*drain)(device *self);

    // Optional: has drain() pass over a stream, or include it again.
    void (*exempt_from_drain)(void *stream, bool is_exempt);

    // Optional: does a 2D copy in one operation, and sets `*is_done` if the driver could.
    ferry_status (*copy_rows)(void *stream, const row_copy *work, bool *is_done);

    // Optional: passes on a hint about shared memory. The driver is free to refuse it.
    void (*hint)(void *stream, const hinted_range *range);

    // Optional: tells whether this is pageable memory, which the device cannot copy directly.
    bool (*is_pageable)(device *self, const void *memory);

    ferry_status (*record_event)(void *stream, void **event);
    ferry_status (*await_event)(void *stream, void *event);
    bool (*has_passed)(device *self, void *event);
    ferry_status (*wait_event)(device *self, void *event);
    ferry_status (*time_events)(device *self, void *start, void *stop, double *seconds);
    void (*destroy_event)(device *self, void *event);

    const back_end_extras *extras;
};

static inline const back_end_extras *extras_of(const device *self) {
    static const back_end_extras none;
    return self->lacks_extras ? &none : self->back_end->extras;
}

#define BACK_END(id, ...) extern const back_end id##_back_end;
#include "format/targets.def"

#endif
