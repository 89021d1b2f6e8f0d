#include "driver/flags.h"

#include "driver/foreign_flags.h"
#include "driver/fortran_flags.h"
#include "driver/nvcc_flags.h"
#include "format/request.h"
#include "frontend/cuda/toolkit.h"
#include "frontend/languages.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

// A flag's value, if it has one, is in the rest of the same argument, in the next, or in either.
typedef enum form { JOINED, SEPARATE, JOINED_OR_SEPARATE } form;

typedef enum effect {
    NO_EFFECT,
    SETS_OUTPUT,
    SETS_INPUT_TYPE,
    SETS_LEVEL,
    SETS_MATH,
    SETS_AOT_TARGETS,
    SETS_SHOWN_TARGETS,
    SETS_DEBUG_LEVEL,
    SETS_HOST,
    NAMES_CUDA_ARCHITECTURE,
    ENABLES_FAST_MATH,
    DISABLES_FAST_MATH,
    INCLUDES_FILE,
} effect;

typedef struct flag {
    const char *patterns; // for match_word()
    unsigned uses;        // none for a flag that clang never sees
    form form;
    effect effect;
    goal goal;
} flag;

// The first matching row applies. Foreign flags and those of languages are tried before these.
static const flag flags[] = {
    // Other compilers choose a device with these. One binary of Ferry's serves all devices.
    {"--cuda-gpu-arch=sm_* --offload-arch=sm_*", .effect = NAMES_CUDA_ARCHITECTURE},
    {"--offload* --no-offload* -foffload* -qoffload --cuda-* --rocm-* -nogpulib -gpu=* -Minfo* "
     "--gcc-toolchain=",
     .uses = 0},
    {"-Xoffload-* -Xcuda-* -Xarch_device", .form = SEPARATE},
    // When Ferry is a compiler launcher, CMake appends the project's own compiler after this flag.
    {"--ferry-in-place-of", .form = SEPARATE},
    // Clang's runs talk through pipes, so there are no files to save.
    {"-save-temps*", .uses = 0},

    {"-fferry-math=*", .effect = SETS_MATH},
    {"-fferry-aot=*", .effect = SETS_AOT_TARGETS},
    {"-fferry-show=*", .effect = SETS_SHOWN_TARGETS},
    {"-ffast-math -ffp-model=aggressive", FOR_ALL, .effect = ENABLES_FAST_MATH},
    {"-fno-fast-math -ffp-model=precise -ffp-model=strict", FOR_ALL, .effect = DISABLES_FAST_MATH},

    {"-o*", .form = JOINED_OR_SEPARATE, .effect = SETS_OUTPUT},
    {"-x*", .form = JOINED_OR_SEPARATE, .effect = SETS_INPUT_TYPE},
    {"-O*", FOR_ALL, .effect = SETS_LEVEL},
    {"-c", FOR_CLANG_ALONE, .goal = GOAL_OBJECT},
    {"-S", FOR_CLANG_ALONE, .goal = GOAL_ASSEMBLY},
    {"-fsyntax-only", FOR_CLANG_ALONE, .goal = GOAL_SYNTAX},
    {"-E -M -MM -### --version --help --analyze --precompile -print-*", FOR_CLANG_ALONE,
     .goal = GOAL_CLANG_ALONE},
    {"-emit-llvm", .uses = FOR_CODEGEN},

    // Only the first parse gets these, so that dependency files and the like are written once.
    {"-MF* -MT* -MQ* -MJ* --serialize-diagnostics", FOR_PARSE, .form = JOINED_OR_SEPARATE},
    {"-M* -Wp,-M* -H", .uses = FOR_PARSE},
    {"-fmodule-output*", .uses = FOR_PARSE | FOR_REWRITTEN},
    {"-v", .uses = FOR_PARSE | FOR_LINK},
    {"-ftime-*", .uses = FOR_PARSE | FOR_CODEGEN},

    {"-l* -L* -Xlinker -T -u -e -z -rpath", FOR_LINK, .form = JOINED_OR_SEPARATE},
    {"-Wl,* -r --emit-static-lib", .uses = FOR_LINK},

    // These describe the host's processor, or add to its code.
    {"-mllvm -Xarch_host", FOR_HOST, .form = SEPARATE},
    {"-m* -flto* -fwhole-program-vtables -fsanitize* -fprofile* -fcoverage-m* -ftest-coverage "
     "--coverage -finstrument-function* -fcf-protection* -fstack-* -gsplit-dwarf* -pg",
     .uses = FOR_HOST},
    {"-include-pch", FOR_PARSE | FOR_REPARSE, .form = SEPARATE},

    // As for gcc and nvcc, a C source may share a command line with this.
    {"-std=c++* -std=gnu++*", .uses = FOR_ALL | IF_CPLUSPLUS},
    {"-gno-*", .uses = FOR_ALL},
    {"-g*", FOR_ALL, .effect = SETS_DEBUG_LEVEL},

    {"--target=*", FOR_ALL, .effect = SETS_HOST},
    {"-target", FOR_ALL, SEPARATE, .effect = SETS_HOST},

    {"-include", FOR_PARSE, SEPARATE, .effect = INCLUDES_FILE},
    {"-I -D -U -B -imacros -isystem -cxx-isystem -iquote -idirafter -isysroot -iprefix "
     "-iwithprefix -iwithprefixbefore -ivfsoverlay --sysroot --std --param --config -dumpdir "
     "-Xclang -Xassembler -Xpreprocessor",
     FOR_ALL, .form = SEPARATE},
    {"-*", .uses = FOR_ALL},
};

