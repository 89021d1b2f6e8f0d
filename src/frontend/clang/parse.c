#include "frontend/clang/parse.h"

#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *with_suffix(arena *memory, const char *path, const char *suffix) {
    return arena_printf(memory, "%.*s%s", (int)(strlen(path) - strlen(file_suffix(path))), path,
                        suffix);
}

const char *derived_name(arena *memory, const char *path, const char *suffix) {
    return with_suffix(memory, basename(path), suffix);
}

void use_rewritten_text(source *file, bool for_device, span text) {
    const char *name =
        derived_name(&file->given->memory, file->input.word, file->is_cplusplus ? ".ii" : ".i");
    file->rewritten[for_device] = text.size ? write_scratch_file(name, text) : NULL;
}

source as_text(const source *file) {
    source text = *file;
    text.rewritten[false] = text.rewritten[true] = NULL;
    if (file->is_preprocessed)
        text.input.type_name = file->is_cplusplus ? "c++" : "c";
    return text;
}

// Clang's driver ignores -include for preprocessed text, but still passes on `-Xclang -include`.
static void drop_forced_includes(list *command) {
    size_t kept = 0;
    for (size_t i = 0; i < command->count; i++) {
        if (i + 3 < command->count && strcmp(command->items[i], "-Xclang") == 0 &&
            strcmp(command->items[i + 1], "-include") == 0)
            i += 3;
        else
            command->items[kept++] = command->items[i];
    }
    while (command->count > kept)
        list_pop(command);
}

// Clang would name dependency, module and coverage files after its output, which here is a pipe.
static void name_side_files(const source *file, list *command) {
    options *given = file->given;
    arena *memory = &given->memory;
    const char *object = derived_name(memory, file->input.word, ".o");
    const char *target = given->output ? given->output : object;
    if (options_have(given, "-MD -MMD") && !options_have(given, "-MF*"))
        add_words(command, "-MF", with_suffix(memory, target, ".d"));
    if (options_have(given, "-MD -MMD -Wp,-M*") && !options_have(given, "-MT* -MQ*"))
        add_words(command, "-MQ", target);
    if (options_have(given, "-fmodule-output"))
        list_add(command,
                 arena_printf(memory, "-fmodule-output=%s", with_suffix(memory, target, ".pcm")));

    const char *stem = given->goal == GOAL_LINK
                           ? arena_printf(memory, "%s-%s", given->output ? target : "a", object)
                           : target;
    if (stem[0] != '/')
        stem =
            arena_printf(memory, "%s/%s", (char *)arena_keep(memory, get_current_dir_name()), stem);
    if (options_have(given, "--coverage -ftest-coverage"))
        add_words(
            command, "-Xclang",
            arena_printf(memory, "-coverage-notes-file=%s", with_suffix(memory, stem, ".gcno")));
    if (options_have(given, "--coverage -fprofile-arcs"))
        add_words(
            command, "-Xclang",
            arena_printf(memory, "-coverage-data-file=%s", with_suffix(memory, stem, ".gcda")));
}

// Clang cannot see the terminal when its messages pass through Ferry.
static bool wants_colors(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !getenv("NO_COLOR") && terminal &&
           strcmp(terminal, "dumb") != 0;
}

list parse_command(const source *file, unsigned use) {
    const char *rewritten = file->rewritten[use == FOR_DEVICE];
    unsigned run = rewritten && use != FOR_DEVICE ? FOR_REWRITTEN : use;
    list command = clang_command(file->given);
    if (wants_colors())
        list_add(&command, "-fcolor-diagnostics");
    select_flags(&file->flags, run, &command);
    each_item(const argument *, entry, &file->given->arguments)
        if (entry->uses & run && (file->is_cplusplus || !(entry->uses & IF_CPLUSPLUS)))
            list_add(&command, entry->word);
    if (rewritten || file->is_preprocessed)
        drop_forced_includes(&command);
    if (use == FOR_PARSE)
        name_side_files(file, &command);
    if (run != FOR_PARSE)
        list_add(&command, "-w");
    add_input(&command, rewritten ? &(argument){.word = rewritten} : &file->input);
    return command;
}

// The front ends recognize loops by the names of their basic blocks. Asking for remarks, although
// none can match, makes clang keep source lines without writing debug information to the object.
void ask_for_bitcode(const source *file, list *command) {
    if (!options_have(file->given, "-g*"))
        add_words(command, "-fdebug-compilation-dir=.");
    add_words(command, "-Rpass=^$", "-c", "-emit-llvm", "-fno-discard-value-names", "-Xclang",
              "-disable-llvm-passes", "-o", "-");
}

span emit_bitcode(const source *file, list *command) {
    ask_for_bitcode(file, command);
    return clang_capture(&file->given->memory, command);
}

// At -O0 clang leaves out the bodies of C's inline functions, which device code needs. So this asks
// for -O1, but keeps the predefined macros and the aliasing rules of -O0.
void ask_for_inline_bodies(const source *file, list *command) {
    if (!file->given->optimizes)
        add_words(command, "-O1", "-U__OPTIMIZE__", "-D__NO_INLINE__", "-fno-strict-aliasing");
}

list preprocess_command(const source *file, unsigned use) {
    source text = as_text(file);
    list command = parse_command(&text, use);
    add_words(&command, "-E", "-o", "-");
    return command;
}

span preprocess(const source *file, unsigned use) {
    list command = preprocess_command(file, use);
    return clang_capture(&file->given->memory, &command);
}
