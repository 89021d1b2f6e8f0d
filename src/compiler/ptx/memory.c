// Translates PTX's loads, stores, atomics and fences. Hints about caches are dropped.
#include "compiler/ptx/translator.h"

#include <ferry/atomic.h>
#include <sycl/detail/spaces.h>

#define CACHE_HINTS "weak ca cs lu wb nc mmio L1* L2*"

enum { WIDEST_ATOMIC = 64, WIDEST_ACCESS = 128 };

bool take_shared(translator *state) {
    take(state, "global");
    return take(state, "shared shared::cta");
}

static LLVMValueRef pointer_from(translator *state, const ptx_operand *base, bool is_shared) {
    const ir *code = state->code;
    if (is_shared)
        return CALL(state, OPERATION("shared_pointer"), code->pointer,
                    read_operand(state, base, integer_type(state, 'u', 32)));
    LLVMValueRef own = read_as_it_is(state, base);
    if (own && LLVMTypeOf(own) == code->pointer)
        return own;
    return reinterpret(code, read_operand(state, base, integer_type(state, 'u', 64)),
                       code->pointer);
}

LLVMValueRef next_address(translator *state, bool is_shared) {
    const ir *code = state->code;
    const ptx_operand *address = take_operand(state);
    if (address->kind != PTX_ADDRESS) {
        state->has_failed = true;
        return LLVMConstNull(code->pointer);
    }
    LLVMValueRef pointer = pointer_from(state, address->parts.items[0], is_shared);
    for (size_t i = 1; i < address->parts.count; i++) {
        LLVMValueRef offset =
            read_operand(state, address->parts.items[i], integer_type(state, 's', 64));
        pointer = LLVMBuildGEP2(code->builder, code->i8, pointer, &offset, 1, "");
    }
    return pointer;
}

static LLVMAtomicOrdering take_order(translator *state, LLVMAtomicOrdering otherwise) {
    static const char *const names[] = {
        [LLVMAtomicOrderingMonotonic] = "relaxed",
        [LLVMAtomicOrderingAcquire] = "acquire",
        [LLVMAtomicOrderingRelease] = "release",
        [LLVMAtomicOrderingAcquireRelease] = "acq_rel",
        [LLVMAtomicOrderingSequentiallyConsistent] = "sc",
    };
    return (LLVMAtomicOrdering)TAKE_CHOICE(state, names, (int)otherwise);
}

static ferry_scope take_scope(translator *state) {
    static const char *const names[] = {[FERRY_SCOPE_WORK_GROUP] = "cta",
                                        [FERRY_SCOPE_DEVICE] = "cluster gpu gl",
                                        [FERRY_SCOPE_SYSTEM] = "sys"};
    return (ferry_scope)TAKE_CHOICE(state, names, FERRY_SCOPE_DEVICE);
}

static unsigned scope_id(const ir *code, ferry_scope scope) {
    return ir_scope(code, scope == FERRY_SCOPE_WORK_GROUP ? GROUP_SCOPE
                          : scope == FERRY_SCOPE_DEVICE   ? DEVICE_SCOPE
                                                          : SYSTEM_SCOPE);
}

static void call_fence(translator *state, ferry_order order, ferry_scope scope) {
    const ir *code = state->code;
    CALL(state, LIB_ATOMIC_FENCE, code->void_type, ir_i32(code, order), ir_i32(code, scope));
}

static void fence(translator *state, int order) {
    bool is_total =
        take_order(state, (LLVMAtomicOrdering)order) == LLVMAtomicOrderingSequentiallyConsistent;
    call_fence(state, is_total ? FERRY_SEQ_CST : FERRY_ACQ_REL, take_scope(state));
}

typedef struct access {
    ptx_type type; // of all its elements together
    bool is_signed, is_shared, is_volatile;
    LLVMAtomicOrdering order;
    ferry_scope scope;
} access;

