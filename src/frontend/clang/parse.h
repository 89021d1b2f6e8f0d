// Builds the command lines of the runs of clang that read one source file.
#ifndef FERRY_FRONTEND_CLANG_PARSE_H
#define FERRY_FRONTEND_CLANG_PARSE_H

#include "frontend/clang/run.h"

typedef struct source {
    options *given;
    argument input;
    list flags; // the arguments that its languages add, before the user's
    bool is_cplusplus, is_preprocessed;
    bool has_added_types;     // a language has asked for debug information that the user has not
    span text;                // preprocessed for the host, once a language has needed it
    const char *rewritten[2]; // what the host pass and the device pass read in place of the input
    void *marked_pass; // what a language's `prepare` leaves for its `run_marked_pass`, or NULL
} source;

// Returns the file's name without its folder, and with another suffix.
const char *derived_name(arena *memory, const char *path, const char *suffix);

// Makes a pass read this preprocessed text instead, with warnings off. Empty text undoes that.
void use_rewritten_text(source *file, bool for_device, span text);

// Returns a copy that is typed as plain source, since -E prints nothing for a preprocessed file.
source as_text(const source *file);

// The first starts a command line for FOR_PARSE, FOR_REPARSE or FOR_DEVICE, and ask_* extend it.
list parse_command(const source *file, unsigned use);
void ask_for_inline_bodies(const source *file, list *command);
void ask_for_bitcode(const source *file, list *command);
list preprocess_command(const source *file, unsigned use);

// These end the process if clang fails.
span emit_bitcode(const source *file, list *command);
span preprocess(const source *file, unsigned use);

#endif
