// The thread never enters a driver or the dynamic loader, so it is safe to wait for it in a
// constructor that dlopen() runs. It alone takes a job off the queue, and holds a reference to
// each.
#include "runtime/compile/jit/dispatcher.h"

#include "runtime/base/lifecycle.h"
#include "runtime/base/threads.h"
#include "runtime/compile/jit/cache.h"
#include "runtime/compile/jit/child_compiler.h"
#include "runtime/devices/common/profile_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// Another process's claim is respected for a minute, since that process may be stopped.
static const double claim_seconds = 60, claim_pause_seconds = 5e-3;

static struct dispatcher {
    // LOCK_JIT guards these.
    jit_image *jobs; // the oldest first, with those that are being compiled
    condition_variable has_news;
    char **environment;  // a copy of the latest caller's, who may go on and change it
    int wake_file;       // 0 while no child runs
    double busy_seconds; // of the compiles that have ended
    _Atomic bool has_thread, is_exiting;

    // These are the thread's own.
    int niceness;
    uint64_t orders, passes;
} dispatcher;

static cache_claims claims;

static void finish(jit_image *job, ferry_status status) {
    cache_release(&claims, job->key);
    job->owner->users--;
    future_complete(job, status);
    lock(LOCK_JIT);
    LIST_REMOVE(dispatcher.jobs, job, next_job);
    dispatcher.busy_seconds += job->order_number ? seconds_now() - job->start : 0;
    wake_all(&jit_progress);
    unlock(LOCK_JIT);
    jit_release(job);
}

// Sending

// One processor is left to the program, or to the job that it waits for. Only jobs that are at
// least as urgent keep this one waiting, since the others give way to it.
static bool has_processor(const jit_image *job) {
    unsigned busy = 0;
    for (const jit_image *other = dispatcher.jobs; other; other = other->next_job)
        busy += other->order_number && !other->is_awaited && other->niceness <= job->niceness;
    return busy < larger(threads_processor_count() - 1, 1);
}

// A job that a thread waits for starts at once, as that thread leaves its processor idle. The
// caller holds LOCK_JIT.
static jit_image *choose_job(void) {
    jit_image *best = NULL;
    for (jit_image *job = dispatcher.jobs; job; job = job->next_job) {
        if (job->references == 1 || (job->order_number && job->niceness < job->order_niceness))
            return job;
        if (job->order_number || job->deferred_in == dispatcher.passes)
            continue;
        if (job->is_awaited)
            return job;
        if (!best || job->niceness < best->niceness)
            best = job;
    }
    return best && has_processor(best) ? best : NULL;
}

// If this finds no memory, the compile goes on and its reply is ignored.
static void write_withdrawal(const jit_image *job, buffer *bytes) {
    LOG("%s for %s: no longer wanted", job->wanted.name, job->wanted.target);
    order_write(&(order){job->order_number, job->order_niceness, ORDER_WITHDRAWAL, job->wanted},
                bytes);
    if (bytes->failed)
        buffer_free(bytes);
}

// Returns the next job to send or to send again, after dropping those that nobody wants. Returns
// NULL if there is none, or if it has written the withdrawal of one that had been sent.
static jit_image *take_job(buffer *bytes) {
    while (!bytes->size) {
        lock(LOCK_JIT);
        jit_image *job = choose_job();
        bool is_dropped = job && job->references == 1;
        if (is_dropped)
            future_unshare(job);
        else if (job)
            job->order_niceness = job->niceness;
        unlock(LOCK_JIT);
        if (!is_dropped)
            return job;
        if (job->order_number)
            write_withdrawal(job, bytes);
        finish(job, FERRY_ERROR_SKIPPED);
    }
    return NULL;
}

// Nothing that has a claim waits for another, so two processes cannot deadlock.
static bool claim(const jit_image *job) {
    return !job->is_cacheable ||
           cache_claim(&claims, job->key, job->order_niceness <= dispatcher.niceness) ||
           job->order_number || seconds_now() > job->start + claim_seconds;
}

// If a repeat finds no memory, the first order still stands.
static void write_job(jit_image *job, buffer *bytes) {
    bool is_repeat = job->order_number;
    if (!is_repeat) {
        lock(LOCK_JIT);
        job->order_number = ++dispatcher.orders;
        job->start = seconds_now();
        unlock(LOCK_JIT);
    }
    order_write(&(order){job->order_number, job->order_niceness,
                         is_repeat ? ORDER_REPEAT : ORDER_FIRST, job->wanted},
                bytes);
    if (!bytes->failed)
        return;
    buffer_free(bytes);
    if (!is_repeat)
        finish(job, out_of_host_memory());
}

// The process that had the claim before may have stored the image.
static void write_order(buffer *bytes) {
    dispatcher.passes++;
    for (jit_image *job; (job = take_job(bytes));) {
        if (!claim(job))
            job->deferred_in = dispatcher.passes;
        else if (!job->order_number && future_load_from_cache(job))
            finish(job, FERRY_OK);
        else
            write_job(job, bytes);
    }
}

// Receiving

// Returns the job with this order or, for 0, any job that has been sent.
static jit_image *find_sent(uint64_t number) {
    lock(LOCK_JIT);
    jit_image *job = dispatcher.jobs;
    while (job && (number ? job->order_number != number : !job->order_number))
        job = job->next_job;
    unlock(LOCK_JIT);
    return job;
}

static void log_compile(const jit_image *job) {
    const char *name = job->wanted.name;
    LOG("%s for %s: compiled in %.1f ms", name, job->wanted.target,
        1e3 * (seconds_now() - job->start));
    if (job->image.traits.width)
        LOG("%s is %u work-items wide", name, job->image.traits.width);
    if (*job->image.remark)
        LOG("%s is %s vectorized: %s", name, job->image.traits.width ? "not wholly" : "not",
            job->image.remark);
}

