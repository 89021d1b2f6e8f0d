// Starts `ferry explore`, which serves the page or saves it to a file.
#include "explore/explore.h"
#include "format/targets.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/settings.h"

#include <errno.h>
#include <ferry/runtime.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static session own;

// The workspaces hold files that scratch.c does not know of.
static void empty_scratch_folder(void) {
    remove_folder(scratch_folder());
}

static json_t *list_targets(void) {
    json_t *names = json_array();
    for (const target_info *const *next = target_infos; *next; next++)
        for (size_t i = 0; i < MAX_EXAMPLES && (*next)->examples[i]; i++)
            json_array_append_new(names, json_string((*next)->examples[i]));
    return names;
}

static json_t *list_devices(void) {
    json_t *names = json_array();
    for (size_t i = 0; i < ferry_device_count(); i++)
        json_array_append_new(names, json_string(ferry_device_at(i)->id));
    json_array_append_new(names, json_string("check"));
    return names;
}

// The path and the time of the start let a browser tell which of its drafts belongs to this page.
static json_t *describe_server(arena *memory) {
    char *path = realpath(own.path, NULL);
    return json_pack("{so sf so so so}", "path",
                     text_value(text_span(path ? arena_keep(memory, path) : own.path)), "session",
                     seconds_now(), "targets", list_targets(), "devices", list_devices(), "passes",
                     list_passes(&own));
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

static void make_token(void) {
    uint8_t secret[TOKEN_DIGITS];
    if (getentropy(secret, sizeof secret) != 0)
        die("cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        own.token[i] = "0123456789abcdef"[secret[i] % 16];
}

static void serve_until_stopped(arena *memory, const options *wanted) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    make_token();
    json_object_set_new(own.start, "server", describe_server(memory));
    const char *address =
        arena_printf(memory, "http://127.0.0.1:%u/?token=%s", serve(&own, wanted->port), own.token);
    printf("%s\nYour file is never changed. Press Ctrl+C to stop.\n", address);
    fflush(stdout);
    if (wanted->opens_browser && (has_setting("DISPLAY") || has_setting("WAYLAND_DISPLAY")))
        open_browser(memory, address);
    sigwait(&endings, &(int){0});
    stop_serving();
    hand_over_edits(&own);
}

static void open_session(arena *memory, const options *wanted) {
    const source_language *language = language_of(wanted->file);
    own = (session){.path = wanted->file,
                    .name = basename(arena_printf(memory, "%s", wanted->file)),
                    .folder = dirname(arena_printf(memory, "%s", wanted->file)),
                    .language = language,
                    .ferry = installed_path(memory, "bin/ferry"),
                    .driver = installed_path(memory, language->driver),
                    .seconds = wanted->seconds};
    own.start = read_source(&own);
    if (json_object_get(own.start, "problem"))
        die("%s", json_string_value(json_object_get(own.start, "problem")));
    json_object_update_new(
        own.start, json_pack("{so ss so}", "name", text_value(text_span(own.name)), "editorMode",
                             language->editor_mode, "settings", wanted->settings));
}

int main(int argc, char **argv) {
    static arena memory;
    SCOPED(list) words = {0};
    for (int i = 1; i < argc; i++)
        list_add(&words, argv[i]);
    options wanted = parse_options(&memory, &words);
    open_session(&memory, &wanted);
    scratch_folder();
    atexit(empty_scratch_folder);
    if (wanted.page)
        save_page(&own, wanted.page);
    else
        serve_until_stopped(&memory, &wanted);
    json_decref(own.start);
}
