#include "compiler/core/pass.h"

#include <string.h>

void (*upgrade_old_ir)(ir *code);
void (*check_linked_ir)(ir *code);

void simplify_module(compilation *compile) {
    ir_run_passes(compile->code.module,
                  "function(sroa,early-cse,simplifycfg),ipsccp,"
                  "function(instcombine<no-verify-fixpoint>,sroa,simplifycfg),globaldce",
                  compile->machine);
}

bool is_device_variable(LLVMValueRef global) {
    return LLVMIsAGlobalVariable(global) && !LLVMIsDeclaration(global) &&
           !LLVMIsGlobalConstant(global) && !ir_is_internal(global) &&
           !ir_is_local_variable(global);
}

static bool is_exported(const compilation *compile, LLVMValueRef symbol) {
    if (!compile->entry)
        return symbol == compile->kernel;
    return symbol == compile->entry || strcmp(ir_name(symbol), compile->result.entry) == 0 ||
           strcmp(ir_name(symbol), VARIABLE_TABLE) == 0 ||
           strcmp(ir_name(symbol), CHECK_DESCRIPTION) == 0;
}

void prune_module(compilation *compile, bool keep_variables) {
    ir *code = &compile->code;
    each_symbol(symbol, code, code->module) {
        if (LLVMIsDeclaration(symbol))
            continue;
        if (is_exported(compile, symbol))
            LLVMSetLinkage(symbol, LLVMExternalLinkage);
        else if (!keep_variables || !is_device_variable(symbol))
            ir_internalize(symbol);
        // The optimizer must not invent calls of a C library that is not there.
        if (LLVMIsAFunction(symbol))
            ir_add_text_attribute(code, symbol, "no-builtins", "");
    }
    ir_run_passes(code->module, "globaldce", NULL);
}

void define_constant(compilation *compile, const char *name, LLVMValueRef value) {
    LLVMSetLinkage(ir_add_global(&compile->code, name, value, true), LLVMExternalLinkage);
}

void defer_error(compilation *compile, const char *cause, const char *message) {
    list_add(&compile->deferred_errors, cause);
    list_add(&compile->deferred_errors, message);
}

const char *deferred_error(const compilation *compile, const char *cause) {
    for (size_t i = 0; i < compile->deferred_errors.count; i += 2)
        if (strcmp(compile->deferred_errors.items[i], cause) == 0)
            return list_at(&compile->deferred_errors, i + 1);
    return NULL;
}
