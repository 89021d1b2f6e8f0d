// Uniformity analysis: finds whether each value is uniform across the lanes, strided or varying.
//
// It starts from the best case, and iterates over the function until no shape gets worse.
#include "compiler/ir/flow.h"
#include "compiler/vectorize/vectorizer.h"
#include "format/fibers.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 8,
    // A remainder whose period spans this many vectors seldom wraps within one.
    VECTORS_PER_LONG_PERIOD = 8,
};

// A larger stride could overflow when it is multiplied by the width.
static const int64_t max_stride = INT64_C(1) << 48;

static const shape uniform = {STRIDED, 0, false}, varying = {VARYING, 0, false};

shape shape_of(const vectorizer *state, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value))
        return (shape){STRIDED, value == LLVMGetParam(state->source, state->wanted.parameter),
                       false};
    const shape *found = map_get(&state->shapes, value);
    return found ? *found : (shape){UNSEEN, 0, false};
}

bool is_proven(shape found) {
    return found.kind == STRIDED && !found.needs_test;
}

bool is_uniform(const vectorizer *state, LLVMValueRef value) {
    shape found = shape_of(state, value);
    return is_proven(found) && found.stride == 0;
}

static shape meet(shape a, shape b) {
    if (a.kind == UNSEEN || b.kind == UNSEEN)
        return a.kind == UNSEEN ? b : a;
    if (a.kind == VARYING || b.kind == VARYING || a.stride != b.stride)
        return varying;
    return (shape){STRIDED, a.stride, a.needs_test || b.needs_test};
}

static shape operand_shape(const vectorizer *state, LLVMValueRef user, unsigned index) {
    return shape_of(state, LLVMGetOperand(user, index));
}

// Returns the shape of `a + factor * b`.
static shape sum(shape a, shape b, int64_t factor) {
    int64_t stride;
    if (a.kind != STRIDED || b.kind != STRIDED ||
        __builtin_mul_overflow(b.stride, factor, &stride) ||
        __builtin_add_overflow(stride, a.stride, &stride) || stride > max_stride ||
        stride < -max_stride)
        return varying;
    return (shape){STRIDED, stride, a.needs_test || b.needs_test};
}

static bool read_constant(LLVMValueRef user, unsigned index, int64_t *number) {
    LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(user, index));
    if (!constant || ir_width(constant) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(constant);
    return true;
}

static shape address_shape(const vectorizer *state, LLVMValueRef address) {
    shape total = operand_shape(state, address, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            type = LLVMStructGetTypeAtIndex(type, (unsigned)LLVMConstIntGetZExtValue(index));
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        if (ir_width(index) != 64 && !is_uniform(state, index))
            return varying;
        total = sum(total, shape_of(state, index), (int64_t)ir_size_of(state->code, type));
    }
    return total;
}

bool extends_exactly(const vectorizer *state, LLVMValueRef value, bool is_signed, unsigned depth) {
    if (!LLVMIsAInstruction(value) || is_uniform(state, value))
        return true;
    if (depth == MAX_DEPTH || !is_proven(shape_of(state, value)))
        return false;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    int64_t factor = 0;
    if (opcode == LLVMMul && (!read_constant(value, 1, &factor) || (factor < 0 && !is_signed)))
        return false;
    bool can_wrap = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
                    opcode == LLVMShl || opcode == LLVMTrunc;
    if (can_wrap ? !(is_signed ? LLVMGetNSW : LLVMGetNUW)(value) : opcode != LLVMOr)
        return false;
    if (opcode == LLVMTrunc)
        return ir_width(LLVMGetOperand(value, 0)) == 64;
    return extends_exactly(state, LLVMGetOperand(value, 0), is_signed, depth + 1) &&
           extends_exactly(state, LLVMGetOperand(value, 1), is_signed, depth + 1);
}

bool is_min_max(LLVMValueRef instruction) {
    return ir_calls(instruction, "llvm.smin.") || ir_calls(instruction, "llvm.smax.") ||
           ir_calls(instruction, "llvm.umin.") || ir_calls(instruction, "llvm.umax.");
}

bool needs_stride_test(const vectorizer *state, LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSExt:
        return !extends_exactly(state, LLVMGetOperand(instruction, 0), true, 0);
    case LLVMZExt:
        return !extends_exactly(state, LLVMGetOperand(instruction, 0), false, 0) &&
               !(LLVMGetNNeg(instruction) &&
                 extends_exactly(state, LLVMGetOperand(instruction, 0), true, 0));
    case LLVMAnd:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return true;
    default:
        return is_min_max(instruction);
    }
}

