// Corrects the variables of a `do concurrent`, which flang 22.1 turns into a target region.
//
// Flang passes each scalar by value, and lets all threads of a team share that copy. So a `reduce`
// and any other assignment are lost, and a temporary without `local` is a race. Here a scalar that
// the loop assigns is mapped, and each thread has its own copy, which it stores if it has changed.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <stdlib.h>
#include <string.h>

enum { BOUND_ITEMS = 3 };

unsigned long line_of_item(const map_items *items, unsigned index) {
    const char *text = item_name(items, index);
    for (int i = 0; i < 2 && text; i++)
        text = (text = strchr(text, ';')) ? text + 1 : NULL;
    return text ? strtoul(text, NULL, 10) : 0;
}

// The first items are the bounds and the step, which are declared on the construct's own line.
bool is_concurrent(LLVMValueRef kernel, const map_items *items) {
    unsigned long line = line_of_region(kernel);
    for (unsigned i = 0; i < BOUND_ITEMS; i++)
        if (!(item_type(items->types, i) & MAP_LITERAL) || line_of_item(items, i) != line ||
            item_size(items->types, i) != sizeof(uint64_t))
            return false;
    return true;
}

typedef struct usage {
    bool is_assigned, is_reduced;
} usage;

// A procedure of another file may assign any of its arguments.
static void note_uses(LLVMValueRef pointer, map *seen, usage *found) {
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef next = LLVMIsAGetElementPtrInst(user) ? user : parameter_of_use(use);
        if (next && map_add(seen, next))
            note_uses(next, seen, found);
        if (next || LLVMIsALoadInst(user) || ir_calls(user, "llvm.lifetime") ||
            (LLVMIsAMemCpyInst(user) && ir_address_of(user) != pointer))
            continue;
        found->is_assigned = true;
        found->is_reduced |= is_in_block_named(user, "reduce.switch");
    }
}

static LLVMValueRef access_original(const ir *code, LLVMValueRef access) {
    uint64_t bytes = ir_size_of(code, ir_accessed_type(access));
    if (bytes <= sizeof(uint64_t) && 8 * bytes == LLVMGetIntTypeWidth(ir_accessed_type(access))) {
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
        LLVMSetAlignment(access, (unsigned)bytes);
    }
    return access;
}

static LLVMValueRef end_of_loop(LLVMValueRef region) {
    each_instruction(next, region)
        if (ir_calls(next, MARK_OMP_LOOP_END))
            return next;
    return NULL;
}

// The builder ends where the copy can be initialized.
static LLVMValueRef replace_by_copy(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy =
        ir_entry_alloca(code, LLVMGetParamParent(original), type, sizeof(long double));
    LLVMReplaceAllUsesWith(original, copy);
    place_before(code, LLVMGetNextInstruction(copy));
    return copy;
}

static void give_copy_to_each_thread(const ir *code, LLVMValueRef original, uint64_t bytes) {
    LLVMTypeRef type = ir_integer(code, 8 * bytes);
    LLVMValueRef copy = replace_by_copy(code, original, type),
                 end = end_of_loop(LLVMGetParamParent(original));
    LLVMValueRef first = access_original(code, ir_load(code, type, original, 1));
    LLVMBuildStore(code->builder, first, copy);
    place_before(code, end);
    LLVMValueRef last = LLVMBuildLoad2(code->builder, type, copy, "");
    LLVMValueRef has_changed = ir_compare(code, LLVMIntNE, first, last);
    LLVMValueRef store = LLVMBuildStore(code->builder, last, original);
    LLVMSetAlignment(store, 1);
    ir_make_conditional(code, has_changed, access_original(code, store), end);
}

// Returns the load with which the loop's body starts to use a variable that it also stores to.
static LLVMValueRef read_before_assignment(LLVMValueRef variable) {
    LLVMValueRef first = NULL;
    bool is_stored = false;
    each_instruction(next, LLVMGetParamParent(variable))
        each_operand(operand, next) {
            first = first || operand != variable ? first : next;
            is_stored |= operand == variable && LLVMIsAStoreInst(next);
        }
    return is_stored ? LLVMIsALoadInst(first) : NULL;
}

