// Instruments a kernel's memory accesses with calls that runtime/devices/check/accesses.c receives.
#include "compiler/passes/passes.h"
#include "compiler/targets/cpu/fibers.h"

// Loads are tagged with these kinds of metadata. One that has neither may be part of a struct copy.
#define SOURCE_LOAD GENERATED_PREFIX "load"
#define BLIND_LOAD GENERATED_PREFIX "blind"

typedef struct checker {
    ir *code;
    site_table *sites;
    LLVMValueRef header;
} checker;

static LLVMValueRef only_user(LLVMValueRef value, LLVMOpcode opcode) {
    LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL;
    bool matches =
        use && !LLVMGetNextUse(use) && LLVMGetInstructionOpcode(LLVMGetUser(use)) == opcode;
    return matches ? LLVMGetUser(use) : NULL;
}

// Clang sets a bit-field by loading its word, clearing the field, and adding the new bits. It sets
// some elements of a vector likewise.
static bool sets_part(LLVMValueRef load) {
    LLVMValueRef changes[] = {only_user(only_user(load, LLVMAnd), LLVMOr),
                              only_user(load, LLVMInsertElement),
                              only_user(load, LLVMShuffleVector)};
    for (size_t i = 0; i < LENGTH(changes); i++) {
        LLVMValueRef store = only_user(changes[i], LLVMStore);
        if (store && LLVMGetOperand(store, 1) == LLVMGetOperand(load, 0))
            return true;
    }
    return false;
}

void mark_source_loads(const ir *code) {
    each_in_module(load, code->module)
        if (LLVMIsALoadInst(load))
            ir_set_node(code, load, sets_part(load) ? BLIND_LOAD : SOURCE_LOAD, NULL, 0);
}

// Internal memory is the launch header, the variable table, and the work-item and group records.
static bool is_internal_memory(const checker *state, LLVMValueRef origin) {
    if (LLVMIsALoadInst(origin))
        return ir_calls(ir_strip_offsets(LLVMGetOperand(origin, 0)), BUILTIN_ITEM);
    return origin == state->header || ir_calls(origin, BUILTIN_ITEM) ||
           origin == LLVMGetNamedGlobal(state->code->module, VARIABLE_TABLE);
}

static int argument_of(const checker *state, LLVMValueRef pointer) {
    LLVMValueRef origin = ir_strip_offsets(pointer);
    if (LLVMIsAGlobalVariable(origin) || ir_calls(origin, BUILTIN_LOCAL_BASE) ||
        ir_calls(origin, LIB_LAUNCH_LOCAL_MEMORY))
        return NO_ALLOCATION;
    if (!LLVMIsALoadInst(origin))
        return ANY_POINTER;
    LLVMValueRef place = LLVMGetOperand(origin, 0);
    if (ir_strip_offsets(place) == LLVMGetNamedGlobal(state->code->module, VARIABLE_TABLE))
        return NO_ALLOCATION;
    int64_t offset = ir_offset_from(place, state->header);
    return offset < 0 ? ANY_POINTER : (int)offset;
}

// Returns the size of a stack variable or a constant, on which work-items cannot race, or NULL.
static LLVMValueRef private_size(const ir *code, LLVMValueRef origin, uint32_t access) {
    if (LLVMIsAAllocaInst(origin))
        return ir_apply(code, LLVMMul, ir_i64(code, ir_size_of(code, LLVMGetAllocatedType(origin))),
                        ir_resize(code, LLVMGetOperand(origin, 0), code->i64, false));
    if (LLVMIsAGlobalVariable(origin) && LLVMIsGlobalConstant(origin) && !(access & ACCESS_WRITES))
        return ir_i64(code, ir_size_of(code, LLVMGlobalGetValueType(origin)));
    return NULL;
}

