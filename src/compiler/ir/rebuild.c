#include "compiler/ir/rebuild.h"

#include "compiler/ir/build.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

static LLVMTypeRef with_pointer(ir *code, LLVMTypeRef type) {
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *types = (LLVMTypeRef *)arena_allocate(&code->memory, count + 1, sizeof *types);
    LLVMGetParamTypes(type, types);
    types[count] = code->pointer;
    return LLVMFunctionType(LLVMGetReturnType(type), types, count + 1, false);
}

// Copies attributes between functions and calls, except `memory`, which is no longer true. From a
// function, a call takes only the attributes of the result and the parameters.
static void copy_attributes(ir *code, LLVMValueRef from, LLVMValueRef to, unsigned parameters) {
    bool is_call = LLVMIsACallInst(from), to_call = LLVMIsACallInst(to);
    for (LLVMAttributeIndex index = is_call == to_call ? IR_FUNCTION : 0; index != parameters + 1;
         index++) {
        unsigned count =
            (is_call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(from, index);
        LLVMAttributeRef *all =
            (LLVMAttributeRef *)arena_allocate(&code->memory, count, sizeof *all);
        (is_call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(from, index, all);
        for (unsigned i = 0; i < count; i++)
            if (LLVMIsStringAttribute(all[i]) ||
                LLVMGetEnumAttributeKind(all[i]) != ir_attribute_kind("memory"))
                (to_call ? LLVMAddCallSiteAttribute : LLVMAddAttributeAtIndex)(to, index, all[i]);
    }
}

// Returns a new, unnamed function of this type that has the old one's body.
static LLVMValueRef move_body(ir *code, LLVMValueRef old, LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(code->module, "", type);
    copy_attributes(code, old, function, LLVMCountParams(old));
    LLVMSetLinkage(function, LLVMGetLinkage(old));
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(old));
    LLVMSetAlignment(function, LLVMGetAlignment(old));
    LLVMSetSubprogram(function, LLVMGetSubprogram(old));
    LLVMSetSubprogram(old, NULL);
    if (LLVMHasPersonalityFn(old))
        LLVMSetPersonalityFn(function, LLVMGetPersonalityFn(old));
    each_block(block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, i));
    return function;
}

LLVMValueRef add_parameter(ir *code, LLVMValueRef old) {
    const char *name = arena_printf(&code->memory, "%s", ir_name(old));
    LLVMValueRef function = move_body(code, old, with_pointer(code, LLVMGlobalGetValueType(old)));
    LLVMReplaceAllUsesWith(old, function);
    LLVMDeleteFunction(old);
    ir_rename(function, name);
    return function;
}

// Gives a function without a body one that passes its arguments on, and returns the call.
static LLVMValueRef forward_to(ir *code, LLVMValueRef function, LLVMValueRef callee) {
    unsigned count = LLVMCountParams(function);
    LLVMValueRef *arguments = ir_values(code, count);
    LLVMGetParams(function, arguments);
    ir_at_end(code, ir_add_block(code, function));
    LLVMValueRef call = ir_call(code, callee, arguments, count);
    copy_attributes(code, callee, call, count);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    LLVMBuildRet(code->builder, LLVMTypeOf(call) == code->void_type ? NULL : call);
    return call;
}

LLVMValueRef add_wrapper(ir *code, LLVMValueRef callee) {
    LLVMValueRef wrapper = LLVMAddFunction(code->module, "", LLVMGlobalGetValueType(callee));
    copy_attributes(code, callee, wrapper, LLVMCountParams(callee));
    LLVMSetFunctionCallConv(wrapper, LLVMGetFunctionCallConv(callee));
    forward_to(code, wrapper, callee);
    return wrapper;
}

LLVMValueRef split_off_body(ir *code, LLVMValueRef function) {
    LLVMValueRef body = move_body(code, function, LLVMGlobalGetValueType(function));
    ir_rename(body, arena_printf(&code->memory, "%s.body", ir_name(function)));
    ir_internalize(body);
    LLVMSetSection(body, LLVMGetSection(function) ? LLVMGetSection(function) : "");
    // Inlined into a function without source lines, the body would lose its own.
    ir_add_call_attribute(code, forward_to(code, function, body), "noinline");
    return body;
}

