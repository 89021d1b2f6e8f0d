// Opens the libraries that serve the routines, when they are first needed.
#ifndef FERRY_RUNTIME_API_CUDA_LIBRARY_FILES_H
#define FERRY_RUNTIME_API_CUDA_LIBRARY_FILES_H

#include "runtime/api/cuda/library_routines.h"

enum { MAX_FILE_NAMES = 3 };

typedef struct library_file {
    const char *prefix;                // of its symbols
    const char *names[MAX_FILE_NAMES]; // the preferred one first
    const char *advice;                // what to do if none is there
    const char *setting;               // optional: it may name another file
    void *_Atomic opened;
} library_file;

// Looks for the file in the process, then as the dynamic loader does, and then in the device's
// toolkit.
outcome file_open(library_file *file, const device *user);

// Opens the file too. The symbol has the file's prefix, and the suffix if there is such a symbol.
// That comes before any underscore of the name.
outcome file_find(library_file *file, const device *user, const char *name, const char *suffix,
                  any_function **found);

#endif
