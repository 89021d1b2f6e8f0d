#include "runtime/base/lifecycle.h"

#include "runtime/base/driver_forks.h"
#include "runtime/base/keyed_locks.h"
#include "runtime/base/locks.h"
#include "runtime/base/threads.h"
#include "support/bytes.h"
#include "support/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_FORK_REGISTRATIONS = 1024 };
enum { MAX_EXIT_RESTARTS = 4, SAMPLE_MICROSECONDS = 10000, IDLE_SAMPLES = 200 };

extern const lifecycle_hook __start_ferry_hooks[] __attribute__((visibility("hidden")));
extern const lifecycle_hook __stop_ferry_hooks[] __attribute__((visibility("hidden")));

static struct {
    atomic_bool has_device, has_driver, has_inherited_driver, has_host_tasks, has_failed;
    atomic_bool has_awaited_host_tasks, has_run_programs, is_exiting, has_run_last;
    atomic_uint fork_registrations;
    _Atomic pid_t driver_stopper;
    pid_t watched_thread; // the thread of a forked child that is in exit()
    int exit_status, exit_restarts;
} process;

static void run_hooks(lifecycle_stage stage) {
    for (const lifecycle_hook *hook = __start_ferry_hooks; hook < __stop_ferry_hooks; hook++)
        if (hook->stage == stage)
            hook->run();
}

// A child that was forked during a registration would find the C library's lock held.
#define REGISTER(call) (lock(LOCK_EXIT), (void)(call), unlock(LOCK_EXIT))

// Exit

static void await_host_tasks(void) {
    if (!atomic_exchange(&process.has_awaited_host_tasks, true))
        run_hooks(EXIT_HOST_TASKS);
}

// The program's older exit handlers would find the driver shut down, so they run early. They may
// start or end host tasks.
static void run_programs_handlers(void) {
    await_host_tasks();
    run_hooks(EXIT_PROGRAMS);
    if (!atomic_exchange(&process.has_run_programs, true))
        run_hooks(EXIT_HOST_TASKS);
}

static void finish_work(void) {
    run_hooks(EXIT_COMPILING);
    if (process.has_driver)
        run_programs_handlers();
    run_hooks(EXIT_OUTPUT);
    run_hooks(EXIT_DEVICES);
    run_hooks(EXIT_QUEUES);
}

// This runs just before a driver's own exit handlers. EXIT_QUEUES may have recorded events.
static void stop_drivers(void) {
    run_hooks(EXIT_DEVICES);
    process.driver_stopper = thread_id();
    run_hooks(EXIT_DRIVERS);
}

static void note_exit(void) {
    process.is_exiting = true;
}

// The dynamic loader runs this after the destructors of all users of libferry, with no lock held.
__attribute__((destructor)) static void finish_last(void) {
    process.has_run_last = true;
    run_hooks(EXIT_LAST);
    finish_work();
}

// A handler of atexit() would belong to libferry, and so run with its destructors.
static void finish_again(int status, void *unused) {
    (void)status, (void)unused;
    finish_last();
}

void lifecycle_repeat_last(void) {
    if (atomic_exchange(&process.has_run_last, false))
        REGISTER(on_exit(finish_again, NULL));
}

void lifecycle_device_opened(bool has_driver) {
    if (has_driver) {
        process.has_driver = true;
        REGISTER(atexit(stop_drivers));
    }
    if (!atomic_exchange(&process.has_device, true))
        REGISTER(atexit(note_exit));
    REGISTER(atexit(finish_work));
}

void lifecycle_kernel_loaded(bool has_driver) {
    if (has_driver)
        REGISTER(atexit(finish_work));
}

void lifecycle_host_task_started(void) {
    if (!process.has_host_tasks && !atomic_exchange(&process.has_host_tasks, true))
        REGISTER(atexit(await_host_tasks));
}

// glibc lets a handler call exit() again, and goes on with the handlers that are left.
static void replace_success(int status, void *unused) {
    (void)unused;
    if (status == 0)
        exit(1); // NOLINT(cert-env32-c)
}

void lifecycle_fail_at_exit(void) {
    if (!atomic_exchange(&process.has_failed, true))
        REGISTER(on_exit(replace_success, NULL));
}

void lifecycle_die(void) {
    run_hooks(FATAL_ERROR);
    _exit(EXIT_FAILURE);
}

bool lifecycle_is_exiting(void) {
    return process.is_exiting;
}

