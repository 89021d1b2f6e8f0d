// How the SYCL headers call libferry. Programs do not use this directly, but their objects hold
// these calls, so no number, layout or signature here may change.
//
// A failure is a status or a null pointer, and ferry_last_error() gives its cause.
#ifndef FERRY_SYCL_RUNTIME_H
#define FERRY_SYCL_RUNTIME_H

#include <ferry/launch.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Devices

// Those that FERRY_DEVICE and ONEAPI_DEVICE_SELECTOR leave. A null pointer follows the last.
FERRY_API const ferry_device *const *ferry_sycl_devices(void);

// The best of them. Finding it starts fewer drivers than listing all.
FERRY_API const ferry_device *ferry_sycl_default_device(void);

// Whether FERRY_DEVICE has chosen the devices, whichever type the program asks for.
FERRY_API bool ferry_sycl_devices_are_named(void);

// The values of sycl::backend and sycl::aspect that libferry decides on.
enum { FERRY_SYCL_MAX_BACK_ENDS = 64 };
enum {
    FERRY_SYCL_CPU,
    FERRY_SYCL_GPU,
    FERRY_SYCL_EMULATED,
    FERRY_SYCL_FP16,
    FERRY_SYCL_FP64,
    FERRY_SYCL_ATOMIC64,
    FERRY_SYCL_ATOMIC_HOST,
    FERRY_SYCL_ATOMIC_SHARED,
    FERRY_SYCL_SYSTEM_MEMORY,
    FERRY_SYCL_BASE_ATOMIC64,
    FERRY_SYCL_EXTENDED_ATOMIC64,
    FERRY_SYCL_HAS_FREE_MEMORY,
    FERRY_SYCL_HAS_MEMORY_CLOCK,
    FERRY_SYCL_HAS_BUS_WIDTH,
    FERRY_SYCL_ON_ALL = 16,       // and those that follow
    FERRY_SYCL_ON_ALL_COUNT = 17, // which later releases may raise
    FERRY_SYCL_ON_NONE = 48,      // and those that follow
};

typedef struct ferry_sycl_platform {
    int backend;
    const char *name;
    const char *vendor;
    uint32_t vendor_id; // 0 where it drives any maker's devices
} ferry_sycl_platform;

FERRY_API const ferry_sycl_platform *ferry_sycl_platform_of(const ferry_device *chosen);

// A bit for each.
FERRY_API uint64_t ferry_sycl_aspects(const ferry_device *chosen);
FERRY_API bool ferry_sycl_has_lanes(const ferry_device *chosen, size_t lanes);

// The most work-items that a group can have along its slowest dimension of three.
FERRY_API size_t ferry_sycl_group_depth(const ferry_device *chosen);

// What a driver is asked only when a program wants to know, since that can take milliseconds.
typedef enum ferry_sycl_property {
    FERRY_SYCL_CLOCK_MEGAHERTZ,
    FERRY_SYCL_CACHE_BYTES, // of the last level
    FERRY_SYCL_CORRECTS_ERRORS,
    FERRY_SYCL_MEMORY_MEGAHERTZ,
    FERRY_SYCL_BUS_BITS,
    FERRY_SYCL_FREE_BYTES,
    FERRY_SYCL_VENDOR_ID,
    FERRY_SYCL_GROUP_REGISTERS,
} ferry_sycl_property;

// 0 if the driver does not say.
FERRY_API uint64_t ferry_sycl_device_property(const ferry_device *chosen,
                                              ferry_sycl_property which);

// Whether kernels can be allowed to use the peer's device memory, perhaps with atomics.
FERRY_API bool ferry_sycl_can_access_peer(const ferry_device *chosen, const ferry_device *peer,
                                          bool with_atomics);

// It fails with FERRY_ERROR_ARGUMENT if the access already is as wanted.
FERRY_API ferry_status ferry_sycl_set_peer_access(const ferry_device *chosen,
                                                  const ferry_device *peer, bool is_enabled);

// A sub-device is some of the compute units of its parent. It lasts until the process ends.
typedef struct ferry_sycl_part {
    const ferry_device *parent;
    unsigned first_unit, units;
    bool is_by_counts;
} ferry_sycl_part;