// Each hook takes the work-item before these arguments.
static LLVMValueRef call_hook(const ir *code, const char *hook, LLVMTypeRef result,
                              const LLVMValueRef given[4]) {
    LLVMValueRef arguments[5] = {ir_call_named(code, BUILTIN_ITEM, code->pointer, NULL, 0)};
    unsigned count = 1;
    for (; count < LENGTH(arguments) && given[count - 1]; count++)
        arguments[count] = given[count - 1];
    return ir_call_named(code, hook, result, arguments, count);
}
#define CALL_HOOK(code, hook, result, ...) \
    call_hook(code, hook, result, (LLVMValueRef[4]){__VA_ARGS__})

// Reports an access outside a private object, and returns the pointer to use in either case.
static LLVMValueRef check_bounds(const checker *state, LLVMValueRef instruction, uint32_t access,
                                 LLVMValueRef pointer, LLVMValueRef bytes, LLVMValueRef size) {
    const ir *code = state->code;
    if (pointer == ir_strip_offsets(pointer) && bytes == size)
        return pointer;
    LLVMValueRef offset = ir_apply(code, LLVMSub, ir_address_bits(code, pointer),
                                   ir_address_bits(code, ir_strip_offsets(pointer)));
    LLVMValueRef outside =
        ir_apply(code, LLVMOr, ir_compare(code, LLVMIntUGT, offset, size),
                 ir_compare(code, LLVMIntUGT, bytes, ir_apply(code, LLVMSub, size, offset)));
    outside = ir_apply(code, LLVMAnd, outside, ir_compare_const(code, LLVMIntNE, bytes, 0));
    LLVMValueRef pointers[2] = {ir_to_space(code, pointer, 0)};
    pointers[1] =
        CALL_HOOK(code, HOOK_CHECK_OVERRUN, code->pointer,
                  sites_add(state->sites, instruction, access, NO_ALLOCATION), offset, bytes, size);
    LLVMValueRef item = LLVMGetOperand(pointers[1], 0);
    ir_make_conditional(code, outside, item, instruction);
    LLVMBasicBlockRef blocks[] = {LLVMGetInsertBlock(code->builder),
                                  LLVMGetInstructionParent(item)};
    ir_before(code, instruction);
    LLVMValueRef chosen = LLVMBuildPhi(code->builder, code->pointer, "");
    LLVMAddIncoming(chosen, pointers, blocks, LENGTH(blocks));
    return chosen;
}

static uint32_t order_bits(const ir *code, LLVMValueRef atomic, LLVMAtomicOrdering order,
                           uint32_t access) {
    bool both = order >= LLVMAtomicOrderingAcquireRelease;
    if (access & ACCESS_READS && (both || order == LLVMAtomicOrderingAcquire))
        access |= ACCESS_ACQUIRES;
    if (access & ACCESS_WRITES && (both || order == LLVMAtomicOrderingRelease))
        access |= ACCESS_RELEASES;
    if (LLVMGetAtomicSyncScopeID(atomic) == ir_scope(code, GROUP_SCOPE))
        access |= ACCESS_GROUP_SCOPE;
    return access | ACCESS_ATOMIC;
}

// A GPU relies on the alignment that the source promises, up to the size of its widest access.
static uint32_t alignment_bits(LLVMValueRef instruction, uint32_t access) {
    enum { WIDEST_BYTES = 16 };
    uint64_t alignment = LLVMIsAMemIntrinsic(instruction)
                             ? ir_argument_alignment(instruction, access & ACCESS_WRITES ? 0 : 1)
                             : LLVMGetAlignment(instruction);
    return (uint32_t)(smaller(alignment, WIDEST_BYTES) - 1) << ACCESS_ALIGNMENT_SHIFT;
}

static LLVMValueRef add_site(const checker *state, LLVMValueRef instruction, uint32_t access,
                             LLVMValueRef pointer) {
    access |= access ? alignment_bits(instruction, access) : 0;
    return sites_add(state->sites, instruction, access, argument_of(state, pointer));
}

