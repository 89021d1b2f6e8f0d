// Keeps the host's threads from racing for a variable that a `do concurrent` gives to a subroutine
// of another file.
//
// Each file defines a symbol for each argument that one of its subroutines only reads. A loop
// refers to those weakly, and runs on one thread if one is missing. A pure function assigns no
// argument.
#include "frontend/fortran/fortran.h"
#include "support/words.h"

#include <string.h>
#include <unistd.h>

static const char *reader_symbol(ir *host, LLVMValueRef procedure, unsigned index) {
    return arena_printf(&host->memory, GENERATED_PREFIX "reads.%s.%u", ir_name(procedure), index);
}

static bool is_subroutine(LLVMTypeRef result) {
    return LLVMGetTypeKind(result) == LLVMVoidTypeKind;
}

static bool may_hold_address(LLVMValueRef value) {
    return ir_is_kind(value, LLVMPointerTypeKind) || ir_is_kind(value, LLVMStructTypeKind);
}

static bool is_unseen_subroutine(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    if (!LLVMIsACallInst(instruction) || !is_subroutine(LLVMTypeOf(instruction)))
        return false;
    return !callee || (LLVMIsDeclaration(callee) &&
                       !match_word(ir_name(callee), "llvm.* _Fortran* __kmpc_* free"));
}

// The first holds the values that lead to an argument's data, and the second the addresses of local
// descriptors of it.
typedef struct aliases {
    worklist data, descriptors;
} aliases;

// Flang's library assigns only what it gets first.
static bool call_may_assign(LLVMUseRef use) {
    LLVMValueRef call = LLVMGetUser(use);
    return is_unseen_subroutine(call) ||
           (is_subroutine(LLVMTypeOf(call)) && LLVMGetOperandUse(call, 0) == use &&
            !ir_calls(call, "llvm.lifetime"));
}

// `own` is the list that the used value is in.
static bool use_may_assign(aliases *found, worklist *own, LLVMUseRef use) {
    LLVMValueRef user = LLVMGetUser(use), value = LLVMGetUsedValue(use);
    if (LLVMIsAStoreInst(user) || LLVMIsAMemIntrinsic(user)) {
        LLVMValueRef target = ir_base_of(ir_address_of(user));
        if (ir_address_of(user) != value && LLVMIsAAllocaInst(target))
            worklist_add(&found->descriptors, target);
        return ir_address_of(user) == value && own == &found->data;
    }
    if (parameter_of_use(use))
        worklist_add(own, parameter_of_use(use));
    else if (LLVMIsACallInst(user))
        return call_may_assign(use);
    else if (may_hold_address(user))
        worklist_add(LLVMIsALoadInst(user) ? &found->data : own, user);
    return LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user);
}

static bool may_assign(LLVMValueRef parameter) {
    aliases found = {0};
    worklist_add(&found.data, parameter);
    bool assigns = false;
    for (size_t i = 0, j = 0; i < found.data.items.count || j < found.descriptors.items.count;) {
        bool is_data = i < found.data.items.count;
        worklist *own = is_data ? &found.data : &found.descriptors;
        LLVMValueRef value = own->items.items[is_data ? i++ : j++];
        each_use(use, value)
            assigns |= use_may_assign(&found, own, use);
    }
    worklist_free(&found.data);
    worklist_free(&found.descriptors);
    return assigns;
}

void publish_read_arguments(ir *host) {
    each_definition(function, host->module) {
        if (LLVMGetLinkage(function) != LLVMExternalLinkage ||
            !is_subroutine(ir_result_type(function)))
            continue;
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            if (!may_assign(LLVMGetParam(function, i)))
                LLVMSetLinkage(ir_add_global(host, reader_symbol(host, function, i),
                                             LLVMConstNull(host->i8), true),
                               LLVMExternalLinkage);
    }
}

typedef struct search {
    const ir *host;
    LLVMValueRef iteration;
    const map *private;
    map seen;
} search;

static bool leads_to_shared(search *state, LLVMValueRef value);

