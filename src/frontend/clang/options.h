// Holds a parsed `cc` command line, in which each flag says which runs of clang need it.
#ifndef FERRY_FRONTEND_CLANG_OPTIONS_H
#define FERRY_FRONTEND_CLANG_OPTIONS_H

#include "support/command_line.h"

// Each bit stands for one of the runs of clang that a build may make.
enum {
    FOR_PARSE = 1,     // source to host bitcode; its diagnostics are the ones that the user sees
    FOR_REPARSE = 2,   // a later parse of the source for the host, without diagnostics
    FOR_REWRITTEN = 4, // replaces either parse, if Ferry has preprocessed and edited the text
    FOR_DEVICE = 8,    // a device pass
    FOR_CODEGEN = 16,  // host bitcode to object
    FOR_LINK = 32,
    FOR_CLANG_ALONE = 64, // work without device code, such as -E or a precompiled header

    FOR_HOST_PASS = FOR_PARSE | FOR_REPARSE | FOR_REWRITTEN,
    FOR_HOST = FOR_HOST_PASS | FOR_CODEGEN | FOR_LINK | FOR_CLANG_ALONE,
    FOR_ALL = FOR_HOST | FOR_DEVICE,
    IF_CPLUSPLUS = 128, // the flag applies only to C++
    FOR_FLANG = 256,    // every run of flang, which also gets the flags of FOR_PARSE
};

// The goal is the phase after which the driver stops. Of several, the last in this list wins.
typedef enum goal { GOAL_LINK, GOAL_OBJECT, GOAL_ASSEMBLY, GOAL_SYNTAX, GOAL_CLANG_ALONE } goal;

typedef struct argument {
    const char *word;
    unsigned uses; // the FOR_* bits of a flag or of its value
    bool is_input;
    const char *type_name; // of an input: from -x, or NULL
    const char *parsed_as; // of an input: the type that clang is told instead, or NULL
} argument;

typedef struct options {
    arena memory;
    list arguments; // in the order of the command line
    map languages;  // the set of languages that flags have turned on
    goal goal;
    const char *output;
    size_t input_count;
    const char *math_level;                  // of kernels, or NULL if no flag asks for one
    const char *aot_targets, *shown_targets; // from -fferry-aot and -fferry-show, with commas
    unsigned cuda_architecture;              // the lowest that a flag names, such as 800, or 0
    bool is_cplusplus;                       // the command is ferry-c++
    bool is_fortran;                         // the command is ferry-fc
    bool optimizes, has_debug_info;
} options;

void options_free(options *given);

// Adds each word to a list of arguments, for these runs of clang.
#define add_flags(arguments, memory, uses, ...) \
    add_flag_array(arguments, memory, uses, (const char *const[]){__VA_ARGS__, NULL})
void add_flag_array(list *arguments, arena *memory, unsigned uses, const char *const *words);

// Tests whether one of the user's flags matches one of these patterns for match_word().
bool options_have(const options *given, const char *patterns);

// Appends the flags that the run of clang named by `use` needs.
void select_flags(const list *arguments, unsigned use, list *command);

#endif
