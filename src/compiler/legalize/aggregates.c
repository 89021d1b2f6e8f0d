// Splits each phi and select of a struct or an array into one for each member. LLVM 22.1's SPIR-V
// generator gives such a phi the type of its first member, and SPIR-V 1.2 has no such select.
#include "compiler/legalize/legalize.h"

static bool must_split(LLVMValueRef value) {
    return (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) &&
           (ir_is_kind(value, LLVMStructTypeKind) || ir_is_kind(value, LLVMArrayTypeKind));
}

static LLVMValueRef member_of(const ir *code, LLVMValueRef whole, unsigned index) {
    return LLVMBuildExtractValue(code->builder, whole, index, "");
}

// A switch may lead here several times from one block, and must bring the same value each time.
static LLVMValueRef split_phi(const ir *code, LLVMValueRef phi, unsigned index) {
    LLVMTypeRef whole = LLVMTypeOf(phi);
    ir_before(code, phi);
    LLVMValueRef part =
        LLVMBuildPhi(code->builder,
                     ir_is_kind(phi, LLVMArrayTypeKind) ? LLVMGetElementType(whole)
                                                        : LLVMStructGetTypeAtIndex(whole, index),
                     "");
    SCOPED(map) members = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        ir_before(code, LLVMGetBasicBlockTerminator(from));
        if (!map_get(&members, from))
            map_put(&members, from, member_of(code, LLVMGetIncomingValue(phi, i), index));
        LLVMAddIncoming(part, &(LLVMValueRef){map_get(&members, from)}, &from, 1);
    }
    return part;
}

static LLVMValueRef split_select(const ir *code, LLVMValueRef select, unsigned index) {
    ir_before(code, select);
    LLVMValueRef first = member_of(code, LLVMGetOperand(select, 1), index);
    return LLVMBuildSelect(code->builder, LLVMGetOperand(select, 0), first,
                           member_of(code, LLVMGetOperand(select, 2), index), "");
}

static void split(const ir *code, LLVMValueRef old, list *pending) {
    LLVMTypeRef type = LLVMTypeOf(old);
    uint64_t count = ir_is_kind(old, LLVMArrayTypeKind) ? LLVMGetArrayLength2(type)
                                                        : LLVMCountStructElementTypes(type);
    SCOPED(list) parts = {0};
    for (unsigned i = 0; i < count; i++)
        list_add(&parts, (LLVMIsAPHINode(old) ? split_phi : split_select)(code, old, i));
    LLVMValueRef whole = LLVMGetPoison(type), place = old;
    while (LLVMIsAPHINode(place))
        place = LLVMGetNextInstruction(place);
    ir_before(code, place);
    for (unsigned i = 0; i < count; i++) {
        whole = LLVMBuildInsertValue(code->builder, whole, list_at(&parts, i), i, "");
        if (must_split(list_at(&parts, i)))
            list_add(pending, list_at(&parts, i));
    }
    ir_replace(old, whole);
}

void split_aggregates(compilation *compile) {
    const ir *code = &compile->code;
    SCOPED(list) pending = {0};
    each_in_module(next, code->module)
        if (must_split(next))
            list_add(&pending, next);
    if (!pending.count)
        return;
    while (pending.count)
        split(code, list_pop(&pending), &pending);
    ir_run_passes(code->module, "function(instsimplify,dce)", NULL);
}
