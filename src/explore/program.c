// Builds and runs the page's program, and hands on its output as that arrives.
#include "explore/explore.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct program {
    arena memory;
    const char *workspace;
    child process;
    buffer ready; // the part of the stream that is being sent
    size_t sent_bytes;
    bool has_ended;
};

static atomic_llong run_count;

// Line buffering shows the output at once, and keeps that of a program that crashes.
static child launch(const job *work, const char *workspace) {
    question *asked = work->asked;
    SCOPED(list) command = {0};
    add_words(&command, "env", arena_printf(&asked->memory, "FERRY_DEVICE=%s", asked->device),
              "stdbuf", "-oL", product_in(&asked->memory, workspace));
    list_add_all(&command, &asked->arguments);
    return child_start(&command, work->allowed, true);
}

static child failed_build(outcome built) {
    child none = {.id = -1, .pipes = {{.fd = -1}, {.fd = -1}}, .done.output = built.errors};
    buffer_printf(&none.done.errors, "It did not build.");
    buffer_free(&built.output);
    return none;
}

program *program_start(const job *work) {
    program *running = allocate(1, sizeof *running);
    running->workspace = workspace_path(&running->memory, "run", ++run_count);
    outcome built = build_in(work, running->workspace, true);
    running->process = built.has_succeeded ? launch(work, running->workspace) : failed_build(built);
    if (built.has_succeeded)
        outcome_free(&built);
    return running;
}

static void append_ending(program *running) {
    outcome *done = &running->process.done;
    if (!done->errors.size)
        buffer_printf(&done->errors, "It ended with status %d.", done->exit_status);
    json_t *ending = json_pack("{sb so}", "ok", done->has_succeeded, "text",
                               text_value(buffer_span(&done->errors)));
    const char *text = arena_keep(&running->memory, json_dumps(ending, 0));
    buffer_printf(&running->ready, "%c%s", 0, text);
    json_decref(ending);
}

static void refill(program *running) {
    running->has_ended = !child_advance(&running->process);
    buffer_free(&running->ready);
    running->ready = running->process.done.output;
    running->process.done.output = (buffer){0};
    running->sent_bytes = 0;
    for (size_t i = 0; i < running->ready.size; i++)
        if (!running->ready.data[i])
            running->ready.data[i] = ' ';
    if (running->has_ended)
        append_ending(running);
}

size_t program_read(program *running, char *bytes, size_t room) {
    while (running->sent_bytes == running->ready.size && !running->has_ended)
        refill(running);
    size_t count = smaller(room, running->ready.size - running->sent_bytes);
    if (count)
        memcpy(bytes, running->ready.data + running->sent_bytes, count);
    running->sent_bytes += count;
    return count;
}

void program_free(program *running) {
    child_free(&running->process);
    remove_folder(running->workspace);
    buffer_free(&running->ready);
    arena_free(&running->memory);
    free(running);
}