// Returns the shape of a quotient or a remainder. `period` is the divisor, or 0 if that is unknown.
static shape periodic_shape(const vectorizer *state, shape source, uint64_t period,
                            bool is_remainder) {
    uint64_t span = (uint64_t)source.stride * state->wanted.width;
    if (source.stride && (period ? period % span && period < VECTORS_PER_LONG_PERIOD * span
                                 : state->wanted.never_bails))
        return varying;
    return (shape){STRIDED, is_remainder ? source.stride : 0, true};
}

// These operations grow with their first operand, and never faster, except that a remainder wraps.
static shape tested_shape(const vectorizer *state, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    shape source = operand_shape(state, instruction, 0);
    if (is_min_max(instruction) && is_uniform(state, LLVMGetOperand(instruction, 0)))
        source = operand_shape(state, instruction, 1);
    else if (!is_uniform(state, LLVMGetOperand(instruction, 1)))
        return varying;
    if (source.kind != STRIDED || source.stride < 0)
        return varying;
    int64_t number = 0;
    bool is_constant = read_constant(instruction, 1, &number);
    uint64_t bits = (uint64_t)number;
    if (is_min_max(instruction))
        return (shape){STRIDED, source.stride, true};
    if (opcode == LLVMAnd && is_constant && number > 0 && !(bits & (bits + 1)))
        return periodic_shape(state, source, bits + 1, true);
    if (opcode == LLVMAnd)
        return number < 0 && !(-bits & (-bits - 1)) ? periodic_shape(state, source, -bits, false)
                                                    : varying;
    if (opcode != LLVMLShr && opcode != LLVMAShr)
        return number < 0
                   ? varying
                   : periodic_shape(state, source, bits, opcode == LLVMURem || opcode == LLVMSRem);
    if (!is_constant || bits >= 63)
        return varying;
    return source.stride % (INT64_C(1) << bits) == 0
               ? (shape){STRIDED, source.stride >> bits, true}
               : periodic_shape(state, source, UINT64_C(1) << bits, false);
}

static shape computed_shape(const vectorizer *state, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMGetElementPtr)
        return address_shape(state, instruction);
    shape first = operand_shape(state, instruction, 0);
    int64_t number;
    switch (opcode) {
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction) ? sum(first, operand_shape(state, instruction, 1), 1)
                                              : varying;
    case LLVMAdd:
    case LLVMSub:
        return sum(first, operand_shape(state, instruction, 1), opcode == LLVMSub ? -1 : 1);
    case LLVMMul:
        return read_constant(instruction, 1, &number) ? sum(uniform, first, number) : varying;
    case LLVMShl:
        return read_constant(instruction, 1, &number) && (uint64_t)number < 63
                   ? sum(uniform, first, INT64_C(1) << number)
                   : varying;
    case LLVMXor:
        return read_constant(instruction, 1, &number) && number == -1 ? sum(uniform, first, -1)
                                                                      : varying;
    case LLVMSelect:
        return is_uniform(state, LLVMGetOperand(instruction, 0))
                   ? meet(operand_shape(state, instruction, 1),
                          operand_shape(state, instruction, 2))
                   : varying;
    case LLVMSExt:
    case LLVMZExt:
        first.needs_test |= first.kind == STRIDED && needs_stride_test(state, instruction);
        return first;
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt:
        return first;
    case LLVMIntToPtr:
        return ir_width(LLVMGetOperand(instruction, 0)) == 64 ? first : varying;
    default:
        return needs_stride_test(state, instruction) ? tested_shape(state, instruction) : varying;
    }
}

// Lanes that arrive by different paths agree only if the phi has just one defined value.
static shape joined_shape(const vectorizer *state, LLVMValueRef phi) {
    bool is_masked = map_get(&state->masked_joins, LLVMGetInstructionParent(phi));
    shape joined = {UNSEEN, 0, false};
    LLVMValueRef only = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (LLVMIsUndef(value))
            continue;
        if (is_masked && (LLVMCountIncoming(phi) == 1 || (only && only != value)))
            return varying;
        only = value;
        joined = meet(joined, shape_of(state, value));
    }
    return joined.kind == UNSEEN ? uniform : joined;
}

bool has_uniform_operands(const vectorizer *state, LLVMValueRef instruction) {
    each_operand(operand, instruction)
        if (!is_uniform(state, operand))
            return false;
    return true;
}

// An integer has a stride only while the span of a vector's lanes is well within its range.
static bool can_have_stride(const vectorizer *state, LLVMValueRef value, shape found) {
    unsigned bits = ir_is_kind(value, LLVMPointerTypeKind) ? 64 : ir_width(value);
    return bits > 1 && bits <= 64 &&
           (uint64_t)llabs(found.stride) * state->wanted.width <= UINT64_C(1) << (bits - 2);
}

