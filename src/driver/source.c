// Clang parses the source to unoptimized bitcode; the front ends take the device code out of that
// and embed it; and clang optimizes the result and generates code, with all the user's flags.
#include "driver/source.h"

#include "compiler/front/front.h"
#include "driver/clang.h"
#include "driver/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct source {
    options *given;
    const argument *input;
    const char *output;
    bool is_cplusplus;
    int standard_input; // a copy that can be read again, or INHERITED
} source;

// The run of clang that waits for the finished bitcode. If this process fails first, it stops it.
static pid_t waiting_generator;

static void stop_generator(void) {
    if (waiting_generator > 0)
        kill(waiting_generator, SIGKILL);
}

static const char *with_extension(arena *memory, const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    size_t length = dot ? (size_t)(dot - path) : strlen(path);
    return arena_printf(memory, "%.*s%s", (int)length, path, extension);
}

const char *derived_name(arena *memory, const char *path, const char *extension) {
    return with_extension(memory, basename(path), extension);
}

static int checked_memory_file(span contents) {
    int file = memory_file(contents);
    if (file < 0)
        die("cannot create a file in memory: %s", strerror(errno));
    return file;
}

// Runs clang, and returns what it wrote to its standard output, or else to its standard error.
static span capture(const source *file, list *command, bool errors) {
    if (file->standard_input != INHERITED)
        lseek(file->standard_input, 0, SEEK_SET);
    int answer = checked_memory_file((span){0});
    clang_wait(
        clang_start(command, (process_files){file->standard_input, errors ? INHERITED : answer,
                                             errors ? answer : INHERITED}));
    buffer bytes = {0};
    if (!memory_file_read(&bytes, answer))
        die("cannot read clang's output: %s", strerror(errno));
    close(answer);
    return arena_keep_buffer(&file->given->memory, &bytes);
}

static list parse_command(const source *file, unsigned use) {
    list command = clang_command(file->given);
    options_select(file->given, use, &command);
    if (use != FOR_PARSE)
        list_add(&command, "-w");
    if (file->given->openmp && use != FOR_DEVICE)
        add_words(&command, "-Xclang", "--offload-targets=nvptx64-nvidia-cuda");
    add_input(&command, file->input);
    return command;
}

static span emit_bitcode(const source *file, list *command) {
    add_words(command, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-");
    return capture(file, command, false);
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

    bool covers = options_have_exactly(given, "--coverage");
    const char *stem = given->goal == GOAL_LINK
                           ? arena_printf(memory, "%s-%s", given->output ? target : "a", object)
                           : target;
    if (stem[0] != '/')
        stem =
            arena_printf(memory, "%s/%s", (char *)arena_keep(memory, get_current_dir_name()), stem);
    if (covers || options_have_exactly(given, "-ftest-coverage"))
        add_words(command, "-Xclang", "-coverage-notes-file", "-Xclang",
                  with_extension(memory, stem, ".gcno"));
    if (covers || options_have_exactly(given, "-fprofile-arcs"))
        add_words(command, "-Xclang", "-coverage-data-file", "-Xclang",
                  with_extension(memory, stem, ".gcda"));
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

// A file with only `declare target` functions leaves no trace in its host bitcode.
static bool declares_target(const source *file) {
    list command = parse_command(file, FOR_REPARSE);
    add_words(&command, "-E", "-o", "-");
    span text = capture(file, &command, false);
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
    split_words(&file->given->memory, capture(file, &query, true), &words);
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (strcmp(word, "-target-cpu") == 0 || strcmp(word, "-target-feature") == 0)
            add_words(command, "-Xclang", arena_printf(&file->given->memory, "-aux%s", word),
                      "-Xclang", words.items[i + 1]);
    }
    list_free(&words);
}

// Of clang's device targets, NVPTX bakes the least into its IR. The macros that name it are undone.
static span run_device_pass(const source *file, span host_bitcode) {
    list command = parse_command(file, FOR_DEVICE);
    add_words(&command, "-Xclang", "-triple=nvptx64-nvidia-cuda", "-Xclang", "-aux-triple",
              "-Xclang", "x86_64-pc-linux-gnu", "-Xclang", "-target-cpu", "-Xclang", "sm_70",
              "-Xclang", "-target-feature", "-Xclang", "+ptx80", "-Xclang",
              "-fopenmp-is-target-device", "-Xclang", "-fopenmp-host-ir-file-path", "-Xclang",
              write_scratch_file("host.bc", host_bitcode), "-fno-math-errno",
              "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-U__NVPTX__", "-U__PTX__",
              "-U__CUDA_ARCH__");
    ask_for_inline_bodies(file, &command);
    describe_host_processor(file, &command);
    return emit_bitcode(file, &command);
}

static span embed_device_code(const source *file, span bitcode) {
    if (!file->given->openmp && !front_may_use_ferry(bitcode))
        return bitcode;
    host_module *host = front_open(bitcode, file->is_cplusplus);
    if (file->given->openmp && (front_has_offload_entries(host) || declares_target(file)))
        front_add_openmp(host, run_device_pass(file, bitcode));
    add_c_kernels(file, host, bitcode);
    buffer finished = {0};
    front_finish(host, &finished);
    return arena_keep_buffer(&file->given->memory, &finished);
}

// Starting clang takes as long as compiling a small file, so this run starts beside the parse.
// Returns the pipe from which it reads.
static int start_generator(const source *file) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        die("cannot create a pipe: %s", strerror(errno));
    list command = clang_command(file->given);
    options_select(file->given, FOR_CODEGEN, &command);
    add_words(&command, file->given->goal == GOAL_ASSEMBLY ? "-S" : "-c", "-x", "ir", "-", "-o",
              file->output);
    static bool registered;
    if (!registered)
        registered = atexit(stop_generator) == 0;
    waiting_generator = clang_start(&command, (process_files){ends[0], INHERITED, INHERITED});
    close(ends[0]);
    return ends[1];
}

static int copy_standard_input(void) {
    buffer text = {0};
    if (!buffer_read(&text, STDIN_FILENO))
        die("cannot read the standard input: %s", strerror(errno));
    int copy = checked_memory_file(buffer_span(&text));
    buffer_free(&text);
    return copy;
}

void compile_source(options *given, const argument *input, const char *output) {
    source file = {given, input, output, strcmp(input_family(given, input), "c++") == 0,
                   strcmp(input->word, "-") == 0 ? copy_standard_input() : INHERITED};
    // Empty input would be a valid, empty module. With bitcode's magic number sent ahead, the
    // generator fails instead if this process is killed. If it has died, its status will say why.
    static const uint8_t magic[] = {'B', 'C', 0xc0, 0xde};
    signal(SIGPIPE, SIG_IGN);
    int generator = start_generator(&file);
    write_all(generator, (span){magic, sizeof magic});

    list command = parse_command(&file, FOR_PARSE);
    name_side_files(&file, &command);
    span bitcode = embed_device_code(&file, emit_bitcode(&file, &command));
    if (bitcode.size < sizeof magic || memcmp(bitcode.data, magic, sizeof magic) != 0)
        die("clang gave no bitcode for '%s'", input->word);
    write_all(generator, (span){bitcode.data + sizeof magic, bitcode.size - sizeof magic});
    close(generator);
    pid_t child = waiting_generator;
    waiting_generator = 0;
    clang_wait(child);
    if (file.standard_input != INHERITED)
        close(file.standard_input);
}
