// Lets flang use an MPI that was built with gfortran, as those of distributions are.
//
// Flang cannot read its module `mpi`, and rejects Open MPI's mpif-sizeof.h. The library's routines
// need neither, so this makes a folder with a module that includes mpif.h, and an empty header.
#include "frontend/clang/run.h"
#include "frontend/fortran/flang.h"
#include "support/scratch.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

// Returns the first folder of -I that has the module, or NULL.
static const char *find_mpi(arena *memory, const list *command) {
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i];
        const char *folder = !starts_with(word, "-I") ? NULL
                             : word[2]                ? word + 2
                                                      : list_at(command, ++i);
        if (folder && access(arena_printf(memory, "%s/mpi.mod", folder), R_OK) == 0)
            return folder;
    }
    return NULL;
}

// Gfortran compresses a module, and breaks its lines anywhere. This returns the text without white
// space, which is empty for any other file.
static const char *read_module(arena *memory, const char *folder) {
    list command = {0};
    add_words(&command, "gzip", "-dc", arena_printf(memory, "%s/mpi.mod", folder));
    span text = clang_try(memory, &command).output;
    char *letters = arena_allocate(memory, text.size + 1, 1), *end = letters;
    for (size_t i = 0; i < text.size; i++)
        if (!isspace(text.data[i]))
            *end++ = (char)text.data[i];
    return letters;
}

// A program may name these after `only`. The module has 'name''module''label'1((PROCEDURE...) for
// each, and mpif.h declares the functions and the callbacks.
static void declare_subroutines(arena *memory, const char *module, buffer *source) {
    enum { QUOTES = 6 };
    for (const char *next = module; (next = strstr(next, "((PROCEDURE")); next++) {
        const char *start = next;
        for (int quotes = 0; quotes < QUOTES && start > module;)
            quotes += *--start == '\'';
        const char *name = arena_printf(memory, "%.*s", (int)strcspn(start + 1, "'"), start + 1);
        const char *line = arena_printf(memory, "external %s\n", name);
        if (starts_with(name + (*name == 'p'), "mpi_") && !strstr(name, "_fn") &&
            memmem(next, strcspn(next, ")"), "SUBROUTINE", strlen("SUBROUTINE")) &&
            !strstr(buffer_text(source), line))
            buffer_printf(source, "%s", line);
    }
}

static void build_module(arena *memory, const char *flang, const char *folder) {
    const char *header = arena_printf(memory, "%s/mpif.h", folder);
    const char *module = access(header, R_OK) == 0 ? read_module(memory, folder) : "";
    if (!starts_with(module, "GFORTRAN"))
        return;
    write_for_flang("mpif.h", arena_read_file(memory, header));
    write_for_flang("mpif-sizeof.h", text_span("\n"));
    SCOPED(buffer) source = {0};
    buffer_printf(&source, "module mpi\ninclude 'mpif.h'\n");
    declare_subroutines(memory, module, &source);
    buffer_printf(&source, "end module\n");
    scratch_exact_path("mpi.mod");
    list command = {0};
    add_words(&command, flang, "-fsyntax-only", "-w", "-I", scratch_folder(), "-I", folder,
              "-module-dir", scratch_folder(), write_scratch_file("mpi.f90", buffer_span(&source)));
    clang_run(&command);
}

void stand_in_for_mpi(arena *memory, const list *command) {
    static bool is_decided;
    const char *folder = is_decided ? NULL : find_mpi(memory, command);
    is_decided = true;
    if (folder)
        build_module(memory, command->items[0], folder);
}
