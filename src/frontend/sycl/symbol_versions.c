// Puts the release in the names of the inline functions and virtual tables of SYCL's headers. A
// linker keeps one definition of each name, so objects of two releases would otherwise run a
// mixture of each other's code. Variables and type information stay shared.
#include "frontend/sycl/sycl.h"

#include <llvm-c/Comdat.h>
#include <string.h>

// In a function's name, these letters may precede the namespace: local, nested, and qualifiers.
static bool is_sycl_code(LLVMValueRef symbol) {
    const char *name = ir_name(symbol);
    if (!LLVMIsAFunction(symbol))
        return starts_with(name, "_ZTVN4sycl");
    return starts_with(name, "_Z") && starts_with(name + 1 + strspn(name + 1, "ZNVKRO"), "4sycl");
}

// An explicit instantiation has another linkage and keeps its name, since other files refer to it.
void version_inline_symbols(ir *host) {
    each_symbol(symbol, host, host->module) {
        if (LLVMGetLinkage(symbol) != LLVMLinkOnceODRLinkage || !is_sycl_code(symbol))
            continue;
        ir_rename(symbol, arena_printf(&host->memory, "%s.ferry." FERRY_VERSION, ir_name(symbol)));
        if (LLVMGetComdat(symbol))
            LLVMSetComdat(symbol, LLVMGetOrInsertComdat(host->module, ir_name(symbol)));
    }
}
