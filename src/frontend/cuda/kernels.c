// Finds the kernel for each of the host's stubs, and describes it to libferry as format/cuda_abi.h
// says.
#include "compiler/ir/arguments.h"
#include "compiler/ir/debug_types.h"
#include "compiler/ir/reach.h"
#include "frontend/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

typedef struct kernel {
    LLVMValueRef stub;
    uint64_t max_threads;
    argument_layout layout;
} kernel;

static const char *source_name(ir *code, LLVMValueRef function) {
    LLVMMetadataRef described = LLVMGetSubprogram(function);
    return described ? debug_name_of(code, described) : readable_name(code, ir_name(function));
}

static const char *describe(ir *code, LLVMValueRef function) {
    LLVMMetadataRef described = LLVMGetSubprogram(function);
    const char *name = arena_printf(&code->memory, "kernel '%s'", source_name(code, function));
    return described
               ? arena_printf(&code->memory, "%s (%s:%u)", name, debug_file_of(code, described),
                              LLVMDISubprogramGetLine(described))
               : name;
}

// A mangled name tells lambdas apart by counting them, and one pass may have more. The name in the
// debug information has their places.
static LLVMValueRef find_kernel(extraction *device, const registration *entry) {
    ir *host = &device->host->code;
    LLVMValueRef found = LLVMGetNamedFunction(device->code.module, entry->name);
    if (!found || LLVMIsDeclaration(found) ||
        (strstr(source_name(host, entry->on_host), " at ") &&
         strcmp(source_name(host, entry->on_host), source_name(&device->code, found)) != 0))
        die("%s has no counterpart in the device pass, which defines __CUDA_ARCH__\n"
            "  Both passes must see it launched with the same types, after the same lambdas. Test "
            "the macro\n  inside device code.",
            describe(host, entry->on_host));
    return found;
}

// libferry expects the last kernel first when it guesses which will be launched next.
list add_cuda_kernels(extraction *device, const list *registered) {
    ir *code = &device->code;
    arena *memory = &device->host->code.memory;
    SCOPED(map) alike = {0};
    list kernels = {0};
    for (size_t i = registered->count; i-- > 0;) {
        const registration *entry = registered->items[i];
        LLVMValueRef function = find_kernel(device, entry);
        const char *name = describe(code, function),
                   *difference = compare_parameters(device, entry->on_host, function, &alike),
                   *bound = ir_text_attribute(code, function, "nvvm.maxntid");
        if (difference)
            die("the arguments of %s depend on __CUDA_ARCH__: %s\n"
                "  The host copies them to the device, so both passes must see the same.",
                name, difference);
        kernel added = {entry->on_host, .max_threads = bound ? strtoull(bound, NULL, 10) : 0};
        list_add(&kernels, arena_copy(memory, SPAN_OF(added)));
        extraction_add_kernel(device, function, name, source_name(code, function));
        ir_add_text_attribute(code, function, KERNEL_GRID_ATTRIBUTE, "");
        ir_add_text_attribute(code, function, KERNEL_CLAMPS_ATTRIBUTE, "");
    }
    return arena_keep_list(memory, kernels);
}

static LLVMValueRef embed_parameters(const ir *host, const argument_layout *layout) {
    SCOPED(list) numbers = {0};
    for (unsigned i = 0; i < layout->count; i++) {
        list_add(&numbers, ir_i32(host, layout->slots[i].offset));
        list_add(&numbers, ir_i32(host, layout->slots[i].size));
    }
    return ir_add_global(host, GENERATED_PREFIX "parameters", ir_array(host->i32, &numbers), true);
}

static LLVMValueRef describe_to_runtime(extraction *device, const kernel *own, size_t index,
                                        LLVMValueRef handles) {
    const ir *host = &device->host->code;
    LLVMValueRef fields[] = {own->stub,
                             kernel_handle_at(host, handles, index),
                             embed_parameters(host, &own->layout),
                             ir_i32(host, own->layout.count),
                             ir_i32(host, own->max_threads),
                             ir_i32(host, cuda_architecture(device->host->given))};
    return ir_struct(host, fields, LENGTH(fields));
}

// The calls in the stub of a `noexcept` kernel are invokes.
static void remove_call(const ir *host, LLVMValueRef call) {
    ir_before(host, call);
    if (LLVMIsAInvokeInst(call))
        LLVMBuildBr(host->builder, LLVMGetNormalDest(call));
    ir_replace(call, NULL);
}

// Clang's stub lists the addresses of the arguments, and passes that list third from the end.
static void rewrite_stub(const ir *host, LLVMValueRef stub, LLVMValueRef description) {
    each_instruction(call, stub) {
        if (!LLVMIsACallInst(call) && !LLVMIsAInvokeInst(call))
            continue;
        const char *callee = ir_name(LLVMGetCalledValue(call));
        bool is_launch = starts_with(callee, "cudaLaunchKernel");
        if (is_launch) {
            LLVMValueRef arguments[] = {description,
                                        LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 3)};
            ir_before(host, call);
            ir_call_named(host, RUNTIME_CUDA_LAUNCH, host->void_type, arguments, LENGTH(arguments));
        }
        if (is_launch || strcmp(callee, "__cudaPopCallConfiguration") == 0)
            remove_call(host, call);
    }
}

// Dividing the unit into parts removes kernels from the module, so their layouts are taken first.
void embed_cuda_unit(extraction *device, const list *kernels) {
    for (size_t i = 0; i < kernels->count; i++)
        ((kernel *)kernels->items[i])->layout =
            lay_out_arguments(&device->code, device->kernels.items[i]);
    LLVMValueRef handles = embed_unit(device);
    if (!kernels->count)
        return;
    const ir *host = &device->host->code;
    SCOPED(list) records = {0};
    each_item(const kernel *, own, kernels)
        list_add(&records, describe_to_runtime(device, own, records.count, handles));
    LLVMTypeRef type = LLVMTypeOf(list_at(&records, 0));
    LLVMValueRef array =
        ir_add_global(host, GENERATED_PREFIX "cuda_kernels", ir_array(type, &records), true);
    for (size_t i = 0; i < kernels->count; i++)
        rewrite_stub(host, ((const kernel *)kernels->items[i])->stub,
                     LLVMConstInBoundsGEP2(type, array, &(LLVMValueRef){ir_i64(host, i)}, 1));
    LLVMValueRef fields[] = {LLVMConstNull(host->pointer), ir_i64(host, kernels->count), array};
    register_with_runtime(host, RUNTIME_REGISTER_CUDA, RUNTIME_UNREGISTER_CUDA,
                          ir_add_global(host, GENERATED_PREFIX "cuda_table",
                                        ir_struct(host, fields, LENGTH(fields)), false));
}
