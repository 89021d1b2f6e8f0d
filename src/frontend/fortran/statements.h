// Reads the output of flang's preprocessor as a tree of statements, and searches their text.
#ifndef FERRY_FRONTEND_FORTRAN_STATEMENTS_H
#define FERRY_FRONTEND_FORTRAN_STATEMENTS_H

#include "support/tool.h"

typedef enum construct_kind {
    NO_CONSTRUCT,
    BLOCK_CONSTRUCT,
    LOOP_CONSTRUCT,
    GENERIC_LOOP, // `loop`, perhaps combined
} construct_kind;

// A statement that starts a procedure, a loop, a `block`, or one of OpenMP's constructs that can
// make a variable private, is the parent of those within it.
typedef struct statement {
    const char *text;      // in lower case, without its label, and with blanks only between words
    const char *directive; // what follows `!$omp`, or NULL
    construct_kind kind;
    const char *index, *bounds; // of a counted `do`, or NULL
    unsigned long last_label;   // of a `do` that names one
    bool is_procedure;          // or a main program
    size_t line;                // the index of its first line
    size_t number, end;         // its own index, and that after its last descendant
    struct statement *parent;
} statement;

// The first is the root, which stands for a main program without a `program` statement.
list read_statements(arena *memory, const char *text);

// Returns what follows the next mention of a name, other than as a component, or NULL.
const char *after_name(const char *text, const char *from, const char *name);
bool mentions(const char *text, const char *name);

// Returns the first of these characters outside further parentheses, or the end of the text.
const char *find_outside(const char *text, const char *wanted);

#endif
