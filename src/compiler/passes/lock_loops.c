// Keeps a critical section inside the loop that takes its lock, where lanes run in lockstep:
//
//     while (!is_done)
//         if (try_lock()) { work(); unlock(); is_done = true; }
//
// An optimizer, including the driver's, would move the work after the loop. The lane that holds the
// lock would then wait there for the lanes that spin on it. So the flag's load becomes volatile.
//
// Independent lanes need no such help. But ptxas may move a later wait for the other lanes
// before the store that frees the lock, so the device library gets a call after each atomic store.
#include "compiler/core/pass.h"

static bool exchanges(LLVMValueRef instruction) {
    return LLVMIsAAtomicCmpXchgInst(instruction) ||
           (LLVMIsAAtomicRMWInst(instruction) &&
            LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg);
}

static bool may_lock(LLVMBasicBlockRef first, LLVMBasicBlockRef last, const map *exchanging) {
    LLVMValueRef start = LLVMGetFirstInstruction(first), end = LLVMGetBasicBlockTerminator(last);
    for (LLVMValueRef next = start; next != end; next = ir_next_instruction(next))
        if (exchanges(next) || (ir_callee(next) && map_get(exchanging, ir_callee(next))))
            return true;
    return false;
}

static void preserve_loop(LLVMBasicBlockRef first, LLVMBasicBlockRef last) {
    LLVMValueRef start = LLVMGetFirstInstruction(first), end = LLVMGetBasicBlockTerminator(last);
    SCOPED(map) set = {0}, computed = {0};
    for (LLVMValueRef next = start; next != end; next = ir_next_instruction(next))
        if (LLVMIsAStoreInst(next) && LLVMIsAAllocaInst(LLVMGetOperand(next, 1)))
            map_add(LLVMIsAConstantInt(LLVMGetOperand(next, 0)) ? &set : &computed,
                    LLVMGetOperand(next, 1));
    // Only loads in the loop's first and last blocks test the flag. Others may read a temporary.
    for (int i = 0; i < 2; i++)
        each_in_block(load, i ? last : first)
            if (LLVMIsALoadInst(load) && map_get(&set, LLVMGetOperand(load, 0)) &&
                !map_get(&computed, LLVMGetOperand(load, 0)))
                LLVMSetVolatile(load, true);
}

// Appends the first and the last block of each loop that may take a lock. Blocks are still in the
// order of the source, so a jump backwards closes a loop.
static void find_lock_loops(list *ends, LLVMValueRef function, const map *exchanging) {
    SCOPED(map) seen = {0};
    each_block(block, function) {
        map_add(&seen, block);
        each_successor(successor, block) {
            if (map_get(&seen, successor) && may_lock(successor, block, exchanging)) {
                list_add(ends, successor);
                list_add(ends, block);
            }
        }
    }
}

static void finish_unlocks(const ir *code) {
    each_in_module(store, code->module) {
        if (LLVMIsAStoreInst(store) && LLVMIsAtomic(store)) {
            ir_before(code, LLVMGetNextInstruction(store));
            ir_call_named(code, LIB_FINISH_UNLOCK, code->void_type, NULL, 0);
        }
    }
}

DEFINE_PASS(preserve_lock_loops) {
    const target_info *info = compile->target->info;
    if (!info->is_simt)
        return;
    SCOPED(worklist) exchanging = reach_find_functions(compile->code.module, exchanges);
    SCOPED(list) ends = {0};
    each_item(LLVMValueRef, function, &exchanging.items)
        find_lock_loops(&ends, function, &exchanging.set);
    if (info->runs_ptx && ends.count)
        finish_unlocks(&compile->code);
    for (size_t i = 0; !info->has_independent_lanes && i < ends.count; i += 2)
        preserve_loop(ends.items[i], ends.items[i + 1]);
}
