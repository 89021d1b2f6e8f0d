// NVIDIA's GPUs. The image is PTX, which the driver finishes.
#include "compiler/targets/nvptx.h"
#include "format/launch.h"

#include <llvm-c/Support.h>
#include <stdlib.h>
#include <string.h>

enum { CONSTANT_ADDRESS_SPACE = 4, MAX_STATIC_SHARED_BYTES = 48 * 1024 };

// Each processor with the oldest PTX that has it, so that old drivers work, but no older than 7.3,
// which brought `alloca`. PTX also runs on processors that came later than its own.
static const struct processor {
    unsigned capability, ptx;
} processors[] = {
    {120, 87}, {100, 86}, {90, 78}, {89, 78}, {87, 74}, {86, 73}, {80, 73}, {75, 73}, {70, 73},
};

static bool select_nvptx(arena *memory, const char *name, const char **processor,
                         const char **features) {
    char *end = NULL;
    unsigned long capability = starts_with(name, "sm_") ? strtoul(name + 3, &end, 10) : 0;
    for (size_t i = 0; i < LENGTH(processors) && end && !*end; i++) {
        if (processors[i].capability > capability)
            continue;
        // Threads are a GPU's lanes: vectorizing a `simd` loop within one only costs registers.
        const char *const options[] = {"ferry", "-force-vector-width=1",
                                       "-force-vector-interleave=1"};
        LLVMParseCommandLineOptions(LENGTH(options), options, NULL);
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
        *processor = arena_printf(memory, "sm_%u", processors[i].capability);
        *features = arena_printf(memory, "+ptx%u", processors[i].ptx);
        return true;
    }
    return false;
}

static void declare_entry(compilation *job, const char *symbol, uint64_t argument_bytes) {
    ir *code = &job->code;
    job->entry = ir_add_function(code, symbol, code->void_type, &code->pointer, 1);
    job->result.entry = arena_printf(&code->memory, "%s", ir_name(job->entry));
    LLVMSetFunctionCallConv(job->entry, LLVMPTXKernelCallConv);
    LLVMTypeRef block = LLVMArrayType2(code->i8, argument_bytes);
    LLVMAddAttributeAtIndex(
        job->entry, 1, LLVMCreateTypeAttribute(code->context, ir_attribute_kind("byval"), block));
    ir_add_attribute(code, job->entry, 1, "align", _Alignof(launch_header));
    ir_add_attribute(code, job->entry, 1, "noalias", 0);
    ir_add_attribute(code, job->entry, 1, "readonly", 0);

    // The bound lets ptxas use all the registers that such a group leaves to each thread.
    const group_bounds *group = &job->result.traits.group;
    if (group->size[0] && group->size[1] && group->size[2])
        ir_add_text_attribute(code, job->entry, "nvvm.reqntid",
                              arena_printf(&code->memory, "%u,%u,%u", group->size[0],
                                           group->size[1], group->size[2]));
    else
        ir_add_text_attribute(code, job->entry, "nvvm.maxntid",
                              arena_printf(&code->memory, "%u", group->limit));
}

static void prepare(compilation *job) {
    unsigned long capability = strtoul(job->job->target + strlen("sm_"), NULL, 10);
    define_constant(job, "__ferry_capability", ir_i32(&job->code, capability));
}

static void measure_local_variables(compilation *job, const list *variables) {
    uint64_t bytes = job->result.traits.local_bytes;
    each_item(LLVMValueRef, variable, variables) {
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        bytes = round_up(bytes, ir_alignment_of(&job->code, variable, type)) +
                ir_size_of(&job->code, type);
    }
    if (bytes > MAX_STATIC_SHARED_BYTES)
        die("%s has %zu bytes of local variables, and %s allows %d\n"
            "  ferry_with_local_memory() can give a group more.",
            job->name, (size_t)bytes, job->job->target, MAX_STATIC_SHARED_BYTES);
    job->result.traits.local_bytes = bytes;
}

static bool is_wider_than_double(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind;
}

static void refuse_long_double(compilation *job) {
    each_function(function, job->code.module)
        each_instruction(instruction, function)
            if (is_wider_than_double(instruction))
                die("%s uses 'long double', which %s does not have", job->name, job->job->target);
}

// Alignment is not traced through a cast of address space, and without it no loads are merged.
static void lower(compilation *job) {
    refuse_long_double(job);
    ir_run_passes(job->code.module, "function(infer-address-spaces)", job->machine);
}

static void polish(compilation *job) {
    mark_read_only_loads(job);
    order_atomics(job);
}

const target nvptx_target = {
    .triple = "nvptx64-nvidia-cuda",
    .library = LIBRARY_NVPTX,
    .is_gpu = true,
    .table_address_space = CONSTANT_ADDRESS_SPACE,
    .code_kind = LLVMAssemblyFile,
    .select = select_nvptx,
    .declare_entry = declare_entry,
    .prepare = prepare,
    .place_local_variables = measure_local_variables,
    .lower = lower,
    .polish = polish,
};