typedef struct flag_parser {
    options *given;
    const char *type_name;      // from the latest -x
    const char *cplusplus_type; // what C++ sources are without -x, or NULL
    bool has_fast_math, has_level;
} flag_parser;

static const struct {
    const char *name, *short_name;
} long_names[] = {
    {"--assemble", "-S"},          {"--compile", "-c"},
    {"--define-macro", "-D"},      {"--include", "-include"},
    {"--include-directory", "-I"}, {"--language", "-x"},
    {"--library-directory", "-L"}, {"--output", "-o"},
    {"--preprocess", "-E"},        {"--undefine-macro", "-U"},
};

// Returns the flag's usual name, and sets `value` to what follows a long name's '='.
static const char *shorten(const char *word, const char **value) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < LENGTH(long_names); i++) {
        if (strlen(long_names[i].name) == length && starts_with(word, long_names[i].name)) {
            *value = word[length] ? word + length + 1 : NULL;
            return long_names[i].short_name;
        }
    }
    return word;
}

// Looks the flag up, and turns a language on or off if that is what it does.
static flag take_flag(options *given, const char *word) {
    each_language(known) {
        if (match_word(word, known->enabled_by) || match_word(word, known->disabled_by)) {
            map_put(&given->languages, known, match_word(word, known->enabled_by));
            return (flag){.patterns = "-*"};
        }
        if (match_word(word, known->ignored_flags_with_value))
            return (flag){"-*", .form = SEPARATE};
        if (match_word(word, known->ignored_flags))
            return (flag){.patterns = "-*"};
    }
    const flag *found = flags;
    while (!match_word(word, found->patterns))
        found++;
    return *found;
}

// A run without device code (FOR_CLANG_ALONE) gets every flag that any other run would.
static void add_flag(options *given, const char *word, unsigned uses) {
    // Clang 22.1 warns of this spelling, which -Werror would make an error.
    bool is_fast = strcmp(word, "-Ofast") == 0;
    if (uses)
        add_flags(&given->arguments, &given->memory, uses | FOR_CLANG_ALONE, is_fast ? "-O3" : word,
                  is_fast ? "-ffast-math" : NULL);
}

// Code for the oldest of several architectures suits the most devices.
static void name_cuda_architecture(options *given, unsigned number) {
    if (!given->cuda_architecture || number < given->cuda_architecture)
        given->cuda_architecture = number;
}

static host_kind host_of_triple(arena *memory, const char *triple) {
    const char *name = arena_printf(memory, "%.*s", (int)strcspn(triple, "-"), triple);
    for (host_kind host = 0; host < HOST_KIND_COUNT; host++)
        if (match_word(name, host_infos[host].spellings))
            return host;
    die("--target names '%s', but Ferry's hosts are x86_64 and aarch64\n"
        "  Devices need no flag, since one binary serves them all.",
        triple);
}

static void apply(flag_parser *state, effect what, const char *value) {
    options *given = state->given;
    switch (what) {
    case NO_EFFECT:
        break;
    case SETS_OUTPUT:
        given->output = value;
        break;
    case SETS_INPUT_TYPE:
        state->type_name = strcmp(value, "none") == 0 ? NULL : value;
        break;
    case SETS_LEVEL:
        state->has_level = true;
        given->optimizes = strcmp(value, "0") != 0;
        state->has_fast_math |= strcmp(value, "fast") == 0;
        break;
    case SETS_MATH:
        if (!math_level_named(value, &(math_level){MATH_UNSET}))
            die("-fferry-math takes 'default', 'fast' or 'portable', not '%s'", value);
        given->math_level = value;
        break;
    case SETS_AOT_TARGETS:
        given->aot_targets = join_targets(&given->memory, given->aot_targets, value);
        break;
    case SETS_SHOWN_TARGETS:
        given->shown_targets = join_targets(&given->memory, given->shown_targets, value);
        break;
    case SETS_DEBUG_LEVEL:
        given->has_debug_info = !match_word(value, "0 gdb0");
        break;
    case SETS_HOST:
        program_host = host_of_triple(&given->memory, value);
        break;
    case NAMES_CUDA_ARCHITECTURE:
        name_cuda_architecture(given, 10 * (unsigned)strtoul(value, NULL, 10));
        break;
    case ENABLES_FAST_MATH:
    case DISABLES_FAST_MATH:
        state->has_fast_math = what == ENABLES_FAST_MATH;
        break;
    case INCLUDES_FILE:
        // For -include, clang's driver takes a precompiled header that lies beside the file. That
        // suits only the first parse.
        add_flags(&given->arguments, &given->memory, FOR_REPARSE | FOR_DEVICE, "-Xclang",
                  "-include", "-Xclang", value);
        break;
    }
}

