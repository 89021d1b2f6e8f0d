// The C library ends a process when its last thread ends, but also counts threads that the program
// did not start. So once the main thread has ended, a watcher looks for the program's other threads
// in /proc, and calls exit() when none is left.
#include "runtime/base/threads.h"

#include "format/targets.h"
#include "runtime/base/list.h"
#include "runtime/base/locks.h"
#include "support/bytes.h"
#include "support/cpu_quota.h"
#include "support/system.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { FIRST_PAUSE_MICROSECONDS = 1000, LAST_PAUSE_MICROSECONDS = 100000 };

// A new thread inherits the name and the signal mask of its creator. A driver may change either, so
// both mark a driver's threads. The mark in the mask is one real-time signal that is blocked while
// the next is not.
#define DRIVER_THREAD_NAME "ferry-driver"
enum { MARK_SIGNAL = 52 };

// Linux itself starts the last two kinds, for io_uring.
static const char foreign_names[] = DRIVER_THREAD_NAME "|iou-wrk-*|iou-sqp-*";

typedef struct own_thread {
    void *(*body)(void *);
    void *argument;
    pid_t id;
    struct own_thread *next;
} own_thread;

// The anchor is the thread that has loaded libferry, which is usually the main thread.
static struct threads {
    own_thread *own; // under LOCK_THREADS
    cpu_set_t processors;
    unsigned quota;
    pthread_key_t anchor_key;
    bool has_anchor_key;
    sigset_t anchor_mask;
    atomic_bool anchor_has_ended, has_extra, is_watched;

    // A program's thread carries the driver's mark during a driver call, and must not be overlooked
    // then. These count how many such calls have begun and ended.
    _Atomic uint64_t markings_begun, markings_ended;
} threads;

static void forget_thread(void *pointer) {
    lock(LOCK_THREADS);
    LIST_REMOVE(threads.own, pointer, next);
    unlock(LOCK_THREADS);
    free(pointer);
}

static sigset_t programs_signals(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

static void *run_thread(void *pointer) {
    own_thread *self = pointer;
    // The creator may have blocked the signals of faults too.
    sigset_t blocked = programs_signals();
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    self->id = thread_id();
    lock(LOCK_THREADS);
    LIST_PUSH(threads.own, self, next);
    unlock(LOCK_THREADS);
    void *result;
    pthread_cleanup_push(forget_thread, self);
    result = self->body(self->argument);
    pthread_cleanup_pop(true);
    return result;
}

static bool is_own_thread(pid_t id) {
    lock(LOCK_THREADS);
    const own_thread *found = threads.own;
    while (found && found->id != id)
        found = found->next;
    unlock(LOCK_THREADS);
    return found != NULL;
}

// Returns the value of one line of a thread's /proc status file.
static const char *field(const char *status, const char *key) {
    const char *line = strstr(status, key);
    return line ? line + strlen(key) : "";
}

static bool is_foreign(const char *status) {
    char name[THREAD_NAME_BYTES];
    const char *start = field(status, "Name:\t");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "\n"), start);
    bool is_named = matches_patterns(name, foreign_names);
    for (const back_end_info *const *next = back_end_infos; *next; next++)
        is_named |= matches_patterns(name, (*next)->thread_names);
    return is_named ||
           (strtoull(field(status, "\nSigBlk:\t"), NULL, 16) >> (MARK_SIGNAL - 1) & 3) == 1;
}

typedef bool thread_test(pid_t id, const char *status);

// A thread that has just ended passes the test, since it may have started one that is not listed.
static bool passes(pid_t id, thread_test *test) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", id);
    buffer status = {0};
    bool has_passed = !buffer_read_path(&status, path) || test(id, buffer_text(&status));
    buffer_free(&status);
    return has_passed;
}

static bool any_thread(thread_test *test) {
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return true;
    bool has_any = false;
    for (const struct dirent *next; !has_any && (next = readdir(tasks));)
        has_any = *next->d_name != '.' && passes((pid_t)strtol(next->d_name, NULL, 10), test);
    closedir(tasks);
    return has_any;
}

// A thread is at work if it runs, waits for a processor, or waits for a disk.
static bool is_other_at_work(pid_t id, const char *status) {
    char state = *field(status, "\nState:\t");
    return id != thread_id() && (state == 'R' || state == 'D');
}

bool threads_are_asleep(void) {
    return !any_thread(is_other_at_work);
}

