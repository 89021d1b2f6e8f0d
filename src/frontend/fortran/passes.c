// Runs flang's host pass and device pass.
//
// The device pass is for the host's triple too. So both agree on every layout, and flang has the
// calling conventions for complex numbers that it lacks for NVPTX.
#include "format/hosts.h"
#include "frontend/fortran/directives.h"
#include "frontend/fortran/flang.h"
#include "frontend/fortran/fortran.h"
#include "support/scratch.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct passes {
    source *file;
    fortran_text input;   // has no text if nothing in it can need rewriting
    bool is_preprocessed; // flang must read that text, even if nothing in it changes
    bool raises_version;
    list preludes; // for the preprocessed text
} passes;

// Flang looks for included files and modules beside the source, which a copy is not.
static void add_text(const passes *state, bool for_device, list *command) {
    arena *memory = &state->file->given->memory;
    argument input = state->file->input;
    const char *path = input.word, *slash = strrchr(path, '/');
    span text = {0};
    if (state->input.text)
        text = rewrite_fortran_directives(memory, &state->input, for_device).text;
    if (state->is_preprocessed) {
        text = text.size ? text : text_span(state->input.text);
        add_words(command, "-nocpp", "-ffixed-line-length=72");
    }
    if (text.size) {
        input.word = write_scratch_file(basename(path), text);
        add_words(command, "-I",
                  slash ? arena_printf(memory, "%.*s", (int)(slash - path) + 1, path) : ".");
    }
    add_input(command, &input);
}

// The limit of 0 leaves LLVM's passes out, while flang's own run at the level that -O asks for.
static list pass_command(const passes *state, bool for_device) {
    const source *file = state->file;
    list command = flang_command(file->given, FOR_FLANG | FOR_PARSE);
    select_flags(&file->flags, FOR_FLANG, &command);
    if (state->raises_version)
        add_words(&command, "-fopenmp-version=51");
    add_text(state, for_device, &command);
    add_words(&command, "-c", "-emit-llvm", "-mllvm", "-opt-bisect-limit=0", "-mllvm",
              "-opt-bisect-verbose=false", "-o", "-");
    // Without this, flang refuses `private` and `firstprivate` on `target`.
    if (has_openmp(file->given))
        add_words(&command, "-mmlir", "--enable-delayed-privatization-staging");
    return command;
}

// A module of gfortran's is compressed, and flang would report each of its bytes.
static void refuse_foreign_module(const source *file, const char *errors) {
    static const char before_name[] = "Cannot parse module file for module ";
    const char *name = strstr(errors, before_name);
    if (!name || !strstr(name, "bad character (0x1f)"))
        return;
    name += strlen(before_name);
    die("'%s' uses the module %.*s, which gfortran has compiled and flang cannot read\n"
        "  Build its library with ferry-fc or flang.",
        file->input.word, (int)strcspn(name, ":"), name);
}

// Each of these is a text in flang's errors, and what the user can do.
static const char *const known_failures[][2] = {
    {"value defined outside the region",
     "If a target region uses an array that is a 'parameter', name that in 'firstprivate'."},
    {"read fir.shape to get extents",
     "In an array expression in a 'do concurrent', write that array as a section, as in a(:)."},
    {"exactly one type parameter when its base is a character",
     "If a 'do concurrent' uses that string, move its use out of the loop."},
};

// Flang warns on every run that its OpenMP is incomplete, and dumps its stack where it is.
static span finish_pass(const source *file, clang_result result, bool shows_warnings) {
    char *rest = arena_printf(&file->given->memory, "%s",
                              result.errors.size ? (const char *)result.errors.data : "");
    refuse_foreign_module(file, rest);
    const char *advice = NULL;
    for (size_t i = 0; i < LENGTH(known_failures); i++)
        advice = strstr(rest, known_failures[i][0]) ? known_failures[i][1] : advice;
    bool has_crashed = false;
    for (char *line; (result.status || shows_warnings) && (line = strsep(&rest, "\n"));) {
        has_crashed |= starts_with(line, "PLEASE submit") || starts_with(line, "LLVM ERROR: abort");
        if (*line && !has_crashed && !strstr(line, "in flang is still incomplete") &&
            !strstr(line, "to OpenMP is still experimental"))
            fprintf(stderr, "%s\n", line);
    }
    if (advice)
        die("flang " FERRY_LLVM_MAJOR " cannot compile that line\n  %s", advice);
    if (has_crashed)
        die("flang " FERRY_LLVM_MAJOR " cannot compile '%s'%s", file->input.word,
            shows_warnings ? "" : " for devices");
    if (result.status)
        exit(1);
    return result.output;
}

// A file with only `declare target` procedures leaves no trace in its host bitcode.
static bool may_have_device_code(const source *file, span bitcode) {
    ir code = ir_read(bitcode);
    unsigned count;
    ir_named_metadata(&code, INFO_METADATA, &count);
    ir_close(&code);
    const char *text = (const char *)file->text.data;
    return count || (text && (strcasestr(text, "target") || strcasestr(text, "include")));
}

// Only at -O2 does flang expand array assignments and intrinsics, which otherwise call its library.
static span run_device_pass(const passes *state, span host) {
    const source *file = state->file;
    arena *memory = &file->given->memory;
    const char *regions = write_scratch_file(derived_name(memory, file->input.word, ".bc"), host);
    list command = pass_command(state, true);
    add_words(&command, "-O2", "-gline-tables-only", "-fno-version-loops-for-stride", "-Xflang",
              "-fopenmp-is-target-device", "-Xflang", "-fopenmp-host-ir-file-path", "-Xflang",
              regions);
    return finish_pass(file, clang_try(memory, &command), false);
}

