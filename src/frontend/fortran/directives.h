// Rewrites the OpenMP directives that flang 22.1 miscompiles or refuses.
#ifndef FERRY_FRONTEND_FORTRAN_DIRECTIVES_H
#define FERRY_FRONTEND_FORTRAN_DIRECTIVES_H

#include "support/tool.h"

// Flang's device code evaluates a schedule's chunk size, and then drops the clause. So the device
// pass reads `ftell(-TAG) + (chunk)` for that size: an intrinsic that flang cannot fold and that
// devices lack. A chunk of 0 stands for none.
#define SCHEDULE_NOTE "_FortranAFtell"
typedef enum schedule_tag { TAG_THREADS = 1, TAG_RUNTIME, TAG_TEAMS, TAG_END } schedule_tag;

// Each line of the notes has a place, as `"path":line:column`, a blank, and perhaps one of these.
// The first is flang's warning, and the second precedes a string that flang has made
// `firstprivate`.
#define THREAD_LOOP_WARNING "Detected standalone OpenMP `loop` directive with thread binding"
#define STRING_NOTE "string "

// This goes before a `loop` construct that several threads run.
typedef struct prelude {
    size_t line;            // the index of the directive's first line
    const char *statements; // each ends with a newline
    const char *index;      // one that they assign
    bool is_in_team;        // all threads of a team reach the construct
    bool is_impossible;     // they would change the loop's bounds, or cannot stand there
} prelude;

// indices.c: takes the output of flang's preprocessor. The caller frees the list.
list plan_final_indices(arena *memory, const char *text);

typedef struct fortran_text {
    const char *text, *path;
    bool is_fixed;
    const char *notes; // from an earlier host pass, or NULL
    list preludes;
} fortran_text;

typedef struct rewriting {
    span text;           // empty if nothing needs to change; every line keeps its number and path
    const char *changes; // the new directives, without blanks
} rewriting;

rewriting rewrite_fortran_directives(arena *memory, const fortran_text *input, bool for_device);

#endif
