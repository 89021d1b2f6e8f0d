#include "driver/driver.h"

#include "compiler/aot.h"
#include "compiler/embedded.h"
#include "driver/bundle.h"
#include "driver/flags.h"
#include "driver/site_libraries.h"
#include "frontend/compile.h"
#include "frontend/fortran/flang.h"
#include "frontend/languages.h"
#include "support/scratch.h"
#include "support/words.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// This output is removed after a failure, or `make` would take it to be up to date.
static const char *unfinished_output;

// This input is explained at exit, unless a link has accepted it as a linker script.
static char unknown_input[PATH_MAX];

static void finish_at_exit(void) {
    if (*unknown_input)
        fprintf(stderr,
                "ferry: warning: '%s' was not compiled: its suffix is unknown, so it counts as an "
                "input for the linker\n  If it is a source, put -x c or -x c++ before it.\n",
                unknown_input);
    if (unfinished_output && is_regular_file(unfinished_output))
        unlink(unfinished_output);
}

// Tests for a text file that clang would give to the linker, or silently ignore without a link.
static bool is_unknown_text(options *given, const argument *input) {
    if (input->type_name || source_type_of(input)->names || !is_regular_file(input->word) ||
        match_word(file_suffix(input->word), ".o .a .so .ld .lds .s .S"))
        return false;
    SCOPED(buffer) text = {0};
    if (!buffer_read_path(&text, input->word) || strlen(buffer_text(&text)) < text.size)
        return false;
    list query = clang_command(given);
    add_words(&query, "-ccc-print-phases", input->word);
    return strstr((const char *)clang_try(&given->memory, &query).errors.data,
                  arena_printf(&given->memory, "\"%s\", object", input->word));
}

static void refuse_to_overwrite_inputs(const options *given) {
    struct stat output, input;
    if (!given->output || stat(given->output, &output) != 0 || !S_ISREG(output.st_mode))
        return;
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input && stat(entry->word, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            die("'%s' is both an input and the output", entry->word);
}

// Clang would compile a precompiled module by itself, and embed no device code.
static void refuse_precompiled_modules(const options *given) {
    each_item(const argument *, entry, &given->arguments)
        each_language(known)
            if (entry->is_input && ends_with(entry->word, ".pcm") &&
                (known->run_passes || known->run_marked_pass) &&
                language_applies(known, given, entry))
                die("'%s' is a precompiled module, from which device code cannot be taken\n"
                    "  Compile its source with -c -fmodule-output.",
                    entry->word);
}

// Has clang do work without device code: the whole command line, or just the input `only`. It adds
// the languages' flags, since a precompiled header or module must match the sources that use it.
static void leave_to_clang(options *given, const argument *only) {
    SCOPED(list) words = {0};
    bool is_cplusplus = given->input_count > 0;
    const argument *last = NULL;
    each_item(const argument *, entry, &given->arguments) {
        if (entry->uses & FOR_CLANG_ALONE) {
            list_add(&words, entry->word);
        } else if (entry->is_input && (!only || entry == only)) {
            add_input(&words, last = entry);
            is_cplusplus &= is_cplusplus_input(given, entry);
        }
    }
    list command = clang_command(given);
    SCOPED(list) added = language_flags(given, only, is_cplusplus);
    select_flags(&added, FOR_CLANG_ALONE, &command);
    list_add_all(&command, &words);
    // Clang would also link, if a configuration file gives it flags for the linker.
    if (given->goal == GOAL_LINK && last && source_type_of(last)->is_header)
        list_add(&command, "-c");
    if (given->output)
        add_words(&command, "-o", given->output);
    run_clang_alone(given, given->input_count == 1 ? last : NULL, &command);
}

// Flang preprocesses, and answers the questions by which builds identify a compiler.
static void leave_to_flang(options *given) {
    list command = flang_command(given, FOR_FLANG | FOR_CLANG_ALONE);
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input)
            add_input(&command, entry);
    if (given->output)
        add_words(&command, "-o", given->output);
    clang_run(&command);
}

static void compile_to_file(options *given, const argument *input) {
    const char *const suffixes[2][2] = {{".o", ".s"}, {".bc", ".ll"}};
    bool is_ir = options_have(given, "-emit-llvm"), is_text = given->goal == GOAL_ASSEMBLY;
    const char *output = given->output
                             ? given->output
                             : derived_name(&given->memory, input->word, suffixes[is_ir][is_text]);
    unfinished_output = strcmp(output, "-") == 0 ? NULL : output;
    (given->shown_targets && is_text && !is_ir ? compile_to_bundle : compile_source)(given, input,
                                                                                     output);
    unfinished_output = NULL;
}

static void compile_each(options *given) {
    if (given->output && given->input_count > 1 && given->goal != GOAL_SYNTAX)
        die("-o names one output, but %zu inputs are given with -c or -S", given->input_count);
    each_item(const argument *, entry, &given->arguments) {
        if (entry->is_input && is_source(entry))
            (given->goal == GOAL_SYNTAX ? check_source : compile_to_file)(given, entry);
        else if (entry->is_input)
            leave_to_clang(given, entry);
    }
}

static bool has_only_headers(const options *given) {
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input && !source_type_of(entry)->is_header)
            return false;
    return true;
}

