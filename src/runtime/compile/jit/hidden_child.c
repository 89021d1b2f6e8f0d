// According to clone(2), a child without an exit signal is found only by a wait with __WCLONE or
// __WALL. But execve() makes it an ordinary child again. So such a child acts as an intermediary:
// it stays in this process's memory, and starts the real program as its own child.
//
// A thread that clones with CLONE_VFORK sleeps until the clone has ended, and takes no signal. So
// libferry starts a thread for that, whose thread-local variables the clones may use meanwhile.
#include "runtime/compile/jit/hidden_child.h"

#include "runtime/base/threads.h"
#include "support/process.h"
#include "support/settings.h"
#include "support/system.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLONE_STACK_BYTES = 64 << 10, THREAD_STACK_BYTES = 8 << 20, KERNEL_SIGSET_BYTES = 8 };

typedef struct intermediary {
    const char *const *arguments;
    char **environment;
    process_files files;
    pid_t parent; // the parent of the latest clone
    int error, status;
} intermediary;

// This is an alias of clone(), which sanitizers intercept and mistake for fork(). For that reason,
// too, the clones make their system calls directly.
int __clone(int (*body)(void *), void *stack, int flags, void *argument, ...);

// Returns false if the clone could not start.
static bool run_clone(int (*body)(void *), intermediary *own, int end_signal, int *status) {
    _Alignas(16) char stack[CLONE_STACK_BYTES];
    own->parent = getpid();
    pid_t id = __clone(body, stack + sizeof stack, CLONE_VM | CLONE_VFORK | end_signal, own);
    if (id < 0)
        own->error = errno;
    else
        TEMP_FAILURE_RETRY(syscall(SYS_wait4, id, status, __WALL, NULL));
    return id >= 0;
}

// Returns false if the parent has ended already.
static bool end_with_parent(const intermediary *own) {
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == own->parent;
}

static int execute(void *context) {
    intermediary *own = context;
    if (end_with_parent(own))
        syscall(SYS_execve, own->arguments[0], own->arguments, own->environment);
    own->error = errno;
    return 1;
}

// The intermediary must not hold the program's pipes open, nor ignore SIGCHLD and lose the status.
static int run_intermediary(void *context) {
    intermediary *own = context;
    static const uint64_t default_action[4];
    const int sources[] = {own->files.input, own->files.output, own->files.error};
    for (int standard = 0; standard < 3; standard++)
        syscall(SYS_dup3, sources[standard], standard, 0);
    if (!close_files_from(STDERR_FILENO + 1)) {
        own->error = errno;
        return 1;
    }
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, KERNEL_SIGSET_BYTES);
    return !end_with_parent(own) || !run_clone(execute, own, SIGCHLD, &own->status);
}

// If the system refuses such a clone, as an emulator may, this starts an ordinary child.
static void *start_intermediary(void *context) {
    intermediary *own = context;
    thread_unbind();
    if (!run_clone(run_intermediary, own, 0, NULL)) {
        environment_adopt(own->environment);
        pid_t child = process_start(own->arguments, own->files);
        own->error = child < 0 ? errno : 0;
        own->status = child < 0 ? -1 : process_wait(child);
    }
    // Unlike closing a pipe, this ends the output even if the program has forked in the meantime.
    shutdown(own->files.output, SHUT_WR);
    return NULL;
}

static int run_with_files(hidden_child *child, process_files files, int output) {
    intermediary own = {child->arguments, environment_now(), files, .status = -1};
    pthread_t thread;
    int error = thread_start(start_intermediary, &own, THREAD_STACK_BYTES, &thread);
    if (error)
        return error;
    child->receive(child->context, output);
    shutdown(output, SHUT_RD);
    pthread_join(thread, NULL);
    memory_file_read(&child->errors, files.error);
    child->status = own.status;
    return own.error;
}

int hidden_child_run(hidden_child *child) {
    int ends[2] = {-1, -1}, error = 0;
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    const int files[] = {above_standard_files(ends[0]), above_standard_files(ends[1]),
                         memory_file(child->input), memory_file((span){0})};
    for (size_t i = 0; i < LENGTH(files); i++)
        error = files[i] < 0 ? errno : error;
    if (!error)
        error = run_with_files(child, (process_files){files[2], files[1], files[3]}, files[0]);
    for (size_t i = 0; i < LENGTH(files); i++)
        close(files[i]);
    return error;
}
