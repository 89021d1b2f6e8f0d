#include "driver/site_libraries.h"

#include "format/hosts.h"
#include "frontend/clang/run.h"
#include "frontend/fortran/flang.h"
#include "frontend/languages.h"
#include "support/words.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static bool exists(arena *memory, const char *folder, const char *name) {
    return access(arena_printf(memory, "%s/%s", folder, name), F_OK) == 0;
}

// conda-forge's clang links against a glibc of its own, in a sysroot, and sees none of the
// machine's libraries. This returns its environment, or NULL for any other clang or sysroot.
static const char *conda_prefix(options *given, const list *command) {
    char *clang = realpath(command->items[0], NULL);
    const char *prefix = clang ? dirname(dirname(arena_keep(&given->memory, clang))) : NULL;
    return prefix && exists(&given->memory, prefix, "conda-meta") && program_host == OWN_HOST &&
                   !options_have(given, "--sysroot* -r -nostdlib")
               ? prefix
               : NULL;
}

// The sysroot's start-up files need its own libc, even if -L names the folder of the machine's.
// A library such as the site's MPI needs others that the linker cannot see, and symbols of a newer
// glibc. The dynamic loader has both.
void prefer_own_libc(options *given, list *command) {
    if (conda_prefix(given, command))
        add_words(command, "-L=/usr/lib64", "-Wl,--allow-shlib-undefined");
}

// Unlike a plain -L, this comes after the folders that clang adds.
static void search_last(arena *memory, const char *folder, list *command) {
    add_words(command, "-Xlinker", arena_printf(memory, "-L%s", folder));
}

static bool links_fortran(const options *given) {
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input && source_type_of(entry)->is_fortran)
            return true;
    return given->is_fortran;
}

// Flang shows where its runtime is only by the folders of a link.
static void add_flang_folder(options *given, list *command) {
    arena *memory = &given->memory;
    list query = flang_command(given, FOR_FLANG);
    add_words(&query, "-###", "-lm");
    SCOPED(list) words = {0};
    split_words(memory, clang_try(memory, &query).errors, &words);
    each_item(const char *, word, &words) {
        const char *folder = match_word(word, "-L*");
        if (folder && (exists(memory, folder, "libflang_rt.runtime.a") ||
                       exists(memory, folder, "libflang_rt.runtime.so"))) {
            search_last(memory, folder, command);
            return;
        }
    }
}

void add_site_folders(options *given, list *command) {
    arena *memory = &given->memory;
    const char *prefix = conda_prefix(given, command);
    if (prefix)
        search_last(memory, arena_printf(memory, "%s/lib", prefix), command);
    if (links_fortran(given))
        add_flang_folder(given, command);
    if (prefix)
        add_words(command, "-Wl,-L/usr/lib/" OWN_HOST_NAME "-linux-gnu,-L/usr/lib64");
}