static bool has_fixed_form(const source *file) {
    return options_have(file->given, "-ffixed-form") ||
           (!options_have(file->given, "-ffree-form") &&
            match_word(file_suffix(file->input.word), FIXED_FORM_SUFFIXES));
}

static const char *text_of(arena *memory, span bytes) {
    return bytes.size ? arena_printf(memory, "%.*s", (int)bytes.size, (const char *)bytes.data)
                      : "";
}

// Returns NULL if that fails, which the host pass will report.
static const char *expanded_text(const source *file) {
    arena *memory = &file->given->memory;
    list command = flang_command(file->given, FOR_FLANG | FOR_PARSE);
    select_flags(&file->flags, FOR_FLANG, &command);
    add_input(&command, &file->input);
    add_words(&command, "-E", "-Xflang", "-fpreprocess-include-lines", "-o", "-");
    clang_result result = clang_try(memory, &command);
    return result.status ? NULL : text_of(memory, result.output);
}

// Before OpenMP 5.1, flang drops the `thread_limit` of a combined `target teams`.
static bool drops_thread_limit(const source *file, const char *text) {
    enum { OPENMP_5_1 = 51 };
    SCOPED(list) command = flang_command(file->given, FOR_FLANG | FOR_PARSE);
    const char *version = "";
    each_item(const char *, word, &command)
        version = match_word(word, "-fopenmp-version=*") ? strchr(word, '=') + 1 : version;
    return strtoul(version, NULL, 10) < OPENMP_5_1 && strcasestr(text, "thread_limit");
}

// Preprocessing moves the columns that messages refer to. So flang reads its result only if the
// source's own text would miss a change, as in an included file or a macro, or a value of _OPENMP.
static void choose_text(passes *state, const char *expanded, const char *notes) {
    arena *memory = &state->file->given->memory;
    fortran_text own = {(const char *)state->file->text.data, state->file->input.word,
                        has_fixed_form(state->file), .notes = notes},
                 whole = own;
    whole.text = expanded;
    whole.preludes = state->preludes;
    state->raises_version = drops_thread_limit(state->file, expanded);
    rewriting rewritten = rewrite_fortran_directives(memory, &whole, true);
    state->is_preprocessed =
        state->raises_version ||
        strcmp(rewritten.changes, rewrite_fortran_directives(memory, &own, true).changes) != 0;
    state->input = state->is_preprocessed ? whole : own;
}

static clang_result try_host_pass(const passes *state) {
    list command = pass_command(state, false);
    // Otherwise flang's library would assign arrays, which fix_host_loops() cannot see.
    if (options_have(state->file->given, HOST_LOOPS_FLAG))
        add_words(&command, "-O2");
    if (has_openmp(state->file->given))
        add_words(&command, "-Xflang",
                  arena_printf(&state->file->given->memory, "--offload-targets=%s",
                               host_infos[program_host].triple));
    return clang_try(&state->file->given->memory, &command);
}

// Flang's driver cannot ask for HLFIR, so this edits the command that it would run.
static const char *hlfir_of(const passes *state) {
    arena *memory = &state->file->given->memory;
    list command = pass_command(state, false), inner = {0};
    add_words(&command, "-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-local-scope",
              "-###");
    const char *job = strstr(text_of(memory, clang_try(memory, &command).errors), "\n \"");
    REQUIRE(job, "the command of flang's front end");
    split_words(memory, text_span(job), &inner);
    for (size_t i = 0; i < inner.count; i++)
        if (strcmp(inner.items[i], "-emit-llvm-bc") == 0)
            inner.items[i] = arena_printf(memory, "-emit-hlfir");
    return text_of(memory, finish_pass(state->file, clang_try(memory, &inner), false));
}

// Only flang knows a variable's type, and to which threads a `loop` binds.
static clang_result try_rewritten_host_pass(passes *state) {
    source *file = state->file;
    arena *memory = &file->given->memory;
    file->text = without_byte_order_mark(arena_read_file(memory, file->input.word));
    const char *text = file->text.size ? (const char *)file->text.data : "";
    const char *expanded =
        strcasestr(text, "$omp") || strcasestr(text, "include") || needs_later_omp_lib(text)
            ? expanded_text(file)
            : NULL;
    if (expanded)
        choose_text(state, expanded, NULL);
    clang_result result = try_host_pass(state);
    if (!expanded || result.status)
        return result;
    SCOPED(buffer) notes = {0};
    if (may_privatize_strings(result.output))
        note_private_strings(hlfir_of(state), &notes);
    const char *warnings = text_of(memory, result.errors);
    state->preludes = plan_final_indices(memory, expanded);
    if (!notes.size && !state->preludes.count && !strstr(warnings, THREAD_LOOP_WARNING))
        return result;
    choose_text(state, expanded, arena_printf(memory, "%s%s", buffer_text(&notes), warnings));
    return try_host_pass(state);
}

pass_bitcode run_flang_passes(source *file) {
    bool offloads = has_openmp(file->given);
    if (!offloads && options_have(file->given, "-fdo-concurrent-to-openmp=device"))
        die("-stdpar needs OpenMP, so it cannot be combined with -fno-openmp");
    passes state = {.file = file};
    span host =
        finish_pass(file, offloads ? try_rewritten_host_pass(&state) : try_host_pass(&state), true);
    bool has_device_pass = offloads && may_have_device_code(file, host);
    span device = has_device_pass ? run_device_pass(&state, host) : (span){0};
    list_free(&state.preludes);
    return (pass_bitcode){host, device};
}