FERRY_API unsigned ferry_sycl_max_sub_devices(const ferry_device *chosen);
FERRY_API const ferry_device *ferry_sycl_sub_device(const ferry_sycl_part *wanted);

// NULL for a device that is no sub-device.
FERRY_API const ferry_sycl_part *ferry_sycl_part_of(const ferry_device *chosen);

// Kernels

// ferry-c++ puts one of these in the place of each kernel function.
typedef struct ferry_sycl_kernel {
    void *handle;
    const char *name;
    const void *key;           // stands for the type that names it
    uint64_t dimensions;       // of the next, or 0
    uint64_t group[3];         // that its attribute requires, in the attribute's order
    uint64_t lanes;            // that its attribute requires, or 0
    uint64_t aspects;          // a bit for each that its attribute requires
    const uint64_t *constants; // the keys of the specialization constants that it reads, and then 0
} ferry_sycl_kernel;

// Stores up to `room` of the kernels of all open programs, and returns how many there are.
FERRY_API size_t ferry_sycl_kernels(const ferry_sycl_kernel **into, size_t room);

// The width of the kernel's sub-groups, which its attribute or its chunks may have changed.
FERRY_API uint32_t ferry_sycl_kernel_lanes(const ferry_sycl_kernel *source,
                                           const ferry_device *chosen);

FERRY_API bool ferry_sycl_is_compatible(const ferry_sycl_kernel *source,
                                        const ferry_device *chosen);

// The most groups of so many work-items that FERRY_SYCL_RESIDENT_GROUPS can launch.
FERRY_API ferry_status ferry_sycl_resident_groups(const ferry_sycl_kernel *source,
                                                  const ferry_device *chosen, size_t items,
                                                  size_t local_bytes, size_t *groups);

// Unified shared memory

typedef enum ferry_sycl_memory {
    FERRY_SYCL_HOST,
    FERRY_SYCL_DEVICE,
    FERRY_SYCL_SHARED,
    FERRY_SYCL_UNKNOWN,
} ferry_sycl_memory;

FERRY_API void *ferry_sycl_allocate(const ferry_device *chosen, ferry_sycl_memory kind,
                                    size_t bytes, size_t alignment);

// The memory is not used again before the commands that were submitted in its lifetime have ended.
FERRY_API ferry_status ferry_sycl_free(void *memory);
FERRY_API ferry_sycl_memory ferry_sycl_locate(const void *memory, const ferry_device **owner);

// Buffers

typedef struct ferry_sycl_buffer ferry_sycl_buffer;

// A buffer's memory on the host.
typedef struct ferry_sycl_storage {
    void *start; // holds the first contents, or is NULL
    void *context;
    void *(*allocate)(void *context); // is called if `start` is NULL and the host needs a copy
    void (*finish)(void *context);    // is called once nothing uses the buffer
} ferry_sycl_storage;

typedef struct ferry_sycl_access {
    ferry_sycl_buffer *buffer;
    size_t offset, bytes;
    bool writes;
    bool discards;    // the range's contents are not needed
    bool is_for_host; // counts only in FERRY_SYCL_INTEROP_CALL; objects without that leave it unset
} ferry_sycl_access;

FERRY_API ferry_sycl_buffer *ferry_sycl_buffer_open(size_t bytes, size_t alignment,
                                                    const ferry_sycl_storage *on_host);
FERRY_API void ferry_sycl_buffer_retain(ferry_sycl_buffer *data);

// The last release frees the buffer, later if tasks still use it.
FERRY_API void ferry_sycl_buffer_release(ferry_sycl_buffer *data);

// Where the buffer lies on a device, or with NULL on the host. That does not change while anything
// else holds a reference.
FERRY_API void *ferry_sycl_buffer_memory(ferry_sycl_buffer *data, const ferry_device *chosen);
// Says, before any access, that the host's memory has been given the first contents.
FERRY_API void ferry_sycl_buffer_filled(ferry_sycl_buffer *data);
FERRY_API bool ferry_sycl_buffer_was_written(ferry_sycl_buffer *data);

