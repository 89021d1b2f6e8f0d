#include "frontend/common/waits.h"

static char yes, no;

bool only_steers(LLVMValueRef instruction) {
    return LLVMIsAAllocaInst(instruction) || LLVMIsAPHINode(instruction) ||
           LLVMIsAInsertValueInst(instruction) || LLVMIsABranchInst(instruction) ||
           LLVMIsASwitchInst(instruction) || LLVMIsALandingPadInst(instruction) ||
           LLVMIsAUnreachableInst(instruction);
}

// Finds the headers of loops that launch nothing, whose wait belongs before the loop. This relies
// on clang laying out basic blocks in source order.
static map find_host_loops(const wait_rules *rules, LLVMValueRef function) {
    map heads = {0};
    SCOPED(map) launches_before = {0};
    uintptr_t count = 1;
    each_block(block, function) {
        map_put(&launches_before, block, (void *)count);
        each_in_block(next, block)
            count += rules->is_launch(rules->context, next);
        each_successor(successor, block) {
            uintptr_t before = (uintptr_t)map_get(&launches_before, successor);
            if (before)
                map_put(&heads, successor, before == count ? &yes : &no);
        }
    }
    return heads;
}

static bool enters_host_loop(LLVMValueRef instruction, const map *heads) {
    for (unsigned i = 0; LLVMIsABranchInst(instruction) && i < LLVMGetNumSuccessors(instruction);
         i++)
        if (map_get(heads, LLVMGetSuccessor(instruction, i)) == &yes)
            return true;
    return false;
}

static void add_successors(LLVMValueRef instruction, worklist *successors) {
    if (!LLVMIsATerminatorInst(instruction))
        worklist_add(successors, LLVMGetNextInstruction(instruction));
    else
        each_successor(next, LLVMGetInstructionParent(instruction))
            worklist_add(successors, LLVMGetFirstInstruction(next));
}

void wait_before(const ir *code, const char *wait, LLVMValueRef instruction) {
    ir_before(code, instruction);
    ir_call_named(code, wait, code->void_type, NULL, 0);
}

void place_waits(const wait_rules *rules, LLVMValueRef function, bool is_body) {
    SCOPED(worklist) running = {0};
    SCOPED(list) observers = {0};
    SCOPED(map) heads = find_host_loops(rules, function);
    if (is_body)
        worklist_add(&running, ir_first_instruction(function));
    each_instruction(next, function)
        if (rules->is_launch(rules->context, next))
            add_successors(next, &running);
    each_item(LLVMValueRef, next, &running.items) {
        if (rules->is_launch(rules->context, next) || (is_body && LLVMIsAReturnInst(next)))
            continue;
        if (rules->is_unobservable(rules->context, next) && !enters_host_loop(next, &heads))
            add_successors(next, &running);
        else
            list_add(&observers, next);
    }
    each_item(LLVMValueRef, next, &observers)
        wait_before(rules->code, rules->wait, next);
}
