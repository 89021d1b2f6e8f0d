// What the files of SYCL's runtime share.
//
// A task waits here only for what runs on the host. As soon as all that it follows is done or lies
// in some device's stream, it goes into its own queue's stream, behind whatever it must await.
#ifndef FERRY_RUNTIME_SYCL_SYCL_H
#define FERRY_RUNTIME_SYCL_SYCL_H

#include "runtime/launch.h"

#include <stdatomic.h>
#include <sycl/detail/runtime.h>

typedef ferry_sycl_task task;

// A stream, and how far it has come. A closed queue's is kept for the next.
typedef struct channel {
    ferry_queue *stream;
    pthread_mutex_t issuing;
    _Atomic uint64_t issued, finished; // counts of tasks
    void *scratch;
    size_t scratch_bytes;
    _Atomic bool has_failed; // since its scratch was last put in order
    bool is_taken;
    _Atomic bool is_closed; // its queue is, though tasks still refer to that
    struct channel *next;
} channel;

// It holds a reference to each.
typedef struct task_list {
    task **items;
    size_t count, capacity;
} task_list;

// LOCK_TASKS guards what changes in queues, tasks and buffers, unless it is atomic.
struct ferry_sycl_queue {
    _Atomic size_t references; // the program's, and one from each task
    channel *channel;
    unsigned flags;
    task *last, *barrier;
    task_list open;     // since the last barrier, those that no later one covers
    size_t unsettled;   // tasks that are still TASK_WAITING
    size_t calls;       // host tasks that run, or are done and tidy up
    ferry_event *epoch; // for profiling: a moment on both clocks
    double epoch_seconds;
};

typedef enum task_state { TASK_WAITING, TASK_ISSUED, TASK_DONE } task_state;

struct ferry_sycl_task {
    _Atomic size_t references;
    _Atomic task_state state;
    _Atomic size_t watchers; // the program's events, which hold one reference together
    _Atomic bool has_begun;  // on the host
    ferry_sycl_queue *queue; // NULL for a host accessor's hold, and for freeing a buffer
    pthread_t holder;
    bool keeps_coherence; // a copy of a buffer, which is made even after a failure

    size_t blockers;     // those of `awaited` that still wait, and one while it is being prepared
    task_list awaited;   // until it is settled
    task_list followers; // of which it is a blocker
    task *next_ready;

    uint64_t sequence; // in its channel
    ferry_event *start, *_Atomic end;
    uint64_t end_sequence; // `end` may lie behind later tasks
    double seconds[3];     // on the host's clock

    ferry_sycl_action action;
    ferry_sycl_box to, from;
    void (*call)(void *context);
    void *context;
    launch_plan plan;
    size_t byte_count;
    _Alignas(launch_block) uint8_t bytes[]; // the front of a launch_block, or a pattern
};

static inline device *device_of(const ferry_device *info) {
    return (device *)(uintptr_t)info;
}

// channels.c

ferry_status channel_take(device *owner, channel **taken);
void channel_give_back(channel *unused);
ferry_status channel_finish(channel *busy);
ferry_status channel_clear_scratch(channel *own, void *scratch);

// Failures stay with their channels.
void channels_finish(const device *owner);

// Puts the task into its queue's stream. A failure is kept for the next wait.
void channel_issue(task *ready);

// Gives an issued task an event, unless it has one or is known to be finished.
void channel_mark(task *issued);
ferry_status channel_wait_for(task *issued);
bool channel_has_finished(task *issued);

// tasks.c

task *task_create(ferry_sycl_queue *queue, ferry_sycl_action action, size_t bytes);
task *task_retain(task *kept);
void task_release(task *unused);
bool task_is_finished(const task *any);

// Whether `earlier` needs no watching any more, once `later` has run.
bool task_is_covered(const task *earlier, const task *later);

// Removes a task's own blocker, and runs whatever that frees. The caller holds no lock.
void task_start(task *prepared);
void task_finish_on_host(task *called);

// Around a host task: its queue's wait covers what it does after it has finished.
void task_begin_call(task *called);
void task_end_call(task *called);

// The caller of these holds LOCK_TASKS. They fail only for want of memory.
bool task_follow(task *later, task *earlier);
bool task_list_add(task_list *list, task *added);

// Also drops, now and then, those that the added one covers.
bool task_list_add_covering(task_list *list, task *added);
void task_list_clear(task_list *list);

// kernels.c

ferry_status sycl_kernel_plan(device *target, const ferry_sycl_work *work, launch_header *header,
                              launch_plan *plan);

// queues.c

void sycl_queue_release(ferry_sycl_queue *queue);

// buffers.c

// Under LOCK_TASKS: makes a task follow those that it conflicts with, and the copies that bring its
// data. These are added to `copies`, for the caller to start.
ferry_status buffers_order(task *user, const ferry_sycl_access *accesses, size_t count,
                           task_list *copies);

// workers.c

// Runs a task of FERRY_SYCL_CALL on another thread.
void workers_run(task *ready);

#endif