// Says, before any access, that the storage's `start` is the program's data. With `is_fixed` the
// buffer works in it whatever else is said. `mutex` is a pthread_mutex_t that guards it, or NULL.
FERRY_API void ferry_sycl_buffer_borrow(ferry_sycl_buffer *data, bool is_fixed, void *mutex);
FERRY_API void *ferry_sycl_buffer_borrowed(ferry_sycl_buffer *data);

// Whether that data is to end as it began, rather than with the buffer's contents.
FERRY_API void ferry_sycl_buffer_spare(ferry_sycl_buffer *data, bool is_spared);

// For a host task that has this access: gives that data the contents, even if it is spared.
FERRY_API void ferry_sycl_buffer_publish(const ferry_sycl_access *held);

// Queues and their tasks

typedef struct ferry_sycl_queue ferry_sycl_queue;
typedef struct ferry_sycl_task ferry_sycl_task;

enum { FERRY_SYCL_IN_ORDER = 1, FERRY_SYCL_PROFILING = 2, FERRY_SYCL_HAS_HANDLER = 4 };

// Planes of rows of bytes.
typedef struct ferry_sycl_box {
    void *start;
    size_t row_bytes, rows, planes, row_pitch, plane_pitch;
} ferry_sycl_box;

typedef enum ferry_sycl_action {
    FERRY_SYCL_NOTHING,
    FERRY_SYCL_LAUNCH,
    FERRY_SYCL_COPY,    // all of `from`, which `to` must have room for
    FERRY_SYCL_FILL,    // one row, with a pattern of 1, 2, 4, 8 or 16 bytes
    FERRY_SYCL_CALL,    // on a thread of the host, where its accesses are too
    FERRY_SYCL_BARRIER, // follows all the queue's earlier tasks, and precedes its later ones
    FERRY_SYCL_HINT,    // `bytes` is a ferry_sycl_hint
    FERRY_SYCL_PARTIAL_BARRIER, // follows only the tasks that it names, and precedes the later ones
    FERRY_SYCL_INTEROP_CALL,    // a call whose accesses are on the device, unless they are for the
                                // host
    FERRY_SYCL_NATIVE, // a call that only adds work to the stream, behind the task's dependencies
} ferry_sycl_action;

typedef struct ferry_sycl_hint {
    const void *start;
    size_t bytes;
    unsigned advice; // as mem_advise() was given it
    bool is_prefetch;
} ferry_sycl_hint;

// Whose the group size of a launch is.
typedef enum ferry_sycl_groups {
    FERRY_SYCL_OPEN_GROUPS,  // the attribute's, or else libferry's
    FERRY_SYCL_GIVEN_GROUPS, // the program's, which must agree with the attribute
    FERRY_SYCL_OWN_GROUPS,   // the headers'
    FERRY_SYCL_HIERARCHY,    // the shape counts work-groups, and group[0] their physical work-items
    FERRY_SYCL_RESIDENT_GROUPS, // the program's, and all of them must run at once
} ferry_sycl_groups;

typedef struct ferry_sycl_work {
    ferry_sycl_action action;
    const ferry_sycl_kernel *kernel;
    ferry_shape shape;
    ferry_sycl_groups groups;
    const void *bytes; // the kernel's closure, or the pattern
    size_t byte_count;
    ferry_sycl_box to, from;
    void (*call)(void *context);
    void *context;
    ferry_sycl_task *const *after;
    size_t after_count;
    const ferry_sycl_access *accesses;
    size_t access_count;
} ferry_sycl_work;

FERRY_API ferry_sycl_queue *ferry_sycl_queue_open(const ferry_device *chosen, unsigned flags);

// Its tasks go on.
FERRY_API void ferry_sycl_queue_close(ferry_sycl_queue *queue);

// Each wait returns, once, the first failure of the device's work on the queue.
FERRY_API ferry_status ferry_sycl_queue_wait(ferry_sycl_queue *queue);
FERRY_API bool ferry_sycl_queue_is_empty(ferry_sycl_queue *queue);

// The latest task, which the caller releases, or NULL if there has been none.
FERRY_API ferry_sycl_task *ferry_sycl_last_task(ferry_sycl_queue *queue);

// The queue's next task or wait follows this task, in place of one given before. It may be NULL.
FERRY_API void ferry_sycl_queue_follow(ferry_sycl_queue *queue, ferry_sycl_task *earlier);

