// Runs clang's host pass and device pass for CUDA, side by side.
#include "frontend/cuda/cuda.h"
#include "frontend/cuda/spelling.h"
#include "frontend/cuda/toolkit.h"
#include "support/scratch.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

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
        if (!entry->is_input && match_word(entry->word, "-march=* -mavx* -msse* -mfma -mf16c"))
            list_add(&command, entry->word);
    each_item(const argument *, entry, &file->flags)
        if (strcmp(entry->word, "-fopenmp") == 0)
            list_add(&command, "-D_OPENMP=202011");
    ask_for_inline_bodies(file, &command);
    ask_for_bitcode(file, &command);
    return command;
}

// Returns the file that a line of diagnostics starts with, or "". The line may have colors.
static const char *file_of_diagnostic(char *line) {
    while (*line == '\033' && strchr(line, 'm'))
        line = strchr(line, 'm') + 1;
    char *colon = strchr(line, ':');
    while (colon && !isdigit((unsigned char)colon[1]))
        colon = strchr(colon + 1, ':');
    if (colon)
        *colon = 0;
    return colon ? line : "";
}

// Has clang read corrected copies of the files that its errors name. Returns whether there are new
// ones. `seen` lists the files that earlier calls have looked at.
static bool correct_files(source *file, span errors, buffer *seen) {
    arena *memory = &file->given->memory;
    size_t flag_count = file->flags.count;
    char *rest = arena_printf(memory, "%s", (const char *)errors.data);
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *path = file_of_diagnostic(line), *entry = arena_printf(memory, "\n%s\n", path);
        if (!is_regular_file(path) || strstr(buffer_text(seen), entry))
            continue;
        buffer_printf(seen, "%s", entry);
        SCOPED(buffer) corrected = {0};
        if (correct_spelling(arena_read_file(memory, path), &corrected))
            add_flags(&file->flags, memory, FOR_HOST_PASS | FOR_DEVICE, "-Xclang", "-remap-file",
                      "-Xclang",
                      arena_printf(memory, "%s;%s", path,
                                   write_scratch_file("corrected", buffer_span(&corrected))));
    }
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
    SCOPED(buffer) seen = {0};
    for (;; clang_cancel(&device_pass)) {
        list command = device_command(file);
        clang_start(&device_pass, &command);
        command = parse_command(file, FOR_PARSE);
        ask_for_bitcode(file, &command);
        clang_result host = clang_try(memory, &command),
                     last = host.status ? host : clang_finish(memory, &device_pass);
        if (last.status && correct_files(file, last.errors, &seen))
            continue;
        clang_report(host);
        clang_report(last);
        return (pass_bitcode){host.output, last.output};
    }
}
