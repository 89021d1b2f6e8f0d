// The task graph: SYCL's queues, their commands and host tasks, and the dependencies between those.
//
// A task waits in the graph only for what runs on the host. As soon as each of its dependencies is
// done or is in some device's stream, it goes into its own queue's stream, which waits for the
// rest.
//
// A kernel may spin until the host or another queue has done something. So nothing in this folder
// waits without end for a command that it does not depend on.
#ifndef FERRY_RUNTIME_API_SYCL_GRAPH_H
#define FERRY_RUNTIME_API_SYCL_GRAPH_H

#include "runtime/base/lifecycle.h"
#include "runtime/core/kernels.h"

#include <stdatomic.h>
#include <sycl/detail/runtime.h>

typedef ferry_sycl_task task;
typedef struct mutex_set mutex_set;
typedef struct overlap overlap;

enum { MAX_FOLLOWED = 6 };

// This records that the task with this sequence number was given the address.
typedef struct pointer_use {
    _Atomic uint64_t address, sequence;
} pointer_use;

// A stream is a queue of the core's, with counters of its progress. It serves one SYCL queue at a
// time, and is never freed.
typedef struct sycl_stream {
    ferry_queue *_Atomic core;
    ferry_queue
        *spare; // its own while it works on the program's stream, and afterwards the wrapper
    ferry_sycl_queue *owner; // under LOCK_TASKS
    pthread_mutex_t issuing;

    // Its tasks are numbered in sequence.
    _Atomic uint64_t issued, finished;
    _Atomic uint64_t reported;   // up to this task, output is printed and failures are known
    uint64_t last_to_report;     // the latest task whose kernel may print or abort
    _Atomic uint64_t stalled_at; // the first unfinished task when a wait last timed out
    _Atomic uint64_t latest_serial;
    ferry_event *probe;
    uint64_t probe_sequence;
    pointer_use pointer_uses[61];      // a hash table
    _Atomic uint64_t uses_any_pointer; // the latest task that did not fit in that table

    overlap *overlap;        // under `issuing`; NULL until a command could overlap others
    _Atomic bool has_failed; // work has failed since the scratch memory was last cleared
    struct sycl_stream *next, *next_idle;
} sycl_stream;

// A list holds a reference to each of its tasks.
typedef struct task_list {
    task **items;
    size_t count, capacity;
} task_list;

// LOCK_TASKS guards what changes in queues, tasks and buffers, unless it is atomic.
struct ferry_sycl_queue {
    _Atomic size_t references; // the program's, and one from each task
    sycl_stream *stream;       // valid only while its `owner` is this queue
    unsigned flags;
    uint32_t most_units; // those of its sub-device, or else 0
    task *last, *barrier;
    task *_Atomic external;          // which its next task must follow; it is held as an event is
    ferry_sycl_queue *_Atomic timer; // times its profiling tags, if it does not profile
    task_list open;                  // the tasks since the last barrier that no later one implies
    size_t waiting_tasks;            // tasks that are still TASK_WAITING
    size_t calls;                    // host tasks that run, or still destroy their captures
    size_t waiters;                  // threads that wait for one of its tasks
    ferry_event *epoch;              // for profiling: an event whose host time is `epoch_seconds`
    double epoch_seconds;
    _Atomic bool is_closed;
    _Atomic bool is_exposed; // the program may put work of its own into the stream
    size_t awaited_count;    // the program's events that make_event() has had it wait for
    void *first_awaited;     // with a reference, if the driver counts them
    ferry_sycl_queue *next_closed;
};

typedef enum task_state { TASK_WAITING, TASK_ISSUED, TASK_DONE } task_state;
typedef enum call_phase { NOT_CALLED, CALLING, DESTROYING_CAPTURES, RETURNED } call_phase;

struct ferry_sycl_task {
    _Atomic size_t references;
    _Atomic task_state state;
    _Atomic size_t event_references; // the program's events, which hold one reference together
    _Atomic call_phase phase;        // of a host task
    ferry_sycl_queue *queue;         // NULL for a host accessor, and for freeing a buffer
    device *place;                   // where it uses buffers, or NULL for the host
    pthread_t accessing_thread;
    bool keeps_coherence; // a copy of a buffer, which is made even after a failure
    bool uses_buffers;
    bool is_interop;   // its `call` works with the driver, and with buffers on the device
    bool is_abandoned; // it was still waiting when this process was forked

    uint64_t serial;     // its number among all tasks
    task *older, *newer; // of those that are TASK_WAITING
    size_t blockers; // those of `dependencies` that still wait, and one while it is being prepared
    task_list dependencies; // while it is TASK_WAITING
    task_list dependents;   // the tasks that it blocks
    task *next_ready;

    // It must come after all earlier work in its stream, or else only after the tasks with these
    // sequence numbers, and those that use its buffers.
    bool follows_all;
    unsigned followed_count;
    uint64_t followed[MAX_FOLLOWED];

    uint64_t sequence;       // in its stream
    uint64_t last_to_report; // a copy of its stream's, from when it was issued
    ferry_event *start, *_Atomic end;
    uint64_t end_sequence; // the last task before `end`, which may be a later one
    double seconds[3];     // the host times of its submission, start and end

    ferry_sycl_action action;
    ferry_sycl_box to, from;
    void (*call)(void *context);
    void *context;
    mutex_set *mutexes; // those of its buffers with use_mutex, or NULL
    task *command;      // the device command that this host task issues under those mutexes
    launch_plan plan;
    bool is_cooperative; // all its groups must be resident at once
    size_t byte_count;
    _Alignas(argument_buffer) uint8_t bytes[]; // the start of an argument_buffer, or a fill pattern
};

extern struct task_graph {
    _Atomic uint64_t latest_serial;
    task *oldest, *newest; // of those that are TASK_WAITING
    condition_variable
        changed; // a task left that list, a host task returned, or a mutex loan ended
    struct guarded_range *lenders; // host accessors under whose mutex commands may run
} task_graph;

// The host task that the calling thread runs, or NULL.
extern _Thread_local task *running_host_task;

task *task_create(ferry_sycl_queue *queue, ferry_sycl_action action, size_t bytes);
task *task_retain(task *kept);
void task_release(task *unused);
void sycl_queue_release(ferry_sycl_queue *queue);
bool task_is_finished(const task *any);

static inline bool task_is_barrier(const task *any) {
    return any->action == FERRY_SYCL_BARRIER || any->action == FERRY_SYCL_PARTIAL_BARRIER;
}

// Returns whether the task is the calling thread's host accessor or host task, and so cannot end
// while that thread waits.
bool task_is_callers(const task *any);

// Finds a command in TASK_WAITING with a serial number in (after, last], other than the caller's
// own host task. The caller releases it.
task *tasks_find_waiting(uint64_t after, uint64_t last);

// Notes a dependency on a task that is in the same stream already.
void task_follow(task *later, const task *earlier);

// The caller of these holds LOCK_TASKS. They fail only if memory runs out.
void task_enter_graph(task *made);
void task_stop_waiting(task *ready, task_state state);
bool task_depend_on(task *later, task *earlier);
bool task_list_add(task_list *list, task *added);

// This also prunes, now and then, the tasks that are sure to have ended once the added one has.
bool task_list_add_pruning(task_list *list, task *added);
void task_list_clear(task_list *list);

// kernels.c: checks a launch against the kernel's attributes, and compiles for it if need be.
ferry_status sycl_kernel_plan(const ferry_sycl_queue *queue, const ferry_sycl_work *work,
                              launch_header *header, launch_plan *plan);

#endif
