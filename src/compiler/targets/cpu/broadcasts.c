// Lets all work-items read a broadcast from local memory before any of them overwrites it:
//
//     barrier(); most = cells[0]; ...; cells[sub_group] = sum; barrier();
//
// That is a race, but one which a GPU does not lose. The loop over work-items would always lose it,
// so such a load gets a barrier after it. A load under a condition first moves up to where the
// work-items are still together. Neither changes the result of a program without a race.
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/cpu/cpu.h"

#include <stdlib.h>

enum { MAX_BROADCASTS = 96, MAX_BLOCKS_CROSSED = 32 };

// An obstacle may write local memory or synchronize, so no load moves across it.
typedef enum event { NO_EVENT, BARRIER, OBSTACLE } event;

typedef struct broadcast {
    LLVMValueRef load;
    LLVMValueRef start; // the first instruction of the stretch in which it is to be made
} broadcast;

typedef struct finder {
    compilation *compile;
    LLVMValueRef local, header;
    uint64_t exchange_bytes;
    flow_graph flow;
    map varying;
    map last_events;  // from a node to its last barrier or obstacle
    map together;     // from a node to one more than the answer of starts_together()
    map later_writes; // from the start of a stretch to a list
    list found;
} finder;

// Returns the pointer's constant offset in local memory, or a negative number.
static int64_t offset_of(const finder *self, LLVMValueRef pointer) {
    if (pointer == self->local)
        return 0;
    if (!LLVMIsAAddrSpaceCastInst(pointer) && !LLVMIsAGetElementPtrInst(pointer))
        return -1;
    LLVMValueRef base = LLVMGetOperand(pointer, 0);
    int64_t before = offset_of(self, base),
            own = LLVMIsAAddrSpaceCastInst(pointer) ? 0 : ir_offset_from(pointer, base);
    return before < 0 || own < 0 ? -1 : before + own;
}

static int64_t bytes_of(const finder *self, LLVMValueRef access) {
    LLVMValueRef value = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
    return (int64_t)ir_size_of(&self->compile->code, LLVMTypeOf(value));
}

// Adds up the constant steps forward, and so ends in the variable that the pointer points into.
static uint64_t least_offset(LLVMValueRef pointer) {
    if (!LLVMIsAInstruction(pointer))
        return 0;
    LLVMValueRef base = LLVMGetOperand(pointer, 0);
    int64_t own = ir_offset_from(pointer, base);
    return least_offset(base) + (own > 0 ? (uint64_t)own : 0);
}

// The library's group operations have no races, so their areas do not count.
static bool is_local(const finder *self, LLVMValueRef access) {
    LLVMValueRef pointer = ir_address_of(access);
    if (ir_strip_offsets(pointer) != self->local)
        return false;
    uint64_t offset = least_offset(pointer), end = self->compile->result.traits.local_bytes;
    return offset >= end || offset < end - self->exchange_bytes;
}

static bool may_be_local(const finder *self, LLVMValueRef access) {
    SCOPED(list) origins = ir_origins_of(ir_address_of(access));
    each_item(LLVMValueRef, origin, &origins)
        if (!LLVMIsAAllocaInst(origin) && !loads_invariant(origin, self->header))
            return true;
    return false;
}

static event event_of(const finder *self, LLVMValueRef next) {
    if (ir_calls(next, LIB_BARRIER))
        return BARRIER;
    if (LLVMIsACallInst(next))
        return may_write(next) && !ir_calls(next, "llvm.lifetime") && !ir_calls(next, "llvm.assume")
                   ? OBSTACLE
                   : NO_EVENT;
    return LLVMIsAtomic(next) || (ir_is_load_or_store(next) && LLVMGetVolatile(next)) ||
                   (LLVMIsAStoreInst(next) && may_be_local(self, next))
               ? OBSTACLE
               : NO_EVENT;
}

static event last_event(const finder *self, const flow_node *node) {
    LLVMValueRef last = map_get(&self->last_events, node);
    return last ? event_of(self, last) : NO_EVENT;
}

static bool ends_together(finder *self, const flow_node *node);

