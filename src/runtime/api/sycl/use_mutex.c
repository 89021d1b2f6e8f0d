// The commands that use a buffer with the property use_mutex.
//
// The program may read and change such a buffer's host data whenever it holds the mutex. So the
// contents live on the host, and each command runs as a host task: it locks the mutex, copies the
// contents to the device and back, and unlocks it in the same thread, as std::mutex requires.
#include "runtime/api/sycl/buffers.h"
#include "support/system.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct guarded_range {
    pthread_mutex_t *mutex;
    bool is_locked;
    unsigned borrowers; // under LOCK_TASKS, as is the list of lenders
    struct guarded_range *lender, *next_lender;
    uint8_t *on_host, *on_device;
    ferry_sycl_access access;
} guarded_range;

struct mutex_set {
    size_t count;
    guarded_range ranges[]; // in the order in which all tasks lock
};

// The mutex may guard two of the buffers, or the program may hold it around a host accessor. The C
// library has no call that asks for the owner.
static bool is_held_by_caller(const pthread_mutex_t *mutex) {
    return __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED) == thread_id();
}

// A host accessor may hold a mutex that guards another buffer too, and wait for a command on that.
// So commands may run under an accessor's lock.
static bool borrow(guarded_range *range) {
    lock(LOCK_TASKS);
    for (range->lender = task_graph.lenders; range->lender && range->lender->mutex != range->mutex;)
        range->lender = range->lender->next_lender;
    if (range->lender)
        range->lender->borrowers++;
    unlock(LOCK_TASKS);
    return range->lender;
}

static bool lock_soon(pthread_mutex_t *mutex) {
    enum { TIMEOUT_NANOSECONDS = 2000000, SECOND = 1000000000 };
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + TIMEOUT_NANOSECONDS) / SECOND;
    end.tv_nsec = (end.tv_nsec + TIMEOUT_NANOSECONDS) % SECOND;
    return pthread_mutex_timedlock(mutex, &end) == 0;
}

void mutexes_lock(mutex_set *own) {
    for (size_t i = 0; own && i < own->count; i++) {
        guarded_range *range = &own->ranges[i];
        while (!is_held_by_caller(range->mutex) && !borrow(range))
            range->is_locked = lock_soon(range->mutex);
    }
}

void mutexes_lend(mutex_set *own) {
    if (!own || !own->ranges->is_locked)
        return;
    lock(LOCK_TASKS);
    own->ranges->next_lender = task_graph.lenders;
    task_graph.lenders = own->ranges;
    unlock(LOCK_TASKS);
}

static void end_loans(guarded_range *range) {
    lock(LOCK_TASKS);
    if (range->lender && --range->lender->borrowers == 0)
        wake_all(&task_graph.changed);
    range->lender = NULL;
    LIST_REMOVE(task_graph.lenders, range, next_lender);
    while (range->borrowers)
        wait_unlocked(&task_graph.changed, LOCK_TASKS);
    unlock(LOCK_TASKS);
}

void mutexes_unlock(mutex_set *own) {
    for (size_t i = 0; own && i < own->count; i++) {
        end_loans(&own->ranges[i]);
        if (own->ranges[i].is_locked)
            pthread_mutex_unlock(own->ranges[i].mutex);
        own->ranges[i].is_locked = false;
    }
}

static void copy(ferry_queue *core, uint8_t *to, const uint8_t *from,
                 const ferry_sycl_access *part) {
    if (!core->error && part->bytes)
        queue_keep(core, queue_copy(core, to + part->offset, from + part->offset, part->bytes));
}

static void run_command(void *context) {
    const task *runner = context;
    const mutex_set *own = runner->mutexes;
    sycl_stream *used = runner->queue->stream;
    const guarded_range *end = own->ranges + own->count;
    for (const guarded_range *next = own->ranges; next < end; next++)
        if (!next->access.discards)
            copy(used->core, next->on_device, next->on_host, &next->access);
    stream_issue(runner->command);
    for (const guarded_range *next = own->ranges; next < end; next++)
        if (next->access.writes)
            copy(used->core, next->on_host, next->on_device, &next->access);
    stream_drain(used);
}

static int compare_ranges(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const guarded_range *)left)->mutex,
              b = (uintptr_t)((const guarded_range *)right)->mutex;
    return (a > b) - (a < b);
}

static ferry_status add_range(mutex_set *own, const device *place,
                              const ferry_sycl_access *wanted) {
    ferry_sycl_buffer *data = wanted->buffer;
    guarded_range *added = &own->ranges[own->count++];
    *added = (guarded_range){data->borrowed.mutex, .access = *wanted};
    if (!place)
        return FERRY_OK;
    added->on_host = ferry_sycl_buffer_memory(data, NULL);
    added->on_device = ferry_sycl_buffer_memory(data, &place->info);
    return added->on_host && added->on_device ? FERRY_OK : FERRY_ERROR_MEMORY;
}

static ferry_status run_as_host_task(task **made) {
    task *command = *made, *runner = task_create(command->queue, FERRY_SYCL_CALL, 0);
    if (!runner)
        return out_of_host_memory();
    runner->place = command->place;
    runner->call = run_command;
    runner->context = runner;
    runner->command = command;
    runner->mutexes = command->mutexes;
    command->mutexes = NULL;
    *made = runner;
    return FERRY_OK;
}

ferry_status mutexes_attach(task **made, const ferry_sycl_access *accesses, size_t count) {
    size_t guarded = 0;
    for (size_t i = 0; i < count; i++)
        guarded += accesses[i].buffer->borrowed.mutex != NULL;
    if (!guarded || task_is_barrier(*made))
        return FERRY_OK;
    if ((*made)->is_interop)
        return fail(FERRY_ERROR_ARGUMENT,
                    "a command that takes an interop_handle cannot use a buffer with use_mutex");
    mutex_set *own = (*made)->mutexes = calloc(1, sizeof *own + guarded * sizeof *own->ranges);
    if (!own)
        return out_of_host_memory();
    for (size_t i = 0; i < count; i++)
        if (accesses[i].buffer->borrowed.mutex)
            TRY(add_range(own, (*made)->place, &accesses[i]));
    qsort(own->ranges, own->count, sizeof *own->ranges, compare_ranges);
    return (*made)->place ? run_as_host_task(made) : FERRY_OK;
}
