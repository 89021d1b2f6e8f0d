// Runs clang's host pass and device pass for CUDA, side by side.
#include "frontend/cuda/cuda.h"
#include "support/words.h"

#include <string.h>

// The usual one is nvcc 13's default. Below the oldest, programs define what the headers have.
enum { OLDEST_ARCHITECTURE = 700, USUAL_ARCHITECTURE = 750 };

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
// processor and the host's size of `long double`, or a type could differ between the passes.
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
    ask_for_inline_bodies(file, &command);
    ask_for_bitcode(file, &command);
    return command;
}

// Both passes find most errors, so the device pass's are shown only if the host's has none.
pass_bitcode run_cuda_passes(source *file) {
    arena *memory = &file->given->memory;
    add_flags(&file->flags, memory, FOR_HOST_PASS | FOR_DEVICE, "-Xclang",
              "-debug-info-kind=standalone");
    file->has_added_types = true;
    // This is static, so that an exit handler can stop the child.
    static clang_process device_pass;
    list command = device_command(file);
    clang_start(&device_pass, &command);
    command = parse_command(file, FOR_PARSE);
    span host = emit_bitcode(file, &command);
    clang_result device = clang_finish(memory, &device_pass);
    clang_report(device);
    return (pass_bitcode){host, device.output};
}