bool lifecycle_drivers_stopped_elsewhere(void) {
    return process.driver_stopper && process.driver_stopper != thread_id();
}

// Fork

// The file starts with the number of the system call that blocks the thread, or with "running". A
// polling loop is seen running now and then, so that lowers the count only by one.
static int count_idleness(int idle) {
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/syscall", process.watched_thread);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = 0;
    long call = strtol(text, NULL, 10);
    if (call == SYS_futex || call == SYS_nanosleep || call == SYS_clock_nanosleep)
        return idle + 1;
    return starts_with(text, "running") && idle > 0 ? idle - 1 : 0;
}

// A driver's exit handlers cannot be unregistered. But when one has only slept for two seconds,
// this thread calls exit() again, which goes on with the next handler.
static void *watch_exit(void *unused) {
    for (int idle = 0; idle < IDLE_SAMPLES; idle = count_idleness(idle))
        usleep(SAMPLE_MICROSECONDS);
    if (process.exit_restarts++ == MAX_EXIT_RESTARTS)
        _exit(process.exit_status);
    process.watched_thread = thread_id();
    thread_start(watch_exit, unused, 0, NULL);
    exit(process.exit_status);
}

// An inherited driver's exit handlers may wait forever for threads that only the parent has. The
// programs' own handlers come first, and may take as long as they like.
static void begin_exit_in_child(int status, void *unused) {
    (void)unused;
    if (!atomic_exchange(&process.has_inherited_driver, false))
        return;
    run_programs_handlers();
    fflush(stdout);
    process.exit_status = status;
    process.watched_thread = thread_id();
    thread_start(watch_exit, NULL, 0, NULL);
}

// The handlers are registered once for each driver, and only the outermost calls count.
static _Thread_local unsigned fork_depth;
static _Thread_local bool ignores_fork;

// Taking every lock ensures that the child finds none held. BEFORE_FORK waits for threads inside a
// driver, which may still start a libferry thread, so LOCK_THREADS is taken last.
static void prepare_fork(void) {
    if (fork_depth++)
        return;
    ignores_fork = is_drivers_fork();
    if (ignores_fork)
        return;
    if (process.has_driver && process.fork_registrations++ < MAX_FORK_REGISTRATIONS)
        REGISTER(on_exit(begin_exit_in_child, NULL));
    keyed_locks_prepare_fork();
    for (unsigned name = LOCK_KEYS + 1; name < LOCK_THREADS; name++)
        lock(name);
    run_hooks(BEFORE_FORK);
    lock(LOCK_THREADS);
}

static void unlock_all(void) {
    for (unsigned name = 0; name < LOCK_COUNT; name++)
        unlock(name);
}

static void resume_parent(void) {
    if (--fork_depth || ignores_fork)
        return;
    run_hooks(AFTER_FORK_IN_PARENT);
    unlock_all();
}

static void start_child(void) {
    if (--fork_depth || ignores_fork)
        return;
    process.has_inherited_driver = process.has_driver;
    keyed_locks_after_fork();
    threads_start_process();
    run_hooks(AFTER_FORK_IN_CHILD);
    unlock_all();
}

static void prepare_last(void) {
    if (!ignores_fork)
        run_hooks(LAST_BEFORE_FORK);
}

static void resume_first(void) {
    if (!ignores_fork)
        run_hooks(FIRST_IN_PARENT);
}

static void start_first(void) {
    if (!ignores_fork)
        run_hooks(FIRST_IN_CHILD);
}

void lifecycle_driver_started(void) {
    pthread_atfork(prepare_fork, resume_parent, start_child);
}

// Start

// The C library provides this function of the C++ ABI.
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
extern void *__dso_handle;

// A background thread may make a driver register exit handlers at any time, so no handler of
// Ferry's is sure to precede them. But exit() runs the caller's thread-local destructors first.
static void stop_compiling(void *unused) {
    (void)unused;
    run_hooks(EXIT_COMPILING);
}

__attribute__((constructor)) static void start(void) {
    locks_initialize();
    threads_start_process();
    pthread_atfork(prepare_last, resume_first, start_first);
    pthread_atfork(prepare_fork, resume_parent, start_child);
    if (thread_id() == getpid())
        __cxa_thread_atexit_impl(stop_compiling, NULL, (void *)&__dso_handle);
    run_hooks(AT_LOAD);
}
