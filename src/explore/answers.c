// Answers the page's requests. A build stays for a while, so that each pane can ask for its code.
#include "explore/explore.h"
#include "support/process.h"

#include <stdatomic.h>
#include <string.h>

enum { KEPT_BUILDS = 16 };

static atomic_llong build_count;

json_t *answer_file(const job *work) {
    return read_source(work->own);
}

static outcome show(const job *work, const char *workspace, const list *options, const list *more) {
    SCOPED(list) command = {0};
    add_words(&command, work->own->ferry, "show", "--lines");
    list_add_all(&command, options);
    list_add_all(&command, more);
    list_add(&command, product_in(&work->asked->memory, workspace));
    outcome done = run_limited(&command, work->allowed);
    hide_workspace(work, workspace, &done.errors);
    return done;
}

// `ferry show --number` counts among the kernels that `--kernel` selects.
static json_t *describe_kernel(const json_t *earlier, const char *line, arena *memory) {
    json_t *name = text_value(text_span(line)), *other;
    size_t index, number = 1;
    json_array_foreach(earlier, index, other) number +=
        strstr(json_string_value(json_object_get(other, "name")), json_string_value(name)) != NULL;
    return json_pack("{so ss s[]}", "name", name, "number", arena_printf(memory, "%zu", number),
                     "arguments");
}

// In the text of `ferry show --list`, each kernel's name is followed by indented "NAME: TYPE".
static json_t *parse_kernels(const char *listing, arena *memory) {
    json_t *kernels = json_array(), *last = NULL;
    char *rest = arena_printf(memory, "%s", listing);
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *colon = strrchr(line, ':');
        if (*line && *line != ' ') {
            last = describe_kernel(kernels, line, memory);
            json_array_append_new(kernels, last);
        } else if (colon && colon[1]) {
            *colon = 0;
            json_array_append_new(json_object_get(last, "arguments"),
                                  json_pack("{so ss}", "name",
                                            text_value(text_span(line + strspn(line, " "))), "type",
                                            colon + strlen(": ")));
        }
    }
    return kernels;
}

static json_t *list_kernels(const job *work, const char *workspace, buffer *errors) {
    SCOPED(list) options = {0};
    list_add(&options, "--list");
    SCOPED(outcome) done = show(work, workspace, &options, &(list){0});
    buffer_append(errors, done.errors.data, done.errors.size);
    return parse_kernels(buffer_text(&done.output), &work->asked->memory);
}

json_t *answer_build(const job *work) {
    arena *memory = &work->asked->memory;
    if (work->asked->is_edited)
        remember_edits(work->asked);
    json_int_t number = ++build_count;
    remove_folder(workspace_path(memory, "build", number - KEPT_BUILDS));
    const char *workspace = workspace_path(memory, "build", number);
    SCOPED(outcome) done = build_in(work, workspace, false);
    json_t *kernels =
        done.has_succeeded ? list_kernels(work, workspace, &done.errors) : json_array();
    return json_pack("{sb so sI so}", "ok", done.has_succeeded, "errors",
                     text_value(buffer_span(&done.errors)), "number", number, "kernels", kernels);
}

static json_t *describe_code(const outcome *done, const buffer *obstacle) {
    return json_pack("{sb so so so}", "ok", done->has_succeeded, "output",
                     text_value(buffer_span(&done->output)), "errors",
                     text_value(buffer_span(&done->errors)), "obstacle",
                     text_value(buffer_span(obstacle)));
}

// A kernel that cannot be widened is shown as it is, together with the reason.
json_t *answer_show(const job *work) {
    question *asked = work->asked;
    const char *workspace = workspace_path(&asked->memory, "build", asked->build);
    if (!is_regular_file(product_in(&asked->memory, workspace)))
        return json_pack("{sb}", "isGone", true);
    SCOPED(outcome) wide = show(work, workspace, &asked->options, &asked->widening);
    if (wide.has_succeeded || !asked->widening.count)
        return describe_code(&wide, &(buffer){0});
    SCOPED(outcome) plain = show(work, workspace, &asked->options, &(list){0});
    return describe_code(&plain, plain.has_succeeded ? &wide.errors : &(buffer){0});
}

json_t *list_passes(const session *own) {
    SCOPED(list) command = {0};
    add_words(&command, own->ferry, "show", "--passes");
    SCOPED(outcome) done = run_limited(&command, (limits){seconds_now() + own->seconds, NO_CLIENT});
    return text_value(buffer_span(&done.output));
}
