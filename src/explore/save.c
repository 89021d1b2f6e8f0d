// Implements --save: asks what the page would ask, for each kernel, and writes it into the page.
#include "explore/explore.h"
#include "support/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void write_and_free(const char *path, buffer *contents) {
    if (contents->failed || !write_file(path, buffer_span(contents)))
        die("cannot write '%s': %s", path, strerror(errno));
    buffer_free(contents);
}

static const char *text_in(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

// Takes over the tree.
static json_t *ask(const session *own, json_t *(*answer)(const job *work), json_t *tree) {
    SCOPED(question) asked = {0};
    const char *problem = question_take(tree, &asked);
    if (problem)
        die("%s", problem);
    return answer(&(job){own, &asked, {seconds_now() + own->seconds, NO_CLIENT}});
}

// Returns those of the known values that the kernel reads.
static json_t *known_to(const json_t *kernel, const json_t *known) {
    json_t *own = json_object(), *argument;
    size_t index;
    if (json_object_get(known, "range"))
        json_object_set(own, "range", json_object_get(known, "range"));
    json_array_foreach(json_object_get(kernel, "arguments"), index, argument) {
        json_t *value = json_object_get(known, text_in(argument, "name"));
        if (value)
            json_object_set(own, text_in(argument, "name"), value);
    }
    return own;
}

static void require_known_names(const json_t *kernels, json_t *known) {
    json_t *used = json_object(), *next;
    size_t index;
    json_array_foreach(kernels, index, next) json_object_update_new(used, known_to(next, known));
    const char *name;
    json_object_foreach(known, name, next)
        if (!json_object_get(used, name))
            die("no kernel reads an argument called '%s'\n  `ferry show --list -g` names them.",
                name);
    json_decref(used);
}

// The page's paneQuestion() asks the same.
static json_t *pane_question(json_t *settings, const json_t *build, const json_t *kernel,
                             json_t *pane) {
    json_t *tree = json_pack("{ss}", "group", text_in(settings, "group"));
    if (!json_is_true(json_object_get(pane, "isGeneral"))) {
        json_object_update(tree, settings);
        json_object_set_new(tree, "known", known_to(kernel, json_object_get(settings, "known")));
    }
    json_object_update(tree, pane);
    json_object_update_new(tree, json_pack("{sO ss ss}", "build", json_object_get(build, "number"),
                                           "kernel", text_in(kernel, "name"), "number",
                                           text_in(kernel, "number")));
    return tree;
}

static json_t *show_kernel(const session *own, const json_t *build, const json_t *kernel) {
    json_t *settings = json_object_get(own->start, "settings"), *codes = json_array(), *pane;
    const char *shown = json_is_true(json_object_get(settings, "compare")) ? "pair" : "panes";
    size_t index;
    if (strstr(text_in(kernel, "name"), text_in(settings, "kernel")))
        json_array_foreach(json_object_get(settings, shown), index, pane) json_array_append_new(
            codes, ask(own, answer_show, pane_question(settings, build, kernel, pane)));
    return codes;
}

// A page may show why some targets fail, but must have code for one.
static void require_code(const json_t *build, const json_t *all_codes) {
    const json_t *last = build, *codes, *code;
    size_t kernel, pane;
    json_array_foreach(all_codes, kernel, codes) {
        json_array_foreach(codes, pane, code) {
            if (*text_in(code, "output"))
                return;
            last = code;
        }
    }
    fputs(text_in(last, "errors"), stderr);
    bool is_filtered = last == build && json_array_size(all_codes);
    die("there is no code to save%s", is_filtered ? ", since --kernel matches no kernel" : "");
}

void save_page(const session *own, const char *path) {
    protect_other_file(path, "<!", "page");
    json_t *settings = json_object_get(own->start, "settings"), *codes = json_array(), *kernel;
    json_t *build = ask(own, answer_build,
                        json_pack("{ss sO ss}", "source", text_in(own->start, "source"), "isLatin1",
                                  json_object_get(own->start, "isLatin1"), "flags",
                                  text_in(settings, "flags")));
    const json_t *kernels = json_object_get(build, "kernels");
    if (json_array_size(kernels))
        require_known_names(kernels, json_object_get(settings, "known"));
    size_t index;
    json_array_foreach(kernels, index, kernel)
        json_array_append_new(codes, show_kernel(own, build, kernel));
    require_code(build, codes);
    json_object_set_new(own->start, "saved", json_pack("{so so}", "build", build, "codes", codes));
    buffer page = {0};
    write_page(own->start, &page);
    write_and_free(path, &page);
}