static bool holds_shared(search *state, LLVMValueRef pointer) {
    each_user(user, pointer) {
        bool fills =
            (LLVMIsAStoreInst(user) || LLVMIsAMemCpyInst(user)) && ir_address_of(user) == pointer;
        if (fills ? leads_to_shared(state, LLVMGetOperand(user, !LLVMIsAStoreInst(user)))
                  : LLVMIsAGetElementPtrInst(user) && holds_shared(state, user))
            return true;
    }
    return false;
}

// Whether the value is or describes an address that is the same in several iterations.
static bool leads_to_shared(search *state, LLVMValueRef value) {
    if (!may_hold_address(value) || map_get(state->private, value) || !map_add(&state->seen, value))
        return false;
    if (LLVMIsAConstant(value)) {
        LLVMValueRef global = LLVMIsAGlobalVariable(ir_strip_offsets(value));
        return global && !LLVMIsGlobalConstant(global);
    }
    if (LLVMIsAAllocaInst(value))
        return holds_shared(state, value);
    if (LLVMIsAArgument(value) || LLVMIsACallInst(value))
        return LLVMIsAArgument(value);
    if (LLVMIsAGetElementPtrInst(value) && depends_on(state->host, value, state->iteration))
        return false;
    each_operand(operand, value)
        if (leads_to_shared(state, operand))
            return true;
    return false;
}

static LLVMValueRef is_unpublished(ir *host, LLVMValueRef callee, unsigned index) {
    if (!callee)
        return LLVMConstAllOnes(host->i1);
    const char *name = reader_symbol(host, callee, index);
    LLVMValueRef symbol = LLVMGetNamedGlobal(host->module, name);
    if (!symbol)
        LLVMSetLinkage(symbol = LLVMAddGlobal(host->module, host->i8, name),
                       LLVMExternalWeakLinkage);
    return LLVMBuildIsNull(host->builder, symbol, "");
}

static void warn_once(ir *host, LLVMValueRef fork, LLVMValueRef callee) {
    const char *text = arena_printf(
        &host->memory,
        "ferry: warning: the iterations of a 'do concurrent' in '%s' give the same variable to "
        "'%s', which may assign it, so one thread runs the loop\n  Name it in 'local', or pass "
        "only "
        "the iteration's part. If it is only read, compile that file with -stdpar=multicore too.\n",
        readable_name(host, ir_name(ir_function_of(fork))),
        callee ? readable_name(host, ir_name(callee)) : "a procedure argument or pointer");
    place_before(host, fork);
    LLVMValueRef is_first = LLVMBuildAtomicRMW(host->builder, LLVMAtomicRMWBinOpXchg,
                                               ir_add_global(host, "", ir_i32(host, 1), false),
                                               ir_i32(host, 0), LLVMAtomicOrderingMonotonic, false);
    LLVMValueRef operands[] = {ir_i32(host, STDERR_FILENO), ir_add_text(host, text),
                               ir_select(host, LLVMBuildIsNull(host->builder, is_first, ""),
                                         ir_i64(host, 0), ir_i64(host, strlen(text)))};
    ir_call_named(host, "write", host->i64, operands, LENGTH(operands));
}

static void guard_call(search *state, ir *host, LLVMValueRef fork, LLVMValueRef call) {
    LLVMValueRef may_race = NULL;
    place_before(host, fork);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (leads_to_shared(state, LLVMGetOperand(call, i))) {
            LLVMValueRef own = is_unpublished(host, ir_callee(call), i);
            may_race = may_race ? ir_apply(host, LLVMOr, may_race, own) : own;
        }
        map_free(&state->seen);
        state->seen = (map){0};
    }
    if (!may_race)
        return;
    LLVMValueRef start = LLVMBuildFreeze(host->builder, may_race, "");
    warn_once(host, fork, ir_callee(call));
    fork_one_thread(host, fork);
    ir_make_conditional(host, start, LLVMGetNextInstruction(start), fork);
}

void guard_calls_of_other_files(ir *host, LLVMValueRef fork, LLVMValueRef inlined,
                                const map *private) {
    search state = {host, .private = private};
    each_instruction(next, inlined)
        if (ir_metadata(host, next, INDEX_MARK))
            state.iteration = next;
    each_instruction(next, inlined)
        if (is_unseen_subroutine(next))
            guard_call(&state, host, fork, next);
}