// Appends `extra` to the arguments unless it is NULL.
static LLVMValueRef build_call_like(ir *code, LLVMValueRef call, LLVMValueRef extra) {
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = ir_values(code, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    arguments[count] = extra;
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    LLVMValueRef built =
        LLVMBuildCall2(code->builder, extra ? with_pointer(code, type) : type,
                       LLVMGetCalledValue(call), arguments, count + (extra != NULL), "");
    copy_attributes(code, call, built, count);
    LLVMSetInstructionCallConv(built, LLVMGetInstructionCallConv(call));
    return built;
}

LLVMValueRef add_argument(ir *code, LLVMValueRef call, LLVMValueRef pointer) {
    ir_before(code, call);
    LLVMValueRef longer = build_call_like(code, call, pointer);
    ir_replace(call, longer);
    return longer;
}

static LLVMValueRef build_phi_like(const ir *code, LLVMValueRef old) {
    LLVMValueRef phi = LLVMBuildPhi(code->builder, LLVMTypeOf(old), "");
    for (unsigned i = 0; i < LLVMCountIncoming(old); i++)
        LLVMAddIncoming(phi, &(LLVMValueRef){LLVMGetIncomingValue(old, i)},
                        &(LLVMBasicBlockRef){LLVMGetIncomingBlock(old, i)}, 1);
    return phi;
}

LLVMValueRef build_like(const ir *code, LLVMValueRef instruction, LLVMTypeRef result,
                        LLVMValueRef *operands) {
    LLVMBuilderRef builder = code->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                             operands + 1, (unsigned)LLVMGetNumOperands(instruction) - 1, "");
    case LLVMICmp:
        return ir_compare(code, LLVMGetICmpPredicate(instruction), operands[0], operands[1]);
    case LLVMFCmp:
        return ir_compare_fp(code, LLVMGetFCmpPredicate(instruction), operands[0], operands[1]);
    case LLVMSelect:
        return ir_select(code, operands[0], operands[1], operands[2]);
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    default:
        return LLVMIsACastInst(instruction)
                   ? LLVMBuildCast(builder, opcode, operands[0], result, "")
                   : ir_apply(code, opcode, operands[0], operands[1]);
    }
}

LLVMValueRef replace_fast_math_flags(ir *code, LLVMValueRef instruction, LLVMFastMathFlags flags) {
    if (LLVMGetFastMathFlags(instruction) & ~flags) {
        ir_before(code, instruction);
        LLVMValueRef operands[3] = {0};
        for (unsigned i = 0;
             i < smaller(LENGTH(operands), (unsigned)LLVMGetNumOperands(instruction)); i++)
            operands[i] = LLVMGetOperand(instruction, i);
        LLVMValueRef plain = LLVMIsACallInst(instruction) ? build_call_like(code, instruction, NULL)
                             : LLVMIsAPHINode(instruction)
                                 ? build_phi_like(code, instruction)
                                 : build_like(code, instruction, LLVMTypeOf(instruction), operands);
        ir_replace(instruction, plain);
        instruction = plain;
    }
    if (LLVMIsAInstruction(instruction))
        LLVMSetFastMathFlags(instruction, flags);
    return instruction;
}

LLVMValueRef rebuild_variable(ir *code, LLVMValueRef old, LLVMTypeRef type) {
    const char *name = arena_printf(&code->memory, "%s", ir_name(old));
    LLVMValueRef variable = LLVMAddGlobal(code->module, type, "");
    if (type == LLVMGlobalGetValueType(old) && !LLVMIsDeclaration(old))
        LLVMSetInitializer(variable, LLVMGetInitializer(old));
    LLVMSetGlobalConstant(variable, LLVMIsGlobalConstant(old));
    LLVMSetLinkage(variable, LLVMGetLinkage(old));
    LLVMSetVisibility(variable, LLVMGetVisibility(old));
    LLVMSetUnnamedAddress(variable, LLVMGetUnnamedAddress(old));
    LLVMSetComdat(variable, LLVMGetComdat(old));
    LLVMSetAlignment(variable, LLVMGetAlignment(old));
    LLVMSetSection(variable, LLVMGetSection(old) ? LLVMGetSection(old) : "");
    LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(variable, LLVMTypeOf(old)));
    LLVMDeleteGlobal(old);
    ir_rename(variable, name);
    return variable;
}