static bool is_unshared(const checker *state, LLVMValueRef pointer, uint32_t access) {
    LLVMValueRef origin = ir_strip_offsets(pointer);
    return is_internal_memory(state, origin) || private_size(state->code, origin, access);
}

// Copies and fills

// Returns the length for one side of a copy or fill, which is 0 if it overruns a private object.
static LLVMValueRef check_length(const checker *state, LLVMValueRef instruction, uint32_t access,
                                 LLVMValueRef pointer, LLVMValueRef bytes) {
    const ir *code = state->code;
    LLVMValueRef size = private_size(code, ir_strip_offsets(pointer), access);
    LLVMValueRef used =
        size ? check_bounds(state, instruction, access, pointer, bytes, size) : pointer;
    if (used == pointer)
        return bytes;
    return ir_select(code, ir_compare(code, LLVMIntEQ, used, ir_to_space(code, pointer, 0)), bytes,
                     ir_i64(code, 0));
}

// libferry makes the copy. It has two consecutive sites, for its write and for its read.
static void replace_by_copy(const checker *state, LLVMValueRef instruction, LLVMValueRef to,
                            LLVMValueRef from, LLVMValueRef bytes) {
    const ir *code = state->code;
    uint32_t read = ACCESS_READS | ACCESS_MAY_BE_PADDING;
    LLVMValueRef where =
        add_site(state, instruction, is_unshared(state, to, ACCESS_WRITES) ? 0 : ACCESS_WRITES, to);
    add_site(state, instruction, is_unshared(state, from, read) ? 0 : read, from);
    CALL_HOOK(code, HOOK_CHECK_COPY, code->void_type, where, ir_to_space(code, to, 0), bytes,
              ir_to_space(code, from, 0));
    LLVMInstructionEraseFromParent(instruction);
}

static void check_transfer(const checker *state, LLVMValueRef call) {
    const ir *code = state->code;
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1),
                 length = LLVMGetOperand(call, 2);
    bool fills = LLVMIsAMemSetInst(call);
    ir_before(code, call);
    LLVMValueRef bytes = ir_resize(code, length, code->i64, false);
    bytes = fills ? bytes : check_length(state, call, ACCESS_READS, from, bytes);
    bytes = check_length(state, call, ACCESS_WRITES, to, bytes);
    if (is_unshared(state, to, ACCESS_WRITES) &&
        (fills || is_unshared(state, from, ACCESS_READS))) {
        LLVMSetOperand(call, 2, ir_resize(code, bytes, LLVMTypeOf(length), false));
    } else if (fills) {
        CALL_HOOK(code, HOOK_CHECK_FILL, code->void_type, add_site(state, call, ACCESS_WRITES, to),
                  ir_to_space(code, to, 0), bytes, ir_resize(code, from, code->i64, false));
        LLVMInstructionEraseFromParent(call);
    } else {
        replace_by_copy(state, call, to, from, bytes);
    }
}

// Loads, stores and atomics

static LLVMValueRef as_word(const ir *code, LLVMValueRef value) {
    if (ir_is_kind(value, LLVMPointerTypeKind))
        return ir_address_bits(code, value);
    uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(code->module), LLVMTypeOf(value));
    return ir_resize(code, ir_bitcast(code, value, ir_integer(code, bits)), code->i64, false);
}

static LLVMValueRef check_atomic(const checker *state, LLVMValueRef atomic, uint32_t access,
                                 LLVMValueRef pointer, LLVMValueRef bytes) {
    const ir *code = state->code;
    LLVMValueRef where = add_site(state, atomic, access, pointer), expected = NULL;
    // A compare-and-exchange has two consecutive sites, for its success and for its failure.
    if (LLVMIsAAtomicCmpXchgInst(atomic)) {
        add_site(state, atomic,
                 order_bits(code, atomic, LLVMGetCmpXchgFailureOrdering(atomic), ACCESS_READS),
                 pointer);
        expected = as_word(code, LLVMGetOperand(atomic, 1));
    }
    CALL_HOOK(code, HOOK_CHECK_POLL, code->void_type, where);
    LLVMValueRef used =
        CALL_HOOK(code, expected ? HOOK_CHECK_EXCHANGE : HOOK_CHECK_ATOMIC, code->pointer, where,
                  ir_to_space(code, pointer, 0), bytes, expected);
    LLVMPositionBuilderBefore(code->builder, LLVMGetNextInstruction(atomic));
    CALL_HOOK(code, HOOK_CHECK_ATOMIC_END, code->void_type, where);
    return used;
}

