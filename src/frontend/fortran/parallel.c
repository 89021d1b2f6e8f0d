// States flang's parallel regions as markers. Flang passes a region one record of pointers, in
// which the compiler could not follow a variable, so each field becomes a parameter.
#include "frontend/fortran/fortran.h"

// These are operands of __kmpc_parallel_60(), and the parameter of a region after its thread ids.
enum { FORK_IF = 2, FORK_THREADS, FORK_REGION = 5, FORK_CAPTURES = 7, REGION_RECORD = 2 };

static list stores_to_record(LLVMValueRef record) {
    list stores = {0};
    each_instruction(next, ir_function_of(record))
        if (LLVMIsAStoreInst(next) && ir_base_of(ir_address_of(next)) == record)
            list_add(&stores, next);
    return stores;
}

// The new region fills a record of its own, which is later promoted to registers.
static LLVMValueRef take_fields(ir *code, LLVMValueRef old, LLVMValueRef record,
                                const list *stores) {
    SCOPED(list) types = {0};
    each_item(LLVMValueRef, store, stores)
        list_add(&types, ir_accessed_type(store));
    LLVMValueRef region = move_body(code, old, &types),
                 id = ir_add_global(code, "", ir_i32(code, 0), true);
    LLVMValueRef own = record ? ir_entry_alloca(code, region, LLVMGetAllocatedType(record),
                                                LLVMGetAlignment(record))
                              : NULL;
    for (unsigned i = 0; i < stores->count; i++) {
        int64_t offset = 0;
        REQUIRE(constant_offset(code, ir_address_of(stores->items[i]), record, &offset), "fields");
        ir_store(code, LLVMGetParam(region, i), ir_at(code, own, (uint64_t)offset),
                 LLVMGetAlignment(stores->items[i]));
    }
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), i == REGION_RECORD ? own : id);
    LLVMDeleteFunction(old);
    return region;
}

static void state_region(ir *code, LLVMValueRef fork) {
    LLVMValueRef old = LLVMGetOperand(fork, FORK_REGION), record = NULL;
    SCOPED(list) stores = {0}, operands = {0};
    if (LLVMCountParams(old) > REGION_RECORD) {
        LLVMValueRef capture = store_to(code, LLVMGetOperand(fork, FORK_CAPTURES), 0);
        record = capture ? LLVMIsAAllocaInst(LLVMGetOperand(capture, 0)) : NULL;
        REQUIRE(record, "a record of captures on the stack");
        LLVMInstructionEraseFromParent(capture);
        stores = stores_to_record(record);
    }
    list_add(&operands, LLVMGetOperand(fork, FORK_IF));
    list_add(&operands, LLVMGetOperand(fork, FORK_THREADS));
    list_add(&operands, take_fields(code, old, record, &stores));
    each_item(LLVMValueRef, store, &stores) {
        list_add(&operands, LLVMGetOperand(store, 0));
        LLVMInstructionEraseFromParent(store);
    }
    place_before(code, fork);
    call_variadic(code, MARK_OMP_PARALLEL, code->void_type, &operands, PARALLEL_ARGUMENTS);
    LLVMInstructionEraseFromParent(fork);
}

void state_parallel_regions(ir *code) {
    each_call(fork, code, "__kmpc_parallel_60")
        state_region(code, fork);
}

static bool is_only_stored_to(LLVMValueRef pointer, LLVMValueRef parallel) {
    each_user(user, pointer)
        if (user != parallel && (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == pointer))
            return false;
    return true;
}

// For `simd`, flang stores the index's last value in the team's copy, which nothing may read. That
// store would make the team share the variable, and so cost it SPMD mode.
static void drop_unread_stores(LLVMValueRef parallel) {
    LLVMValueRef region = LLVMGetOperand(parallel, PARALLEL_REGION);
    for (unsigned i = 0; i < LLVMCountParams(region); i++) {
        LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(parallel, PARALLEL_ARGUMENTS + i));
        unsigned uses = 0;
        each_operand(operand, parallel)
            uses += operand == variable;
        if (uses == 1 && is_only_stored_to(variable, parallel) &&
            is_only_stored_to(LLVMGetParam(region, i), NULL))
            each_user(store, LLVMGetParam(region, i))
                LLVMInstructionEraseFromParent(store);
    }
}

void drop_unread_team_stores(ir *code) {
    each_call(parallel, code, MARK_OMP_PARALLEL)
        drop_unread_stores(parallel);
}
