#include "support/llvm_tools.h"

#include "support/command_line.h"
#include "support/process.h"
#include "support/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_SUFFIX "-" FERRY_LLVM_MAJOR

static void add_program(arena *memory, const char *folder, const char *name, list *found) {
    const char *path = arena_printf(memory, "%s/%s", folder, name);
    if (*folder && is_regular_file(path) && access(path, X_OK) == 0)
        list_add(found, path);
}

static void add_from_path(arena *memory, const char *name, list *found) {
    const char *folders = getenv("PATH");
    for (char *rest = arena_printf(memory, "%s", folders ? folders : ""); rest;)
        add_program(memory, strsep(&rest, ":"), name, found);
}

// The best comes first.
static list candidates(arena *memory, const char *name) {
    const char *const names[] = {arena_printf(memory, "%s" VERSION_SUFFIX, name), name};
    list found = {0};
    for (size_t i = 0; i < LENGTH(names); i++) {
        add_program(memory, installed_path(memory, "libexec/ferry-tools/bin"), names[i], &found);
        add_program(memory, installed_path(memory, "bin"), names[i], &found);
        add_from_path(memory, names[i], &found);
        add_program(memory, "/usr/bin", names[i], &found);
    }
    return arena_keep_list(memory, found);
}

const char *find_llvm_tool(arena *memory, const char *name) {
    list found = candidates(memory, name);
    return list_at(&found, 0);
}

// Returns the major version if that is a wrong one, or else 0. Asking takes as long as a small
// compile, so a name that has the version is believed. So is a wrapper that gives no answer.
static long wrong_version(const char *path) {
    int output = ends_with(path, VERSION_SUFFIX) ? -1 : memory_file((span){0});
    if (output < 0)
        return 0;
    pid_t child = process_start((const char *const[]){path, "-dumpversion", NULL},
                                (process_files){INHERITED, output, output});
    SCOPED(buffer) answer = {0};
    if (child > 0 && process_wait(child) == 0)
        memory_file_read(&answer, output);
    close(output);
    long version = strtol(buffer_text(&answer), NULL, 10);
    return version == strtol(FERRY_LLVM_MAJOR, NULL, 10) ? 0 : version;
}

static list named_program(arena *memory, const char *named) {
    list found = {0};
    if (!strchr(named, '/'))
        add_from_path(memory, named, &found);
    else if (is_regular_file(named) && access(named, X_OK) == 0)
        list_add(&found, named);
    return arena_keep_list(memory, found);
}

static const char *choose_compiler(arena *memory, const char *name, const char *setting_name) {
    const char *named = setting(setting_name, arena_allocate(memory, PATH_MAX, 1), PATH_MAX);
    list found = named ? named_program(memory, named) : candidates(memory, name);
    const char *problem = named ? arena_printf(memory, "there is none at '%s'", named)
                                : "there is none beside it or on the PATH";
    each_item(const char *, path, &found) {
        long version = wrong_version(path);
        if (!version)
            return path;
        if (path == found.items[0])
            problem = arena_printf(memory, "'%s' has version %ld", path, version);
    }
    die("Ferry needs %s " FERRY_LLVM_MAJOR ", and %s\n  Install the package %s" VERSION_SUFFIX
        " (on conda-forge, %s=" FERRY_LLVM_MAJOR "), or name the program in %s.",
        name, problem, name, name, setting_name);
}

// The choices last as long as the process, and are kept by the address of the name.
const char *require_llvm_compiler(const char *name, const char *setting_name) {
    static arena memory;
    static map chosen;
    if (!map_get(&chosen, name))
        map_put(&chosen, name, choose_compiler(&memory, name, setting_name));
    return map_get(&chosen, name);
}
