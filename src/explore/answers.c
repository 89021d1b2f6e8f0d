// Answers the page's requests, by building its source in a temporary folder.
#include "explore/explore.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/system.h"
#include "support/words.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct workspace {
    const session *own;
    question *asked;
    const char *source, *product;
    double deadline;
} workspace;

json_t *text_value(span text) {
    iconv_t checker = iconv_open("UTF-8", "UTF-8");
    char *clean = allocate(text.size + 1, 1), *from = (char *)(uintptr_t)text.data, *to = clean;
    size_t left = text.size, room = text.size;
    for (; left && iconv(checker, &from, &left, &to, &room) == (size_t)-1; from++, left--, room--)
        *to++ = '?';
    iconv_close(checker);
    json_t *value = json_stringn_nocheck(clean, (size_t)(to - clean));
    free(clean);
    return value;
}

// Each thread has its own files.
static workspace open_workspace(const session *own, question *asked) {
    arena *memory = &asked->memory;
    const char *stem = arena_printf(memory, "%s/%d", scratch_folder(), thread_id());
    const char *suffix = file_suffix(own->name);
    if (!match_word(suffix, ".cu .hip"))
        suffix = own->is_cplusplus ? ".cpp" : ".c";
    return (workspace){own, asked, arena_printf(memory, "%s%s", stem, suffix),
                       arena_printf(memory, "%s.out", stem), seconds_now() + own->seconds};
}

static void workspace_free(const workspace *place) {
    unlink(place->source);
    unlink(place->product);
}

// The #line directive makes messages and line tables name the user's file, not this copy.
static bool write_source(const workspace *place) {
    SCOPED(buffer) text = {0};
    buffer_printf(&text, "#line 1 \"");
    for (const char *letter = place->own->name; *letter; letter++)
        buffer_printf(&text, "\\%03o", (unsigned char)*letter);
    buffer_printf(&text, "\"\n");
    buffer_append(&text, place->asked->source.data, place->asked->source.size);
    return !text.failed && write_file(place->source, buffer_span(&text));
}

// Builds with the same flags as `ferry run` and `ferry show`.
static outcome build(const workspace *place, bool links) {
    const session *own = place->own;
    if (!write_source(place)) {
        outcome failed = {0};
        buffer_printf(&failed.errors, "Cannot write '%s': %s\n", place->source, strerror(errno));
        return failed;
    }
    SCOPED(list) command = {0};
    add_words(&command, own->driver, "-O3", "-fopenmp", own->is_cplusplus ? "-fsycl" : "-fno-sycl",
              "-fno-color-diagnostics", "-iquote", own->folder, place->source);
    list_add_all(&command, &place->asked->flags);
    add_words(&command, links ? "-lm" : "-c", "-fno-lto", "-o", place->product);
    return run_limited(&command, place->deadline);
}

static json_t *as_answer(outcome done) {
    json_t *answer = json_pack("{sb so so}", "ok", done.has_succeeded, "output",
                               text_value(buffer_span(&done.output)), "errors",
                               text_value(buffer_span(&done.errors)));
    outcome_free(&done);
    return answer;
}

// Replaces the temporary object's path in the errors by the name of the user's source.
static void name_the_source(const workspace *place, buffer *errors) {
    const char *text = buffer_text(errors), *object = strstr(text, place->product);
    if (!object)
        return;
    buffer renamed = {0};
    buffer_printf(&renamed, "%.*s%s%s", (int)(object - text), text, place->own->name,
                  object + strlen(place->product));
    buffer_free(errors);
    *errors = renamed;
}

static json_t *show(const workspace *place, const pane *wanted, const list *options) {
    SCOPED(list) command = {0};
    add_words(&command, place->own->ferry, "show", "--lines", "--target", wanted->target,
              wanted->option, wanted->value);
    list_add_all(&command, options);
    list_add(&command, place->product);
    outcome done = run_limited(&command, place->deadline);
    name_the_source(place, &done.errors);
    return as_answer(done);
}

json_t *answer_compile(const session *own, question *asked) {
    SCOPED(workspace) place = open_workspace(own, asked);
    outcome built = build(&place, false);
    bool is_built = built.has_succeeded;
    json_t *panes = json_array();
    json_t *answer = json_pack("{so so}", "build", as_answer(built), "panes", panes);
    for (size_t i = 0; is_built && i < asked->pane_count; i++)
        json_array_append_new(panes, show(&place, &asked->panes[i], &asked->options));
    if (is_built)
        json_object_set_new(answer, "arguments",
                            show(&place, &(pane){"cpu", "--list", NULL}, &(list){0}));
    return answer;
}

json_t *answer_run(const session *own, question *asked) {
    SCOPED(workspace) place = open_workspace(own, asked);
    outcome done = build(&place, true);
    if (done.has_succeeded) {
        outcome_free(&done);
        SCOPED(list) command = {0};
        // Line buffering keeps the output of a program that crashes.
        add_words(&command, "env", arena_printf(&asked->memory, "FERRY_DEVICE=%s", asked->device),
                  "stdbuf", "-oL", place.product);
        list_add_all(&command, &asked->arguments);
        done = run_limited(&command, place.deadline);
        if (done.exit_status)
            buffer_printf(&done.errors, "It ended with status %d.\n", done.exit_status);
    }
    return as_answer(done);
}

json_t *list_passes(const session *own) {
    SCOPED(list) command = {0};
    add_words(&command, own->ferry, "show", "--passes");
    SCOPED(outcome) done = run_limited(&command, seconds_now() + own->seconds);
    return text_value(buffer_span(&done.output));
}
