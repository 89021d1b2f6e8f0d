#include "driver/nvcc_flags.h"

#include "driver/nvcc_answers.h"
#include "support/command_line.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

typedef struct translation {
    arena *memory;
    bool is_nvcc;
    list words;
    const char *language;
    bool links_device_code;
} translation;

typedef enum form {
    SWITCH,
    VALUED,    // the value follows '=' or is the next word, and is joined to the meaning, if any
    SEPARATED, // the same, but the value becomes a word of its own
    BOOLEAN,   // the meaning applies if the value is `when`
} form;

typedef struct nvcc_flag {
    const char *names; // for match_word()
    form form;
    const char *meaning; // flags with spaces between them, or NULL for none
    const char *when;
    void (*apply)(translation *to, const char *value);
    const char *refusal; // continues "'FLAG' "
} nvcc_flag;

static void translate_words(translation *to, const list *words);

// Commas separate words as spaces do, unless a backslash or quotes protect them.
static list split_list(arena *memory, const char *value) {
    char *text = arena_printf(memory, "%s", value);
    bool is_quoted = false;
    for (char *next = text; *next; next += 1 + (*next == '\\' && next[1])) {
        is_quoted ^= *next == '"';
        if (*next == ',' && !is_quoted)
            *next = ' ';
    }
    list words = {0};
    split_words(memory, text_span(text), &words);
    return arena_keep_list(memory, words);
}

// Kernels keep their precision. Clang warns of other things than the compiler that the build was
// written for, so its warnings are no errors.
static void add_host_flags(translation *to, const char *value) {
    list words = split_list(to->memory, value);
    each_item(const char *, word, &words) {
        if (strcmp(word, "-Ofast") == 0)
            add_words(&to->words, "-O3", "-Xarch_host", "-ffast-math");
        else if (match_word(word, "-ffast-math -ffinite-math-only -funsafe-math-optimizations"))
            add_words(&to->words, "-Xarch_host", word);
        else if (strcmp(word, "-Werror") != 0)
            list_add(&to->words, word);
    }
}

static void add_linker_flags(translation *to, const char *value) {
    list words = split_list(to->memory, value);
    each_item(const char *, word, &words)
        add_words(&to->words, "-Xlinker", word);
}

static void read_options_files(translation *to, const char *value) {
    list paths = split_list(to->memory, value);
    each_item(const char *, path, &paths) {
        SCOPED(list) words = {0};
        split_words(to->memory, without_byte_order_mark(arena_read_file(to->memory, path)), &words);
        translate_words(to, &words);
    }
}

// Values such as `native` and `all` have no number, and leave the default.
static void add_architecture(translation *to, const char *value) {
    const char *number = strpbrk(value, "0123456789");
    if (number)
        list_add(&to->words, arena_printf(to->memory, "--cuda-gpu-arch=sm_%s", number));
}

static void set_language(translation *to, const char *value) {
    to->language = value;
}

static void link_device_code(translation *to, const char *no_value) {
    (void)no_value;
    to->links_device_code = true;
}

static void print_steps(translation *to, const char *no_value) {
    (void)no_value;
    print_nvcc_steps(to->memory);
}

static void print_release(translation *to, const char *no_value) {
    (void)to, (void)no_value;
    print_nvcc_version();
    exit(0);
}

// A flag means nothing if it only tunes the code, asks for a report or for a file of an
// intermediate step, or permits less precision.
static const nvcc_flag common_flags[] = {
    {"-arch --gpu-architecture -gencode --generate-code", VALUED, .apply = add_architecture},
    {"-Xcompiler --compiler-options", VALUED, .apply = add_host_flags},
    {"-optf --options-file", VALUED, .apply = read_options_files},
    {"-dc --device-c", .meaning = "-c -fgpu-rdc"},
    {"-dw --device-w", .meaning = "-c -fno-gpu-rdc"},
    {"-rdc --relocatable-device-code", BOOLEAN, "-fgpu-rdc", .when = "true"},
    {"-dlink --device-link", .apply = link_device_code},
    {"-G --device-debug", .meaning = "-g"},
    {"-use_fast_math --use_fast_math", .meaning = "-fferry-math=fast"},
    {"-fmad --fmad", BOOLEAN, "-ffp-contract=off", .when = "false"},
    {"-default-stream --default-stream -fgpu-default-stream", BOOLEAN,
     "-DCUDA_API_PER_THREAD_DEFAULT_STREAM", .when = "per-thread"},
    {"-code --gpu-code -ccbin --compiler-bindir -cudart --cudart -cudadevrt --cudadevrt -Xptxas "
     "--ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin -Xarchive -maxrregcount "
     "--maxrregcount --threads -split-compile --split-compile -keep-dir --keep-dir -dopt --dopt "
     "--ftz --prec-div --prec-sqrt --diag-suppress --diag-warn --diag-error --Werror "
     "--compress-mode -compress-mode --static-global-template-stub -static-global-template-stub "
     "--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility",
     .form = VALUED},
    {.names = "--expt-* -expt-* --extended-lambda -extended-lambda -lineinfo --generate-line-info "
              "-keep --keep -res-usage --resource-usage -restrict --restrict -dlto "
              "--dlink-time-opt --extra-device-vectorization -extra-device-vectorization "
              "-forward-unknown-* --forward-unknown-* -allow-unsupported-compiler "
              "--allow-unsupported-compiler -Wno-deprecated-gpu-targets --source-in-ptx "
              "-src-in-ptx --Wno-deprecated-gpu-targets --display-error-number -err-no "
              "--no-compress -no-compress -Wext-lambda-captures-this --Wext-lambda-captures-this "
              "--hip-link -munsafe-fp-atomics --amdgpu-target"},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir --genco",
     .refusal = "asks for one vendor's code, but Ferry compiles kernels when the program runs\n"
                "  `ferry show --target sm_90` prints PTX, and -fferry-aot= embeds images."},
};