// Returns the pointer to use.
static LLVMValueRef check_access(const checker *state, LLVMValueRef instruction, uint32_t access,
                                 LLVMValueRef bytes) {
    const ir *code = state->code;
    LLVMValueRef pointer = ir_address_of(instruction), origin = ir_strip_offsets(pointer),
                 size = private_size(code, origin, access);
    if (is_internal_memory(state, origin))
        return pointer;
    if (size)
        return check_bounds(state, instruction, access, pointer, bytes, size);
    if (access & ACCESS_ATOMIC)
        return check_atomic(state, instruction, access, pointer, bytes);
    LLVMValueRef value =
        access & ACCESS_WRITES ? as_word(code, LLVMGetOperand(instruction, 0)) : NULL;
    return CALL_HOOK(code, value ? HOOK_CHECK_WRITE : HOOK_CHECK_READ, code->pointer,
                     add_site(state, instruction, access, pointer), ir_to_space(code, pointer, 0),
                     bytes, value);
}

static bool fits_in_word(LLVMValueRef value, uint64_t bytes) {
    return bytes <= sizeof(uint64_t) && !ir_is_kind(value, LLVMStructTypeKind) &&
           !ir_is_kind(value, LLVMArrayTypeKind) &&
           !(ir_is_kind(value, LLVMVectorTypeKind) &&
             LLVMGetTypeKind(ir_element_type(value)) == LLVMPointerTypeKind);
}

// libferry sees each value that is stored. One that is too large for the hook becomes a copy.
static void check_wide_store(const checker *state, LLVMValueRef store, uint64_t bytes) {
    const ir *code = state->code;
    LLVMValueRef value = LLVMGetOperand(store, 0),
                 spilled = ir_entry_alloca(code, ir_function_of(store), LLVMTypeOf(value), 1);
    ir_call_intrinsic(code, "llvm.lifetime.start", &spilled, 1);
    ir_store(code, value, spilled, 1);
    LLVMValueRef next = LLVMGetNextInstruction(store);
    replace_by_copy(state, store, ir_address_of(store), spilled, ir_i64(code, bytes));
    ir_before(code, next);
    ir_call_intrinsic(code, "llvm.lifetime.end", &spilled, 1);
}

// GPUs treat a volatile access as a relaxed atomic one, and so do the programs written for them.
static void check_value(const checker *state, LLVMValueRef instruction, uint32_t access) {
    const ir *code = state->code;
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        access = order_bits(code, instruction, LLVMGetCmpXchgSuccessOrdering(instruction), access);
    else if (LLVMIsAtomic(instruction))
        access = order_bits(code, instruction, LLVMGetOrdering(instruction), access);
    else if (LLVMGetVolatile(instruction))
        access |= ACCESS_ATOMIC;
    uint64_t bytes =
        LLVMStoreSizeOfType(LLVMGetModuleDataLayout(code->module), ir_accessed_type(instruction));
    ir_before(code, instruction);
    if (access == ACCESS_WRITES && !fits_in_word(LLVMGetOperand(instruction, 0), bytes) &&
        !is_unshared(state, ir_address_of(instruction), access))
        check_wide_store(state, instruction, bytes);
    else if (bytes)
        LLVMSetOperand(instruction, LLVMIsAStoreInst(instruction) ? 1 : 0,
                       check_access(state, instruction, access, ir_i64(code, bytes)));
}

