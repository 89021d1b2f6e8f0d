// Finds the host's calls of functions that only devices have, and lets them link.
#include "compiler/libc/libc.h"
#include "frontend/common/extraction.h"

#include <string.h>

static bool is_device_only(LLVMValueRef function) {
    const char *name = ir_name(function);
    return LLVMIsDeclaration(function) && starts_with(name, PUBLIC_PREFIX) &&
           (library_defines(name) || strcmp(name, MARK_FRESH_LOCAL) == 0);
}

bool host_uses_ferry(span bitcode) {
    ir code;
    ir_open(&code);
    LLVMModuleRef module = ir_parse_lazily(&code, bitcode);
    bool uses = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    each_function(function, module)
        uses = uses || is_device_only(function);
    ir_close(&code);
    return uses;
}

void define_as_device_only(const ir *code, LLVMValueRef function) {
    ir_at_end(code, ir_add_block(code, function));
    LLVMSetCurrentDebugLocation2(code->builder, NULL);
    LLVMValueRef text = LLVMBuildGlobalString(code->builder, ir_name(function), "");
    ir_call_named(code, RUNTIME_DEVICE_ONLY, code->void_type, &text, 1);
    LLVMBuildUnreachable(code->builder);
}

// The host keeps its own copy of each function that kernels call. These copies must link, so
// device-only functions such as ferry_global_id() get a host body that reports an error.
static void define_device_only_functions(ir *code) {
    each_function(function, code->module) {
        if (!is_device_only(function))
            continue;
        ir_internalize(function);
        LLVMGlobalClearMetadata(function);
        define_as_device_only(code, function);
    }
}

span host_finish(host_module *host, arena *memory) {
    define_device_only_functions(&host->code);
    inline_half_conversions(&host->code);
    span bitcode = ir_bitcode(memory, host->code.module);
    ir_close(&host->code);
    return bitcode;
}