// With --as-needed, a program without device code does not depend on libferry. A linker with a
// sysroot needs -rpath-link to find that for a shared object.
static void add_runtime(options *given, list *command) {
    if (options_have(given, "-static -static-pie -r"))
        return;
    const char *folder = installed_path(&given->memory, "lib");
    add_words(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, "-Xlinker",
              "-rpath-link", "-Xlinker", folder, "-Wl,--push-state,--as-needed,-Bdynamic",
              "-lferry", "-Wl,--pop-state");
}

static void add_libraries(options *given, const char *libraries, list *command) {
    if (!libraries || options_have(given, "-r -nostdlib -nodefaultlibs"))
        return;
    list_add(command, "-Wl,--push-state,--as-needed");
    split_words(&given->memory, text_span(libraries), command);
    list_add(command, "-Wl,--pop-state");
}

static bool is_dropped_library(const options *given, const char *word) {
    each_language(known)
        if (match_word(word, known->dropped_libraries) && language_applies(known, given, NULL))
            return true;
    return false;
}

// Returns the folders in which the link may have found shared objects, with colons.
static const char *library_folders(options *given) {
    buffer folders = {0};
    const char *previous = "", *more = getenv("LIBRARY_PATH");
    each_item(const argument *, entry, &given->arguments) {
        const char *word = entry->word, *slash = strrchr(word, '/');
        if (entry->is_input && strstr(word, ".so"))
            buffer_printf(&folders, "%.*s:", slash ? (int)(slash - word) + 1 : 1,
                          slash ? word : ".");
        else if (strcmp(previous, "-L") == 0)
            buffer_printf(&folders, "%s:", word);
        else if (starts_with(word, "-L") && word[strlen("-L")])
            buffer_printf(&folders, "%s:", word + strlen("-L"));
        previous = word;
    }
    buffer_printf(&folders, "%s", more ? more : "");
    return (const char *)arena_keep_buffer(&given->memory, &folders).data;
}

// With -z undefs, a shared object expects whoever loads it to define what it lacks.
static void finish_program(options *given, const char *output) {
    embedded_code code;
    if (options_have(given, "-r --emit-static-lib") || !is_regular_file(output) ||
        !embedded_read(output, &code))
        return;
    if (!options_have(given, "-Wl,-z,undefs")) {
        embedded_bind_imports(&code, output, library_folders(given));
        embedded_check(&code);
    }
    embedded_free(&code);
    if (given->aot_targets)
        aot_add_images(output, given->aot_targets, library_folders(given));
}

static void link_program(options *given, const personality *compiler) {
    list command = clang_command(given);
    // Otherwise, with some linkers, LD_LIBRARY_PATH could not choose another libferry.
    list_add(&command, "-Wl,--enable-new-dtags");
    prefer_own_libc(given, &command);
    each_item(const argument *, entry, &given->arguments) {
        if (entry->is_input && is_source(entry)) {
            const char *object = scratch_path(derived_name(&given->memory, entry->word, ".o"));
            compile_source(given, entry, object);
            add_input(&command, &(argument){.word = object});
        } else if (entry->is_input) {
            add_input(&command, entry);
        } else if (entry->uses & FOR_LINK && !is_dropped_library(given, entry->word)) {
            list_add(&command, entry->word);
        }
    }
    SCOPED(list) added = language_flags(given, NULL, given->is_cplusplus);
    select_flags(&added, FOR_LINK, &command);
    const char *output = given->output ? given->output : "a.out";
    add_words(&command, "-o", output);
    add_runtime(given, &command);
    add_libraries(given, compiler->libraries, &command);
    each_language(known)
        if (known->finish_link)
            known->finish_link(given, library_folders(given), &command);
    add_site_folders(given, &command);
    clang_run(&command);
    *unknown_input = 0;
    unfinished_output = output;
    finish_program(given, output);
    unfinished_output = NULL;
}

void print_version(void) {
    printf("ferry " FERRY_VERSION " (LLVM " FERRY_LLVM_MAJOR ", build %.12s)\n", ferry_build_id);
}

void driver_run(const list *words, const personality *compiler) {
    // An ignored SIGCHLD is inherited, and would hide how clang ended.
    signal(SIGCHLD, SIG_DFL);
    atexit(finish_at_exit);
    SCOPED(options) given = {0};
    options_parse(&given, compiler, words);
    refuse_to_overwrite_inputs(&given);
    refuse_precompiled_modules(&given);
    each_item(const argument *, entry, &given.arguments)
        if (entry->is_input && !*unknown_input && is_unknown_text(&given, entry))
            snprintf(unknown_input, sizeof unknown_input, "%s", entry->word);
    bool links_libraries = options_have(&given, "-l* -Wl,*");
    bool needs_no_device = given.goal == GOAL_CLANG_ALONE ||
                           (has_only_headers(&given) && (given.input_count || !links_libraries));
    if (needs_no_device && given.is_fortran)
        leave_to_flang(&given);
    else if (needs_no_device)
        leave_to_clang(&given, NULL);
    else if (given.goal == GOAL_LINK)
        link_program(&given, compiler);
    else
        compile_each(&given);
    // This comes last, because build systems identify the compiler by clang's first line.
    if (options_have(&given, "--version"))
        print_version();
    if (options_have(&given, "--version") && compiler->follows)
        printf("Ferry accepts the flags of %s.\n", compiler->follows);
    if (options_have(&given, "--help"))
        puts("\nFerry adds -fferry-math=, -fferry-aot= and -fferry-show=. See ferry-cc(1).");
}
