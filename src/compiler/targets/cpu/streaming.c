// Makes the stores of a large launch bypass the caches, which saves reading each line before it is
// overwritten. That suits whole vectors that fill an array which the kernel does not read.
#include "compiler/ir/flow.h"
#include "compiler/targets/cpu/cpu.h"

// A processor combines the writes to only a few lines at a time.
enum { MAX_ARRAYS = 4, STREAMED_ALIGNMENT = 16 };

// Such stores are not ordered with others, so no other work-item may be able to look meanwhile.
static bool may_synchronize(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    return LLVMIsAtomic(instruction) ||
           (ir_is_load_or_store(instruction) && LLVMGetVolatile(instruction)) ||
           (LLVMIsACallInst(instruction) && (!callee || starts_with(ir_name(callee), HOOK_PREFIX)));
}

// Returns one more than the offset of the argument that the pointer comes from, or else 0.
static uintptr_t array_of(LLVMValueRef pointer, LLVMValueRef header) {
    SCOPED(list) origins = ir_origins_of(pointer);
    return origins.count == 1 && loads_invariant(origins.items[0], header)
               ? (uintptr_t)(ir_offset_from(ir_address_of(origins.items[0]), header) + 1)
               : 0;
}

static void note_reads(map *read, LLVMValueRef instruction, LLVMValueRef header) {
    bool only_writes = LLVMIsAStoreInst(instruction) || ir_calls(instruction, "llvm.masked.store");
    if (only_writes || !(LLVMIsALoadInst(instruction) || LLVMIsACallInst(instruction)))
        return;
    each_operand(operand, instruction)
        if (ir_is_kind(operand, LLVMPointerTypeKind) && array_of(operand, header))
            map_add(read, (void *)array_of(operand, header));
}

static bool is_wide_enough(const compilation *compile, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0);
    return ir_is_kind(value, LLVMVectorTypeKind) &&
           ir_size_of(&compile->code, LLVMTypeOf(value)) % STREAMED_ALIGNMENT == 0 &&
           ir_size_of(&compile->code, ir_element_type(value)) >=
               compile->request->known.streamed_bytes;
}

static void stream_if_aligned(const ir *code, LLVMValueRef store) {
    LLVMValueRef after = LLVMGetNextInstruction(store), streamed = LLVMInstructionClone(store);
    LLVMSetAlignment(streamed, STREAMED_ALIGNMENT);
    ir_set_node(code, streamed, "nontemporal",
                &(LLVMMetadataRef){LLVMValueAsMetadata(ir_i32(code, 1))}, 1);
    ir_before(code, store);
    LLVMValueRef rest = ir_apply_const(code, LLVMURem, ir_address_bits(code, ir_address_of(store)),
                                       STREAMED_ALIGNMENT),
                 is_aligned = ir_compare_const(code, LLVMIntEQ, rest, 0),
                 is_unaligned = LLVMBuildNot(code->builder, is_aligned, "");
    LLVMInsertIntoBuilder(code->builder, streamed);
    ir_make_conditional(code, is_aligned, streamed, store);
    ir_make_conditional(code, is_unaligned, store, after);
}

static void fence_returns(const ir *code, LLVMValueRef function) {
    each_instruction(end, function) {
        if (!LLVMIsAReturnInst(end))
            continue;
        ir_before(code, end);
        ir_call(code, ir_intrinsic(code, "llvm.x86.sse.sfence", NULL, 0), NULL, 0);
    }
}

static list find_streams(const compilation *compile) {
    LLVMValueRef header = LLVMGetParam(compile->entry, 0);
    SCOPED(map) read = {0}, written = {0};
    list stores = {0};
    each_instruction(next, compile->entry)
        note_reads(&read, next, header);
    each_instruction(next, compile->entry) {
        uintptr_t array = LLVMIsAStoreInst(next) && is_wide_enough(compile, next)
                              ? array_of(ir_address_of(next), header)
                              : 0;
        if (!array || map_get(&read, (void *)array))
            continue;
        map_add(&written, (void *)array);
        list_add(&stores, next);
    }
    stores.count = written.count <= MAX_ARRAYS ? stores.count : 0;
    return stores;
}

void stream_stores(compilation *compile) {
    const ir *code = &compile->code;
    if (!compile->request->known.streamed_bytes)
        return;
    each_in_module(next, code->module)
        if (may_synchronize(next))
            return;
    SCOPED(list) stores = find_streams(compile);
    each_item(LLVMValueRef, store, &stores)
        stream_if_aligned(code, store);
    if (stores.count)
        fence_returns(code, compile->entry);
}
