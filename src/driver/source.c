// Clang parses the source to unoptimized bitcode; the front ends take the device code out of that
// and embed it; and clang optimizes the result and generates code, with all the user's flags.
#include "driver/source.h"

#include "compiler/front/front.h"
#include "driver/attributes.h"
#include "driver/clang.h"
#include "support/scratch.h"
#include "support/words.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct source {
    options *given;
    const argument *input;
    const char *output;
    bool is_cplusplus;
} source;

static const char *with_extension(arena *memory, const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    size_t length = dot ? (size_t)(dot - path) : strlen(path);
    return arena_printf(memory, "%.*s%s", (int)length, path, extension);
}

const char *derived_name(arena *memory, const char *path, const char *extension) {
    return with_extension(memory, basename(path), extension);
}

static list parse_command(const source *file, unsigned use) {
    list command = clang_command(file->given);
    options_select(file->given, use, &command);
    if (use != FOR_PARSE && use != FOR_REWRITTEN)
        list_add(&command, "-w");
    if (file->given->openmp && use != FOR_DEVICE)
        add_words(&command, "-Xclang", "--offload-targets=nvptx64-nvidia-cuda");
    add_input(&command, file->input);
    return command;
}

// The front ends tell the source's loops by the names of their blocks. Asking for remarks, although
// none can match, makes clang keep source lines without writing debug information to the object.
static void ask_for_bitcode(const source *file, list *command) {
    if (!options_have(file->given, "-g"))
        add_words(command, "-fdebug-compilation-dir=.");
    add_words(command, "-Rpass=^$", "-c", "-emit-llvm", "-fno-discard-value-names", "-Xclang",
              "-disable-llvm-passes", "-o", "-");
}

static span emit_bitcode(const source *file, list *command) {
    ask_for_bitcode(file, command);
    return clang_capture(&file->given->memory, command, STDOUT_FILENO);
}

// Clang derives these names from its output's, which is not the real one here.
static void name_side_files(const source *file, list *command) {
    options *given = file->given;
    arena *memory = &given->memory;
    const char *object = derived_name(memory, file->input->word, ".o");
    const char *target = given->output ? given->output : object;
    bool lists_dependencies =
        options_have_exactly(given, "-MD") || options_have_exactly(given, "-MMD");
    if (lists_dependencies && !options_have(given, "-MF"))
        add_words(command, "-MF", with_extension(memory, target, ".d"));
    if ((lists_dependencies || options_have(given, "-Wp,-M")) && !options_have(given, "-MT") &&
        !options_have(given, "-MQ"))
        add_words(command, "-MQ", target);

    if (options_have_exactly(given, "-fmodule-output"))
        list_add(command, arena_printf(memory, "-fmodule-output=%s",
                                       with_extension(memory, target, ".pcm")));

    bool covers = options_have_exactly(given, "--coverage");
    const char *stem = given->goal == GOAL_LINK
                           ? arena_printf(memory, "%s-%s", given->output ? target : "a", object)
                           : target;
    if (stem[0] != '/')
        stem =
            arena_printf(memory, "%s/%s", (char *)arena_keep(memory, get_current_dir_name()), stem);
    if (covers || options_have_exactly(given, "-ftest-coverage"))
        add_words(
            command, "-Xclang",
            arena_printf(memory, "-coverage-notes-file=%s", with_extension(memory, stem, ".gcno")));
    if (covers || options_have_exactly(given, "-fprofile-arcs"))
        add_words(
            command, "-Xclang",
            arena_printf(memory, "-coverage-data-file=%s", with_extension(memory, stem, ".gcda")));
}

// At -O0 clang leaves out the bodies of C's inline functions, which device code needs. The source
// must still see the same macros, and keep the same freedom to alias.
static void ask_for_inline_bodies(const source *file, list *command) {
    if (!file->given->optimizes)
        add_words(command, "-O1", "-U__OPTIMIZE__", "-D__NO_INLINE__", "-fno-strict-aliasing");
}

static void add_c_kernels(const source *file, host_module *host, span bitcode) {
    if (front_add_c_kernels(host, bitcode, file->given->optimizes || file->is_cplusplus))
        return;
    list command = parse_command(file, FOR_REPARSE);
    ask_for_inline_bodies(file, &command);
    front_add_c_kernels(host, emit_bitcode(file, &command), true);
}

static span preprocess(const source *file, unsigned use) {
    // Clang prints nothing for a file that it takes to be preprocessed already.
    source as_text = *file;
    as_text.input =
        &(argument){.word = file->input->word, .language = file->is_cplusplus ? "c++" : "c"};
    list command = parse_command(&as_text, use);
    if (use == FOR_PARSE)
        name_side_files(file, &command);
    add_words(&command, "-E", "-o", "-");
    return clang_capture(&file->given->memory, &command, STDOUT_FILENO);
}

// Only a source that has SYCL's attributes is parsed from other text than its own.
static span parse_for_host(const source *file) {
    options *given = file->given;
    buffer rewritten = {0};
    if (!given->sycl || !file->is_cplusplus ||
        !rewrite_attributes(preprocess(file, FOR_REPARSE), &rewritten)) {
        list command = parse_command(file, FOR_PARSE);
        name_side_files(file, &command);
        return emit_bitcode(file, &command);
    }
    // For its warnings, and the list of dependencies.
    preprocess(file, FOR_PARSE);
    const char *name = derived_name(&given->memory, file->input->word, ".ii");
    source as_rewritten = *file;
    as_rewritten.input = &(argument){
        .word = write_scratch_file(name, arena_keep_buffer(&given->memory, &rewritten))};
    list command = parse_command(&as_rewritten, FOR_REWRITTEN);
    name_side_files(file, &command);
    return emit_bitcode(file, &command);
}

