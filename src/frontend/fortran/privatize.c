// Gives each thread of a `do concurrent` its own copy of a variable that the loop assigns. After
// its last iteration, a thread stores the words that it has changed, or adds its part of a sum.
#include "frontend/fortran/fortran.h"

enum { MAX_COPIED_WORDS = 128 };

// A device's region gets a variable's address as a parameter, and the host's loads it.
static LLVMValueRef region_of(LLVMValueRef variable) {
    return LLVMIsAArgument(variable) ? LLVMGetParamParent(variable) : ir_function_of(variable);
}

// A procedure of another file may assign any of its arguments.
static void note_uses(LLVMValueRef pointer, map *seen, usage *found) {
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef next = LLVMIsAGetElementPtrInst(user) ? user : parameter_of_use(use);
        if (next && map_add(seen, next))
            note_uses(next, seen, found);
        found->is_optional |= LLVMIsAPtrToIntInst(user) != NULL;
        if (next || LLVMIsALoadInst(user) || LLVMIsAPtrToIntInst(user) ||
            ir_calls(user, "llvm.lifetime") ||
            (LLVMIsAMemCpyInst(user) && ir_address_of(user) != pointer))
            continue;
        found->is_assigned = true;
        found->is_reduced |= is_in_block_named(user, "reduce.switch");
    }
}

usage usage_of(LLVMValueRef variable) {
    usage found = {0};
    SCOPED(map) seen = {0};
    note_uses(variable, &seen, &found);
    return found;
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
        if (ir_calls(next, MARK_OMP_LOOP_END) || ir_calls(next, "__kmpc_for_static_fini"))
            return next;
    return NULL;
}

// The builder ends where the copy can be initialized.
static LLVMValueRef replace_by_copy(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy = ir_entry_alloca(code, region_of(original), type, sizeof(long double));
    LLVMReplaceAllUsesWith(original, copy);
    place_before(code, LLVMGetNextInstruction(copy));
    return copy;
}

static void copy_word(const ir *code, LLVMValueRef original, LLVMValueRef copy, LLVMTypeRef type,
                      uint64_t offset, LLVMValueRef end) {
    place_before(code, LLVMGetNextInstruction(LLVMIsAArgument(original) ? copy : original));
    LLVMValueRef own = ir_at(code, copy, offset), shared = ir_at(code, original, offset);
    LLVMValueRef first = access_original(code, ir_load(code, type, shared, 1));
    LLVMBuildStore(code->builder, first, own);
    place_before(code, end);
    LLVMValueRef last = LLVMBuildLoad2(code->builder, type, own, "");
    LLVMValueRef has_changed = ir_compare(code, LLVMIntNE, first, last);
    LLVMValueRef store = LLVMBuildStore(code->builder, last, shared);
    LLVMSetAlignment(store, 1);
    ir_make_conditional(code, has_changed, access_original(code, store), end);
}

static void give_copy_to_each_thread(const ir *code, LLVMValueRef original, uint64_t bytes,
                                     uint64_t word_bytes) {
    LLVMTypeRef word = ir_integer(code, 8 * word_bytes);
    LLVMValueRef copy = replace_by_copy(code, original, LLVMArrayType2(word, bytes / word_bytes)),
                 end = end_of_loop(region_of(original));
    for (uint64_t offset = 0; offset < bytes; offset += word_bytes)
        copy_word(code, original, copy, word, offset, end);
}

// The lowest bit of the result is a size of words that no store covers in part. It is 0 for an
// optional argument, whose address the loop tests.
static uint64_t store_boundaries(const ir *code, LLVMValueRef pointer) {
    uint64_t bits = sizeof(uint64_t);
    each_user(user, pointer) {
        uint64_t own = LLVMIsAGetElementPtrInst(user) ? store_boundaries(code, user)
                       : LLVMIsAStoreInst(user) && ir_address_of(user) == pointer
                           ? LLVMGetAlignment(user) | ir_size_of(code, ir_accessed_type(user))
                       : LLVMIsALoadInst(user) ? sizeof(uint64_t)
                                               : !LLVMIsAPtrToIntInst(user);
        if (!own)
            return 0;
        bits |= own;
    }
    return bits;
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

// Returns the type of a variable that is only added to, or NULL.
static LLVMTypeRef type_of_sum(LLVMValueRef variable) {
    int unmatched = 0;
    each_user(user, variable) {
        if (LLVMIsALoadInst(user) ? !is_added_to(user, variable) : !LLVMIsAStoreInst(user))
            return NULL;
        unmatched += LLVMIsALoadInst(user) ? 1 : -1;
    }
    return unmatched ? NULL : ir_accessed_type(LLVMGetUser(LLVMGetFirstUse(variable)));
}

// Without `reduce` a sum breaks the standard, but programs rely on nvfortran, which infers it.
static void add_up(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy = replace_by_copy(code, original, type);
    LLVMBuildStore(code->builder, LLVMConstNull(type), copy);
    place_before(code, end_of_loop(region_of(original)));
    LLVMBuildAtomicRMW(
        code->builder, ir_is_fp(type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd, original,
        LLVMBuildLoad2(code->builder, type, copy, ""), LLVMAtomicOrderingMonotonic, false);
}

bool privatize_scalar(ir *code, LLVMValueRef shared, LLVMValueRef inlined, uint64_t bytes) {
    if (usage_of(shared).is_optional)
        return false;
    if (type_of_sum(shared))
        add_up(code, shared, type_of_sum(shared));
    else if (inlined && sharing_of(code, region_of(inlined), inlined) == SHARING_CARRIED)
        return false;
    else
        give_copy_to_each_thread(code, shared, bytes, bytes);
    return true;
}

bool privatize_array(const ir *code, LLVMValueRef shared, LLVMValueRef inlined, uint64_t bytes) {
    uint64_t bits = store_boundaries(code, inlined), word_bytes = (bits | bytes) & -(bits | bytes);
    if (!bits || !bytes || bytes / word_bytes > MAX_COPIED_WORDS)
        return false;
    give_copy_to_each_thread(code, shared, bytes, word_bytes);
    return true;
}
