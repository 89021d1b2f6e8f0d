// Finds out whether the iterations of a `do concurrent` can share a variable. Fortran lets them all
// use one for their temporaries, even without `local`.
#include "compiler/ir/flow.h"
#include "frontend/fortran/fortran.h"

typedef struct access {
    LLVMValueRef instruction, address;
    uintptr_t object;
    bool writes;
    bool is_repeated; // several iterations may write to this address
} access;

typedef struct analysis {
    ir *code;
    LLVMValueRef variable, region;
    list indices, accesses;
    flow_graph dominators;
} analysis;

static bool is_index(const ir *code, LLVMValueRef instruction) {
    return ir_metadata(code, instruction, INDEX_MARK);
}

// A procedure of another file may assign a variable before the loop reads it, but need not.
static bool is_opaque_call(LLVMValueRef instruction) {
    return ir_callee(instruction) && !LLVMGetIntrinsicID(ir_callee(instruction));
}

// Whether the loop may store something that depends on an index, and whether a value does.
static bool may_hold(const ir *code, LLVMValueRef pointer, LLVMValueRef index, map *seen);

static bool reaches(const ir *code, LLVMValueRef value, LLVMValueRef index, map *seen) {
    if (!LLVMIsAInstruction(value) || !map_add(seen, value))
        return false;
    if (is_index(code, value))
        return value == index;
    if (LLVMIsALoadInst(value) && !ir_is_kind(value, LLVMPointerTypeKind) &&
        may_hold(code, ir_base_of(ir_address_of(value)), index, seen))
        return true;
    each_operand(operand, value)
        if (reaches(code, operand, index, seen))
            return true;
    return false;
}

// A call may store anything in a variable that it gets.
static bool may_hold(const ir *code, LLVMValueRef pointer, LLVMValueRef index, map *seen) {
    if (LLVMIsAConstant(pointer) || !map_add(seen, LLVMGetFirstUse(pointer)))
        return false;
    each_user(user, pointer) {
        if (LLVMIsAGetElementPtrInst(user)
                ? LLVMGetFirstUse(user) && may_hold(code, user, index, seen)
            : LLVMIsAStoreInst(user) || LLVMIsAMemIntrinsic(user)
                ? ir_address_of(user) == pointer && reaches(code, user, index, seen)
                : LLVMIsACallInst(user) != NULL)
            return true;
    }
    return false;
}

bool depends_on(const ir *code, LLVMValueRef value, LLVMValueRef index) {
    SCOPED(map) seen = {0};
    return reaches(code, value, index, &seen);
}

// Whether the value depends on none of the indices that the address does not depend on.
static bool is_fixed_at(const analysis *loop, LLVMValueRef value, LLVMValueRef address) {
    each_item(LLVMValueRef, index, &loop->indices)
        if (depends_on(loop->code, value, index) && !depends_on(loop->code, address, index))
            return false;
    return true;
}

static bool is_shifted_index(const analysis *loop, LLVMValueRef value, LLVMValueRef index,
                             LLVMValueRef address) {
    if (ir_has_opcode(value, LLVMTrunc) || ir_has_opcode(value, LLVMSExt))
        return is_shifted_index(loop, LLVMGetOperand(value, 0), index, address);
    return value == index || ((ir_has_opcode(value, LLVMAdd) || ir_has_opcode(value, LLVMSub)) &&
                              is_fixed_at(loop, LLVMGetOperand(value, 1), address) &&
                              is_shifted_index(loop, LLVMGetOperand(value, 0), index, address));
}

// Whether the condition has this outcome for only one value of the index, as `i == n` has.
static bool selects_one(const analysis *loop, LLVMValueRef condition, bool outcome,
                        LLVMValueRef index, LLVMValueRef address) {
    bool is_both = ir_has_opcode(condition, outcome ? LLVMAnd : LLVMOr),
         is_equality = LLVMIsAICmpInst(condition) &&
                       LLVMGetICmpPredicate(condition) == (outcome ? LLVMIntEQ : LLVMIntNE);
    for (unsigned i = 0; i < 2 && (is_both || is_equality); i++) {
        LLVMValueRef side = LLVMGetOperand(condition, i);
        if (is_both ? selects_one(loop, side, outcome, index, address)
                    : is_shifted_index(loop, side, index, address) &&
                          is_fixed_at(loop, LLVMGetOperand(condition, !i), address))
            return true;
    }
    return false;
}

// The graph is reversed, so it follows the dominators, and a successor is a predecessor.
static bool runs_for_one(const analysis *loop, const access *write, LLVMValueRef index) {
    for (const flow_node *node =
             map_get(&loop->dominators.by_block, LLVMGetInstructionParent(write->instruction));
         node && node->block; node = node->post_dominator) {
        const flow_node *from = node->successors.count == 1 ? node->successors.items[0] : NULL;
        LLVMValueRef branch = from && from->block
                                  ? LLVMIsABranchInst(LLVMGetBasicBlockTerminator(from->block))
                                  : NULL;
        if (branch && LLVMIsConditional(branch) &&
            selects_one(loop, LLVMGetCondition(branch), LLVMGetSuccessor(branch, 0) == node->block,
                        index, write->address))
            return true;
    }
    return false;
}

