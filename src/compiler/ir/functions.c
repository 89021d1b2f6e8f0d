// Walks and edits functions, their calls and their attributes.
#include "compiler/ir/ir.h"

#include <string.h>

LLVMValueRef ir_definition_from(LLVMValueRef function) {
    while (function && LLVMIsDeclaration(function))
        function = LLVMGetNextFunction(function);
    return function;
}

static LLVMValueRef first_instruction_from(LLVMBasicBlockRef block) {
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

// Returns NULL for a variable, so that each_instruction() accepts any symbol.
LLVMValueRef ir_first_instruction(LLVMValueRef function) {
    return LLVMIsAFunction(function) ? first_instruction_from(LLVMGetFirstBasicBlock(function))
                                     : NULL;
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
    return next ? next : first_instruction_from(LLVMGetNextBasicBlock(block));
}

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMTypeRef ir_result_type(LLVMValueRef function) {
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
    bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
    return is_call ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

bool ir_calls(LLVMValueRef instruction, const char *name_prefix) {
    LLVMValueRef callee = ir_callee(instruction);
    return callee && starts_with(ir_name(callee), name_prefix);
}

bool ir_is_indirect_call(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) && !ir_callee(instruction) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

bool ir_is_mismatched_call(LLVMValueRef call) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee))
        return false;
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        return true;
    unsigned by_value = ir_attribute_kind("byval");
    for (unsigned i = 1; i <= LLVMCountParams(callee); i++)
        if (LLVMGetCallSiteEnumAttribute(call, i, by_value) && !ir_attribute(callee, i, "byval"))
            return true;
    return false;
}

list ir_calls_of(ir *code, const char *name) {
    list calls = {0};
    LLVMValueRef function = LLVMGetNamedFunction(code->module, name);
    if (function)
        each_user(user, function)
            if (ir_callee(user) == function)
                list_add(&calls, user);
    return arena_keep_list(&code->memory, calls);
}

void ir_list_arguments(list *arguments, LLVMValueRef parameter) {
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned position = 0;
    while (LLVMGetParam(function, position) != parameter)
        position++;
    each_user(call, function)
        if (ir_callee(call) == function && position < LLVMGetNumArgOperands(call))
            list_add(arguments, LLVMGetOperand(call, position));
}

void ir_replace_calls(ir *code, const char *name, LLVMValueRef value) {
    each_call(call, code, name)
        ir_replace(call, value);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value) {
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind)
        LLVMReplaceAllUsesWith(instruction, value ? value : LLVMGetPoison(LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
}

void ir_drop_lifetime_markers(LLVMValueRef function) {
    each_instruction(instruction, function)
        if (ir_calls(instruction, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(instruction);
}

void ir_delete_body(LLVMValueRef function) {
    each_instruction(instruction, function)
        ir_replace(instruction, NULL);
    each_block(block, function)
        LLVMDeleteBasicBlock(block);
    LLVMSetPersonalityFn(function, NULL);
}

LLVMValueRef ir_add_function(const ir *code, const char *name, LLVMTypeRef result,
                             LLVMTypeRef *parameters, unsigned count) {
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = LLVMAddFunction(code->module, name, type);
    ir_add_attribute(code, function, IR_FUNCTION, "nounwind", 0);
    return function;
}

unsigned ir_attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

uint64_t ir_attribute_number(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                             uint64_t if_absent) {
    LLVMAttributeRef attribute = ir_attribute(function, index, name);
    return attribute ? LLVMGetEnumAttributeValue(attribute) : if_absent;
}

uint64_t ir_argument_alignment(LLVMValueRef call, unsigned operand) {
    LLVMAttributeRef aligned =
        LLVMGetCallSiteEnumAttribute(call, operand + 1, ir_attribute_kind("align"));
    return aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
}

void ir_add_attribute(const ir *code, LLVMValueRef function, LLVMAttributeIndex index,
                      const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(code->context, ir_attribute_kind(name), value));
}

void ir_add_call_attribute(const ir *code, LLVMValueRef call, const char *name) {
    LLVMAddCallSiteAttribute(call, IR_FUNCTION,
                             LLVMCreateEnumAttribute(code->context, ir_attribute_kind(name), 0));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, index, ir_attribute_kind(name));
}

bool ir_has_text_attribute(LLVMValueRef value, const char *name) {
    return LLVMIsAFunction(value) &&
           LLVMGetStringAttributeAtIndex(value, IR_FUNCTION, name, (unsigned)strlen(name));
}

const char *ir_text_attribute(ir *code, LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, IR_FUNCTION, name, (unsigned)strlen(name));
    if (!attribute)
        return NULL;
    unsigned length;
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    return arena_printf(&code->memory, "%.*s", (int)length, value);
}

void ir_add_text_attribute(const ir *code, LLVMValueRef function, const char *name,
                           const char *value) {
    LLVMAttributeRef attribute = LLVMCreateStringAttribute(
        code->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value));
    LLVMAddAttributeAtIndex(function, IR_FUNCTION, attribute);
}

void ir_make_pure(const ir *code, LLVMValueRef declaration) {
    static const char *const attributes[] = {"memory", "nounwind", "willreturn", "speculatable"};
    for (size_t i = 0; i < LENGTH(attributes); i++)
        ir_add_attribute(code, declaration, IR_FUNCTION, attributes[i], 0);
}

void ir_force_inline(const ir *code, LLVMValueRef function) {
    ir_remove_attribute(function, IR_FUNCTION, "noinline");
    ir_add_attribute(code, function, IR_FUNCTION, "alwaysinline", 0);
    each_user(user, function)
        if (ir_callee(user) == function)
            LLVMRemoveCallSiteEnumAttribute(user, IR_FUNCTION, ir_attribute_kind("noinline"));
}