// Clang or another compiler has flags that are spelled or begin like these.
static const nvcc_flag own_flags[] = {
    {"-x --x", VALUED, .apply = set_language},
    {"-o --output-file", SEPARATED, .meaning = "-o"},
    {"-Xlinker --linker-options", VALUED, .apply = add_linker_flags},
    {"-v --verbose", .apply = print_steps},
    {"-V --version", .apply = print_release},
    {"-std --std", VALUED, .meaning = "-std="},
    {"--optimize", VALUED, .meaning = "-O"},
    {"-D --define-macro", SEPARATED, .meaning = "-D"},
    {"-I --include-path", SEPARATED, .meaning = "-I"},
    {"-L --library-path", SEPARATED, .meaning = "-L"},
    {"-l --library", VALUED, .meaning = "-l"},
    {"-isystem --system-include", SEPARATED, .meaning = "-isystem"},
    {"-include --pre-include", SEPARATED, .meaning = "-include"},
    {"-MF --dependency-output", SEPARATED, .meaning = "-MF"},
    {"-MT --dependency-target-name", SEPARATED, .meaning = "-MT"},
    {"--generate-dependencies", .meaning = "-M"},
    {"--generate-nonsystem-dependencies", .meaning = "-MM"},
    {"--generate-dependencies-with-compile", .meaning = "-MD"},
    {"--generate-nonsystem-dependencies-with-compile", .meaning = "-MMD"},
    {"--debug", .meaning = "-g"},
    {"--disable-warnings", .meaning = "-w"},
    {"-lib --lib", .meaning = "--emit-static-lib"},
    {"-t -m --machine -ftz -prec-div -prec-sqrt -diag-suppress -diag-warn -diag-error",
     .form = VALUED},
    {.names = "-link --link -Werror all-warnings* cross-execution-space-call* reorder "
              "deprecated-declarations ext-lambda-captures-this"},
    {"-run --run", .refusal = "is not supported\n  Use `ferry run`."},
    {"-odir --output-directory", .refusal = "is not supported\n  Name the output with -o."},
};

static const nvcc_flag *find_in(const nvcc_flag *flags, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (match_word(name, flags[i].names))
            return &flags[i];
    return NULL;
}

static const nvcc_flag *look_up(const translation *to, const char *word) {
    const char *name = arena_printf(to->memory, "%.*s", (int)strcspn(word, "="), word);
    const nvcc_flag *found = find_in(common_flags, LENGTH(common_flags), name);
    return found || !to->is_nvcc ? found : find_in(own_flags, LENGTH(own_flags), name);
}

static void apply(translation *to, const nvcc_flag *flag, const char *value) {
    if (flag->apply)
        flag->apply(to, value);
    else if (flag->form == SEPARATED)
        add_words(&to->words, flag->meaning, value);
    else if (flag->meaning && flag->form == VALUED)
        list_add(&to->words, arena_printf(to->memory, "%s%s", flag->meaning, value));
    else if (flag->meaning && (flag->form == SWITCH || strcmp(value, flag->when) == 0))
        split_words(to->memory, text_span(flag->meaning), &to->words);
}

static void translate_words(translation *to, const list *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *joined = strchr(word, '=');
        const nvcc_flag *flag = look_up(to, word);
        if (!flag) {
            // What follows such a flag is meant for another tool.
            add_words(&to->words, word,
                      match_word(word, "-Xclang -Xlinker -mllvm") ? list_at(words, ++i) : NULL);
            continue;
        }
        if (flag->refusal)
            die("'%s' %s", word, flag->refusal);
        const char *value = flag->form == SWITCH ? "" : joined ? joined + 1 : list_at(words, ++i);
        if (!value)
            die("'%s' needs a value after it", word);
        apply(to, flag, value);
    }
}

static const char *find_output(const list *words) {
    for (size_t i = 0; i + 1 < words->count; i++)
        if (strcmp(words->items[i], "-o") == 0)
            return words->items[i + 1];
    return "a_dlink.o";
}

// Device code is linked when the program runs, so -dlink gives an empty object. The language that
// -x names holds for the files before it too.
list translate_nvcc_flags(arena *memory, const list *words, bool is_nvcc) {
    translation to = {memory, is_nvcc, .links_device_code = false};
    translate_words(&to, words);
    list result = {0};
    if (to.language && !to.links_device_code)
        add_words(&result, "-x", to.language);
    if (to.links_device_code)
        add_words(&result, "-c", "-x", "c", "/dev/null", "-o", find_output(&to.words));
    else
        list_add_all(&result, &to.words);
    list_free(&to.words);
    return result;
}
