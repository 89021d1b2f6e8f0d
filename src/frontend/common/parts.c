// Divides neutral IR into the parts of a unit.
#include "compiler/ir/arguments.h"
#include "compiler/ir/reach.h"
#include "format/abi.h"
#include "frontend/common/extraction.h"

#include <string.h>

// Compiling a kernel reads its whole part, so this bounds the work for each of a file's kernels.
enum { MAX_KERNELS_PER_PART = 32 };

static bool is_kernel(LLVMValueRef symbol) {
    return starts_with(ir_name(symbol), KERNEL_PREFIX);
}

// A local variable has no contents, so each part that uses one defines it, and linking merges them.
static bool belongs_to_part(LLVMValueRef symbol) {
    return ir_is_internal(symbol) || is_kernel(symbol) ||
           (ir_is_local_variable(symbol) && LLVMGetLinkage(symbol) == LLVMLinkOnceODRLinkage);
}

static unit_part describe_part(ir *code, LLVMModuleRef module) {
    list symbols = ir_symbols(code, module);
    unit_part part = {.bitcode = ir_bitcode(&code->memory, module)};
    part.symbols = arena_allocate(&code->memory, symbols.count, sizeof *part.symbols);
    each_item(LLVMValueRef, symbol, &symbols) {
        if (LLVMIsAFunction(symbol))
            each_instruction(next, symbol)
                part.calls_pointers |= ir_is_indirect_call(next);
        part.takes_addresses |= starts_with(ir_name(symbol), POINTER_LISTS);
        if (belongs_to_part(symbol) || starts_with(ir_name(symbol), POINTER_LISTS) ||
            strcmp(ir_name(symbol), MARK_DEVICE_TABLE) == 0)
            continue;
        bool defined = !LLVMIsDeclaration(symbol);
        part.has_state |= defined && LLVMIsAGlobalVariable(symbol) &&
                          !LLVMIsGlobalConstant(symbol) && !ir_is_local_variable(symbol);
        if (starts_with(ir_name(symbol), "llvm."))
            continue;
        symbol_role role = SYMBOL_NEEDED;
        if (defined)
            role = LLVMGetLinkage(symbol) == LLVMExternalLinkage ? SYMBOL_STRONG : SYMBOL_WEAK;
        const char *name = arena_printf(&code->memory, "%s", ir_name(symbol));
        part.symbols[part.symbol_count++] = (unit_symbol){name, role};
    }
    return part;
}

// Turns the exported definitions into declarations, since another part defines them.
static void drop_exports(ir *code, LLVMModuleRef module) {
    each_global(global, module)
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(global);
    each_symbol(symbol, code, module)
        if (!belongs_to_part(symbol) && !LLVMIsDeclaration(symbol))
            LLVMSetLinkage(symbol, LLVMAvailableExternallyLinkage);
    ir_run_passes(module, "elim-avail-extern", NULL);
}

static void drop_kernels(ir *code, LLVMModuleRef module, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        ir_internalize(
            LLVMGetNamedFunction(module, arena_printf(&code->memory, KERNEL_PREFIX "%zu", i)));
    ir_run_passes(module, "globaldce", NULL);
}

// Halving copies each function log n times, where cloning for each part would copy it n times.
static void divide(ir *code, LLVMModuleRef module, size_t first, size_t end, unit *result) {
    if (end - first <= MAX_KERNELS_PER_PART) {
        for (size_t i = first; i < end; i++)
            result->kernels[i].part = result->part_count;
        result->parts[result->part_count++] = describe_part(code, module);
        return;
    }
    size_t middle = first + (end - first) / 2;
    LLVMModuleRef second = LLVMCloneModule(module);
    drop_kernels(code, module, middle, end);
    divide(code, module, first, middle, result);
    drop_exports(code, second);
    drop_kernels(code, second, first, middle);
    divide(code, second, middle, end, result);
    LLVMDisposeModule(second);
}

static unit_kernel describe_kernel(ir *code, LLVMValueRef function) {
    unit_kernel kernel = {.name = ir_text_attribute(code, function, KERNEL_NAME_ATTRIBUTE),
                          .argument_bytes = lay_out_arguments(code, function).size};
    if (kernel.argument_bytes > MAX_ARGUMENT_BYTES)
        die("%s takes %zu bytes of arguments, and the limit is %d\n"
            "  Put the large ones in device memory, and pass a pointer.",
            kernel.name, (size_t)kernel.argument_bytes, MAX_ARGUMENT_BYTES);
    return kernel;
}

unit package_unit(extraction *device) {
    ir *code = &device->code;
    unit result = {.kernel_count = device->kernels.count,
                   .variable_count = device->variables.count,
                   .wants_shared_memory = device->wants_shared_memory};
    result.kernels = arena_allocate(&code->memory, result.kernel_count, sizeof *result.kernels);
    for (size_t i = 0; i < result.kernel_count; i++)
        result.kernels[i] = describe_kernel(code, device->kernels.items[i]);
    result.variables =
        arena_allocate(&code->memory, result.variable_count, sizeof *result.variables);
    for (size_t i = 0; i < result.variable_count; i++) {
        const variable_pair *pair = device->variables.items[i];
        result.variables[i] = (unit_variable){ir_name(pair->device), pair->kind};
    }
    result.parts = arena_allocate(&code->memory, result.kernel_count + 1, sizeof *result.parts);
    divide(code, code->module, 0, result.kernel_count, &result);
    // Even a constant needs an address on the device, if the host can ask for it.
    result.parts[0].has_state |= result.variable_count > 0;
    return result;
}
