// Examines a `do concurrent` that calls a procedure of another file again when its kernel is
// linked, and refuses it if that makes its iterations share an array for their temporaries.
#include "compiler/libc/libc.h"
#include "frontend/fortran/fortran.h"

#define SCRATCH_ATTRIBUTE ATTRIBUTE_PREFIX "scratch"

bool calls_other_file(LLVMValueRef region) {
    each_instruction(next, region) {
        LLVMValueRef callee = ir_callee(next);
        if (callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) &&
            !starts_with(ir_name(callee), "__") && !library_defines(ir_name(callee)))
            return true;
    }
    return false;
}

LLVMModuleRef copy_with_procedures_inlined(const ir *code, const reach *chosen) {
    LLVMModuleRef copy = LLVMCloneModule(code->module);
    each_definition(function, copy) {
        if (chosen &&
            !map_get(&chosen->seen, LLVMGetNamedFunction(code->module, ir_name(function))))
            continue;
        ir_remove_attribute(function, IR_FUNCTION, "optnone");
        ir_force_inline(code, function);
    }
    ir_run_passes(copy, "always-inline,function(sroa<preserve-cfg>,instsimplify)", NULL);
    return copy;
}

// The attribute holds the message for one of a region's parameters.
static const char *attribute_for(ir *code, LLVMValueRef parameter) {
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return arena_printf(&code->memory, SCRATCH_ATTRIBUTE "-%u", index);
}

void examine_when_linked(ir *code, LLVMValueRef variable, const char *message) {
    ir_add_text_attribute(code, LLVMGetParamParent(variable), SCRATCH_ATTRIBUTE, "");
    ir_add_text_attribute(code, LLVMGetParamParent(variable), attribute_for(code, variable),
                          message);
}

static void examine_again(ir *code, LLVMValueRef region) {
    for (unsigned i = 0; i < LLVMCountParams(region); i++) {
        LLVMValueRef variable = LLVMGetParam(region, i);
        const char *message = ir_text_attribute(code, region, attribute_for(code, variable));
        if (message && sharing_of(code, region, variable) >= SHARING_SCRATCH)
            die("%s", message);
    }
}

void refuse_linked_scratch_arrays(ir *code) {
    bool has_any = false;
    each_definition(function, code->module)
        has_any |= ir_has_text_attribute(function, SCRATCH_ATTRIBUTE);
    if (!has_any)
        return;
    LLVMModuleRef copy = copy_with_procedures_inlined(code, NULL);
    each_definition(function, copy)
        if (ir_has_text_attribute(function, SCRATCH_ATTRIBUTE))
            examine_again(code, function);
    LLVMDisposeModule(copy);
}
