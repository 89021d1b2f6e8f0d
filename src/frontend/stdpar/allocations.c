// Makes the allocations of a file come from libferry's heap. Those of all other code, such as a
// driver's, stay as they are.
#include "frontend/stdpar/stdpar.h"

enum { NONE = -1 };

// A row with a size first asks the heap, and then the original function. The others replace it.
static const struct allocator {
    const char *name, *heap_function;
    int size, alignment; // their places among the parameters
} allocators[] = {
    {"malloc", RUNTIME_HEAP_ALLOCATE, 0, NONE},
    {"aligned_alloc", RUNTIME_HEAP_ALLOCATE, 1, 0},
    {"memalign", RUNTIME_HEAP_ALLOCATE, 1, 0},
    {"_Znwm", RUNTIME_HEAP_NEW, 0, NONE},
    {"_Znam", RUNTIME_HEAP_NEW, 0, NONE},
    {"_ZnwmRKSt9nothrow_t", RUNTIME_HEAP_NEW, 0, NONE},
    {"_ZnamRKSt9nothrow_t", RUNTIME_HEAP_NEW, 0, NONE},
    {"_ZnwmSt11align_val_t", RUNTIME_HEAP_NEW, 0, 1},
    {"_ZnamSt11align_val_t", RUNTIME_HEAP_NEW, 0, 1},
    {"calloc", RUNTIME_HEAP_CALLOC, NONE, NONE},
    {"realloc", RUNTIME_HEAP_REALLOC, NONE, NONE},
    {"posix_memalign", RUNTIME_HEAP_POSIX_MEMALIGN, NONE, NONE},
};

static void define_wrapper(ir *code, LLVMValueRef wrapper, LLVMValueRef original,
                           const struct allocator *row) {
    unsigned count = LLVMCountParams(wrapper);
    LLVMValueRef *given = ir_values(code, count);
    LLVMGetParams(wrapper, given);
    ir_internalize(wrapper);
    ir_add_attribute(code, wrapper, IR_FUNCTION, "noinline", 0);
    ir_at_end(code, ir_add_block(code, wrapper));
    LLVMSetCurrentDebugLocation2(code->builder, NULL);
    LLVMValueRef asked[] = {given[row->size],
                            row->alignment == NONE ? ir_i64(code, 0) : given[row->alignment]};
    LLVMValueRef memory =
        ir_call_named(code, row->heap_function, code->pointer, asked, LENGTH(asked));
    LLVMBasicBlockRef served = ir_add_block(code, wrapper), declined = ir_add_block(code, wrapper);
    LLVMBuildCondBr(code->builder, LLVMBuildIsNull(code->builder, memory, ""), declined, served);
    ir_at_end(code, served);
    LLVMBuildRet(code->builder, memory);
    ir_at_end(code, declined);
    LLVMBuildRet(code->builder, ir_call(code, original, given, count));
}

// Old C may declare one of these with other types.
static bool has_usual_type(const ir *code, LLVMValueRef function, const struct allocator *row) {
    for (int i = 0; i <= row->size || i <= row->alignment; i++)
        if (i >= (int)LLVMCountParams(function) ||
            LLVMTypeOf(LLVMGetParam(function, (unsigned)i)) != code->i64)
            return false;
    return row->size == NONE || ir_result_type(function) == code->pointer;
}

void redirect_allocations(ir *code) {
    for (const struct allocator *row = allocators; row < allocators + LENGTH(allocators); row++) {
        LLVMValueRef original = LLVMGetNamedFunction(code->module, row->name);
        if (!original || !LLVMIsDeclaration(original) || !has_usual_type(code, original, row))
            continue;
        const char *name = row->size == NONE
                               ? row->heap_function
                               : arena_printf(&code->memory, GENERATED_PREFIX "%s", row->name);
        LLVMValueRef replacement =
            LLVMAddFunction(code->module, name, LLVMGlobalGetValueType(original));
        each_call(call, code, row->name)
            LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, replacement);
        if (row->size != NONE)
            define_wrapper(code, replacement, original, row);
    }
}
