// Kernels run before main(), after it, and around fork().
#include "check.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

FERRY_KERNEL void spin(int *cells, int rounds) {
    int value = (int)ferry_global_id(0);
    for (int i = 0; i < rounds; i++)
        value = value % 1009 * 31 + i % 7;
    cells[ferry_global_id(0)] = value;
}

static void run_both(const char *when) {
    ferry_queue *queue = open_queue();
    int *cells = zeroed_pinned(queue, 8 * sizeof *cells), sum = 0;
    ferry_launch(queue, ferry_range(8), spin, cells, 1);
    CHECK_OK(ferry_wait(queue));
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += i;
    CHECK(cells[7] == 7 * 31 && sum == 4950);
    CHECK_OK(ferry_free(queue, cells));
    CHECK_OK(ferry_queue_close(queue));
    printf("%s ", when);
}

static bool is_asked(const char *what) {
    const char *asked = getenv("LIFETIME_TEST");
    return asked && strcmp(asked, what) == 0;
}

static int mapped[4];

static void at_exit(void) {
    run_both("handler");
}

__attribute__((constructor)) static void before_main(void) {
    // Registered before any driver starts, it runs after that driver's own handlers.
    if (is_asked("all") || is_asked("only late"))
        atexit(at_exit);
    if (is_asked("all")) {
        run_both("constructor");
#pragma omp target enter data map(to : mapped)
    }
}

// By now a GPU's driver has shut down, which is an error like any other. Unmapping needs no driver.
__attribute__((destructor)) static void after_main(void) {
    if (is_asked("all")) {
#pragma omp target exit data map(release : mapped)
    }
    ferry_queue *queue = is_asked("all") ? ferry_queue_open(NULL) : NULL;
    if (queue)
        run_both("destructor");
    else if (is_asked("all") && strstr(ferry_last_error(), "driver has shut down"))
        printf("destructor");
}

static atomic_bool should_stop;

static void *keep_launching(void *unused) {
    ferry_queue *queue = open_queue();
    int *cells = ferry_alloc(queue, 4096 * sizeof *cells);
    while (!should_stop) {
        ferry_launch(queue, ferry_range(4096), spin, cells, 100);
        ferry_free(queue, ferry_alloc(queue, 1000));
    }
    return unused;
}

// Naming the device keeps it out of libomp, which cannot be entered while it shuts down.
static void *keep_offloading(void *unused) {
    for (int count = 0; !should_stop;) {
#pragma omp target map(count) device(0)
        count++;
    }
    return unused;
}

static pthread_t start_background(void *(*work)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    return thread;
}

// SPIR-V's drivers allow no new work during exit.
static bool is_spirv(ferry_queue *queue) {
    return strncmp(ferry_queue_device(queue)->target, "spirv", strlen("spirv")) == 0;
}

static void leave_work_in_flight(void) {
    ferry_queue *queue = open_queue();
    int *cells = ferry_alloc(queue, 100000 * sizeof *cells);
    // `check` and SPIR-V's devices wait for it at exit.
    int rounds = runs_on(queue, "check") ? 50 : is_spirv(queue) ? 200 : 20000;
    for (int i = 0; i < 20; i++)
        CHECK_OK(ferry_launch(queue, ferry_range(100000), spin, cells, rounds));
    if (is_spirv(queue))
        return;
    start_background(keep_launching);
    CHECK(omp_get_num_devices() > 0);
    start_background(keep_offloading);
    usleep(100000);
}

static bool is_forked;

// A child has the memory of its parent's other threads but not the threads, which looks like a
// leak.
int __lsan_is_turned_off(void) { // NOLINT(bugprone-reserved-identifier)
    return is_forked;
}

// On the CPU a child goes on working. A vendor's driver cannot, and Ferry says so.
static void use_in_child(ferry_queue *queue, int *cells) {
    is_forked = true;
    alarm(60);
    ferry_launch(queue, ferry_range(8), spin, cells, 1);
    if (!is_built_in(queue))
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_NO_DEVICE, "forked");
    else
        CHECK(ferry_wait(queue) == FERRY_OK && cells[7] == 7 * 31);
    ferry_queue *cpu = ferry_queue_open("cpu");
    int *own = zeroed_pinned(cpu, 8 * sizeof *own);
    ferry_launch(cpu, ferry_range(8), spin, own, 1);
    CHECK(ferry_wait(cpu) == FERRY_OK && own[7] == 7 * 31);
    exit(0);
}

static void fork_while_busy(void) {
    ferry_queue *queue = open_queue();
    int *cells = zeroed_pinned(queue, 8 * sizeof *cells);
#if __has_feature(thread_sanitizer)
    // Its pthread_once, unlike glibc's, never returns in a child that was forked during the call.
    run_both("first");
#endif
    pthread_t background = start_background(keep_launching);
    // A child may take seconds to get past the exit handlers of Intel's OpenCL runtime.
    for (int i = 0; i < (is_spirv(queue) ? 4 : 20); i++) {
        pid_t id = fork();
        if (id == 0)
            use_in_child(queue, cells);
        int status = -1;
        CHECK(waitpid(id, &status, 0) == id);
        if (status)
            fprintf(stderr, "child %d has the wait status %#x\n", i, status);
        CHECK(status == 0);
    }
    run_both("parent");
    if (is_spirv(queue)) {
        should_stop = true;
        CHECK(pthread_join(background, NULL) == 0);
    }
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "run"))
        run_both("main");
    if (has_role(argc, argv, "in flight"))
        leave_work_in_flight();
    if (has_role(argc, argv, "fork"))
        fork_while_busy();
    if (argc > 1)
        return 0;
    expect_child("run", SETTINGS("LIFETIME_TEST=all"), 0, "constructor main handler destructor");
    expect_child("run", SETTINGS("LIFETIME_TEST=only late"), 0, "main handler");
    expect_child("idle", SETTINGS("LIFETIME_TEST=only late"), 0, "handler");
    CHECK(*expect_child("in flight", NULL, 0, "") == 0);
    expect_child("fork", NULL, 0, "parent");
}
