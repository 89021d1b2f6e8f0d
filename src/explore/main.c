// Parses the options of `ferry explore`, and then serves the page or saves it to a file.
#include "explore/explore.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/settings.h"
#include "support/words.h"

#include <errno.h>
#include <ferry/runtime.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MAX_SECONDS = 86400, MAX_PORT = 65535 };

typedef struct options {
    const char *file, *targets, *page;
    unsigned port, seconds;
    bool opens_browser;
    buffer flags;
} options;

static session own;

static unsigned require_number(const char *text, unsigned most) {
    uint64_t number;
    if (!parse_number(text, most, &number))
        die("'%s' is not a number from 1 to %u", text, most);
    return (unsigned)number;
}

static options parse_options(arena *memory, const list *words) {
    static const char editable[] =
        ".c .i .cc .ii .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ccm .cppm .cxxm .c++m .cu .hip";
    options wanted = {.seconds = DEFAULT_SECONDS, .opens_browser = true};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *value;
        if (take_value(words, &i, "--port", &value))
            wanted.port = require_number(value, MAX_PORT);
        else if (take_value(words, &i, "--time-limit", &value))
            wanted.seconds = require_number(value, MAX_SECONDS);
        else if (strcmp(word, "--no-browser") == 0)
            wanted.opens_browser = false;
        else if (!wanted.file && *word != '-' && match_word(file_suffix(word), editable))
            wanted.file = word;
        else if (take_value(words, &i, "--target", &value))
            wanted.targets = join_targets(memory, wanted.targets, value);
        else if (take_value(words, &i, "--save", &value))
            wanted.page = value;
        else if (word[strcspn(word, " \t\n'\"\\")])
            append_quoted(&wanted.flags, word);
        else
            buffer_printf(&wanted.flags, "%s ", word);
    }
    if (!wanted.file)
        die("'ferry explore' needs a C, C++, CUDA or HIP source\n  `ferry show` reads objects and "
            "binaries.");
    return wanted;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

// The user's flags can make clang leave files in the folder that scratch.c does not know of.
static void empty_scratch_folder(void) {
    enum { OPEN_FOLDERS = 8 };
    nftw(scratch_folder(), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static json_t *first_question(arena *memory, const options *wanted) {
    span source = without_byte_order_mark(arena_read_file(memory, wanted->file));
    if (source.size > MAX_REQUEST_BYTES / 2)
        die("'%s' is larger than the explorer's limit of 1 MiB", wanted->file);
    if (memchr(source.data, 0, source.size))
        die("'%s' has zero bytes: is it in UTF-16? Save it as UTF-8.", wanted->file);
    json_t *panes = json_array();
    list targets = split_targets(memory, wanted->targets ? wanted->targets : "sm_90,gfx942,cpu");
    each_item(const char *, name, &targets)
        json_array_append_new(panes, json_pack("{ss ss}", "target", name, "view", "assembly"));
    return json_pack("{so so so}", "source", text_value(source), "flags",
                     text_value(buffer_span(&wanted->flags)), "panes", panes);
}

static json_t *list_devices(void) {
    json_t *names = json_array();
    for (size_t i = 0; i < ferry_device_count(); i++)
        json_array_append_new(names, json_string(ferry_device_at(i)->id));
    json_array_append_new(names, json_string("check"));
    return names;
}

static void write_and_free(const char *path, buffer *contents) {
    if (contents->failed || !write_file(path, buffer_span(contents)))
        die("cannot write '%s': %s", path, strerror(errno));
    buffer_free(contents);
}

// A page may show why some targets fail, but must have code for one.
static void require_code(const json_t *answer) {
    const json_t *panes = json_object_get(answer, "panes"),
                 *last = json_object_get(answer, "build");
    for (size_t i = 0; i < json_array_size(panes); i++) {
        last = json_array_get(panes, i);
        if (json_string_length(json_object_get(last, "output")))
            return;
    }
    fputs(json_string_value(json_object_get(last, "errors")), stderr);
    die("there is no code to save");
}

static void save_page(arena *memory, const char *path) {
    protect_other_file(path, "<!", "page");
    const char *text = arena_keep(memory, json_dumps(json_object_get(own.start, "question"), 0));
    SCOPED(question) asked = {0};
    const char *problem = question_read(text_span(text), &asked);
    if (problem)
        die("%s", problem);
    json_object_set_new(own.start, "answer", answer_compile(&own, &asked));
    require_code(json_object_get(own.start, "answer"));
    buffer page = {0};
    write_page(own.start, &page);
    write_and_free(path, &page);
}

// Other users can read a command line, so the token goes through a file in a private folder.
static void open_browser(arena *memory, const char *address) {
    const char *path = arena_printf(memory, "%s/open.html", scratch_folder());
    buffer page = {0};
    buffer_printf(&page, "<!DOCTYPE html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n",
                  address);
    write_and_free(path, &page);
    process_start_group((const char *const[]){"xdg-open", path, NULL},
                        (process_files){INHERITED, INHERITED, INHERITED});
}

static void serve_until_stopped(arena *memory, const options *wanted) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    uint8_t secret[TOKEN_DIGITS];
    if (getentropy(secret, sizeof secret) != 0)
        die("cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        own.token[i] = "0123456789abcdef"[secret[i] % 16];
    json_object_set_new(own.start, "devices", list_devices());
    json_object_set_new(own.start, "passes", list_passes(&own));
    const char *address =
        arena_printf(memory, "http://127.0.0.1:%u/?token=%s", serve(&own, wanted->port), own.token);
    printf("%s\nEdits stay in the page. Press Ctrl+C to stop.\n", address);
    fflush(stdout);
    if (wanted->opens_browser && (has_setting("DISPLAY") || has_setting("WAYLAND_DISPLAY")))
        open_browser(memory, address);
    sigwait(&endings, &(int){0});
    stop_serving();
}

int main(int argc, char **argv) {
    static arena memory;
    SCOPED(list) words = {0};
    for (int i = 1; i < argc; i++)
        list_add(&words, argv[i]);
    options wanted = parse_options(&memory, &words);
    own = (session){.name = basename(arena_printf(&memory, "%s", wanted.file)),
                    .folder = dirname(arena_printf(&memory, "%s", wanted.file)),
                    .ferry = installed_path(&memory, "bin/ferry"),
                    .is_cplusplus = !match_word(file_suffix(wanted.file), ".c .i"),
                    .seconds = wanted.seconds};
    own.driver = installed_path(&memory, own.is_cplusplus ? "bin/ferry-c++" : "bin/ferry-cc");
    own.start = json_pack("{so sb so}", "name", text_value(text_span(own.name)), "isCplusplus",
                          own.is_cplusplus, "question", first_question(&memory, &wanted));
    scratch_folder();
    atexit(empty_scratch_folder);
    if (wanted.page)
        save_page(&memory, wanted.page);
    else
        serve_until_stopped(&memory, &wanted);
    json_decref(own.start);
    buffer_free(&wanted.flags);
}