// An access that bypasses the first cache may be meant to see what other blocks write. Programs
// also rely on 16 bytes to move at once, as they do with one vector instruction.
static access take_access(translator *state, LLVMAtomicOrdering strongest) {
    static const char *const vectors[] = {NULL, "v2", "v4"};
    ptx_type element = take_type(state, "busf");
    unsigned bits = element.bits << TAKE_CHOICE(state, vectors, 0);
    access made = {integer_type(state, 'b', bits), element.kind == 's', take_shared(state),
                   take(state, "volatile"), .scope = take_scope(state)};
    bool bypasses = take(state, "cg cv wt");
    made.order =
        take_order(state, bypasses ? LLVMAtomicOrderingMonotonic : LLVMAtomicOrderingNotAtomic);
    state->has_failed |= bits > WIDEST_ACCESS ||
                         (made.order > LLVMAtomicOrderingMonotonic && made.order != strongest);
    while (take(state, CACHE_HINTS))
        ;
    if (bits <= WIDEST_ATOMIC)
        return made;
    state->has_failed |= made.order && !bypasses && state->target->splits_wide_accesses;
    made.type.type = LLVMVectorType(state->code->i64, bits / WIDEST_ATOMIC);
    made.is_volatile |= made.order != LLVMAtomicOrderingNotAtomic;
    return made;
}

static void describe(const ir *code, LLVMValueRef instruction, const access *how) {
    LLVMSetAlignment(instruction, how->type.bits / 8);
    LLVMSetVolatile(instruction, how->is_volatile);
    if (!how->order || how->type.bits > WIDEST_ATOMIC)
        return;
    LLVMSetOrdering(instruction, how->order);
    LLVMSetAtomicSyncScopeID(instruction, scope_id(code, how->scope));
}

static void load(translator *state, int unused) {
    (void)unused;
    access how = take_access(state, LLVMAtomicOrderingAcquire);
    LLVMValueRef value = ir_load(state->code, how.type.type, next_address(state, how.is_shared), 1);
    describe(state->code, value, &how);
    if (how.type.bits > WIDEST_ATOMIC && how.order == LLVMAtomicOrderingAcquire)
        call_fence(state, FERRY_ACQUIRE, how.scope);
    write_operand(state, destination(state), value, how.is_signed);
}

static void store(translator *state, int unused) {
    (void)unused;
    access how = take_access(state, LLVMAtomicOrderingRelease);
    LLVMValueRef pointer = next_address(state, how.is_shared), value = next(state, how.type);
    if (how.type.bits > WIDEST_ATOMIC && how.order == LLVMAtomicOrderingRelease)
        call_fence(state, FERRY_RELEASE, how.scope);
    describe(state->code, LLVMBuildStore(state->code->builder, value, pointer), &how);
}

static LLVMAtomicRMWBinOp take_update(translator *state, ptx_type type) {
    static const char *const names[] = {
        [LLVMAtomicRMWBinOpXchg] = "exch",    [LLVMAtomicRMWBinOpAdd] = "add",
        [LLVMAtomicRMWBinOpAnd] = "and",      [LLVMAtomicRMWBinOpOr] = "or",
        [LLVMAtomicRMWBinOpXor] = "xor",      [LLVMAtomicRMWBinOpMax] = "max",
        [LLVMAtomicRMWBinOpMin] = "min",      [LLVMAtomicRMWBinOpUIncWrap] = "inc",
        [LLVMAtomicRMWBinOpUDecWrap] = "dec",
    };
    LLVMAtomicRMWBinOp operation = (LLVMAtomicRMWBinOp)TAKE_CHOICE(state, names, -1);
    if (type.kind == 'f') {
        take(state, "noftz");
        state->has_failed |= operation != LLVMAtomicRMWBinOpAdd || !ir_is_fp(type.type);
        return LLVMAtomicRMWBinOpFAdd;
    }
    if (type.kind == 'u' && operation == LLVMAtomicRMWBinOpMax)
        return LLVMAtomicRMWBinOpUMax;
    return type.kind == 'u' && operation == LLVMAtomicRMWBinOpMin ? LLVMAtomicRMWBinOpUMin
                                                                  : operation;
}

