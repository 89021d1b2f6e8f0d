// Corrects the trip count of a collapsed loop whose bounds depend on an outer counter.
//
// Clang 22.1 runs such a loop over the greatest upper bound less the least lower bound, and skips
// the iterations that the source lacks. But it never tests that this range has any, and a
// negative count then runs as billions. So a bound is moved until the range has one iteration.
#include "frontend/openmp/openmp.h"

static bool is_sum(LLVMValueRef value) {
    return ir_has_opcode(value, LLVMAdd) || ir_has_opcode(value, LLVMSub);
}

static bool loads_variable(LLVMValueRef value) {
    return LLVMIsALoadInst(value) && LLVMIsAAllocaInst(ir_address_of(value));
}

static bool is_extension(LLVMValueRef value) {
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
}

static bool is_formula(LLVMValueRef value) {
    if (is_extension(value))
        return is_formula(LLVMGetOperand(value, 0));
    return is_sum(value)
               ? is_formula(LLVMGetOperand(value, 0)) && is_formula(LLVMGetOperand(value, 1))
               : LLVMIsAConstantInt(value) || loads_variable(value);
}

// Returns the first load of a bound, and whether the formula adds or subtracts it.
static LLVMValueRef find_bound(LLVMValueRef formula, bool *is_added) {
    if (is_extension(formula))
        return find_bound(LLVMGetOperand(formula, 0), is_added);
    if (!is_sum(formula)) {
        const char *name = loads_variable(formula) ? ir_name(ir_address_of(formula)) : "";
        *is_added = true;
        return starts_with(name, ".upper") || starts_with(name, ".lower") ? formula : NULL;
    }
    LLVMValueRef found = find_bound(LLVMGetOperand(formula, 0), is_added);
    if (!found && (found = find_bound(LLVMGetOperand(formula, 1), is_added)))
        *is_added ^= ir_has_opcode(formula, LLVMSub);
    return found;
}

// Computes the formula again in 64 bits. A constant that is added or subtracted may be negative.
static LLVMValueRef widen(const ir *code, LLVMValueRef formula, bool is_signed) {
    if (is_extension(formula))
        return widen(code, LLVMGetOperand(formula, 0), LLVMIsASExtInst(formula));
    if (is_sum(formula)) {
        LLVMValueRef first = widen(code, LLVMGetOperand(formula, 0), is_signed),
                     second = LLVMGetOperand(formula, 1);
        return ir_apply(code, LLVMGetInstructionOpcode(formula), first,
                        widen(code, second, is_signed || LLVMIsAConstantInt(second)));
    }
    if (loads_variable(formula))
        LLVMInsertIntoBuilder(code->builder, formula = LLVMInstructionClone(formula));
    return ir_resize(code, formula, code->i64, is_signed);
}

static void move_bound(const ir *code, LLVMValueRef count, LLVMValueRef bound, bool is_added,
                       bool is_signed) {
    ir_before(code, bound);
    LLVMValueRef range = widen(code, LLVMGetOperand(count, 0), is_signed),
                 step = widen(code, LLVMGetOperand(count, 1), is_signed),
                 old = widen(code, bound, is_signed);
    LLVMValueRef moved =
        ir_apply(code, is_added ? LLVMAdd : LLVMSub, old, ir_apply(code, LLVMSub, step, range));
    moved = ir_select(code, ir_compare(code, LLVMIntSLT, range, step), moved, old);
    ir_store(code, ir_resize(code, moved, LLVMTypeOf(bound), false), ir_address_of(bound),
             LLVMGetAlignment(bound));
}

// Returns the comparison with which clang chooses between a bound's first and last value, or NULL.
static LLVMValueRef compared_bounds(LLVMValueRef store) {
    if (!LLVMIsAStoreInst(store) || !starts_with(ir_name(ir_address_of(store)), ".min_"))
        return NULL;
    LLVMValueRef value = LLVMGetOperand(store, 0);
    return LLVMIsAICmpInst(LLVMIsAZExtInst(value) ? LLVMGetOperand(value, 0) : value);
}

static bool may_be_count(LLVMValueRef value) {
    return (ir_has_opcode(value, LLVMUDiv) || ir_has_opcode(value, LLVMSDiv)) &&
           is_formula(LLVMGetOperand(value, 0)) && is_formula(LLVMGetOperand(value, 1));
}

static void fix_counts_in(const ir *code, LLVMValueRef function) {
    SCOPED(map) moved = {0};
    LLVMValueRef comparison = NULL;
    each_instruction(next, function) {
        comparison = compared_bounds(next) ? compared_bounds(next) : comparison;
        bool is_added = true;
        LLVMValueRef bound = comparison && may_be_count(next)
                                 ? find_bound(LLVMGetOperand(next, 0), &is_added)
                                 : NULL;
        if (bound && map_add(&moved, ir_address_of(bound)))
            move_bound(code, next, bound, is_added, LLVMGetICmpPredicate(comparison) >= LLVMIntSGT);
    }
}

void fix_dependent_loops(const ir *code) {
    each_definition(function, code->module)
        fix_counts_in(code, function);
}
