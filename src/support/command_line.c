#include "support/command_line.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *installed_folder(arena *memory, const char *name) {
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable)
        die("cannot find this executable: %s", strerror(errno));
    arena_keep(memory, executable);
    return arena_printf(memory, "%s/%s", dirname(dirname(executable)), name);
}

void add_word_array(list *words, const char *const *more) {
    while (*more)
        list_add(words, *more++);
}

bool take_value(const list *words, size_t *index, const char *name, const char **value) {
    const char *word = words->items[*index];
    if (!starts_with(word, name) || (word[strlen(name)] && word[strlen(name)] != '='))
        return false;
    *value = word[strlen(name)] ? word + strlen(name) + 1 : list_at(words, ++*index);
    if (!*value)
        die("'%s' needs a value after it", name);
    return true;
}

const char *source_family(const char *path) {
    static const char *const cplusplus[] = {".cc", ".cpp", ".cxx", ".c++", ".cp",
                                            ".C",  ".CC",  ".CPP", ".CXX", ".ii"};
    for (size_t i = 0; i < LENGTH(cplusplus); i++)
        if (ends_with(path, cplusplus[i]))
            return "c++";
    return ends_with(path, ".c") || ends_with(path, ".i") ? "c" : NULL;
}
