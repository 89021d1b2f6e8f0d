#include "runtime/api/stdpar/workers.h"

#include "runtime/base/lifecycle.h"
#include "runtime/base/locks.h"
#include "runtime/base/threads.h"

typedef struct job {
    void (*run)(void *context, size_t part);
    void *context;
    size_t parts;
    _Atomic size_t next;
    unsigned helpers; // under LOCK_WORKERS
} job;

// LOCK_WORKERS guards this.
static struct workers {
    job *offered;
    unsigned count;
    condition_variable has_work, has_finished;
} workers;

static _Thread_local bool is_in_part;

static void run_parts(job *work) {
    bool was_in_part = is_in_part;
    is_in_part |= work->parts > 1;
    for (size_t part; (part = work->next++) < work->parts;)
        work->run(work->context, part);
    is_in_part = was_in_part;
}

static void *help(void *unused) {
    thread_unbind();
    lock(LOCK_WORKERS);
    for (;;) {
        job *work = workers.offered;
        if (!work || work->next >= work->parts) {
            wait_unlocked(&workers.has_work, LOCK_WORKERS);
            continue;
        }
        work->helpers++;
        unlock(LOCK_WORKERS);
        run_parts(work);
        lock(LOCK_WORKERS);
        if (--work->helpers == 0)
            wake_all(&workers.has_finished);
    }
    return unused;
}

static bool offer(job *work) {
    unsigned wanted = threads_processor_count() - 1;
    lock(LOCK_WORKERS);
    bool is_free = !workers.offered;
    unsigned missing = wanted > workers.count ? wanted - workers.count : 0;
    workers.count += missing;
    workers.offered = is_free ? work : workers.offered;
    unlock(LOCK_WORKERS);
    if (is_free)
        wake_all(&workers.has_work);
    while (missing--)
        thread_start(help, NULL, 0, NULL);
    return is_free;
}

void workers_run(size_t parts, void (*run)(void *context, size_t part), void *context) {
    job work = {run, context, .parts = parts};
    bool is_offered = parts > 1 && !is_in_part && offer(&work);
    run_parts(&work);
    if (!is_offered)
        return;
    lock(LOCK_WORKERS);
    workers.offered = NULL;
    while (work.helpers)
        wait_unlocked(&workers.has_finished, LOCK_WORKERS);
    unlock(LOCK_WORKERS);
}

bool workers_are_calling(void) {
    return is_in_part;
}

static void forget_workers(void) {
    workers = (struct workers){0};
}
LIFECYCLE_HOOK(AT_LOAD, forget_workers);
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_workers);
