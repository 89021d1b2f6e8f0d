// Defines the languages CUDA and HIP. HIP is CUDA with other names, as it is on NVIDIA's platform.
#include "frontend/cuda/cuda.h"
#include "frontend/cuda/toolkit.h"

enum { FOR_PASSES = FOR_HOST_PASS | FOR_DEVICE | FOR_CLANG_ALONE };

static void add_source_flags(source *file, list *flags) {
    options *given = file->given;
    arena *memory = &given->memory;
    prefer_own_headers(given, flags);
    // Clang's driver defines this macro after the user's.
    add_flags(flags, memory, FOR_PASSES, "-Xclang", "-U__CUDA_ARCH_LIST__", "-Xclang",
              arena_printf(memory, "-D__CUDA_ARCH_LIST__=%u", cuda_architecture(given)));
    if (is_relocatable(given))
        add_flags(flags, memory, FOR_PASSES, "-D__CUDACC_RDC__");
    if (is_hip_source(file))
        add_flags(flags, memory, FOR_PASSES, "-D__HIPCC__", "-D__HIP_PLATFORM_NVIDIA__");
}

static void prepare(source *file) {
    add_source_flags(file, &file->flags);
}

static void preprocess_for_host(source *file, list *command) {
    SCOPED(list) flags = {0};
    add_source_flags(file, &flags);
    select_flags(&flags, FOR_CLANG_ALONE, command);
    clang_run(command);
}

static const argument added_flags[] = {
    {"--cuda-host-only", .uses = FOR_HOST_PASS | FOR_CLANG_ALONE},
    // Clang needs no toolkit with these. The SDK's version selects the form of a launch.
    {"-nogpuinc", .uses = FOR_PASSES},
    {"-nogpulib", .uses = FOR_PASSES},
    {"--cuda-path=/nonexistent", .uses = FOR_PASSES},
    {"--cuda-gpu-arch=sm_70", .uses = FOR_PASSES},
    {"--no-offload-new-driver", .uses = FOR_PASSES},
    {"-Xclang", .uses = FOR_PASSES},
    {"-target-sdk-version=12.0", .uses = FOR_PASSES},
    // Both passes put this into the names of static symbols. Ferry makes those unique itself.
    {"-cuid=ferry", .uses = FOR_PASSES},
    // Clang lists the kernels and variables only if it has a file of device code to embed.
    {"-Xclang", .uses = FOR_HOST_PASS},
    {"-fcuda-include-gpubinary", .uses = FOR_HOST_PASS},
    {"-Xclang", .uses = FOR_HOST_PASS},
    {"/dev/null", .uses = FOR_HOST_PASS},

    {"-D__CUDACC__", .uses = FOR_PASSES},
    {"-D__NVCC__", .uses = FOR_PASSES},
    {"-D__CUDACC_VER_MAJOR__=" CUDA_MAJOR, .uses = FOR_PASSES},
    {"-D__CUDACC_VER_MINOR__=" CUDA_MINOR, .uses = FOR_PASSES},
    {"-D__CUDACC_VER_BUILD__=0", .uses = FOR_PASSES},
    {"-D__CUDACC_EXTENDED_LAMBDA__", .uses = FOR_PASSES},
    {"-D__CUDACC_RELAXED_CONSTEXPR__", .uses = FOR_PASSES},
    {"-include", .uses = FOR_PASSES},
    {"cuda/cuda_runtime.h", .uses = FOR_PASSES},

    // nvcc accepts what these allow, at most with a warning.
    {"-Wno-c++11-narrowing", .uses = FOR_PASSES},
    {"-Wno-register", .uses = FOR_PASSES},
    {"-Wno-reserved-user-defined-literal", .uses = FOR_PASSES},
    {"-Wno-invalid-constexpr", .uses = FOR_PASSES},
    {"-Wno-missing-template-arg-list-after-template-kw", .uses = FOR_PASSES},
    {"-Wno-vla-cxx-extension", .uses = FOR_PASSES},

    // nvcc fuses across statements. It also does not punish what real kernels do: they read memory
    // through other types, shuffle variables that only one lane has set, and leave out `return`.
    {"-ffp-contract=fast-honor-pragmas", .uses = FOR_DEVICE},
    {"-fno-strict-aliasing", .uses = FOR_DEVICE},
    // nvcc optimizes device code at every level. Below -O2, clang would forbid all unrolling.
    {"-funroll-loops", .uses = FOR_DEVICE},
    // Host code that was written for gcc lets signed integers wrap, as when it checks a kernel.
    {"-fwrapv", .uses = FOR_HOST_PASS},
    {"-fno-strict-return", .uses = FOR_HOST_PASS | FOR_DEVICE},
    {"-Xclang", .uses = FOR_DEVICE},
    {"-no-enable-noundef-analysis", .uses = FOR_DEVICE},

    {"-lstdc++", .uses = FOR_LINK},
    {"-lm", .uses = FOR_LINK},
    {0},
};

static const source_type types[] = {
    {"cuda cu", ".cu", .is_cplusplus = true},
    {"hip", ".hip", .is_cplusplus = true, .parsed_as = "cuda"},
    {0},
};

const language cuda_language = {
    .types = types,
    .added_flags = added_flags,
    .dropped_libraries = TOOLKIT_LIBRARIES,
    .finish_link = add_vendor_driver,
    .prepare = prepare,
    .preprocess = preprocess_for_host,
    .run_passes = run_cuda_passes,
    .extract = extract_cuda,
};
