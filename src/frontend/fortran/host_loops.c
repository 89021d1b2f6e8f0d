// Corrects the variables of a `do concurrent` that flang 22.1 gives to the host's threads, which
// would share all of them.
//
// The IR does not tell such a loop from a plain `parallel do` with an index of 64 bits. Without
// synchronization, that has no variable that the corrections would change.
#include "frontend/fortran/fortran.h"
#include "support/words.h"

#include <stdio.h>
#include <string.h>

enum { FORK_REGION = 2, FORK_RECORD };

void fork_one_thread(const ir *host, LLVMValueRef fork) {
    LLVMValueRef operands[] = {LLVMGetOperand(fork, 0), NULL, ir_i32(host, 1)};
    place_before(host, fork);
    operands[1] = ir_call_named(host, "__kmpc_global_thread_num", host->i32, operands, 1);
    ir_call_named(host, "__kmpc_push_num_threads", host->void_type, operands, LENGTH(operands));
}

static bool uses_openmp(LLVMValueRef instruction) {
    const char *name = ir_callee(instruction) ? ir_name(ir_callee(instruction)) : "";
    return match_word(name, "__kmpc_* omp_*") &&
           !match_word(name, "__kmpc_global_thread_num __kmpc_for_static_init_8u __kmpc_barrier "
                             "__kmpc_for_static_fini __kmpc_reduce* __kmpc_end_reduce*");
}

// Returns the sum of the loop's counter and the thread's first iteration, or NULL.
static LLVMValueRef iteration_of(LLVMValueRef region) {
    LLVMValueRef iteration = NULL;
    unsigned loops = 0;
    each_instruction(next, region) {
        if (uses_openmp(next) || LLVMIsAAtomicRMWInst(next) || LLVMIsAAtomicCmpXchgInst(next))
            return NULL;
        loops += ir_calls(next, "__kmpc_for_static_init");
        if (ir_has_opcode(next, LLVMAdd) && LLVMIsALoadInst(LLVMGetOperand(next, 1)) &&
            starts_with(ir_name(LLVMGetOperand(next, 0)), "omp_loop.iv"))
            iteration = next;
    }
    return loops == 1 ? iteration : NULL;
}

static LLVMValueRef instruction_named(LLVMValueRef function, const char *name) {
    each_instruction(next, function)
        if (strcmp(ir_name(next), name) == 0)
            return next;
    return NULL;
}

// Returns the variable of constant size whose address the region loads from its record, or NULL.
static LLVMValueRef local_variable(const ir *host, LLVMValueRef fork, LLVMValueRef shared) {
    int64_t offset = 0;
    LLVMValueRef field = ir_address_of(shared),
                 store = constant_offset(host, field, ir_base_of(field), &offset)
                             ? store_to(host, LLVMGetOperand(fork, FORK_RECORD), (uint64_t)offset)
                             : NULL;
    LLVMValueRef variable = store ? LLVMIsAAllocaInst(LLVMGetOperand(store, 0)) : NULL;
    return variable && LLVMIsAConstantInt(LLVMGetOperand(variable, 0)) ? variable : NULL;
}

static bool is_scalar(LLVMValueRef variable) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetAllocatedType(variable));
    return kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind;
}

static bool separate_variable(ir *host, LLVMValueRef fork, LLVMValueRef shared,
                              LLVMValueRef inlined, map *private) {
    LLVMValueRef variable = local_variable(host, fork, shared);
    uint64_t bytes = variable ? ir_allocated_bytes(host, variable) : 0;
    if (variable && is_scalar(variable)) {
        usage found = usage_of(shared);
        map_put(private, inlined, inlined);
        return !found.is_assigned || found.is_reduced ||
               privatize_scalar(host, shared, inlined, bytes);
    }
    sharing found = sharing_of(host, ir_function_of(inlined), inlined);
    if (found == SHARING_SCRATCH)
        map_put(private, inlined, inlined);
    return found < SHARING_SCRATCH ||
           (found == SHARING_SCRATCH && privatize_array(host, shared, inlined, bytes));
}

static bool can_share_globals(ir *host, LLVMValueRef twin) {
    SCOPED(map) seen = {0};
    each_instruction(next, twin)
        each_operand(operand, next) {
            LLVMValueRef global =
                LLVMIsAConstant(operand) ? LLVMIsAGlobalVariable(ir_strip_offsets(operand)) : NULL;
            if (global && map_add(&seen, global) &&
                sharing_of(host, twin, global) >= SHARING_SCRATCH)
                return false;
        }
    return true;
}

static bool separate_variables(ir *host, LLVMValueRef fork, LLVMModuleRef copy) {
    SCOPED(map) private = {0};
    LLVMValueRef region = LLVMGetOperand(fork, FORK_REGION),
                 twin = LLVMGetNamedFunction(copy, ir_name(region));
    SCOPED(list) variables = {0};
    each_in_block(next, LLVMGetEntryBasicBlock(region))
        if (starts_with(ir_name(next), "loadgep_"))
            list_add(&variables, next);
    each_item(LLVMValueRef, shared, &variables) {
        LLVMValueRef inlined = twin ? instruction_named(twin, ir_name(shared)) : NULL;
        if (inlined && !separate_variable(host, fork, shared, inlined, &private))
            return false;
    }
    if (twin && !can_share_globals(host, twin))
        return false;
    if (twin)
        guard_calls_of_other_files(host, fork, twin, &private);
    return true;
}

static void fix_loop(ir *host, LLVMValueRef fork, LLVMModuleRef copy) {
    if (separate_variables(host, fork, copy))
        return;
    fprintf(stderr,
            "ferry: warning: the iterations of a 'do concurrent' in '%s' assign and read the same "
            "variable, so one thread runs the loop\n  Name it in 'local' or 'reduce'.\n",
            readable_name(host, ir_name(ir_function_of(fork))));
    fork_one_thread(host, fork);
}

void fix_host_loops(ir *host) {
    SCOPED(list) forks = {0};
    SCOPED(reach) called = {0};
    publish_read_arguments(host);
    each_call(fork, host, HOST_FORK) {
        LLVMValueRef iteration = iteration_of(LLVMGetOperand(fork, FORK_REGION));
        if (!iteration)
            continue;
        ir_set_node(host, iteration, INDEX_MARK, NULL, 0);
        reach_from(&called, LLVMGetOperand(fork, FORK_REGION));
        list_add(&forks, fork);
    }
    if (!forks.count)
        return;
    LLVMModuleRef copy = copy_with_procedures_inlined(host, &called);
    each_item(LLVMValueRef, fork, &forks)
        fix_loop(host, fork, copy);
    LLVMDisposeModule(copy);
}
