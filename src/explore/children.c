// Runs the compiler and the user's program, within limits.
#include "explore/explore.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20, READ_BYTES = 65536 };

static atomic_bool is_stopping;

void stop_children(void) {
    is_stopping = true;
}

static void close_file(int *file) {
    if (*file >= 0)
        close(*file);
    *file = -1;
}

child child_start(const list *command, limits allowed, bool joins_streams) {
    int output[2] = {-1, -1}, errors[2] = {-1, -1},
        nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    child started = {.id = -1, .allowed = allowed};
    if (nothing >= 0 && pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0)
        started.id = process_start_group(
            (const char *const *)command->items,
            (process_files){nothing, output[1], joins_streams ? output[1] : errors[1]});
    if (started.id < 0)
        buffer_printf(&started.done.errors, "Cannot run '%s': %s\n", (char *)command->items[0],
                      strerror(errno));
    started.pipes[0] = (struct pollfd){output[0], POLLIN, 0};
    started.pipes[1] = (struct pollfd){errors[0], POLLIN, 0};
    close_file(&nothing);
    close_file(&output[1]);
    close_file(&errors[1]);
    return started;
}

// Returns whether either pipe was ready. Once both have closed, the child's end is near.
static bool read_some(child *running, bool waits) {
    bool is_open = running->pipes[0].fd >= 0 || running->pipes[1].fd >= 0;
    if (poll(running->pipes, 2, !waits ? 0 : is_open ? POLL_MILLISECONDS : 2) <= 0)
        return false;
    for (int i = 0; i < 2; i++) {
        struct pollfd *from = &running->pipes[i];
        uint8_t bytes[READ_BYTES];
        ssize_t count = from->revents ? read(from->fd, bytes, sizeof bytes) : -1;
        if (count == 0)
            close_file(&from->fd);
        if (count <= 0)
            continue;
        buffer_append(i ? &running->done.errors : &running->done.output, bytes, (size_t)count);
        running->written_bytes += (size_t)count;
    }
    return true;
}

// The child is not reaped, so that its process group's id cannot be reused before it is killed.
static bool has_ended(pid_t id) {
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)id, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

// Returns NULL, or why the child must be stopped.
static const char *find_excess(const child *running) {
    if (running->written_bytes > MAX_OUTPUT_BYTES)
        return "it wrote more than 8 MiB";
    if (is_stopping)
        return "`ferry explore` has ended";
    if (poll(&(struct pollfd){running->allowed.client, POLLRDHUP, 0}, 1, 0) > 0)
        return "the page no longer waits for it";
    return seconds_now() > running->allowed.deadline ? "it ran past the time limit" : NULL;
}

static void finish(child *running, const char *excess) {
    outcome *done = &running->done;
    kill(-running->id, SIGKILL);
    int status = process_wait(running->id);
    running->id = -1;
    done->has_succeeded = !excess && status == 0;
    if (excess)
        buffer_printf(&done->errors, "\nStopped: %s.\n", excess);
    else if (WIFSIGNALED(status))
        buffer_printf(&done->errors, "\nStopped by a signal: %s.\n", strsignal(WTERMSIG(status)));
    else
        done->exit_status = WEXITSTATUS(status);
}

bool child_advance(child *running) {
    if (running->id < 0)
        return false;
    bool was_over = has_ended(running->id), is_over = !read_some(running, !was_over) && was_over;
    const char *excess = is_over ? NULL : find_excess(running);
    if (is_over || excess)
        finish(running, excess);
    return running->id >= 0;
}

void child_free(child *running) {
    if (running->id >= 0)
        finish(running, NULL);
    close_file(&running->pipes[0].fd);
    close_file(&running->pipes[1].fd);
    outcome_free(&running->done);
}

outcome run_limited(const list *command, limits allowed) {
    SCOPED(child) running = child_start(command, allowed, false);
    while (child_advance(&running))
        continue;
    outcome done = running.done;
    running.done = (outcome){0};
    return done;
}

void outcome_free(outcome *done) {
    buffer_free(&done->output);
    buffer_free(&done->errors);
}
