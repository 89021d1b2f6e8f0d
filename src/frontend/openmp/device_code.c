// Undoes what clang 22.1's device pass assumes of NVIDIA's GPUs and of LLVM's runtime.
#include "compiler/ir/rebuild.h"
#include "frontend/openmp/openmp.h"

enum { CONSTANT_ADDRESS_SPACE = 4 };

// omp_const_mem_alloc puts a variable in constant memory, even an automatic one that is written:
// https://github.com/llvm/llvm-project/issues/215290
static void move_out_of_constant_memory(ir *code) {
    each_global(old, code->module)
        if (ir_space_of(old) == CONSTANT_ADDRESS_SPACE)
            rebuild_variable(code, old, LLVMGlobalGetValueType(old));
}

static LLVMValueRef allocate_automatic(ir *code, size_t index, void *variables) {
    LLVMValueRef variable = ((const list *)variables)->items[index];
    LLVMValueRef bytes = ir_i64(code, ir_size_of(code, LLVMGlobalGetValueType(variable)));
    LLVMValueRef call = ir_call_named(code, ALLOC_SHARED, code->pointer, &bytes, 1);
    set_shared_alignment(code, call,
                         ir_alignment_of(code, variable, LLVMGlobalGetValueType(variable)));
    return call;
}

// With some allocators, clang makes a function's variable one global for all threads of all teams.
// No other global is initialized with poison.
static void restore_automatic_variables(ir *code) {
    SCOPED(list) variables = {0};
    each_global(global, code->module)
        if (!LLVMIsDeclaration(global) && !ir_is_local_variable(global) &&
            LLVMIsPoison(LLVMGetInitializer(global)))
            list_add(&variables, global);
    if (variables.count)
        replace_variables(code, &variables, allocate_automatic, &variables);
}

// Returns the alignment of the variable that the pointer points into, looking through loop phis.
static unsigned alignment_of_base(LLVMValueRef pointer) {
    while (LLVMIsAPHINode(pointer = ir_base_of(pointer)))
        pointer = LLVMGetIncomingValue(pointer, 0);
    return LLVMIsAAllocaInst(pointer) ? LLVMGetAlignment(pointer) : 1;
}

// A reduction shuffles an array or a struct between threads one integer at a time. Clang assumes
// that each is aligned, and stores the last one or two bytes as four, past the end.
void adapt_shuffle(ir *code, translation *to) {
    LLVMValueRef value = to->operands.items[0];
    LLVMValueRef load = LLVMIsALoadInst(LLVMIsASExtInst(value) ? LLVMGetOperand(value, 0) : value);
    LLVMUseRef use = LLVMGetFirstUse(to->call);
    LLVMValueRef store = use ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    if (!load || !store)
        return;
    ir_before(code, store);
    LLVMSetOperand(store, 0, LLVMBuildTrunc(code->builder, to->call, LLVMTypeOf(load), ""));
    unsigned alignment =
        (unsigned)smaller(LLVMGetAlignment(load), alignment_of_base(ir_address_of(store)));
    LLVMSetAlignment(load, alignment);
    LLVMSetAlignment(store, alignment);
}

// OpenMP's atomics need only device scope, which is cheaper than clang's system scope.
static void narrow_atomics(const ir *code) {
    unsigned device = ir_scope(code, DEVICE_SCOPE);
    each_in_module(instruction, code->module)
        if (LLVMIsAtomic(instruction))
            LLVMSetAtomicSyncScopeID(instruction, device);
}

void adapt_device_code(ir *code, bool shares_memory) {
    move_out_of_constant_memory(code);
    restore_automatic_variables(code);
    fix_dependent_loops(code);
    translate_virtual_tables(code);
    if (!shares_memory)
        narrow_atomics(code);
}
