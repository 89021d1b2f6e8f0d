// What the behavior tests share. Each is a program that checks its own results, on whatever device
// FERRY_DEVICE names.
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 33)
#include <malloc.h>

struct mallinfo2 {
    size_t uordblks, hblkhd;
};

static inline struct mallinfo2 mallinfo2(void) {
    struct mallinfo narrow = mallinfo();
    struct mallinfo2 wide = {(unsigned)narrow.uordblks, (unsigned)narrow.hblkhd};
    return wide;
}
#endif

// The exit status that tells the test runners that a test did not apply.
enum { SKIPPED = 77 };

static inline void check_at(bool holds, const char *text, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n  last error: %s\n", file, line, text, ferry_last_error());
    _exit(1);
}

#define CHECK(...) check_at((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_OK(...) CHECK((__VA_ARGS__) == FERRY_OK)
#define CHECK_ERROR(call, status, text) \
    CHECK((call) == (status) && strstr(ferry_last_error(), text))

static inline ferry_queue *open_queue(void) {
    ferry_queue *queue = ferry_queue_open(NULL);
    CHECK(queue != NULL);
    return queue;
}

// Whether the queue's device is of this back end.
static inline bool runs_on(ferry_queue *queue, const char *back_end) {
    return strncmp(ferry_queue_device(queue)->id, back_end, strlen(back_end)) == 0;
}

// Whether its kernels are the host's own code, whatever their form.
static inline bool is_built_in(ferry_queue *queue) {
    return runs_on(queue, "cpu") || runs_on(queue, "check");
}

// Whether the host survives a kernel's wild pointer. Other drivers end the process.
static inline bool reports_faults(ferry_queue *queue) {
    return is_built_in(queue) || runs_on(queue, "cuda");
}

static inline bool has_feature(ferry_queue *queue, ferry_feature feature) {
    return ferry_queue_device(queue)->features & feature;
}

// Host memory that kernels can reach, zeroed.
static inline void *zeroed_pinned(ferry_queue *queue, size_t bytes) {
    void *memory = ferry_alloc_pinned(queue, bytes);
    CHECK(memory != NULL);
    return memset(memory, 0, bytes);
}

typedef struct child {
    pid_t id;
    int output_pipe, status; // the exit status, or 128 and a signal's number
    char output[1 << 16];    // the start of what it wrote to either stream
} child;

// Runs this program again with one argument, after applying settings such as "NAME=value".
static inline void start_child(child *run, const char *role, const char *const *settings) {
    int ends[2];
    CHECK(pipe(ends) == 0);
    fflush(NULL);
    run->id = fork();
    CHECK(run->id >= 0);
    if (run->id == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        for (; settings && *settings; settings++)
            putenv(strdup(*settings));
        // Linux starts a program of another host only if its emulator is registered.
        if (getenv("QEMU_LD_PREFIX"))
            execlp("qemu-aarch64", "qemu", realpath("/proc/self/exe", NULL), role, (char *)NULL);
        execl("/proc/self/exe", "child", role, (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    run->output_pipe = ends[0];
}

static inline void finish_child(child *run) {
    size_t size = 0;
    char rest[4096];
    for (ssize_t count = 1; count > 0;) {
        size_t room = sizeof run->output - 1 - size;
        count = read(run->output_pipe, room ? run->output + size : rest, room ? room : sizeof rest);
        size += room && count > 0 ? (size_t)count : 0;
    }
    run->output[size] = 0;
    close(run->output_pipe);
    int status;
    CHECK(waitpid(run->id, &status, 0) == run->id);
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// The child must end with this status, and have written this text. Returns all that it wrote.
static inline const char *expect_child(const char *role, const char *const *settings, int status,
                                       const char *text) {
    static child run;
    start_child(&run, role, settings);
    finish_child(&run);
    if (run.status != status || !strstr(run.output, text)) {
        fprintf(stderr, "child '%s': expected status %d and \"%s\", but got %d and:\n%s\n", role,
                status, text, run.status, run.output);
        _exit(1);
    }
    return run.output;
}

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool has_role(int argc, char **argv, const char *role) {
    return argc > 1 && strcmp(argv[1], role) == 0;
}

#endif