static bool is_programs_thread(pid_t id, const char *status) {
    return !is_own_thread(id) && *field(status, "\nState:\t") != 'Z' && !is_foreign(status);
}

static bool program_has_threads(void) {
    uint64_t ended = threads.markings_ended;
    return any_thread(is_programs_thread) || threads.markings_begun != ended;
}

// Listing the threads is not atomic, so the process exits only after two empty listings in a row.
static void *watch(void *unused) {
    (void)unused;
    size_t pause = FIRST_PAUSE_MICROSECONDS;
    for (int empty_listings = 0; empty_listings < 2;) {
        empty_listings = program_has_threads() ? 0 : empty_listings + 1;
        if (!empty_listings)
            usleep((useconds_t)(pause = smaller(2 * pause, LAST_PAUSE_MICROSECONDS)));
    }
    pthread_sigmask(SIG_SETMASK, &threads.anchor_mask, NULL);
    exit(EXIT_SUCCESS);
}

static void watch_if_needed(void) {
    if (threads.anchor_has_ended && threads.has_extra &&
        !atomic_exchange(&threads.is_watched, true))
        threads.is_watched = thread_start(watch, NULL, 0, NULL) == 0;
}

static void note_extra_threads(void) {
    threads.has_extra = true;
    watch_if_needed();
}

static void end_anchor(void *unused) {
    (void)unused;
    pthread_sigmask(SIG_SETMASK, NULL, &threads.anchor_mask);
    threads.anchor_has_ended = true;
    watch_if_needed();
}

void threads_start_process(void) {
    threads = (struct threads){.processors = threads.processors,
                               .quota = threads.quota ? threads.quota : cpu_quota(""),
                               .anchor_key = threads.anchor_key,
                               .has_anchor_key = threads.has_anchor_key};
    if (!CPU_COUNT(&threads.processors))
        sched_getaffinity(0, sizeof threads.processors, &threads.processors);
    if (!threads.has_anchor_key)
        threads.has_anchor_key = pthread_key_create(&threads.anchor_key, end_anchor) == 0;
    if (threads.has_anchor_key)
        pthread_setspecific(threads.anchor_key, &threads);
}

// The thread inherits its mask, so it cannot take one of the program's signals while it starts.
static int create(own_thread *wanted, size_t stack_bytes, pthread_t *joinable) {
    sigset_t blocked = programs_signals(), saved;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    if (!joinable)
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t detached;
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    int error = pthread_create(joinable ? joinable : &detached, &attributes, run_thread, wanted);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

int thread_start(void *(*body)(void *), void *argument, size_t stack_bytes, pthread_t *joinable) {
    own_thread *wanted = malloc(sizeof *wanted);
    if (!wanted)
        return ENOMEM;
    *wanted = (own_thread){.body = body, .argument = argument};
    int error = create(wanted, stack_bytes, joinable);
    if (error)
        free(wanted);
    else
        note_extra_threads();
    return error;
}

unsigned threads_processor_count(void) {
    return (unsigned)larger(smaller((unsigned)CPU_COUNT(&threads.processors), threads.quota), 1);
}

bool threads_fill_processors(unsigned count) {
    return count == (unsigned)CPU_COUNT(&threads.processors);
}

void thread_unbind(void) {
    sched_setaffinity(0, sizeof threads.processors, &threads.processors);
}

static int nth_processor(unsigned nth) {
    int found = 0;
    while (found < CPU_SETSIZE - 1 && !(CPU_ISSET(found, &threads.processors) && nth-- == 0))
        found++;
    return found;
}

void thread_bind(unsigned nth, int avoided) {
    cpu_set_t chosen = {0};
    CPU_SET(nth_processor(nth_processor(nth) == avoided ? 0 : nth), &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
}

void driver_threads_begin(driver_mark *saved, bool renames) {
    note_extra_threads();
    threads.markings_begun++;
    pthread_sigmask(SIG_SETMASK, NULL, &saved->mask);
    sigset_t marked = saved->mask;
    sigaddset(&marked, MARK_SIGNAL);
    sigdelset(&marked, MARK_SIGNAL + 1);
    pthread_sigmask(SIG_SETMASK, &marked, NULL);
    saved->is_renamed = renames && prctl(PR_GET_NAME, saved->name) == 0;
    if (saved->is_renamed)
        prctl(PR_SET_NAME, DRIVER_THREAD_NAME);
}

void driver_threads_end(const driver_mark *saved) {
    if (saved->is_renamed)
        prctl(PR_SET_NAME, saved->name);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
    threads.markings_ended++;
}
