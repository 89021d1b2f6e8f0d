// Makes a unit of the device pass of a CUDA source, and embeds it.
#include "compiler/ir/debug_types.h"
#include "frontend/cuda/cuda.h"

#include <string.h>

// For relocatable code, clang exports the static symbols that the host uses, under these suffixes.
static const char *static_suffix(LLVMValueRef symbol) {
    const char *suffix = strstr(ir_name(symbol), "__static__");
    return suffix ? suffix : strstr(ir_name(symbol), "__intern__");
}

static bool is_kernel(LLVMValueRef symbol) {
    return LLVMIsAFunction(symbol) && LLVMGetFunctionCallConv(symbol) == LLVMPTXKernelCallConv;
}

// Clang 22.1 adds the suffix once the host has named a variable, and leaves the uses that it has
// already compiled with the plain name.
static void unite_static_variables(ir *code) {
    each_global(variable, code->module) {
        const char *name = ir_name(variable), *suffix = static_suffix(variable);
        if (!suffix)
            continue;
        LLVMValueRef plain =
            LLVMGetNamedGlobalWithLength(code->module, name, (size_t)(suffix - name));
        if (plain && LLVMIsDeclaration(plain))
            LLVMReplaceAllUsesWith(plain, variable);
    }
}

// A variable of an inline function or a template must still exist only once.
static void decide_linkage(ir *code, bool is_exported) {
    each_symbol(symbol, code, code->module) {
        if (LLVMIsDeclaration(symbol) || starts_with(ir_name(symbol), "llvm."))
            continue;
        if (!is_exported || static_suffix(symbol) || is_kernel(symbol))
            ir_internalize(symbol);
        else if (LLVMIsAFunction(symbol))
            export_symbol(symbol);
    }
}

// Linkers and loaders find a file's device functions by symbols of the host.
static void define_host_symbols(extraction *device) {
    ir *host = &device->host->code;
    each_definition(function, device->code.module) {
        const char *name = ir_name(function);
        if (ir_is_internal(function) || starts_with(name, KERNEL_PREFIX) ||
            ir_find_symbol(host, name))
            continue;
        LLVMValueRef added = ir_add_function(host, name, host->void_type, NULL, 0);
        LLVMSetLinkage(added, LLVMWeakAnyLinkage);
        define_as_device_only(host, added);
    }
}

static bool has_exports(ir *code) {
    each_symbol(symbol, code, code->module)
        if (!LLVMIsDeclaration(symbol) && !ir_is_internal(symbol))
            return true;
    return false;
}

static void refuse_target_regions(const ir *host) {
    if (LLVMGetNamedFunction(host->module, "__tgt_target_kernel"))
        die("a CUDA or HIP source cannot have OpenMP's target regions\n"
            "  Move them to a C or C++ file of the same program.");
}

void extract_cuda(host_module *host, span device_bitcode) {
    refuse_target_regions(&host->code);
    registrations registered = take_registrations(&host->code);
    SCOPED(extraction) device = extraction_open(host, device_bitcode);
    ir *code = &device.code;
    device.has_ptx = true;
    ir_delete_global(code, "llvm.global.annotations");
    align_cast_accesses(code);
    unite_static_variables(code);
    decide_linkage(code, is_relocatable(host->given));
    list kernels = add_cuda_kernels(&device, &registered.kernels);
    if (!host->flags.has_debug_info)
        keep_only_lines(code);
    adapt_cuda_code(code);
    add_cuda_variables(&device, &registered.variables);
    redirect_managed_variables(&host->code);
    define_built_in_variables(&host->code);
    make_neutral(&device);
    if (!has_exports(code))
        return;
    define_host_symbols(&device);
    embed_cuda_unit(&device, &kernels);
}