// A precompiled header is for the host's target. CMake names one through -Xclang, and includes the
// header itself as well, which is what the device pass then reads.
static void keep_precompiled_headers_on_host(options *given) {
    argument **all = (argument **)given->arguments.items;
    for (size_t i = 0; i + 3 < given->arguments.count; i++)
        if (strcmp(all[i]->word, "-Xclang") == 0 && strcmp(all[i + 1]->word, "-include-pch") == 0)
            for (size_t j = i; j <= i + 3; j++)
                all[j]->uses = FOR_PARSE | FOR_CLANG_ALONE;
}

// Returns the index of the flag's last word.
static size_t parse_flag(flag_parser *state, const list *words, size_t i) {
    const char *joined = NULL, *word = shorten(words->items[i], &joined);
    flag found = take_flag(state->given, word);
    const char *value = match_word(word, found.patterns);
    add_flag(state->given, word, found.uses);
    if (found.form == SEPARATE || (found.form == JOINED_OR_SEPARATE && !*value)) {
        value = joined ? joined : list_at(words, ++i);
        if (!value)
            die("'%s' needs a value after it", word);
        add_flag(state->given, value, found.uses);
    }
    state->given->goal = (goal)larger(state->given->goal, found.goal);
    apply(state, found.effect, value);
    return i;
}

// Builds give nvcc and hipcc their -x at a link too.
static void add_input_file(flag_parser *state, const char *path) {
    argument input = {path, .is_input = true, .type_name = state->type_name};
    if (input.type_name && match_word(input.type_name, "cu cuda hip") &&
        match_word(file_suffix(path), ".o .a .so"))
        input.type_name = NULL;
    if (!input.type_name && is_source(&input) && source_type_of(&input)->is_cplusplus)
        input.type_name = state->cplusplus_type;
    input.parsed_as = source_type_of(&input)->parsed_as;
    list_add(&state->given->arguments, arena_copy(&state->given->memory, SPAN_OF(input)));
    state->given->input_count++;
}

static void parse_words(flag_parser *state, const list *words) {
    options *given = state->given;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        SCOPED(list) meaning = {0};
        if (word[0] != '-' || !word[1]) {
            add_input_file(state, word);
        } else if ((given->is_fortran && take_fortran_flag(given, words, &i, &meaning)) ||
                   translate_foreign_flag(&given->memory, words, &i, &meaning)) {
            parse_words(state, &meaning);
        } else {
            i = parse_flag(state, words, i);
        }
    }
}

static void parse_text(flag_parser *state, const char *text) {
    SCOPED(list) words = {0};
    if (text)
        split_words(&state->given->memory, text_span(text), &words);
    parse_words(state, &words);
}

void options_parse(options *given, const personality *compiler, const list *unexpanded) {
    const char *cuda_type = compiler->cuda_type;
    bool is_nvcc = cuda_type && strcmp(cuda_type, "cuda") == 0;
    SCOPED(list) expanded = expand_response_files(&given->memory, unexpanded),
                 words = translate_nvcc_flags(&given->memory, &expanded, is_nvcc);
    flag_parser state = {.given = given, .cplusplus_type = is_nvcc ? NULL : cuda_type};
    given->is_cplusplus = compiler->is_cplusplus;
    given->is_fortran = compiler->is_fortran;
    parse_text(&state, compiler->implied_flags);
    parse_words(&state, &words);
    SCOPED(list) headers = {0};
    if (compiler->finds_onemkl)
        offer_onemkl_headers(&given->memory, &headers);
    parse_words(&state, &headers);
    if (compiler->optimizes && !state.has_level && !given->has_debug_info)
        parse_text(&state, "-O2");
    keep_precompiled_headers_on_host(given);
    if (cuda_type)
        replace_toolkit(given);
    if (!given->math_level && state.has_fast_math)
        given->math_level = "fast";
}