// Whether all work-items come here from a barrier, with no obstacle and no loop on the way.
static bool starts_together(finder *self, const flow_node *node) {
    if (map_get(&self->together, node))
        return (uintptr_t)map_get(&self->together, node) - 1;
    map_put(&self->together, node, (void *)1);
    bool is_together = node->predecessors.count;
    each_item(const flow_node *, before, &node->predecessors)
        is_together = is_together &&
                      !map_get(&self->varying, LLVMGetBasicBlockTerminator(before->block)) &&
                      ends_together(self, before);
    map_put(&self->together, node, (void *)((uintptr_t)is_together + 1));
    return is_together;
}

static bool ends_together(finder *self, const flow_node *node) {
    event last = last_event(self, node);
    return last == NO_EVENT ? starts_together(self, node) : last == BARRIER;
}

static LLVMValueRef first_past_phis(const flow_node *node) {
    LLVMValueRef first = LLVMGetFirstInstruction(node->block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

static LLVMValueRef start_of_last_stretch(const finder *self, const flow_node *node) {
    LLVMValueRef barrier = map_get(&self->last_events, node);
    return barrier ? LLVMGetNextInstruction(barrier) : first_past_phis(node);
}

// What follows `if (id == 0)` is no broadcast.
static bool picks_one(const finder *self, const flow_node *from, const flow_node *to) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(from->block);
    LLVMValueRef test = LLVMIsABranchInst(jump) && map_get(&self->varying, jump)
                            ? LLVMIsAICmpInst(LLVMGetCondition(jump))
                            : NULL;
    return test && LLVMGetICmpPredicate(test) == LLVMIntEQ &&
           LLVMGetSuccessor(jump, 0) == to->block;
}

// Returns the one stretch from which all ways to the node come without an event, or NULL.
static LLVMValueRef find_start_before(finder *self, const flow_node *node) {
    const flow_node *found = NULL;
    SCOPED(worklist) crossed = {0};
    list_add(&crossed.items, node);
    each_item(const flow_node *, next, &crossed.items) {
        if (!next->predecessors.count || crossed.items.count > MAX_BLOCKS_CROSSED)
            return NULL;
        each_item(const flow_node *, before, &next->predecessors) {
            bool is_start = ends_together(self, before);
            if (is_start ? found && found != before : last_event(self, before) != NO_EVENT)
                return NULL;
            if (next == node && next->predecessors.count == 1 && picks_one(self, before, next))
                return NULL;
            if (is_start)
                found = before;
            else
                worklist_add(&crossed, before);
        }
    }
    return found ? start_of_last_stretch(self, found) : NULL;
}

// Lists the writes of local memory from this instruction to the next barriers.
static const list *writes_from(finder *self, LLVMValueRef start) {
    list *kept = map_get(&self->later_writes, start), writes = {0};
    if (kept)
        return kept;
    SCOPED(worklist) starts = {0};
    worklist_add(&starts, start);
    each_item(LLVMValueRef, first, &starts.items) {
        LLVMValueRef next = first;
        for (; next && !ir_calls(next, LIB_BARRIER); next = LLVMGetNextInstruction(next))
            if ((LLVMIsAStoreInst(next) || LLVMIsAAtomicRMWInst(next)) && is_local(self, next))
                list_add(&writes, next);
        if (!next)
            each_successor(successor, LLVMGetInstructionParent(first))
                worklist_add(&starts, LLVMGetFirstInstruction(successor));
    }
    arena *memory = &self->compile->code.memory;
    kept = arena_allocate(memory, 1, sizeof *kept);
    *kept = arena_keep_list(memory, writes);
    map_put(&self->later_writes, start, kept);
    return kept;
}

static bool may_be_overwritten(finder *self, broadcast read) {
    int64_t offset = offset_of(self, ir_address_of(read.load));
    each_item(LLVMValueRef, write, writes_from(self, read.start)) {
        int64_t written = offset_of(self, ir_address_of(write));
        if (offset < 0 || written < 0 ||
            (written < offset + bytes_of(self, read.load) &&
             offset < written + bytes_of(self, write)))
            return true;
    }
    return false;
}

// Such a load cannot fault, even if no work-item would have made it. The workspace includes the
// page in which the launch's local memory starts.
static bool may_move(const finder *self, LLVMValueRef load) {
    int64_t offset = offset_of(self, ir_address_of(load));
    return offset >= 0 &&
           (uint64_t)(offset + bytes_of(self, load)) <=
               round_up(self->compile->result.traits.local_bytes + 1, WORKSPACE_ALIGNMENT);
}

static bool is_uniform_load(const finder *self, LLVMValueRef next) {
    return LLVMIsALoadInst(next) && is_local(self, next) &&
           !map_get(&self->varying, ir_address_of(next));
}

static void note_broadcast(finder *self, broadcast read) {
    if (!read.start || self->found.count == MAX_BROADCASTS || !may_be_overwritten(self, read))
        return;
    broadcast *kept = arena_allocate(&self->compile->code.memory, 1, sizeof *kept);
    *kept = read;
    list_add(&self->found, kept);
}

static void find_in_block(finder *self, const flow_node *node) {
    LLVMValueRef start = starts_together(self, node) ? first_past_phis(node) : NULL;
    bool has_event = false;
    each_in_block(next, node->block) {
        event met = event_of(self, next);
        if (met != NO_EVENT) {
            has_event = true;
            start = met == BARRIER ? LLVMGetNextInstruction(next) : NULL;
        } else if (is_uniform_load(self, next)) {
            bool moves_up = !start && !has_event && may_move(self, next);
            note_broadcast(self,
                           (broadcast){next, moves_up ? find_start_before(self, node) : start});
        }
    }
}

static void find_broadcasts(finder *self) {
    LLVMValueRef step = self->compile->entry;
    const char *exchange = ir_text_attribute(&self->compile->code, step, EXCHANGE_BYTES_ATTRIBUTE);
    self->exchange_bytes = exchange ? strtoull(exchange, NULL, 10) : 0;
    SCOPED(list) ids = {0};
    for (unsigned d = 0; d < 3; d++)
        list_add(&ids, LLVMGetParam(step, STEP_LOCAL_ID + d));
    self->flow = flow_of(step, FLOW_FORWARD);
    self->varying = flow_find_varying(&self->flow, &ids, self->header);
    each_instruction(next, step)
        if (event_of(self, next) != NO_EVENT)
            map_put(&self->last_events,
                    map_get(&self->flow.by_block, LLVMGetInstructionParent(next)), next);
    each_block(block, step)
        find_in_block(self, map_get(&self->flow.by_block, block));
    flow_graph_free(&self->flow);
    map_free(&self->varying);
    map_free(&self->last_events);
    map_free(&self->together);
    map_free(&self->later_writes);
}

// Puts the load and the barrier in that order, and returns the load that is left.
static LLVMValueRef load_before(const finder *self, LLVMValueRef load, LLVMValueRef barrier) {
    const ir *code = &self->compile->code;
    if (!may_move(self, load)) {
        LLVMInstructionRemoveFromParent(barrier);
        ir_before(code, LLVMGetNextInstruction(load));
        LLVMInsertIntoBuilder(code->builder, barrier);
        return load;
    }
    ir_before(code, barrier);
    LLVMValueRef address = ir_at(code, self->local, (uint64_t)offset_of(self, ir_address_of(load))),
                 moved = ir_load(code, LLVMTypeOf(load), address, 1);
    ir_replace(load, moved);
    return moved;
}

map protect_broadcasts(compilation *compile) {
    ir *code = &compile->code;
    finder self = {compile, .local = LLVMGetParam(compile->entry, STEP_LOCAL),
                   .header = LLVMGetParam(compile->entry, STEP_HEADER)};
    if (!compile->result.traits.is_openmp)
        find_broadcasts(&self);
    SCOPED(map) barriers = {0}; // from the start of a stretch
    size_t count = ir_calls_of(code, LIB_BARRIER).count;
    each_item(const broadcast *, read, &self.found) {
        if (map_get(&barriers, read->start) || ++count >= MAX_NESTS)
            continue;
        ir_before(code, read->start);
        map_put(&barriers, read->start, ir_call_named(code, LIB_BARRIER, code->void_type, NULL, 0));
    }
    map loads = {0};
    each_item(const broadcast *, read, &self.found)
        if (map_get(&barriers, read->start))
            map_add(&loads, load_before(&self, read->load, map_get(&barriers, read->start)));
    list_free(&self.found);
    return loads;
}
