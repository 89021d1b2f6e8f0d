// Holds the small queries and edits of IR that several steps of the Fortran front end need.
#include "frontend/fortran/fortran.h"

#include <llvm-c/DebugInfo.h>

bool is_in_block_named(LLVMValueRef instruction, const char *prefix) {
    return starts_with(LLVMGetBasicBlockName(LLVMGetInstructionParent(instruction)), prefix);
}

LLVMValueRef user_with_opcode(LLVMValueRef value, LLVMOpcode opcode) {
    each_user(user, value)
        if (ir_has_opcode(user, opcode))
            return user;
    return NULL;
}

LLVMValueRef store_to(const ir *code, LLVMValueRef variable, uint64_t offset) {
    SCOPED(worklist) pointers = {0};
    worklist_add(&pointers, variable);
    each_item(LLVMValueRef, pointer, &pointers.items)
        each_user(user, pointer) {
            int64_t own = 0;
            if (LLVMIsAGetElementPtrInst(user))
                worklist_add(&pointers, user);
            else if (LLVMIsAStoreInst(user) && ir_address_of(user) == pointer &&
                     constant_offset(code, pointer, variable, &own) && own == (int64_t)offset)
                return user;
        }
    return NULL;
}

LLVMValueRef address_of_item(const ir *host, const map_items *items, size_t array, unsigned index) {
    LLVMValueRef field = store_to(host, LLVMGetOperand(items->launch, LAUNCH_ARGUMENTS), array);
    LLVMValueRef local = LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(field, 0)));
    LLVMValueRef store = local ? store_to(host, local, index * sizeof(void *)) : NULL;
    return store ? LLVMGetOperand(store, 0) : NULL;
}

// In the host's copy, the kernel's parameters come last.
LLVMValueRef host_argument(LLVMValueRef kernel, unsigned parameter, const ir *host) {
    LLVMValueRef copy = LLVMGetNamedFunction(host->module, ir_name(kernel));
    LLVMUseRef use = copy ? LLVMGetFirstUse(copy) : NULL;
    LLVMValueRef call = use ? LLVMIsACallInst(LLVMGetUser(use)) : NULL;
    unsigned from_end = LLVMCountParams(kernel) - parameter;
    if (!call || LLVMGetNumArgOperands(call) < from_end)
        return NULL;
    return LLVMGetOperand(call, LLVMGetNumArgOperands(call) - from_end);
}

void place_before(const ir *code, LLVMValueRef instruction) {
    ir_before(code, instruction);
    LLVMMetadataRef scope = LLVMGetSubprogram(ir_function_of(instruction));
    if (scope && !LLVMInstructionGetDebugLoc(instruction))
        LLVMSetCurrentDebugLocation2(
            code->builder, LLVMDIBuilderCreateDebugLocation(
                               code->context, LLVMDISubprogramGetLine(scope), 0, scope, NULL));
}

LLVMValueRef call_convergent(const ir *code, const char *name, LLVMTypeRef result,
                             LLVMValueRef *arguments, unsigned count) {
    LLVMValueRef call = ir_call_named(code, name, result, arguments, count);
    ir_add_attribute(code, ir_callee(call), IR_FUNCTION, "convergent", 0);
    return call;
}

LLVMValueRef call_variadic(ir *code, const char *name, LLVMTypeRef result, const list *arguments,
                           unsigned fixed) {
    SCOPED(list) types = {0};
    while (types.count < fixed)
        list_add(&types, LLVMTypeOf(arguments->items[types.count]));
    if (!LLVMGetNamedFunction(code->module, name))
        LLVMAddFunction(code->module, name,
                        LLVMFunctionType(result, (LLVMTypeRef *)types.items, fixed, true));
    return call_convergent(code, name, result, (LLVMValueRef *)arguments->items,
                           (unsigned)arguments->count);
}

LLVMValueRef move_body(ir *code, LLVMValueRef old, const list *types) {
    const char *name = arena_printf(&code->memory, "%s", ir_name(old));
    ir_rename(old, "");
    LLVMValueRef function = ir_add_function(code, name, code->void_type,
                                            (LLVMTypeRef *)types->items, (unsigned)types->count);
    LLVMSetLinkage(function, LLVMGetLinkage(old));
    if (LLVMGetSubprogram(old))
        LLVMSetSubprogram(function, LLVMGetSubprogram(old));
    each_block(block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
    }
    LLVMReplaceAllUsesWith(old, function);
    LLVMValueRef first = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    place_before(code, first);
    return function;
}

LLVMValueRef parameter_of_use(LLVMUseRef use) {
    LLVMValueRef call = LLVMGetUser(use);
    bool forks = ir_calls(call, MARK_OMP_PARALLEL);
    LLVMValueRef callee = forks ? LLVMGetOperand(call, PARALLEL_REGION) : ir_callee(call);
    for (unsigned i = 0; callee && !LLVMIsDeclaration(callee) && i < LLVMCountParams(callee); i++)
        if (LLVMGetOperandUse(call, forks ? PARALLEL_ARGUMENTS + i : i) == use)
            return LLVMGetParam(callee, i);
    return NULL;
}
