// Defines the language of OpenMP with offloading, for C and C++.
#include "frontend/openmp/openmp.h"

// libomp answers these itself, by looking for libferry in the process. Without a reference, a
// linker would drop libferry as unneeded, and the program would see no device.
static void keep_libferry_for_libomp(ir *code) {
    static const char *const queries[] = {"omp_get_num_devices", "omp_get_initial_device",
                                          "omp_get_device_num", "omp_pause_resource"};
    for (size_t i = 0; i < LENGTH(queries); i++) {
        if (!LLVMGetNamedFunction(code->module, queries[i]))
            continue;
        const char *name = "__tgt_get_num_devices";
        LLVMValueRef count = LLVMGetNamedFunction(code->module, name);
        if (!count)
            count = ir_add_function(code, name, code->i32, NULL, 0);
        append_to_array(code, "llvm.used",
                        ir_add_global(code, GENERATED_PREFIX "needed", count, true));
        return;
    }
}

// Clang 22.1's <omp.h> has 99 for omp_default_mem_space, but older versions of libomp use another
// value. Each version exports its value as a variable, so the call reads that.
static void use_libomp_memory_space(const ir *code, LLVMValueRef call) {
    enum { DEFAULT_MEMORY_SPACE = 99 };
    static const char name[] = "omp_default_mem_space";
    LLVMValueRef given = LLVMGetOperand(call, 0), own = LLVMGetNamedGlobal(code->module, name);
    own = own ? own : LLVMAddGlobal(code->module, code->i64, name);
    ir_before(code, call);
    LLVMValueRef is_default = ir_compare_const(code, LLVMIntEQ, given, DEFAULT_MEMORY_SPACE);
    own = ir_load(code, code->i64, own, sizeof(uint64_t));
    LLVMSetOperand(call, 0, ir_select(code, is_default, own, given));
}

// C kernels need this too: they are copied from the host's IR, and may hold orphaned directives.
static void add_markers(ir *code) {
    mark_nests(code);
    translate_runtime_calls(code);
    drop_file_numbers(code);
}

static void extract(host_module *host, span device_bitcode) {
    host->add_markers = add_markers;
    if (device_bitcode.size)
        embed_target_regions(host, device_bitcode);
    // Matching the regions needed the host's IR as clang made it. From here on it may change.
    ir *code = &host->code;
    fix_dependent_loops(code);
    fix_map_items(code);
    join_reduction_parts(code, NULL);
    each_call(call, code, "omp_init_allocator")
        use_libomp_memory_space(code, call);
    sink_host_sync(code);
    keep_libferry_for_libomp(code);
}

// Clang 22.1 numbers a lambda when it first mangles it, which differs between the two passes. With
// -fsycl-is-host it numbers them in source order; the flag's only other effect is a macro.
enum { FOR_LAMBDAS = FOR_HOST_PASS | FOR_DEVICE | FOR_CLANG_ALONE | IF_CPLUSPLUS };

static const argument added_flags[] = {
    {"-fopenmp", .uses = FOR_ALL},
    {"-Xclang", .uses = FOR_HOST_PASS},
    {"--offload-targets=nvptx64-nvidia-cuda", .uses = FOR_HOST_PASS},
    {"-Xclang", .uses = FOR_LAMBDAS},
    {"-fsycl-is-host", .uses = FOR_LAMBDAS},
    {"-USYCL_LANGUAGE_VERSION", .uses = FOR_LAMBDAS},
    {0},
};

const language openmp_language = {
    .enabled_by = "-fopenmp -fopenmp=* -fiopenmp -qopenmp -qsmp=omp -mp -mp=*",
    .disabled_by = "-fno-openmp",
    .ignored_flags = "-fopenmp-targets=* -fopenmp-target-* -fopenmp-cuda-* -fopenmp-assume-* "
                     "-fopenmp-offload-mandatory --libomptarget-* -lomptarget*",
    .ignored_flags_with_value = "-Xopenmp-target*",
    .added_flags = added_flags,
    // Every OpenMP flag means LLVM's libomp. If libgomp came before it, thread ids would be wrong.
    .dropped_libraries = "-lgomp",
    .run_passes = run_openmp_passes,
    .extract = extract,
    .upgrade = translate_runtime_calls,
};
