// Rejects a kernel that uses a symbol which no device has. The messages are written before
// inlining, while the call chains exist, and reported only for uses that are not dead code.
#include "compiler/core/pass.h"

#include <dlfcn.h>

#define SEPARATE_CUDA "\n  In CUDA or HIP, mark it __device__ and compile both files with -dc."

// Maps the prefixes of the functions that clang calls to the source features that need them.
static const struct feature {
    const char *prefix, *name;
} features[] = {
    {UNSUPPORTED_PREFIX "detach", "OpenMP's 'detach'"},
    {UNSUPPORTED_PREFIX "threadprivate", "OpenMP's 'threadprivate'"},
    {"_FortranAio", "input or output other than 'print'"},
    {"__dynamic_cast", "'dynamic_cast'"},
    {"__cxa_guard", "a static variable that code initializes"},
};

static const char *advice_for(LLVMValueRef symbol) {
    // This executable has the C, C++ and maths libraries loaded, so dlsym() finds their symbols.
    if (!LLVMIsAFunction(symbol))
        return dlsym(RTLD_DEFAULT, ir_name(symbol))
                   ? "Use it outside the kernel."
                   : "Mark its definition FERRY_GLOBAL or 'declare target', and link its "
                     "file." SEPARATE_CUDA;
    if (starts_with(ir_name(symbol), "_FortranA"))
        return "Flang calls this part of its library for an intrinsic or a statement on that line.";
    if (starts_with(ir_name(symbol), "omp_") || starts_with(ir_name(symbol), "__") ||
        dlsym(RTLD_DEFAULT, ir_name(symbol)))
        return "Call it outside the kernel.";
    return "Mark its definition FERRY_EXTERNAL or 'declare target', and link its "
           "file." SEPARATE_CUDA;
}

static const char *explain_missing(ir *code, const reach *found, LLVMValueRef symbol) {
    LLVMValueRef user = map_get(&found->users, symbol);
    for (const struct feature *known = features; known < features + LENGTH(features); known++)
        if (starts_with(ir_name(symbol), known->prefix))
            return reach_explain(
                code, found, user,
                arena_printf(&code->memory, "uses %s, which Ferry does not support on devices yet",
                             known->name),
                "Use it outside the kernel.");
    const char *problem = arena_printf(&code->memory, "%s '%s', which does not exist on devices",
                                       LLVMIsAFunction(symbol) ? "calls" : "uses",
                                       readable_name(code, ir_name(symbol)));
    return reach_explain(code, found, user, problem, advice_for(symbol));
}

DEFINE_PASS(collect_undefined_symbols) {
    ir *code = &compile->code;
    SCOPED(reach) found = reach_of(compile->kernel);
    each_item(LLVMValueRef, symbol, &found.symbols) {
        const char *name = ir_name(symbol);
        if (!LLVMIsDeclaration(symbol) || starts_with(name, "llvm.") ||
            starts_with(name, INTERNAL_PREFIX) || starts_with(name, OWN_PREFIX) ||
            starts_with(name, ABSENT_PREFIX) || ir_has_text_attribute(symbol, LIBRARY_ATTRIBUTE))
            continue;
        defer_error(compile, arena_printf(&code->memory, "%s", name),
                    explain_missing(code, &found, symbol));
    }
}

DEFINE_PASS(check_undefined_symbols) {
    for (size_t i = 0; i < compile->deferred_errors.count; i += 2) {
        LLVMValueRef symbol = ir_find_symbol(&compile->code, compile->deferred_errors.items[i]);
        if (symbol && LLVMIsDeclaration(symbol))
            die("%s", deferred_error(compile, ir_name(symbol)));
    }
}
