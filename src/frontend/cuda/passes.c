// Runs clang's host pass and device pass for CUDA, side by side.
#include "frontend/cuda/corrections.h"
#include "frontend/cuda/cuda.h"
#include "frontend/cuda/spelling.h"
#include "frontend/cuda/toolkit.h"
#include "support/scratch.h"
#include "support/words.h"

#include <string.h>

// Clang stops after 20 errors, and one may hide another.
enum { MAX_TRIES = 12 };

#define HIDES_HOST_FUNCTIONS "-DFERRY_HIDES_HOST_FUNCTIONS_"

static bool has_flag(const source *file, const char *flag) {
    each_item(const argument *, entry, &file->flags)
        if (strcmp(entry->word, flag) == 0)
            return true;
    return false;
}

unsigned cuda_architecture(const options *given) {
    return given->cuda_architecture
               ? (unsigned)larger(given->cuda_architecture, OLDEST_ARCHITECTURE)
               : USUAL_ARCHITECTURE;
}

bool is_relocatable(const options *given) {
    bool is = false;
    each_item(const argument *, entry, &given->arguments)
        if (match_word(entry->word, "-fgpu-rdc -fno-gpu-rdc"))
            is = strcmp(entry->word, "-fgpu-rdc") == 0;
    return is;
}

bool is_hip_source(const source *file) {
    return file->input.parsed_as;
}

// Device code is optimized at every level, as nvcc's is. It sees the macros of the host's
// processor and of OpenMP, and the host's size of `long double`, or a type could differ between the
// passes.
static list device_command(const source *file) {
    const options *given = file->given;
    list command = parse_command(file, FOR_DEVICE);
    add_words(&command, "--cuda-device-only", "--cuda-feature=+ptx80", "-Xclang",
              "-mlong-double-128", "-fno-math-errno", "-U_FORTIFY_SOURCE", "-U__CUDA_ARCH__",
              arena_printf(&file->given->memory, "-D__CUDA_ARCH__=%u", cuda_architecture(given)));
    if (is_hip_source(file))
        list_add(&command, "-D__HIP_DEVICE_COMPILE__");
    each_item(const argument *, entry, &given->arguments)
        if (!entry->is_input &&
            match_word(entry->word, "-march=* -mcpu=* -mavx* -msse* -mfma -mf16c"))
            list_add(&command, entry->word);
    if (has_flag(file, "-fopenmp"))
        list_add(&command, "-D_OPENMP=202011");
    ask_for_inline_bodies(file, &command);
    ask_for_access_types(file, &command);
    ask_for_bitcode(file, &command);
    return command;
}

typedef struct corrected_file {
    const char *path;
    span text;
} corrected_file;

static corrected_file *find_file(arena *memory, list *files, const char *path) {
    each_item(corrected_file *, known, files)
        if (strcmp(known->path, path) == 0)
            return known;
    corrected_file added = {path, arena_read_file(memory, path)};
    list_add(files, arena_copy(memory, SPAN_OF(added)));
    return files->items[files->count - 1];
}

// Has clang read a corrected copy, if there is something to correct. Of two copies, it takes the
// last.
static void correct_file(source *file, corrected_file *named, const list *diagnostics) {
    arena *memory = &file->given->memory;
    buffer text = {0};
    if (!correct_spelling(named->text, &text) &&
        !correct_errors(named->text, named->path, diagnostics, &text))
        return;
    named->text = arena_keep_buffer(memory, &text);
    add_flags(
        &file->flags, memory, FOR_HOST_PASS | FOR_DEVICE, "-Xclang", "-remap-file", "-Xclang",
        arena_printf(memory, "%s;%s", named->path, write_scratch_file("corrected", named->text)));
}

// Returns whether the passes may get further at another try. nvcc lets a __host__ __device__
// function call the host's if no kernel uses it. Clang allows that only if no other file could.
static bool correct_files(source *file, const char *errors, list *files) {
    arena *memory = &file->given->memory;
    size_t flag_count = file->flags.count;
    list diagnostics = read_diagnostics(memory, errors);
    SCOPED(worklist) named = {0};
    each_item(const diagnostic *, error, &diagnostics)
        if (is_regular_file(error->path))
            worklist_add(&named, find_file(memory, files, error->path));
    each_item(corrected_file *, next, &named.items)
        correct_file(file, next, &diagnostics);
    if (strstr(errors, " in __host__ __device__ function") && !is_relocatable(file->given) &&
        !has_flag(file, HIDES_HOST_FUNCTIONS))
        add_flags(&file->flags, memory, FOR_DEVICE, HIDES_HOST_FUNCTIONS);
    return file->flags.count > flag_count;
}

// Both passes find most errors, so the device pass's are shown only if the host's has none.
pass_bitcode run_cuda_passes(source *file) {
    arena *memory = &file->given->memory;
    add_flags(&file->flags, memory, FOR_HOST_PASS | FOR_DEVICE, "-Xclang",
              "-debug-info-kind=standalone");
    file->has_added_types = true;
    // This is static, so that an exit handler can stop the child.
    static clang_process device_pass;
    SCOPED(list) files = {0};
    for (int tries = 1;; tries++) {
        list command = device_command(file);
        clang_start(&device_pass, &command);
        command = parse_command(file, FOR_PARSE);
        ask_for_bitcode(file, &command);
        clang_result host = clang_try(memory, &command),
                     last = host.status ? host : clang_finish(memory, &device_pass);
        clang_cancel(&device_pass);
        if (last.status && tries < MAX_TRIES &&
            correct_files(file, (const char *)last.errors.data, &files))
            continue;
        clang_report(host);
        clang_report(last);
        return (pass_bitcode){host.output, last.output};
    }
}
