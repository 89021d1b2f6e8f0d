// Reports what device code must not contain at build time, when errors can still name the source.
#include "compiler/ir/reach.h"
#include "frontend/common/extraction.h"

// An empty `asm` without operands is only a compiler barrier, which every device supports.
static bool has_assembly(LLVMValueRef instruction) {
    if (!LLVMIsACallInst(instruction) && !LLVMIsACallBrInst(instruction))
        return false;
    LLVMValueRef code = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    size_t length = 0;
    if (code)
        LLVMGetInlineAsmAsmString(code, &length);
    return code && (length > 0 || LLVMGetNumArgOperands(instruction) > 0);
}

const char *host_only_feature(const extraction *device, LLVMValueRef instruction) {
    if (has_assembly(instruction) && !device->has_ptx)
        return "inline assembly";
    if (ir_calls(instruction, "llvm.x86."))
        return "an x86 intrinsic";
    if (ir_calls(instruction, "llvm.aarch64."))
        return "an Arm intrinsic";
    if (ir_calls(instruction, "llvm.nvvm."))
        return "an NVIDIA intrinsic";
    if (ir_calls(instruction, "llvm.va_start"))
        return "a variable argument list";
    return NULL;
}

static void check_function(extraction *device, const reach *found, LLVMValueRef function) {
    ir *code = &device->code;
    each_instruction(instruction, function) {
        const char *feature = host_only_feature(device, instruction);
        if (feature)
            die("%s", reach_explain(code, found, instruction,
                                    arena_printf(&code->memory, "uses %s", feature),
                                    "Device code must be portable C or C++."));
    }
}

// The front ends have exported every device variable, so a mutable internal one is the host's.
static void check_variable(ir *code, const reach *found, LLVMValueRef variable) {
    bool on_host = ir_is_internal(variable) && !LLVMIsGlobalConstant(variable) &&
                   !ir_is_local_variable(variable);
    LLVMValueRef user = map_get(&found->users, variable);
    if (!user || (!on_host && !LLVMIsThreadLocal(variable)))
        return;
    const char *problem = arena_printf(&code->memory, "uses '%s', which is a variable of the host",
                                       readable_name(code, ir_name(variable)));
    die("%s", reach_explain(code, found, user, problem,
                            "Pass it as an argument, make it a constant that needs no code to "
                            "initialize it, or mark it FERRY_GLOBAL."));
}

void refuse_host_only_code(extraction *device) {
    ir *code = &device->code;
    SCOPED(reach) found = {0};
    each_item(LLVMValueRef, kernel, &device->kernels)
        reach_from(&found, kernel);
    each_symbol(symbol, code, code->module)
        if (!ir_is_internal(symbol) && !LLVMIsDeclaration(symbol))
            reach_from(&found, symbol);
    each_item(LLVMValueRef, symbol, &found.symbols) {
        if (LLVMIsAFunction(symbol))
            check_function(device, &found, symbol);
        else if (LLVMIsAGlobalVariable(symbol))
            check_variable(code, &found, symbol);
        else
            die("device code calls '%s', which the host's loader chooses among several versions",
                readable_name(code, ir_name(symbol)));
    }
}
