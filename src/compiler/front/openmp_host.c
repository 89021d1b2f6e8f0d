// Mends what clang's host code for OpenMP would get wrong.
#include "compiler/front/extraction.h"
#include "compiler/front/openmp_waits.h"
#include "runtime/openmp/abi.h"

#include <ctype.h>
#include <string.h>

// What clang's <omp.h> has for omp_default_mem_space. Older versions of libomp have another number.
enum { DEFAULT_MEMORY_SPACE = 99 };

static bool is_section_descriptor(LLVMValueRef value) {
    LLVMTypeRef array = LLVMIsAAllocaInst(value) ? LLVMGetAllocatedType(value) : NULL;
    if (!array || LLVMGetTypeKind(array) != LLVMArrayTypeKind)
        return false;
    LLVMTypeRef element = LLVMGetElementType(array);
    return LLVMGetTypeKind(element) == LLVMStructTypeKind && LLVMGetStructName(element) &&
           starts_with(LLVMGetStructName(element), "struct.descriptor_dim");
}

// What the other store to the same element of a construct's array has put there.
static LLVMValueRef overwritten_value(LLVMValueRef store) {
    enum { INDEX = 2 };
    LLVMValueRef slot = LLVMGetOperand(store, 1);
    each_use(use, ir_base_of(slot)) {
        LLVMValueRef other = LLVMIsAGetElementPtrInst(LLVMGetUser(use));
        if (!other || other == slot || LLVMGetOperand(other, INDEX) != LLVMGetOperand(slot, INDEX))
            continue;
        each_use(access, other)
            if (LLVMIsAStoreInst(LLVMGetUser(access)) &&
                LLVMGetOperand(LLVMGetUser(access), 1) == other)
                return LLVMGetOperand(LLVMGetUser(access), 0);
    }
    die("internal error: cannot find the start of an array section that has a stride");
}

// For a section with gaps, clang replaces its first element's address by a list of dimensions. That
// list cannot tell where the section starts, its length is lost if a bound is not a constant, and
// it lies on a stack that a `nowait` construct outlives. So libferry makes a better one.
static void describe_section(const ir *code, LLVMValueRef store) {
    LLVMValueRef dimensions = LLVMGetOperand(store, 0);
    LLVMValueRef arguments[] = {
        overwritten_value(store), dimensions,
        ir_i64(code, LLVMGetArrayLength2(LLVMGetAllocatedType(dimensions)))};
    ir_before(code, store);
    LLVMSetOperand(
        store, 0,
        ir_call_named(code, "ferry_section_", code->pointer, arguments, LENGTH(arguments)));
}

// Whether a list item, as clang prints it, has a section with a stride other than a literal 1.
static bool has_stride(const char *item) {
    int depth = 0, colons = 0;
    for (; *item && *item != ';'; item++) {
        depth += (*item == '[' || *item == '(') - (*item == ']' || *item == ')');
        if (depth == 0)
            colons = 0;
        else if (starts_with(item, "::") && (isalpha((unsigned char)item[2]) || item[2] == '_'))
            item++; // C++'s scope operator
        else if (depth == 1 && *item == '?')
            colons--;
        else if (depth == 1 && *item == ':' && ++colons == 2 && !starts_with(item, ":1]"))
            return true;
    }
    return false;
}

static LLVMValueRef array_of(LLVMValueRef call, unsigned operand) {
    LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(call, operand));
    return global ? LLVMGetInitializer(global) : NULL;
}

// Clang takes a stride that is not a constant for 1, and would copy the wrong elements.
static void refuse_lost_strides(LLVMValueRef update) {
    enum { COUNT = 2, TYPES = 6, NAMES = 7 };
    LLVMValueRef types = array_of(update, TYPES), names = array_of(update, NAMES);
    for (unsigned i = 0;
         types && names && i < LLVMConstIntGetZExtValue(LLVMGetOperand(update, COUNT)); i++) {
        uint64_t type = LLVMConstIntGetZExtValue(LLVMGetAggregateElement(types, i));
        const char *item = ir_string(LLVMGetAggregateElement(names, i)) + 1;
        if (type & (MAP_TO | MAP_FROM) && !(type & MAP_NON_CONTIGUOUS) && has_stride(item))
            die("clang would ignore the stride in '%.*s' (line %u)\n"
                "  Make it a constant, or use omp_target_memcpy_rect().",
                (int)strcspn(item, ";"), item, LLVMGetDebugLocLine(update));
    }
}

// libomp exports its own number.
static void use_libomp_memory_space(const ir *code, LLVMValueRef call) {
    static const char name[] = "omp_default_mem_space";
    LLVMValueRef given = LLVMGetOperand(call, 0), own = LLVMGetNamedGlobal(code->module, name);
    own = own ? own : LLVMAddGlobal(code->module, code->i64, name);
    ir_before(code, call);
    LLVMValueRef is_default =
        LLVMBuildICmp(code->builder, LLVMIntEQ, given, ir_i64(code, DEFAULT_MEMORY_SPACE), "");
    LLVMSetOperand(call, 0,
                   LLVMBuildSelect(code->builder, is_default,
                                   ir_load(code, code->i64, own, sizeof(uint64_t)), given, ""));
}

void front_mend_openmp(host_module *host) {
    ir *code = &host->code;
    each_function(function, code->module)
        each_instruction(next, function)
            if (LLVMIsAStoreInst(next) && is_section_descriptor(LLVMGetOperand(next, 0)))
                describe_section(code, next);
            else if (ir_calls(next, "__tgt_target_data_update"))
                refuse_lost_strides(next);
    list calls = ir_calls_of(code, "omp_init_allocator");
    each_item(LLVMValueRef, call, &calls)
        use_libomp_memory_space(code, call);
    put_off_waits(code);
}
