// Runs flang's host pass and device pass.
//
// The device pass is for the host's triple too. So both agree on every layout, and flang has the
// calling conventions for complex numbers that it lacks for NVPTX.
#include "frontend/fortran/directives.h"
#include "frontend/fortran/flang.h"
#include "frontend/fortran/fortran.h"
#include "support/scratch.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The limit of 0 leaves LLVM's passes out, while flang's own run at the level that -O asks for.
static list pass_command(const source *file) {
    list command = flang_command(file->given, FOR_FLANG | FOR_PARSE);
    argument input = file->input;
    if (file->rewritten[false])
        input.word = file->rewritten[false];
    select_flags(&file->flags, FOR_FLANG, &command);
    add_input(&command, &input);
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

// Flang warns on every run that its OpenMP is incomplete, and dumps its stack where it is.
static span finish_pass(const source *file, clang_result result, bool shows_warnings) {
    char *rest = arena_printf(&file->given->memory, "%s",
                              result.errors.size ? (const char *)result.errors.data : "");
    refuse_foreign_module(file, rest);
    bool has_crashed = false, lacks_constant = strstr(rest, "value defined outside the region");
    for (char *line; (result.status || shows_warnings) && (line = strsep(&rest, "\n"));) {
        has_crashed |= starts_with(line, "PLEASE submit") || starts_with(line, "LLVM ERROR: abort");
        if (*line && !has_crashed && !strstr(line, "in flang is still incomplete") &&
            !strstr(line, "to OpenMP is still experimental"))
            fprintf(stderr, "%s\n", line);
    }
    if (lacks_constant)
        die("flang " FERRY_LLVM_MAJOR " cannot compile that line of a target region\n"
            "  If it uses an array that is a 'parameter', name that in 'firstprivate'.");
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
static span run_device_pass(const source *file, span host) {
    arena *memory = &file->given->memory;
    const char *regions = write_scratch_file(derived_name(memory, file->input.word, ".bc"), host);
    list command = pass_command(file);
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

// Flang looks for included files and modules beside the source, which the copy is not.
static void rewrite_source(source *file) {
    arena *memory = &file->given->memory;
    const char *path = file->input.word, *slash = strrchr(path, '/');
    file->text = without_byte_order_mark(arena_read_file(memory, path));
    span text = file->text.size ? rewrite_fortran_directives(memory, (const char *)file->text.data,
                                                             path, has_fixed_form(file))
                                : file->text;
    if (!text.size)
        return;
    file->rewritten[false] = write_scratch_file(basename(path), text);
    add_flags(&file->flags, memory, FOR_FLANG, "-I",
              slash ? arena_printf(memory, "%.*s", (int)(slash - path) + 1, path) : ".");
}

pass_bitcode run_flang_passes(source *file) {
    bool offloads = has_openmp(file->given);
    if (!offloads && options_have(file->given, "-fdo-concurrent-to-openmp=device"))
        die("-stdpar needs OpenMP, so it cannot be combined with -fno-openmp");
    if (offloads)
        rewrite_source(file);
    list command = pass_command(file);
    if (offloads)
        add_words(&command, "-Xflang", "--offload-targets=x86_64-pc-linux-gnu");
    span host = finish_pass(file, clang_try(&file->given->memory, &command), true);
    bool has_device_pass = offloads && may_have_device_code(file, host);
    return (pass_bitcode){host, has_device_pass ? run_device_pass(file, host) : (span){0}};
}