static void atomic(translator *state, int has_result) {
    const ir *code = state->code;
    ptx_type type = take_type(state, "busf");
    LLVMAtomicOrdering order = take_order(state, LLVMAtomicOrderingMonotonic);
    unsigned scope = scope_id(code, take_scope(state));
    LLVMValueRef pointer = next_address(state, take_shared(state)), value = next(state, type), old;
    if (type.kind != 'f' && take(state, "cas")) {
        bool acquires = order != LLVMAtomicOrderingMonotonic && order != LLVMAtomicOrderingRelease;
        old = ir_element(code,
                         LLVMBuildAtomicCmpXchgSyncScope(
                             code->builder, pointer, value, next(state, type), order,
                             acquires ? LLVMAtomicOrderingAcquire : LLVMAtomicOrderingMonotonic,
                             scope),
                         0);
    } else {
        old = LLVMBuildAtomicRMWSyncScope(code->builder, take_update(state, type), pointer, value,
                                          order, scope);
    }
    if (has_result)
        give(state, old);
}

static void convert_address(translator *state, int unused) {
    (void)unused;
    bool leaves_generic = take(state, "to"), is_shared = take_shared(state);
    take_type(state, "u");
    LLVMValueRef pointer = pointer_from(state, take_operand(state), is_shared && !leaves_generic);
    give(state, is_shared && leaves_generic
                    ? CALL(state, OPERATION("shared_address"), state->code->i32, pointer)
                    : pointer);
}

static void test_space(translator *state, int unused) {
    static const char *const names[] = {[FERRY_SPACE_GLOBAL] = "global",
                                        [FERRY_SPACE_LOCAL] = "shared shared::cta",
                                        [FERRY_SPACE_PRIVATE] = "local"};
    (void)unused;
    const ir *code = state->code;
    LLVMValueRef spaces =
        CALL(state, LIB_SPACES_OF, code->i32, pointer_from(state, take_operand(state), false));
    spaces = ir_apply_const(code, LLVMAnd, spaces, (unsigned)TAKE_CHOICE(state, names, -1));
    give(state, ir_compare_const(code, LLVMIntNE, spaces, 0));
}

static void prefetch(translator *state, int unused) {
    (void)unused;
    while (take(state, "global " CACHE_HINTS))
        ;
    take_operand(state);
}

// Returns false unless the statement commits copies or waits for them.
static bool await_copies(translator *state) {
    const ir *code = state->code;
    bool waits_for_all = take(state, "wait_all"),
         commits = waits_for_all || take(state, "commit_group");
    if (commits)
        ir_call_named(code, OPERATION("copy_commit"), code->void_type, NULL, 0);
    if (!waits_for_all && (commits || !take(state, "wait_group")))
        return commits;
    CALL(state, OPERATION("copy_wait"), code->void_type,
         waits_for_all ? ir_i32(code, 0) : next_word(state));
    return true;
}

// The last operand counts the bytes to read, or says to read none.
static void copy(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    state->has_failed |= !take(state, "async");
    if (await_copies(state))
        return;
    while (take(state, "cg " CACHE_HINTS))
        ;
    LLVMValueRef to = next_address(state, take_shared(state)), from = next_address(state, false),
                 bytes = next_word(state), filled = bytes;
    if (has_operand(state)) {
        const ptx_operand *last = take_operand(state);
        LLVMValueRef own = read_as_it_is(state, last);
        filled = own && ir_width(own) == 1
                     ? ir_select(code, own, ir_i32(code, 0), bytes)
                     : read_operand(state, last, integer_type(state, 'u', 32));
    }
    CALL(state, OPERATION("copy_start"), code->void_type, to, from, bytes, filled);
}

const ptx_rule ptx_memory_rules[] = {
    {"ld", load, 0, true},
    {"ldu", load, 0, true},
    {"st", store, 0, false},
    {"atom", atomic, true, true},
    {"red", atomic, false, false},
    {"fence", fence, LLVMAtomicOrderingAcquireRelease, false},
    {"membar", fence, LLVMAtomicOrderingSequentiallyConsistent, false},
    {"cvta", convert_address, 0, true},
    {"isspacep", test_space, 0, true},
    {"prefetch", prefetch, 0, false},
    {"cp", copy, 0, false},
    {0},
};