// These are what the optimizer makes of moving a struct's members between variables.
static bool moves_bits(LLVMValueRef user) {
    static const LLVMOpcode moves[] = {LLVMPHI,  LLVMSelect, LLVMBitCast, LLVMTrunc, LLVMZExt,
                                       LLVMLShr, LLVMShl,    LLVMAnd,     LLVMOr,    LLVMFreeze};
    for (size_t i = 0; i < LENGTH(moves); i++)
        if (ir_has_opcode(user, moves[i]))
            return true;
    return false;
}

static bool is_only_stored(LLVMValueRef load) {
    enum { MAX_MOVES = 32 };
    SCOPED(worklist) moved = {0};
    worklist_add(&moved, load);
    each_item(LLVMValueRef, value, &moved.items) {
        each_user(user, value) {
            if (moves_bits(user) && moved.items.count < MAX_MOVES)
                worklist_add(&moved, user);
            else if (!LLVMIsAStoreInst(user) || ir_address_of(user) == value)
                return false;
        }
    }
    return true;
}

static uint32_t load_bits(const ir *code, LLVMValueRef load) {
    if (ir_metadata(code, load, BLIND_LOAD))
        return ACCESS_READS | ACCESS_IGNORES_VALUE;
    if (ir_metadata(code, load, SOURCE_LOAD))
        return ACCESS_READS;
    return ACCESS_READS | ACCESS_MAY_BE_PADDING | (is_only_stored(load) ? ACCESS_IGNORES_VALUE : 0);
}

static void check_instruction(const checker *state, LLVMValueRef next) {
    const ir *code = state->code;
    const uint32_t both = ACCESS_READS | ACCESS_WRITES;
    if (LLVMIsALoadInst(next)) {
        // A load that UBSan has added for the host, such as of a function's prefix, is dead code.
        if (!ir_metadata(code, next, "nosanitize"))
            check_value(state, next, load_bits(code, next));
    } else if (LLVMIsAStoreInst(next)) {
        check_value(state, next, ACCESS_WRITES);
    } else if (LLVMIsAAtomicRMWInst(next) || LLVMIsAAtomicCmpXchgInst(next)) {
        bool is_swap =
            LLVMIsAAtomicRMWInst(next) && LLVMGetAtomicRMWBinOp(next) == LLVMAtomicRMWBinOpXchg;
        check_value(state, next,
                    both | (is_swap && !LLVMGetFirstUse(next) ? ACCESS_IGNORES_VALUE : 0));
    } else if (LLVMIsAMemIntrinsic(next)) {
        check_transfer(state, next);
    } else if (LLVMIsAFenceInst(next) && !LLVMIsAtomicSingleThread(next)) {
        ir_before(code, next);
        CALL_HOOK(code, HOOK_CHECK_FENCE, code->void_type,
                  sites_add(state->sites, next, order_bits(code, next, LLVMGetOrdering(next), both),
                            NO_ALLOCATION));
    }
}

static void move_to_hook_memory(const ir *code, LLVMValueRef entry, const list *arrays) {
    ir_before(code, ir_first_instruction(entry));
    LLVMValueRef base = CALL_HOOK(code, HOOK_CHECK_PRIVATE, code->pointer, ir_i64(code, 0));
    LLVMSetOperand(base, 1, ir_i64(code, move_off_stack(code, arrays, base)));
}

void check_accesses(compilation *compile, site_table *sites) {
    checker state = {&compile->code, sites, LLVMGetParam(compile->entry, 0)};
    SCOPED(list) arrays = find_large_arrays(&compile->code, compile->entry);
    each_definition(function, compile->code.module) {
        // The added calls touch memory, so the inferred `memory` attribute no longer holds.
        ir_remove_attribute(function, IR_FUNCTION, "memory");
        each_instruction(next, function)
            check_instruction(&state, next);
    }
    if (arrays.count)
        move_to_hook_memory(&compile->code, compile->entry, &arrays);
    add_context_parameters(compile);
}
