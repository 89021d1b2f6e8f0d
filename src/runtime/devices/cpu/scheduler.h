// Runs the CPU device's streams on a pool of threads.
//
// There is one worker fewer than there are processors: a thread that waits for a stream works on it
// instead of sleeping, and one that does not wait presumably has a use for its processor. Each
// stream makes progress whatever the others do: one that finds no worker free gets a thread of its
// own.
//
// While only one stream is active, only the threads that submit, wait for or end a command take the
// lock. A command of one unit is not even announced to the workers, since its submitter usually
// waits next and runs it. The first worker, the scout, looks for those now and then.
#ifndef FERRY_RUNTIME_DEVICES_CPU_SCHEDULER_H
#define FERRY_RUNTIME_DEVICES_CPU_SCHEDULER_H

#include "runtime/devices/cpu/job.h"

enum { USUAL_COMMANDS = 32 }; // a stream with more pending commands blocks its submitter

// The shares of a command that the program's thread and the first worker start with.
enum { LEADER = 0, SCOUT = 1 };

typedef struct cpu_stream cpu_stream;

typedef struct cpu_event {
    unsigned references;
    cpu_stream *stream; // NULL once the event has completed
    ferry_status fault;
    double time;
} cpu_event;

typedef struct queued_command {
    struct queued_command *next;
    _Atomic uint64_t started;
    command work;
} queued_command;

struct cpu_stream {
    cpu_stream *next; // among the active streams, or the closed ones
    uint64_t submitted, finished;
    queued_command *first, *last, *unused;
    bool is_started;   // the job runs the oldest command
    bool is_moving;    // it has finished a command while its submitter was blocked
    bool is_stuck;     // it has finished none for a long time
    uint64_t to_drain; // what had been submitted when the latest drain began
    ferry_status fault;
    char message[MESSAGE_BYTES];
    job job;
    share shares[];
};

// Threads sleep here until all of them are woken.
typedef struct dormitory {
    condition_variable alarm;
    bool is_occupied;
} dormitory;

// LOCK_SCHEDULER guards the pool, the events and the streams, except for their jobs. Spinning
// threads read the atomic members without it.
typedef struct thread_pool {
    struct {
        _Alignas(2 * CACHE_LINE) _Atomic uint64_t announcements; // of commands, to the workers
        _Atomic(cpu_stream *) sole; // the latest command's stream, if no other was active then
    };
    struct {
        _Alignas(2 * CACHE_LINE) _Atomic uint64_t turns; // counts the commands that have started
        _Atomic uint64_t changes;                        // to any stream, for those that wait
        atomic_int submitter; // the CPU on which the latest command was submitted
        atomic_uint waiters;  // the program's threads that wait for a stream
    };
    unsigned threads, workers;
    cpu_stream *active; // those with unfinished commands
    cpu_stream *closed; // kept for reuse, since a late worker may still look at their jobs
    bool has_monitor;
    dormitory waiting, scout, helpers, monitor;
} thread_pool;

extern thread_pool pool;

static inline uint64_t backlog(const cpu_stream *stream) {
    return stream->submitted - stream->finished;
}

// A counter, which may be NULL, with the value that a thread last saw in it.
typedef struct watch {
    const _Atomic uint64_t *counter;
    uint64_t seen;
} watch;

static inline watch start_watching(const _Atomic uint64_t *counter) {
    return (watch){counter, counter ? *counter : 0};
}

static inline bool has_changed(watch which) {
    return which.counter && *which.counter != which.seen;
}

// The caller of these two must not hold the lock.

// Helps to run a command, starting with the given share. If it returns true, the caller must take
// the lock and call end_command().
bool work_on(job *shared, ticket held, unsigned own);

// Spins until either counter has changed, or returns false after a while. The second is read so
// seldom that its writer hardly notices.
bool spin_for_change(watch often, watch seldom);

// The caller of all the others holds the lock.

void cpu_event_release(cpu_event *event);

// Completes all commands that need no thread, starts the next ones, and wakes waiting threads.
void advance_streams(void);

void end_command(cpu_stream *stream);

// Whether the stream's oldest command has units that no thread has claimed.
bool needs_help(const cpu_stream *stream);

// The functions below release the lock for a while. A deadline may be HUGE_VAL.

// Works on the stream's oldest command as its leader.
void lead_command(cpu_stream *stream);

// It may also return early.
void sleep_in(dormitory *room, double deadline);

// Waits until any stream has changed, or until the deadline.
void wait_for_change(double deadline);

#endif
