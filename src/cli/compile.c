// `ferry compile` is the JIT's child process. It gives each order to a worker, and writes a reply
// for each to the standard output. The first order is its standard input. The others come from the
// standard output, which is a socket.
//
// A debugger stops libferry's threads until this process has ended. So it needs nothing from them
// for its first order, and ends by itself when it is idle.
#include "cli/commands.h"
#include "compiler/compiler.h"
#include "compiler/worker.h"
#include "format/batch.h"
#include "support/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10, TICK_MILLISECONDS = 10 };

static const double idle_seconds = 0.1, sample_seconds = 0.02, starved_share = 1. / 3;

typedef enum task_state {
    TASK_HELD, // a repeat whose first worker is getting on well enough
    TASK_DUE,
    TASK_RUNNING,
    TASK_OVER,
} task_state;

typedef struct task {
    buffer bytes;
    order given;
    task_state state;
    job work;
    double sampled, used; // if held: a time, and the processor time of the first worker by then
} task;

static void compile_order(void *unused, span input, buffer *output) {
    (void)unused;
    order given;
    if (order_read(&input, &given))
        die("out of memory");
    compile_image(&given.wanted, output);
    order_free(&given);
}

static worker_pool workers = {.run = compile_order};

// The order points into the task's own copy of its bytes.
static const char *add_task(list *tasks, span *unread) {
    size_t size;
    if (!container_is_whole(*unread, &size))
        return order_read(unread, &(order){0});
    task *added = allocate(1, sizeof *added);
    buffer_append(&added->bytes, unread->data, size);
    *unread = (span){unread->data + size, unread->size - size};
    span own = buffer_span(&added->bytes);
    const char *problem = added->bytes.failed ? "out of memory" : order_read(&own, &added->given);
    if (problem)
        die("cannot read the request: %s", problem);
    added->state = added->given.purpose == ORDER_FIRST ? TASK_DUE : TASK_HELD;
    added->work =
        (job){&added->given.wanted, buffer_span(&added->bytes), .niceness = added->given.niceness};
    list_add(tasks, added);
    return NULL;
}

// Leaves an order that has not arrived in full.
static void take_orders(list *tasks, buffer *unread) {
    span rest = buffer_span(unread);
    const char *problem = NULL;
    while (!problem)
        problem = add_task(tasks, &rest);
    if (problem != container_cut_short)
        die("cannot read the request: %s", problem);
    if (rest.size < unread->size)
        memmove(unread->data, rest.data, unread->size = rest.size);
}

// Returns false at the end of the input.
static bool receive(list *tasks, buffer *unread) {
    static uint8_t chunk[READ_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(STDOUT_FILENO, chunk, sizeof chunk));
    buffer_append(unread, chunk, count > 0 ? (size_t)count : 0);
    if (unread->failed)
        die("out of memory");
    take_orders(tasks, unread);
    return count > 0;
}

// Returns another task of the same order that is to run or running, or NULL.
static const task *find_rival(const list *tasks, const task *held) {
    const task *found = NULL;
    each_item(const task *, other, tasks)
        if (other->given.number == held->given.number &&
            (other->state == TASK_DUE || other->state == TASK_RUNNING))
            found = other;
    return found;
}

