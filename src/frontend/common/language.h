// Defines the interface through which the driver and the shared front end see a language. Each
// language's folder fills one in, and frontend/languages.c lists them. Any field may be left out.
#ifndef FERRY_FRONTEND_COMMON_LANGUAGE_H
#define FERRY_FRONTEND_COMMON_LANGUAGE_H

#include "frontend/clang/parse.h"
#include "frontend/common/marks.h"

// This describes a kind of input file. Both lists are patterns for match_word().
typedef struct source_type {
    const char *names; // after -x
    const char *suffixes;
    bool is_cplusplus, is_preprocessed;
    bool is_fortran;       // flang parses it, so no other language applies to it
    bool is_header;        // clang precompiles it, so it gives no object and no device code
    const char *parsed_as; // the type that clang is told, if that is another
} source_type;

// Both modules are unoptimized. `device` is empty if the file needs no device pass.
typedef struct pass_bitcode {
    span host, device;
} pass_bitcode;

typedef pass_bitcode pass_runner(source *file);

typedef struct language {
    // A language applies to inputs of its own types, and to all inputs once a flag turns it on.
    // Lists of flags are patterns for match_word(), and arrays end with a zeroed element.
    const source_type *types;
    const char *enabled_by, *disabled_by;

    // These flags of other compilers mean nothing here. Those of the second list take a value.
    const char *ignored_flags, *ignored_flags_with_value;

    // Flags, macros and headers go before the user's flags; at a link, they follow the inputs.
    const argument *added_flags;
    const char *dropped_libraries; // the -l flags that a link leaves out

    // Runs before the first parse, and may change the source's flags or what its passes read.
    void (*prepare)(source *file);

    // Runs the command line of -E or -M for a C++ source, and adds what its device pass reads.
    void (*preprocess)(source *file, list *command);

    // Runs if the language does not apply, for a source that may use its headers all the same.
    void (*check_without_flag)(const source *file, ir *host);

    // Runs both passes, for a language that has a device pass or another parser than clang. Of the
    // languages that apply to a source, only the first that has this hook runs it.
    pass_runner *run_passes;

    // Runs for a source whose `marked_pass` is set, and fills `parsed` by calling `run_passes`.
    // Returns another parse, from which the marked code is to be taken, or else nothing.
    span (*run_marked_pass)(source *file, pass_runner *run_passes, pass_bitcode *parsed);

    // Embeds what its own device pass gave, which may be nothing, and adapts the host's IR.
    void (*extract)(host_module *host, span device_bitcode);
    bool adapts_all_code; // `extract` runs even for a source without device code

    // These interpret the annotations that its headers leave in the host's IR. They need no flag.
    const role *roles;

    // Edits the host's IR last, once nothing needs the names that clang gave. It needs no flag.
    void (*finish_host)(ir *host);

    // Adds to the end of every link, whose folders of libraries are separated by colons.
    void (*finish_link)(options *given, const char *link_folders, list *command);

    // Upgrades this language's IR in units of earlier formats, and leaves all other IR as it is.
    void (*upgrade)(ir *code);

    // Gets each kernel's IR with all that it calls, to report errors that no single file shows.
    void (*check_linked)(ir *code);
} language;

#endif