static shape find_shape(const vectorizer *state, LLVMValueRef instruction) {
    if (LLVMIsAPHINode(instruction))
        return joined_shape(state, instruction);
    if (LLVMIsAAllocaInst(instruction))
        return (shape){STRIDED, (int64_t)private_stride(state, instruction), false};
    if (ir_calls(instruction, BUILTIN_VECTOR_BALLOT) ||
        ir_calls(instruction, VECTOR_REDUCE_PREFIX) ||
        (ir_calls(instruction, BUILTIN_VECTOR_SHUFFLE) &&
         is_uniform(state, LLVMGetOperand(instruction, 1))))
        return uniform;
    bool is_once_enough = ir_is_load_or_store(instruction) || LLVMIsAFenceInst(instruction) ||
                          is_cross_lane(instruction) || !has_effect(instruction) ||
                          ir_calls(instruction, HOOK_POLL);
    if (is_once_enough && has_uniform_operands(state, instruction))
        return uniform;
    if (!is_pure(instruction))
        return varying;
    shape found = computed_shape(state, instruction);
    if (found.kind != STRIDED || !can_have_stride(state, instruction, found))
        return varying;
    found.needs_test &= !map_get(&state->may_bail, instruction);
    return found;
}

// A bounds test compares ids with bounds, so lanes disagree on it only at the edge of a range.
static bool is_bounds_test(const vectorizer *state, LLVMValueRef value, unsigned depth) {
    if (is_uniform(state, value))
        return true;
    if (LLVMIsAICmpInst(value))
        return LLVMGetICmpPredicate(value) != LLVMIntEQ &&
               LLVMGetICmpPredicate(value) != LLVMIntNE &&
               operand_shape(state, value, 0).kind == STRIDED &&
               operand_shape(state, value, 1).kind == STRIDED;
    if (depth == MAX_DEPTH ||
        !(LLVMIsABinaryOperator(value) || LLVMIsASelectInst(value) || LLVMIsAFreezeInst(value)))
        return false;
    each_operand(operand, value)
        if (!is_bounds_test(state, operand, depth + 1))
            return false;
    return true;
}

LLVMValueRef condition_of(const control_node *branch) {
    return LLVMGetCondition(LLVMGetBasicBlockTerminator(branch->block));
}

bool needs_masks(const vectorizer *state, const control_node *branch) {
    if (is_uniform(state, condition_of(branch)))
        return false;
    return branch->kind == NODE_LOOP ||
           !map_get(&state->may_bail, LLVMGetBasicBlockTerminator(branch->block)) ||
           !is_bounds_test(state, condition_of(branch), 0);
}

// Returns whether anything has changed.
static bool update_shapes(vectorizer *state, const list *nodes) {
    bool has_changed = false;
    each_item(const control_node *, next, nodes) {
        if (next->kind != NODE_BLOCK) {
            has_changed |= update_shapes(state, &next->inner);
            has_changed |= needs_masks(state, next) && map_add(&state->masked_joins, next->after);
            continue;
        }
        each_in_block(instruction, next->block) {
            if (LLVMIsATerminatorInst(instruction))
                continue;
            shape *known = map_get(&state->shapes, instruction);
            if (!known)
                map_put(&state->shapes, instruction,
                        known = arena_allocate(&state->code->memory, 1, sizeof *known));
            shape found = meet(*known, find_shape(state, instruction));
            has_changed |= found.kind != known->kind || found.needs_test != known->needs_test;
            *known = found;
        }
    }
    return has_changed;
}

static bool any_node_has(const list *nodes, bool (*test)(LLVMValueRef instruction)) {
    each_item(const control_node *, next, nodes) {
        if (any_node_has(&next->inner, test))
            return true;
        each_in_block(instruction, next->block)
            if (test(instruction))
                return true;
    }
    return false;
}

// Marks where bailing out is safe. Returns whether the nodes end without a side effect.
static bool mark_before_effects(vectorizer *state, const list *nodes) {
    each_item(const control_node *, next, nodes) {
        if (next->kind == NODE_LOOP && any_node_has(&next->inner, has_effect))
            return false;
        if (next->kind != NODE_BLOCK && !mark_before_effects(state, &next->inner))
            return false;
        each_in_block(instruction, next->block) {
            if (has_effect(instruction))
                return false;
            map_add(&state->may_bail, instruction);
        }
    }
    return true;
}

bool speculates_on_divisor(const vectorizer *state) {
    each_instruction(next, state->source)
        if (ir_is_division(next) && !LLVMIsAConstant(LLVMGetOperand(next, 1)) &&
            is_proven(shape_of(state, next)) && !has_uniform_operands(state, next))
            return true;
    return false;
}

void find_shapes(vectorizer *state) {
    if (!state->is_sub_group && !state->wanted.never_bails &&
        !any_node_has(&state->nodes, is_cross_lane))
        mark_before_effects(state, &state->nodes);
    while (update_shapes(state, &state->nodes))
        ;
}
