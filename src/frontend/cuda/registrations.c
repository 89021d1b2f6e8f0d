// Takes the list of kernels and variables from the code that clang 22.1 generates to register them.
#include "frontend/cuda/cuda.h"
#include "support/words.h"

// Both calls take a module's handle, the host's symbol and the device's name.
static list read_calls(ir *host, const char *function) {
    list found = {0};
    LLVMValueRef caller = LLVMGetNamedFunction(host->module, "__cuda_register_globals");
    if (!caller)
        return found;
    each_instruction(call, caller) {
        if (!ir_calls(call, function))
            continue;
        registration next = {LLVMGetOperand(call, 1),
                             arena_printf(&host->memory, "%s", ir_string(LLVMGetOperand(call, 2)))};
        list_add(&found, arena_copy(&host->memory, SPAN_OF(next)));
    }
    return arena_keep_list(&host->memory, found);
}

static void remove_symbols(ir *host) {
    EACH(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(host->module), LLVMGetNextGlobalAlias)
    if (starts_with(ir_name(alias), "__fatbinwrap"))
        ir_internalize(alias);
    each_function(function, host->module)
        if (match_word(ir_name(function),
                       "__cuda_module_ctor __cuda_module_dtor __cuda_register_globals"))
            replace_body_by_return(host, function, 0);
    // NVIDIA's tools would take these sections for their own.
    each_global(global, host->module)
        if (LLVMGetSection(global) &&
            match_word(LLVMGetSection(global), ".nv_fatbin .nvFatBinSegment __nv_*"))
            LLVMSetSection(global, "");
}

registrations take_registrations(ir *host) {
    registrations found = {read_calls(host, "__cudaRegisterFunction"),
                           read_calls(host, "__cudaRegisterVar")};
    remove_symbols(host);
    return found;
}