static bool is_repeated(const analysis *loop, const access *write) {
    each_item(LLVMValueRef, index, &loop->indices)
        if (!depends_on(loop->code, write->address, index) && !runs_for_one(loop, write, index))
            return true;
    return false;
}

// Returns a number for the object that an address lies in. That is 1 for the variable itself, more
// for one that is reached through its descriptors, and 0 for any other.
static uintptr_t object_in(const analysis *loop, LLVMValueRef address) {
    enum { FACTOR = 1 << 20 | 1 };
    LLVMValueRef base = ir_strip_offsets(address);
    if (base == loop->variable || !LLVMIsALoadInst(base))
        return base == loop->variable;
    LLVMValueRef place = ir_address_of(base);
    uintptr_t outer = object_in(loop, place);
    int64_t offset = 0;
    if (outer && !constant_offset(loop->code, place, ir_strip_offsets(place), &offset))
        offset = -1;
    return outer ? outer * FACTOR + (uintptr_t)offset : 0;
}

static void note_access(analysis *loop, LLVMValueRef instruction, LLVMValueRef address,
                        bool writes) {
    access own = {instruction, address, object_in(loop, address), .writes = writes};
    if (!own.object)
        return;
    own.is_repeated = writes && is_repeated(loop, &own);
    list_add(&loop->accesses, arena_copy(&loop->code->memory, SPAN_OF(own)));
}

// An address that is put in a descriptor goes to a library, which counts as reading.
static LLVMValueRef address_read_indirectly(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, 0);
    bool has_source = LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction) ||
                      LLVMIsAInsertValueInst(instruction);
    return has_source ? LLVMGetOperand(instruction, 1) : NULL;
}

static void find_accesses(analysis *loop) {
    each_instruction(next, loop->region)
        if (is_index(loop->code, next))
            list_add(&loop->indices, next);
    each_instruction(next, loop->region) {
        LLVMValueRef source = address_read_indirectly(next);
        if (source && ir_is_kind(source, LLVMPointerTypeKind))
            note_access(loop, next, source, false);
        if (ir_is_load_or_store(next) || LLVMIsAMemIntrinsic(next))
            note_access(loop, next, ir_address_of(next), !LLVMIsALoadInst(next));
        if (is_opaque_call(next))
            each_operand(operand, next)
                if (operand == loop->variable)
                    note_access(loop, next, operand, true);
    }
}

static bool has_extent(const ir *code, const access *own, int64_t *start, int64_t *end) {
    if (!ir_is_load_or_store(own->instruction) || ir_address_of(own->instruction) != own->address ||
        !constant_offset(code, own->address, ir_strip_offsets(own->address), start))
        return false;
    *end = *start + (int64_t)ir_size_of(code, ir_accessed_type(own->instruction));
    return true;
}

static bool may_overlap(const ir *code, const access *a, const access *b) {
    int64_t starts[2] = {0}, ends[2] = {0};
    return a->object == b->object &&
           (!has_extent(code, a, starts, ends) || !has_extent(code, b, starts + 1, ends + 1) ||
            (starts[0] < ends[1] && starts[1] < ends[0]));
}

// `touches` maps an instruction to its access. This follows each path up to its first one.
static bool can_start_with_write(LLVMValueRef region, const map *touches) {
    SCOPED(worklist) places = {0};
    worklist_add(&places, ir_first_instruction(region));
    each_item(LLVMValueRef, place, &places.items) {
        LLVMValueRef next = place;
        while (next && !map_get(touches, next))
            next = LLVMGetNextInstruction(next);
        if (next && ((const access *)map_get(touches, next))->writes)
            return true;
        if (!next)
            each_successor(block, LLVMGetInstructionParent(place))
                worklist_add(&places, LLVMGetFirstInstruction(block));
    }
    return false;
}

static sharing sharing_at(const analysis *loop, const access *write) {
    SCOPED(map) touches = {0};
    bool is_read = false;
    each_item(access *, other, &loop->accesses) {
        if (other->writes != other->is_repeated || !may_overlap(loop->code, write, other))
            continue;
        is_read |= !other->writes;
        if (!map_get(&touches, other->instruction))
            map_put(&touches, other->instruction, other);
    }
    if (!is_read)
        return SHARING_SAFE;
    if (!can_start_with_write(loop->region, &touches))
        return SHARING_CARRIED;
    return write->object == 1 ? SHARING_SCRATCH : SHARING_INDIRECT_SCRATCH;
}

static bool is_reduced(const analysis *loop) {
    each_item(const access *, next, &loop->accesses)
        if (is_in_block_named(next->instruction, "reduce."))
            return true;
    return false;
}

sharing sharing_of(ir *code, LLVMValueRef region, LLVMValueRef variable) {
    analysis loop = {code, variable, .region = region};
    loop.dominators = flow_of(loop.region, FLOW_REVERSED);
    find_accesses(&loop);
    sharing worst = is_reduced(&loop) ? SHARING_REDUCED : SHARING_SAFE;
    each_item(const access *, next, &loop.accesses)
        if (next->is_repeated && !is_opaque_call(next->instruction) && worst != SHARING_REDUCED)
            worst = (sharing)larger(worst, sharing_at(&loop, next));
    flow_graph_free(&loop.dominators);
    list_free(&loop.indices);
    list_free(&loop.accesses);
    return worst;
}
