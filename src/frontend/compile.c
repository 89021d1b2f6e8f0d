#include "frontend/compile.h"

#include "compiler/ir/debug_types.h"
#include "format/hosts.h"
#include "frontend/c/structs.h"
#include "frontend/languages.h"
#include "support/scratch.h"
#include "support/words.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The standard input and pipes such as <(generate) cannot be parsed a second time.
static bool can_be_read_only_once(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

// Like the standard input, the copy is called <stdin> and finds headers in the current folder.
static void copy_input(source *file) {
    arena *memory = &file->given->memory;
    const char *path = file->input.word;
    buffer text = {0};
    if (strcmp(path, "-") == 0 ? !buffer_read(&text, STDIN_FILENO) : !buffer_read_path(&text, path))
        die("cannot read '%s': %s", path, strerror(errno));
    span rest = without_byte_order_mark(arena_keep_buffer(memory, &text));
    buffer_printf(&text, "#line 1 \"<stdin>\"\n");
    buffer_append(&text, rest.data, rest.size);
    file->input.word = write_scratch_file(derived_name(memory, "stdin", file_suffix(path)),
                                          arena_keep_buffer(memory, &text));
    add_flags(&file->flags, memory, FOR_HOST_PASS | FOR_DEVICE, "-iquote.");
}

static source describe_source(options *given, const argument *input) {
    bool is_cplusplus = is_cplusplus_input(given, input);
    return (source){given, *input, language_flags(given, input, is_cplusplus), is_cplusplus,
                    .is_preprocessed = source_type_of(input)->is_preprocessed};
}

static source prepare_source(options *given, const argument *input) {
    source file = describe_source(given, input);
    if (can_be_read_only_once(input->word))
        copy_input(&file);
    each_language(known)
        if (known->prepare && language_applies(known, given, input))
            known->prepare(&file);
    return file;
}

// Returns the language that runs the source's passes, or NULL if one plain parse will do.
static const language *find_parser(const source *file) {
    each_language(known)
        if (known->run_passes && language_applies(known, file->given, &file->input))
            return known;
    return NULL;
}

static pass_bitcode run_passes(source *file) {
    const language *parser = find_parser(file);
    if (parser)
        return parser->run_passes(file);
    list command = parse_command(file, FOR_PARSE);
    return (pass_bitcode){.host = emit_bitcode(file, &command)};
}

static span run_all_passes(source *file, pass_bitcode *parsed) {
    each_language(known)
        if (known->run_marked_pass && file->marked_pass)
            return known->run_marked_pass(file, run_passes, parsed);
    *parsed = run_passes(file);
    return (span){0};
}

// Matching two passes needs debug information of the host's, which the user may not have asked for.
static void restore_debug_level(const options *given, ir *code) {
    if (!given->has_debug_info && !options_have(given, "--coverage -ftest-coverage -fprofile* -R*"))
        LLVMStripModuleDebugInfo(code->module);
    else if (!given->has_debug_info || options_have(given, "-g1 -ggdb1 -gmlt -gline-*"))
        keep_only_lines(code);
}

static void size_kernel_structs(const source *file, ir *host) {
    list kernels = kernels_with_indirect_structs(host);
    if (!kernels.count)
        return;
    list command = parse_command(file, FOR_REPARSE);
    add_words(&command, "-g2", "-fstandalone-debug");
    size_indirect_structs(host, &kernels, emit_bitcode(file, &command));
}

static void add_marked_code(const source *file, host_module *host, span bitcode) {
    if (host_infos[program_host].passes_structs_by_pointer)
        size_kernel_structs(file, &host->code);
    SCOPED(list) roles = {0};
    each_language(known)
        for (const role *next = known->roles; next && next->name; next++)
            list_add(&roles, next);
    if (!extract_marked_code(host, &roles, bitcode, file->given->optimizes || file->is_cplusplus)) {
        list command = parse_command(file, FOR_REPARSE);
        ask_for_inline_bodies(file, &command);
        extract_marked_code(host, &roles, emit_bitcode(file, &command), true);
    }
}

static bool must_be_adapted(const source *file) {
    each_language(known)
        if (known->adapts_all_code && language_applies(known, file->given, &file->input))
            return true;
    return false;
}

// Returns the host's bitcode, with the device code embedded.
static span translate(source *file) {
    options *given = file->given;
    const language *parser = find_parser(file);
    pass_bitcode parsed;
    span marked = run_all_passes(file, &parsed);
    if (!parser && !marked.size && !must_be_adapted(file) && !host_uses_ferry(parsed.host))
        return parsed.host;
    host_module host = {ir_read(parsed.host),
                        {file->is_cplusplus, given->has_debug_info, given->math_level},
                        .given = given,
                        .identity = digest_of(parsed.host).low};
    each_language(known)
        if (known->check_without_flag && !language_applies(known, given, &file->input))
            known->check_without_flag(file, &host.code);
    each_language(known)
        if (known->extract && language_applies(known, given, &file->input))
            known->extract(&host, known == parser ? parsed.device : (span){0});
    if (marked.size || has_annotations(&host.code))
        add_marked_code(file, &host, marked.size ? marked : parsed.host);
    if (marked.size || file->has_added_types)
        restore_debug_level(given, &host.code);
    each_language(known)
        if (known->finish_host)
            known->finish_host(&host.code);
    return host_finish(&host, &given->memory);
}

void compile_source(options *given, const argument *input, const char *output) {
    source file = prepare_source(given, input);
    list command = clang_command(given);
    select_flags(&file.flags, FOR_CODEGEN, &command);
    select_flags(&given->arguments, FOR_CODEGEN, &command);
    add_words(&command, given->goal == GOAL_ASSEMBLY ? "-S" : "-c", "-x", "ir", "-", "-o", output);
    // This is static, so that an exit handler can stop the child.
    static clang_process generator;
    clang_start_waiting(&generator, &command, false);
    clang_report(clang_try_waiting(&given->memory, &generator, translate(&file)));
    list_free(&file.flags);
}

void check_source(options *given, const argument *input) {
    source file = prepare_source(given, input);
    // Flags such as -Xclang -ast-dump ask for other output than bitcode.
    if ((find_parser(&file) || file.marked_pass) && !options_have(given, "-ast-*")) {
        translate(&file);
    } else {
        list command = parse_command(&file, FOR_PARSE);
        list_add(&command, "-fsyntax-only");
        clang_run(&command);
    }
    list_free(&file.flags);
}

// Preparing a source refuses a module whose importers would miss its device code.
static void check_modules(options *given) {
    each_item(const argument *, entry, &given->arguments) {
        if (!entry->is_input || !is_source(entry) || can_be_read_only_once(entry->word))
            continue;
        source file = prepare_source(given, entry);
        list_free(&file.flags);
    }
}

// The flags that are left out here ask for no text, or allow headers to be missing.
void run_clang_alone(options *given, const argument *input, list *command) {
    if (options_have(given, "--precompile") && !options_have(given, "-E -M -MM -###"))
        check_modules(given);
    bool preprocesses = input && is_source(input) && is_cplusplus_input(given, input) &&
                        !can_be_read_only_once(input->word) && options_have(given, "-E -M -MM") &&
                        !options_have(given, "-### -dM -MG");
    each_language(known) {
        if (!preprocesses || !known->preprocess || !language_applies(known, given, input))
            continue;
        source file = describe_source(given, input);
        known->preprocess(&file, command);
        list_free(&file.flags);
        return;
    }
    clang_run(command);
}
