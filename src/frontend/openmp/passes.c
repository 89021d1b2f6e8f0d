// Runs clang's host pass and device pass for OpenMP. While its errors or the host's IR give new
// hints, it rewrites the directives and runs the passes again.
#include "format/hosts.h"
#include "frontend/clang/tokens.h"
#include "frontend/openmp/openmp.h"
#include "frontend/openmp/rewrites/rewrites.h"
#include "support/words.h"

#include <string.h>

typedef struct passes {
    source *file;
    arena *memory;
    rewrite_hints hints;
    span device_text; // preprocessed, once it is needed
    span bitcode;     // the host's
    span parsed;      // the rewritten text that it was made from, if any
} passes;

// This is static, so that an exit handler can stop the child.
static clang_process device_pass;

typedef enum target_use { NO_TARGET, TARGET_CONSTRUCT, DECLARE_TARGET } target_use;

// Looks at pragmas and at `[[omp::...]]`. A file with only `declare target` functions leaves no
// trace in its host bitcode.
static target_use find_target_directives(span text) {
    SCOPED(tokens) all = tokens_split(text);
    const token *at = all.at;
    target_use found = NO_TARGET;
    for (size_t i = 1; i + 3 < all.count; i++) {
        if (at[i].kind != TOKEN_DIRECTIVE && !tokens_open_attributes(at, i))
            continue;
        for (size_t j = i + 1; j < at[i].partner; j++)
            if (found != DECLARE_TARGET && token_is(&at[j], "target"))
                found = token_is(&at[j - 1], "declare") ? DECLARE_TARGET : TARGET_CONSTRUCT;
    }
    return found;
}

// The device pass must see the host's macros, such as __AVX2__, or a type could differ between the
// passes. Clang defines them if it gets the host's -target-cpu and -target-feature as -aux flags.
static void describe_host_processor(const source *file, list *command) {
    if (!options_have(file->given, "-m*") && program_host == HOST_X86_64)
        return;
    list query = parse_command(file, FOR_REPARSE);
    add_words(&query, "-c", "-###");
    clang_result answer = clang_try(&file->given->memory, &query);
    if (answer.status != 0)
        clang_report(answer);
    SCOPED(list) words = {0};
    split_words(&file->given->memory, answer.errors, &words);
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (match_word(word, "-target-cpu -target-feature"))
            add_words(command, "-Xclang", arena_printf(&file->given->memory, "-aux%s", word),
                      "-Xclang", words.items[i + 1]);
    }
}

// Of clang's device targets, NVPTX gives the most portable IR. Its own macros are undefined,
// and it has no ABI of the name that clang's driver gives for the host.
static list device_command(const source *file) {
    list command = parse_command(file, FOR_DEVICE);
    add_words(&command, "-Xclang", "-triple=nvptx64-nvidia-cuda", "-Xclang", "-aux-triple",
              "-Xclang", host_infos[program_host].triple, "-Xclang", "-target-abi", "-Xclang", "",
              "-Xclang", "-target-cpu", "-Xclang", "sm_70", "-Xclang", "-target-feature", "-Xclang",
              "+ptx80", "-Xclang", "-fopenmp-is-target-device", "-fno-math-errno",
              "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-U__NVPTX__", "-U__PTX__",
              "-U__CUDA_ARCH__");
    ask_for_inline_bodies(file, &command);
    describe_host_processor(file, &command);
    return command;
}

// The format of diagnostics is pinned, because hints are parsed from them.
static void start_device_pass(const source *file) {
    list command = device_command(file);
    add_words(&command, "-Xclang", "-fopenmp-host-ir-file-path", "-Xclang", "/dev/stdin",
              "-fno-color-diagnostics", "-fdiagnostics-format=clang", "-fshow-column",
              "-fmessage-length=0", "-ferror-limit=0");
    ask_for_bitcode(file, &command);
    clang_start_waiting(&device_pass, &command, true);
}

// The result is empty if the text needs no rewrites.
static span rewritten_text(passes *state, span text, bool for_device) {
    buffer rewritten = {0};
    if (rewrite_directives(&state->hints, text, for_device, &rewritten) && !state->hints.path) {
        state->hints.path = state->file->input.word;
        buffer_free(&rewritten);
        rewrite_directives(&state->hints, text, for_device, &rewritten);
    }
    return arena_keep_buffer(state->memory, &rewritten);
}