// Returns a task that follows `reached` and has times, even if the queue does not profile.
FERRY_API ferry_sycl_task *ferry_sycl_queue_tag(ferry_sycl_queue *queue, ferry_sycl_task *reached);

// As a wait if the queue is empty. Otherwise it does nothing.
FERRY_API ferry_status ferry_sycl_queue_poll(ferry_sycl_queue *queue);

// Device memory for the queue's kernels, which run one at a time. Its first word is zero, and each
// kernel must leave it so.
FERRY_API void *ferry_sycl_scratch(ferry_sycl_queue *queue, size_t bytes);
FERRY_API void *ferry_sycl_variable(ferry_sycl_queue *queue, const void *on_host);

// A launch fails with FERRY_ERROR_COMPILE if the device cannot run the kernel, and with
// FERRY_ERROR_ARGUMENT for its range. If it fails, `call` is not called. Otherwise the task is the
// caller's to release.
FERRY_API ferry_status ferry_sycl_submit(ferry_sycl_queue *queue, const ferry_sycl_work *work,
                                         ferry_sycl_task **submitted);

// Says that a `call` only tidies up from now on, which may wait for later tasks.
FERRY_API void ferry_sycl_call_is_done(void);

// Waits until the host may make the access. Later tasks wait for ferry_sycl_end_access(), which
// must follow whenever `*hold` is set.
FERRY_API ferry_status ferry_sycl_begin_access(const ferry_sycl_access *wanted,
                                               ferry_sycl_task **hold);
FERRY_API void ferry_sycl_end_access(ferry_sycl_task *hold);

// The first of those, at the end of a buffer, whose access writes, or of a sub-buffer. It leaves
// the program's data as it is to stay. `*contents` is the whole buffer's start, or NULL after a
// failure that is left for a queue with FERRY_SYCL_HAS_HANDLER to report.
FERRY_API ferry_status ferry_sycl_begin_last_access(const ferry_sycl_access *wanted,
                                                    ferry_sycl_task **hold, const void **contents);

FERRY_API void ferry_sycl_task_retain(ferry_sycl_task *given);
FERRY_API void ferry_sycl_task_release(ferry_sycl_task *given);
FERRY_API ferry_status ferry_sycl_task_wait(ferry_sycl_task *given);

// 0 while it waits for others, 1 once it may run, and 2 when it is done.
FERRY_API int ferry_sycl_task_progress(ferry_sycl_task *given);

// When it was submitted (0), began (1) or ended (2), in nanoseconds. The last two wait for it.
FERRY_API ferry_status ferry_sycl_task_time(ferry_sycl_task *given, int moment, uint64_t *time);

// The driver's own objects

// `queue` may be NULL unless the stream is wanted. With `is_retained`, a driver that counts
// references adds one for the caller.
FERRY_API ferry_status ferry_sycl_native(const ferry_device *chosen, ferry_sycl_queue *queue,
                                         ferry_native which, bool is_retained, void **handle);

// An event that passes once the task has ended, retained likewise. It lives as long as the task.
// This waits for the host tasks and host accessors that hold the task back.
FERRY_API ferry_status ferry_sycl_native_event(ferry_sycl_task *given, void **event);

// Compiles the kernel for a device of OpenCL. Its cl_program lives as long as the kernel.
FERRY_API void *ferry_sycl_native_program(const ferry_sycl_kernel *source,
                                          const ferry_device *chosen);

// Returns the device of OpenCL as it works in this context. If it already works in another, that
// is a twin, which shares no memory with the listed device. The second function leads back.
FERRY_API const ferry_device *ferry_sycl_device_in(const ferry_device *chosen, void *context);
FERRY_API const ferry_device *ferry_sycl_listed_device(const ferry_device *chosen);

// Has a new queue work on the program's stream. Closing that queue waits for its tasks.
FERRY_API ferry_status ferry_sycl_queue_adopt(ferry_sycl_queue *queue, void *stream);

// Holds back a new queue until the program's event has passed. Its only task then stands for that.
FERRY_API ferry_status ferry_sycl_queue_await(ferry_sycl_queue *queue, void *event);

#ifdef __cplusplus
}
#endif

#endif