// Whether the value only has terms added to it, and is then stored in the variable.
static bool is_added_to(LLVMValueRef value, LLVMValueRef variable) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    if (!use || LLVMGetNextUse(use))
        return false;
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user))
        return ir_address_of(user) == variable;
    bool subtracts = ir_has_opcode(user, LLVMSub) || ir_has_opcode(user, LLVMFSub);
    return (ir_has_opcode(user, LLVMAdd) || ir_has_opcode(user, LLVMFAdd) ||
            (subtracts && LLVMGetOperand(user, 0) == value)) &&
           is_added_to(user, variable);
}

static bool is_sum(LLVMValueRef variable) {
    int unmatched = 0;
    each_user(user, variable) {
        if (LLVMIsALoadInst(user) ? !is_added_to(user, variable) : !LLVMIsAStoreInst(user))
            return false;
        unmatched += LLVMIsALoadInst(user) ? 1 : -1;
    }
    return unmatched == 0;
}

// Without `reduce` a sum breaks the standard, but programs rely on nvfortran, which infers it.
static void add_up(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy = replace_by_copy(code, original, type);
    LLVMBuildStore(code->builder, LLVMConstNull(type), copy);
    place_before(code, end_of_loop(LLVMGetParamParent(original)));
    LLVMBuildAtomicRMW(
        code->builder, ir_is_fp(type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd, original,
        LLVMBuildLoad2(code->builder, type, copy, ""), LLVMAtomicOrderingMonotonic, false);
}

static void privatize(const ir *code, LLVMValueRef variable, const map_items *items, unsigned index,
                      uint64_t bytes) {
    LLVMValueRef read = read_before_assignment(variable);
    const char *name = item_name(items, index);
    if (!read)
        give_copy_to_each_thread(code, variable, bytes);
    else if (is_sum(variable))
        add_up(code, variable, LLVMTypeOf(read));
    else
        die("the 'do concurrent' on line %lu reads '%.*s' before it assigns it, so its iterations "
            "depend on each other\n  Name it in 'reduce' or 'local_init'.",
            line_of_item(items, 0), (int)strcspn(name, ";"), name);
}

LLVMValueRef parameter_in_region(LLVMValueRef variable) {
    each_use(use, variable)
        if (ir_calls(LLVMGetUser(use), MARK_OMP_PARALLEL))
            return parameter_of_use(use);
    return NULL;
}

static void fix_scalar(ir *code, LLVMValueRef parameter, ir *host, const map_items *items,
                       unsigned index) {
    LLVMValueRef slot = slot_of(parameter), shared = slot ? parameter_in_region(slot) : NULL;
    usage found = {0};
    SCOPED(map) seen = {0};
    if (shared)
        note_uses(shared, &seen, &found);
    uint64_t bytes = item_size(items->types, index);
    if (!shared || (!found.is_assigned && !is_truncated(host, items, index)))
        return;
    pass_by_reference(parameter, host, items, index,
                      MAP_ALWAYS | MAP_TO | (found.is_assigned ? MAP_FROM : 0));
    if (found.is_assigned && !found.is_reduced)
        privatize(code, shared, items, index, bytes);
}

void fix_concurrent_variables(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    for (unsigned i = 0, count = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        LLVMValueRef parameter = type & MAP_PARAMETER ? LLVMGetParam(kernel, ++count) : NULL;
        if (parameter && type & MAP_LITERAL)
            fix_scalar(code, parameter, host, items, i);
    }
}

// The loop has no `map` clause, so its arrays need no copies where the device reaches them.
void allow_use_in_place(ir *host, const map_items *items) {
    for (unsigned i = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        if (type & (MAP_PARAMETER | MAP_POINTER_AND_OBJECT) &&
            !(type & (MAP_LITERAL | MAP_PRIVATE | MAP_ALWAYS)))
            add_item_flag(host, items->types, i, MAP_IN_PLACE);
    }
}
