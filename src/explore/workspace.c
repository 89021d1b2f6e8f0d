// Builds a copy of the page's source in a temporary folder.
#include "explore/explore.h"
#include "support/scratch.h"
#include "support/words.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *workspace_path(arena *memory, const char *kind, json_int_t number) {
    return arena_printf(memory, "%s/%s-%lld/", scratch_folder(), kind, (long long)number);
}

const char *product_in(arena *memory, const char *workspace) {
    return arena_printf(memory, "%sproduct.out", workspace);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_folder(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

// This makes messages and line tables name the user's file. Clang numbers target regions by it only
// if that path exists. Flang reads no escapes in it, so a Fortran copy has the file's name instead.
static void add_line_directive(const session *own, buffer *text) {
    buffer_printf(text, "#line 1 \"");
    for (const char *letter = own->path; *letter; letter++)
        buffer_printf(text, "\\%03o", (unsigned char)*letter);
    buffer_printf(text, "\"\n");
}

static bool write_copy(const job *work, const char *path) {
    SCOPED(buffer) text = {0};
    if (!work->own->language->is_fortran)
        add_line_directive(work->own, &text);
    span source = without_byte_order_mark(work->asked->source);
    buffer_append(&text, source.data, source.size);
    return !text.failed && write_file(path, buffer_span(&text));
}

static const char *copy_path(const job *work, const char *workspace) {
    const char *suffix = work->own->language->copy_suffix;
    return arena_printf(&work->asked->memory, "%s%s%s", workspace,
                        suffix ? "source" : work->own->name, suffix ? suffix : "");
}

// The compiler's own temporary files lie in the workspace, since it may be killed. Debug
// information gives the names of what a lambda has captured.
static list build_command(const job *work, const char *workspace, bool links) {
    const session *own = work->own;
    arena *memory = &work->asked->memory;
    list command = {0};
    add_words(&command, "env", arena_printf(memory, "TMPDIR=%s", workspace), own->driver, "-O3",
              "-fopenmp", own->language->flag);
    if (own->language->is_fortran)
        add_words(&command, "-I", own->folder, "-J", workspace);
    else
        add_words(&command, "-fno-color-diagnostics", "-iquote", own->folder, links ? NULL : "-g");
    list_add(&command, copy_path(work, workspace));
    list_add_all(&command, &work->asked->flags);
    add_words(&command, links ? "-lm" : "-c", "-fno-lto", "-o", product_in(memory, workspace));
    return command;
}

static void replace_all(buffer *text, const char *old, const char *new) {
    buffer changed = {0};
    const char *rest = buffer_text(text);
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        buffer_printf(&changed, "%.*s%s", (int)(found - rest), rest, new);
    buffer_printf(&changed, "%s", rest);
    buffer_free(text);
    *text = changed;
}

void hide_workspace(const job *work, const char *workspace, buffer *text) {
    char *here = getcwd(NULL, 0);
    // Flang gives a path below the current folder as a relative one.
    if (here && starts_with(workspace, here))
        replace_all(text, arena_printf(&work->asked->memory, ".%s", workspace + strlen(here)),
                    workspace);
    free(here);
    replace_all(text, product_in(&work->asked->memory, workspace), work->own->name);
    replace_all(text, copy_path(work, workspace), work->own->name);
}

outcome build_in(const job *work, const char *workspace, bool links) {
    if (mkdir(workspace, S_IRWXU) != 0 || !write_copy(work, copy_path(work, workspace))) {
        outcome failed = {0};
        buffer_printf(&failed.errors, "Cannot write to '%s': %s\n", workspace, strerror(errno));
        return failed;
    }
    SCOPED(list) command = build_command(work, workspace, links);
    outcome done = run_limited(&command, work->allowed);
    hide_workspace(work, workspace, &done.errors);
    return done;
}