// A file with only `declare target` functions leaves no trace in its host bitcode.
static bool declares_target(const source *file) {
    span text = preprocess(file, FOR_REPARSE);
    const char *start = (const char *)text.data, *end = start + text.size;
    for (const char *line = start; line < end;) {
        const char *stop = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((stop ? stop : end) - line);
        if (memmem(line, length, "declare", strlen("declare")) &&
            memmem(line, length, "target", strlen("target")) &&
            memmem(line, length, "omp", strlen("omp")))
            return true;
        line += length + 1;
    }
    return false;
}

// The device pass must see the host's macros, such as __AVX2__, or a type could differ between
// them. Clang defines them if it is told the host's processor in its own words.
static void describe_host_processor(const source *file, list *command) {
    if (!options_have(file->given, "-m"))
        return;
    list query = parse_command(file, FOR_REPARSE), words = {0};
    add_words(&query, "-c", "-###");
    split_words(&file->given->memory, clang_capture(&file->given->memory, &query, STDERR_FILENO),
                &words);
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (strcmp(word, "-target-cpu") == 0 || strcmp(word, "-target-feature") == 0)
            add_words(command, "-Xclang", arena_printf(&file->given->memory, "-aux%s", word),
                      "-Xclang", words.items[i + 1]);
    }
    list_free(&words);
}

// Of clang's device targets, NVPTX bakes the least into its IR. The macros that name it are undone.
static void start_device_pass(const source *file, waiting_clang *pass) {
    list command = parse_command(file, FOR_DEVICE);
    add_words(&command, "-Xclang", "-triple=nvptx64-nvidia-cuda", "-Xclang", "-aux-triple",
              "-Xclang", "x86_64-pc-linux-gnu", "-Xclang", "-target-cpu", "-Xclang", "sm_70",
              "-Xclang", "-target-feature", "-Xclang", "+ptx80", "-Xclang",
              "-fopenmp-is-target-device", "-Xclang", "-fopenmp-host-ir-file-path", "-Xclang",
              "/dev/stdin", "-fno-math-errno", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
              "-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__");
    ask_for_inline_bodies(file, &command);
    describe_host_processor(file, &command);
    ask_for_bitcode(file, &command);
    clang_start_waiting(pass, &command, true);
}

// Only a guess, to start the device pass early.
static bool mentions_target(const source *file) {
    buffer text = {0};
    bool mentions = is_regular_file(file->input->word) &&
                    buffer_read_path(&text, file->input->word) &&
                    memmem(text.data, text.size, "target", strlen("target"));
    buffer_free(&text);
    return mentions;
}

static span embed_device_code(const source *file, span bitcode, waiting_clang *device_pass) {
    arena *memory = &file->given->memory;
    if (!file->given->openmp && !front_may_use_ferry(bitcode))
        return bitcode;
    host_module *host =
        front_open(bitcode, (front_flags){file->is_cplusplus, file->given->has_debug_info,
                                          options_math_level(file->given)});
    if (file->given->openmp && (front_has_offload_entries(host) || declares_target(file))) {
        if (!device_pass->child)
            start_device_pass(file, device_pass);
        front_add_openmp(host, clang_finish_waiting(memory, device_pass, bitcode));
    }
    clang_cancel(device_pass);
    if (file->given->openmp)
        front_mend_openmp(host);
    add_c_kernels(file, host, bitcode);
    buffer finished = {0};
    front_finish(host, &finished);
    return arena_keep_buffer(memory, &finished);
}

static void start_generator(const source *file, waiting_clang *generator) {
    list command = clang_command(file->given);
    options_select(file->given, FOR_CODEGEN, &command);
    add_words(&command, file->given->goal == GOAL_ASSEMBLY ? "-S" : "-c", "-x", "ir", "-", "-o",
              file->output);
    clang_start_waiting(generator, &command, false);
}

// The standard input, and a pipe such as <(generate).
static bool can_be_read_only_once(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

// The copy keeps the name and the place for #include of the standard input.
static const argument *copy_input(options *given, const argument *input) {
    buffer text = {0};
    if (strcmp(input->word, "-") == 0 ? !buffer_read(&text, STDIN_FILENO)
                                      : !buffer_read_path(&text, input->word))
        die("cannot read '%s': %s", input->word, strerror(errno));
    span rest = without_byte_order_mark(arena_keep_buffer(&given->memory, &text));
    buffer_printf(&text, "#line 1 \"<stdin>\"\n");
    buffer_append(&text, rest.data, rest.size);
    argument *copy = arena_allocate(&given->memory, 1, sizeof *copy);
    *copy = *input;
    copy->language = input->language ? input->language : input_family(given, input);
    copy->word = write_scratch_file("stdin", arena_keep_buffer(&given->memory, &text));
    options_add_flag(given, "-iquote.", FOR_PARSE | FOR_REPARSE | FOR_DEVICE);
    return copy;
}

void compile_source(options *given, const argument *input, const char *output) {
    source file = {given, can_be_read_only_once(input->word) ? copy_input(given, input) : input,
                   output, strcmp(input_family(given, input), "c++") == 0};
    // Static, so that they can be stopped when the process exits.
    static waiting_clang generator, device_pass;
    start_generator(&file, &generator);
    if (given->openmp && mentions_target(&file))
        start_device_pass(&file, &device_pass);
    span bitcode = embed_device_code(&file, parse_for_host(&file), &device_pass);
    clang_finish_waiting(&given->memory, &generator, bitcode);
}
