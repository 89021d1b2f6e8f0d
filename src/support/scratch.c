#include "support/scratch.h"

#include "support/settings.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct scratch_file {
    struct scratch_file *next;
    char path[];
} scratch_file;

// These are global, so that a signal handler can find them.
static char folder[PATH_MAX];
static scratch_file *volatile files;
static unsigned file_count;

void scratch_remove(void) {
    for (const scratch_file *file = files; file; file = file->next)
        unlink(file->path);
    rmdir(folder);
}

static void on_signal(int number) {
    scratch_remove();
    signal(number, SIG_DFL);
    raise(number);
}

const char *scratch_folder(void) {
    if (folder[0])
        return folder;
    char storage[PATH_MAX];
    const char *parent = setting("TMPDIR", storage, sizeof storage) ? storage : "/tmp";
    snprintf(folder, sizeof folder, "%s/ferry-XXXXXX", parent);
    if (!mkdtemp(folder))
        die("cannot create a temporary folder in '%s': %s", parent, strerror(errno));
    atexit(scratch_remove);
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < LENGTH(signals); i++)
        if (signal(signals[i], on_signal) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    return folder;
}

static const char *add_path(const char *prefix, const char *name) {
    size_t size = strlen(scratch_folder()) + strlen(prefix) + strlen(name) + sizeof "/";
    scratch_file *file = allocate(1, sizeof *file + size);
    snprintf(file->path, size, "%s/%s%s", folder, prefix, name);
    file->next = files;
    files = file;
    return file->path;
}

const char *scratch_exact_path(const char *name) {
    return add_path("", name);
}

const char *scratch_path(const char *name) {
    char prefix[sizeof "4294967295-"];
    snprintf(prefix, sizeof prefix, "%u-", file_count++);
    return add_path(prefix, name);
}

const char *write_scratch_file(const char *name, span contents) {
    const char *path = scratch_path(name);
    if (!write_file(path, contents))
        die("cannot write '%s': %s", path, strerror(errno));
    return path;
}