// Returns whether clang failed with errors that gave new hints. Any other failure ends the process.
static bool should_retry(passes *state, clang_result result, bool for_device) {
    if (result.status != 0 && result.errors.size &&
        hints_learn(&state->hints, (const char *)result.errors.data, for_device))
        return true;
    clang_report(result);
    return false;
}

// Parses the rewritten text if it has changed. The first parse has already shown the warnings.
static void rewrite_host_pass(passes *state) {
    for (;;) {
        span text = rewritten_text(state, state->file->text, false);
        if (state->bitcode.size && text.size == state->parsed.size &&
            (!text.size || memcmp(text.data, state->parsed.data, text.size) == 0))
            return;
        use_rewritten_text(state->file, false, text.size ? text : state->file->text);
        list command = parse_command(state->file, FOR_PARSE);
        list_add(&command, "-ferror-limit=0");
        ask_for_bitcode(state->file, &command);
        clang_result result = clang_try(state->memory, &command);
        if (!should_retry(state, result, false)) {
            state->parsed = text;
            state->bitcode = result.output;
            return;
        }
    }
}

static openmp_facts analyze_host_pass(passes *state) {
    for (;;) {
        size_t old_count = state->hints.count;
        openmp_facts facts = analyze_host_ir(state->bitcode, &state->hints);
        if (state->hints.count == old_count)
            return facts;
        rewrite_host_pass(state);
    }
}

static void start_rewritten_device_pass(passes *state) {
    if (!state->device_text.size) {
        source text = as_text(state->file);
        list command = device_command(&text);
        add_words(&command, "-E", "-o", "-");
        state->device_text = clang_capture(state->memory, &command);
    }
    use_rewritten_text(state->file, true, rewritten_text(state, state->device_text, true));
    clang_cancel(&device_pass);
    start_device_pass(state->file);
    rewrite_host_pass(state);
}

// Clang's driver gives every run an Arm host's usual features, and LLVM lists each that NVPTX
// lacks.
static span without_feature_notes(arena *memory, span errors) {
    buffer kept = {0};
    char *rest = arena_printf(memory, "%s", errors.size ? (const char *)errors.data : "");
    for (char *line; (line = strsep(&rest, "\n")) && (rest || *line);)
        if (!ends_with(line, "for this target (ignoring feature)"))
            buffer_printf(&kept, "%s\n", line);
    return arena_keep_buffer(memory, &kept);
}

static span run_device_pass(passes *state) {
    if (state->parsed.size || rewritten_text(state, state->file->text, true).size)
        start_rewritten_device_pass(state);
    else if (!device_pass.child)
        start_device_pass(state->file);
    for (;;) {
        span regions = list_regions(state->memory, state->bitcode);
        clang_result result = clang_try_waiting(state->memory, &device_pass, regions);
        result.errors = without_feature_notes(state->memory, result.errors);
        if (!should_retry(state, result, true))
            return result.output;
        start_rewritten_device_pass(state);
    }
}

pass_bitcode run_openmp_passes(source *file) {
    passes state = {file, &file->given->memory, .hints = {.is_cplusplus = file->is_cplusplus}};
    if (!file->text.size)
        file->text = preprocess(file, FOR_REPARSE);
    target_use targets = find_target_directives(file->text);
    if (targets != NO_TARGET)
        start_device_pass(file);
    list command = parse_command(file, FOR_PARSE);
    list_add(&command, "-fno-crash-diagnostics");
    ask_for_bitcode(file, &command);
    clang_result first = clang_try(state.memory, &command);
    if (should_retry(&state, first, false)) {
        clang_report_warnings(state.memory, first);
        // This writes the dependency file (-MD), which the failed parse did not.
        preprocess(file, FOR_PARSE);
    } else {
        state.bitcode = first.output;
    }
    rewrite_host_pass(&state);
    openmp_facts facts = analyze_host_pass(&state);

    span device = {0};
    if (facts.has_entries || targets == DECLARE_TARGET)
        device = run_device_pass(&state);
    clang_cancel(&device_pass);
    if (facts.needs_types) {
        command = parse_command(file, FOR_REPARSE);
        add_words(&command, "-g", "-fstandalone-debug");
        state.bitcode =
            describe_closures(state.memory, state.bitcode, emit_bitcode(file, &command));
    }
    hints_free(&state.hints);
    return (pass_bitcode){state.bitcode, device};
}
