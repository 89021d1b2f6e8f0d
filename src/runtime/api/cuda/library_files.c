#include "runtime/api/cuda/library_files.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// The error is that of the first name, unless a later file exists and fails to load.
static void *try_to_open(const char *name, bool is_first) {
    void *opened = dlopen(name, RTLD_LAZY);
    const char *problem = opened ? NULL : dlerror();
    if (problem && (is_first || !starts_with(problem, name)))
        set_error("%s", problem);
    return opened;
}

static void *open_in_toolkit(const target_info *target, const char *name) {
    static const char *const folders[] = {"lib64", "lib"};
    char relative[64], path[PATH_MAX];
    for (size_t i = 0; i < LENGTH(folders); i++) {
        snprintf(relative, sizeof relative, "%s/%s", folders[i], name);
        if (find_in_toolkit(target, relative, path))
            return try_to_open(path, true);
    }
    return NULL;
}

static void *open_by_names(const library_file *file, const device *user) {
    void *opened = NULL;
    size_t count = 0;
    for (; count < MAX_FILE_NAMES && file->names[count]; count++)
        opened = opened ? opened : dlopen(file->names[count], RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; i < count && !opened; i++)
        opened = try_to_open(file->names[i], i == 0);
    for (size_t i = 0; i < count && !opened; i++)
        opened = open_in_toolkit(user->target_info, file->names[i]);
    return opened;
}

// Threads that both open it get the same handle. It is never closed.
outcome file_open(library_file *file, const device *user) {
    if (file->opened)
        return DONE;
    char storage[PATH_MAX];
    const char *chosen = file->setting ? setting(file->setting, storage, sizeof storage) : NULL;
    void *opened = chosen ? try_to_open(chosen, true) : open_by_names(file, user);
    if (!opened)
        return fail(NO_LIBRARY, "%s needs a library that cannot be opened: %s\n  %s", user->id,
                    last_error(), file->advice);
    file->opened = opened;
    return DONE;
}

outcome file_find(library_file *file, const device *user, const char *name, const char *suffix,
                  any_function **found) {
    char symbol[96];
    void *address = NULL;
    LIBRARY_TRY(file_open(file, user));
    const int stem = (int)strcspn(name, "_");
    for (const char *end = suffix; end && !address; end = *end ? "" : NULL) {
        snprintf(symbol, sizeof symbol, "%s%.*s%s%s", file->prefix, stem, name, end, name + stem);
        address = dlsym(file->opened, symbol);
    }
    memcpy((void *)found, (const void *)&address, sizeof address);
    return address ? DONE
                   : fail(UNSUPPORTED, "the library of %s lacks %s\n  %s", user->id, symbol,
                          file->advice);
}
