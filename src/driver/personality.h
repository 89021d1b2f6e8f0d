// Says how the driver behaves under each name that it can be run by.
#ifndef FERRY_DRIVER_PERSONALITY_H
#define FERRY_DRIVER_PERSONALITY_H

#include <stdbool.h>

// The lists are words with spaces between them, or NULL.
typedef struct personality {
    const char *follows; // the other compiler's release, which builds look for in --version
    bool is_cplusplus, is_fortran;
    bool optimizes;            // -O2 is the default, unless -g is given
    bool finds_onemkl;         // its headers need no flag, as after oneAPI's setvars.sh
    const char *implied_flags; // these come before the user's
    const char *libraries;     // a link ends with those of these that it needs
    const char *cuda_type;     // for nvcc and hipcc, the language that they are for
} personality;

// Returns false if a program of this name is no compiler.
bool personality_named(const char *program, personality *found);

#endif