static double processor_seconds(const worker *process) {
    clockid_t clock;
    struct timespec used = {0};
    if (process && clock_getcpuclockid(process->id, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

// A process cannot take back its niceness. So if a nice worker starves while a launch waits for it,
// a second one races it.
static task_state review_held(task *held, const task *rival) {
    double now = seconds_now(), elapsed = now - held->sampled;
    if (!rival || elapsed < sample_seconds)
        return rival ? TASK_HELD : TASK_OVER;
    double used = processor_seconds(rival->work.worker);
    bool starves = held->sampled > 0 && used - held->used < starved_share * elapsed;
    held->sampled = now;
    held->used = used;
    return starves ? TASK_DUE : TASK_HELD;
}

// Replies to an order, and ends all that work on it.
static void conclude(const list *tasks, const reply *answer) {
    SCOPED(buffer) bytes = {0};
    reply_write(answer, &bytes);
    if (bytes.failed || !write_all(STDOUT_FILENO, buffer_span(&bytes)))
        die("cannot write the output: %s", strerror(errno));
    each_item(task *, other, tasks) {
        if (other->given.number != answer->number)
            continue;
        if (other->work.worker)
            job_cancel(&workers, &other->work);
        other->state = TASK_OVER;
    }
}

// A task stays due while the system has no process or file to spare.
static void start_tasks(const list *tasks) {
    bool has_process = false, is_stuck = false;
    each_item(task *, next, tasks) {
        if (next->state == TASK_HELD && next->given.purpose == ORDER_WITHDRAWAL)
            conclude(tasks, &(reply){next->given.number, .has_failed = true});
        if (next->state == TASK_HELD)
            next->state = review_held(next, find_rival(tasks, next));
        if (next->state == TASK_DUE && job_start(&workers, &next->work))
            next->state = TASK_RUNNING;
        is_stuck |= next->state == TASK_DUE;
        has_process |= next->state == TASK_RUNNING;
    }
    if (is_stuck && !has_process && !workers.unused.count)
        die("cannot start a process: %s", strerror(errno));
    if (is_stuck)
        worker_pool_drain(&workers, false);
}

static void finish(const list *tasks, task *ended) {
    job *work = &ended->work;
    job_collect(&workers, work);
    conclude(tasks, &(reply){ended->given.number, work->has_failed,
                             buffer_span(work->has_failed ? &work->messages : &work->output)});
}

static void remove_ended(list *tasks) {
    list left = {0};
    each_item(task *, next, tasks) {
        if (next->state != TASK_OVER) {
            list_add(&left, next);
            continue;
        }
        job_free(&next->work);
        order_free(&next->given);
        buffer_free(&next->bytes);
        free(next);
    }
    list_free(tasks);
    *tasks = left;
}

// Waits for one tick at most, and replies for the workers that have finished. Returns whether there
// is input.
static bool await_events(const list *tasks) {
    struct pollfd *files = allocate(tasks->count + 1, sizeof *files);
    for (size_t i = 0; i < tasks->count; i++) {
        const task *next = tasks->items[i];
        files[i] = (struct pollfd){next->state == TASK_RUNNING ? next->work.worker->socket : -1,
                                   POLLIN, 0};
    }
    files[tasks->count] = (struct pollfd){STDOUT_FILENO, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(files, tasks->count + 1, TICK_MILLISECONDS)) < 0)
        die("cannot wait for the compiler: %s", strerror(errno));
    for (size_t i = 0; i < tasks->count; i++)
        if (files[i].revents && ((task *)tasks->items[i])->state == TASK_RUNNING)
            finish(tasks, tasks->items[i]);
    bool has_input = files[tasks->count].revents;
    free(files);
    return has_input;
}

// This does not wait for the workers, since a nice process may be slow to end.
static bool has_finished(const list *tasks, double busy) {
    return !tasks->count && seconds_now() > busy + idle_seconds &&
           worker_pool_drain(&workers, false);
}

// The workers that are left end with this process.
void command_compile(const list *words) {
    if (words->count || isatty(STDIN_FILENO))
        die("'ferry compile' is for libferry to run\n  Build programs with ferry-cc.");
    static list tasks;
    SCOPED(buffer) first = {0}, unread = {0};
    if (!buffer_read(&first, STDIN_FILENO))
        die("cannot read the request: %s", strerror(errno));
    const char *problem = add_task(&tasks, &(span){first.data, first.size});
    if (problem)
        die("cannot read the request: %s", problem);
    for (double busy = 0; !has_finished(&tasks, busy);) {
        start_tasks(&tasks);
        if (await_events(&tasks) && !receive(&tasks, &unread))
            break;
        busy = tasks.count ? seconds_now() : busy;
        remove_ended(&tasks);
    }
}