// The image is stored before anyone is woken, since the program may then exit at once.
static void take_reply(const reply *answer) {
    jit_image *job = find_sent(answer->number);
    if (!job)
        return;
    buffer_append(&job->bytes, answer->contents.data, answer->contents.size);
    ferry_status status = answer->has_failed
                              ? child_compiler_explain(&job->wanted, answer->contents, -1)
                              : future_read(job);
    profile_compile(job->target, job->wanted.name, job->start);
    if (status == FERRY_OK && job->is_cacheable) {
        log_compile(job);
        cache_store(job->key, answer->contents);
    }
    finish(job, status);
}

// The child

static bool is_needless(void) {
    if (!dispatcher.is_exiting)
        return false;
    lock(LOCK_JIT);
    const jit_image *job = dispatcher.jobs;
    while (job && job->references == 1)
        job = job->next_job;
    unlock(LOCK_JIT);
    return !job;
}

static void set_wake_file(int file) {
    lock(LOCK_JIT);
    dispatcher.wake_file = file < 0 ? 0 : file;
    unlock(LOCK_JIT);
}

// What a child leaves unanswered goes to the next one, unless it has not got anywhere.
static void run_child(span first_order) {
    child_compiler child = {write_order, take_reply, is_needless,
                            .wake_file = above_standard_files(eventfd(0, EFD_CLOEXEC))};
    set_wake_file(child.wake_file);
    child_compiler_run(&child, first_order);
    set_wake_file(0);
    close(child.wake_file);
    for (jit_image *job; (job = find_sent(0));) {
        lock(LOCK_JIT);
        job->order_number = 0;
        unlock(LOCK_JIT);
        if (child.has_replied || child.is_dismissed)
            cache_release(&claims, job->key);
        else
            finish(job, child_compiler_blame(&child, &job->wanted));
    }
    buffer_free(&child.messages);
}

// Returns false if there was nothing to send.
static bool serve(void) {
    buffer first_order = {0};
    cache_claims_open(&claims);
    write_order(&first_order);
    bool has_order = first_order.size;
    if (has_order)
        run_child(buffer_span(&first_order));
    cache_claims_close(&claims);
    buffer_free(&first_order);
    return has_order;
}

// Returns a newer environment, or NULL.
static char **await_jobs(bool are_claimed_elsewhere) {
    lock(LOCK_JIT);
    if (dispatcher.jobs && are_claimed_elsewhere)
        wait_unlocked_until(&dispatcher.has_news, LOCK_JIT, seconds_now() + claim_pause_seconds);
    while (!dispatcher.jobs)
        wait_unlocked(&dispatcher.has_news, LOCK_JIT);
    char **newer = dispatcher.environment;
    dispatcher.environment = NULL;
    unlock(LOCK_JIT);
    return newer;
}

static void *dispatch(void *unused) {
    thread_unbind();
    dispatcher.niceness = getpriority(PRIO_PROCESS, 0);
    char **environment = NULL;
    for (bool has_served = true;; has_served = serve()) {
        char **newer = await_jobs(!has_served);
        if (newer) {
            free((void *)environment);
            environment_adopt(environment = newer);
        }
    }
    return unused;
}

// Callers

ferry_status dispatcher_open(void) {
    if (dispatcher.has_thread)
        return FERRY_OK;
    lock(LOCK_JIT);
    int error = dispatcher.has_thread ? 0 : thread_start(dispatch, NULL, 0, NULL);
    dispatcher.has_thread = !error;
    unlock(LOCK_JIT);
    return error ? fail(FERRY_ERROR_MEMORY, "cannot start a thread to compile: %s", strerror(error))
                 : FERRY_OK;
}

static void enqueue(jit_image *job) {
    jit_image **link = &dispatcher.jobs;
    while (*link)
        link = &(*link)->next_job;
    *link = job;
    job->owner->users++;
    job->start = seconds_now();
}

jit_image *dispatcher_add(jit_image *future) {
    char **environment = environment_copy();
    lock(LOCK_JIT);
    if (environment) {
        free((void *)dispatcher.environment);
        dispatcher.environment = environment;
    }
    jit_image *found = future_share(future);
    if (found == future)
        enqueue(future);
    else if (future->niceness < found->niceness)
        found->niceness = future->niceness;
    dispatcher_wake();
    unlock(LOCK_JIT);
    return found;
}

double dispatcher_busy_seconds(void) {
    lock(LOCK_JIT);
    double now = seconds_now(), seconds = dispatcher.busy_seconds;
    for (const jit_image *job = dispatcher.jobs; job; job = job->next_job)
        seconds += job->order_number ? now - job->start : 0;
    unlock(LOCK_JIT);
    return seconds;
}

// Unlike write(), the system call cannot cancel the thread while it holds the lock.
void dispatcher_wake(void) {
    if (dispatcher.wake_file)
        syscall(SYS_write, dispatcher.wake_file, &(eventfd_t){1}, sizeof(eventfd_t));
    else if (dispatcher.jobs)
        wake_one(&dispatcher.has_news);
}

// An idle child would keep a leak checker waiting, which has to stop every thread.
static void note_exit(void) {
    dispatcher.is_exiting = true;
}
LIFECYCLE_HOOK(EXIT_COMPILING, note_exit);

static void forget_thread(void) {
    free((void *)dispatcher.environment);
    dispatcher = (struct dispatcher){0};
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_thread);
