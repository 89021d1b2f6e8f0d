// Replaces CUDA's built-in variables, dynamic shared memory, address spaces and launch bounds by
// neutral IR.
#include "compiler/ir/rebuild.h"
#include "frontend/cuda/cuda.h"

enum { DIMENSIONS = 3 };

static const struct built_in {
    const char *variable, *query;
} built_ins[] = {
    {"threadIdx", LIB_LOCAL_ID},
    {"blockIdx", LIB_GROUP_ID},
    {"blockDim", LIB_LOCAL_SIZE},
    {"gridDim", LIB_GROUP_COUNT},
};

static LLVMValueRef build_query(const ir *code, const char *query, uint64_t dimension) {
    LLVMValueRef number = ir_i32(code, dimension);
    return ir_resize(code, ir_call_named(code, query, code->i64, &number, 1), code->i32, false);
}

static void replace_loads(const ir *code, LLVMValueRef address, const char *query,
                          uint64_t dimension) {
    each_user(load, address) {
        if (LLVMIsALoadInst(load) && LLVMTypeOf(load) == code->i32) {
            ir_before(code, load);
            ir_replace(load, build_query(code, query, dimension));
        }
    }
}

static LLVMValueRef build_copy(ir *code, size_t index, void *context) {
    (void)index;
    const char *query = *(const char **)context;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(code->builder));
    LLVMValueRef copy =
        ir_entry_alloca(code, function, LLVMArrayType2(code->i32, DIMENSIONS), sizeof(uint32_t));
    for (unsigned d = 0; d < DIMENSIONS; d++)
        ir_store(code, build_query(code, query, d), ir_at(code, copy, d * sizeof(uint32_t)),
                 sizeof(uint32_t));
    return copy;
}

// A function that does more than read a member, as `dim3 size = blockDim` does, gets a copy.
static void replace_built_in(ir *code, LLVMValueRef variable, const char *query) {
    replace_loads(code, variable, query, 0);
    each_user(member, variable)
        if (LLVMIsAConstantExpr(member) && LLVMGetConstOpcode(member) == LLVMGetElementPtr &&
            LLVMGetNumOperands(member) == 3 && LLVMIsNull(LLVMGetOperand(member, 1)))
            replace_loads(code, member, query, LLVMConstIntGetZExtValue(LLVMGetOperand(member, 2)));
    if (is_in_use(variable))
        replace_variables(code, &(list){(void **)&variable, .count = 1}, build_copy,
                          (void *)&query);
}

static LLVMValueRef build_dynamic_shared(ir *code, size_t index, void *unused) {
    (void)index, (void)unused;
    return ir_call_named(code, LIB_LOCAL_MEMORY, code->pointer, NULL, 0);
}

static bool is_dynamic_shared(const ir *code, LLVMValueRef variable) {
    return ir_is_local_variable(variable) && LLVMIsDeclaration(variable) &&
           !ir_size_of(code, LLVMGlobalGetValueType(variable));
}

static void remove_address_spaces(ir *code) {
    SCOPED(list) dynamic = {0};
    each_global(old, code->module) {
        LLVMTypeRef type = LLVMGlobalGetValueType(old);
        if (is_dynamic_shared(code, old))
            list_add(&dynamic, rebuild_variable(code, old, type));
        else if (ir_space_of(old) && !ir_is_local_variable(old))
            rebuild_variable(code, old, type);
    }
    if (dynamic.count)
        replace_variables(code, &dynamic, build_dynamic_shared, NULL);
}

// This is the second argument of __launch_bounds__.
static void keep_resident_blocks(ir *code) {
    each_definition(function, code->module) {
        const char *blocks = ir_text_attribute(code, function, "nvvm.minctasm");
        if (blocks)
            ir_add_text_attribute(code, function, KERNEL_RESIDENT_ATTRIBUTE, blocks);
    }
}

void adapt_cuda_code(ir *code) {
    keep_resident_blocks(code);
    remove_address_spaces(code);
    for (size_t i = 0; i < LENGTH(built_ins); i++) {
        LLVMValueRef variable = LLVMGetNamedGlobal(code->module, built_ins[i].variable);
        if (variable)
            replace_built_in(code, variable, built_ins[i].query);
    }
}

void define_built_in_variables(ir *host) {
    for (size_t i = 0; i < LENGTH(built_ins); i++) {
        LLVMValueRef variable = LLVMGetNamedGlobal(host->module, built_ins[i].variable);
        if (!variable)
            continue;
        LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
        ir_internalize(variable);
    }
}
