// Lowers the markers of hierarchical kernels, which include/sycl/detail/hierarchy.hpp explains.
//
// A parallel work-group is a team in generic mode: its work-group scope is the serial code, and
// each parallel_for_work_item() is a region. Where that cannot work, the image stays in
// single-thread mode, and libferry launches it with groups of one work-item.
#include "compiler/openmp/openmp.h"
#include "compiler/passes/passes.h"

#include <string.h>

// Of the 48 KiB that every GPU allows, this leaves some for the device library's temporaries.
enum { MAX_SHARED_BYTES = 44 << 10, RESULT_BYTES = 16 };

enum { RESERVE_OWNER, RESERVE_BYTES, RESERVE_ALIGNMENT };

// These stand for two of the markers while the kernel is inlined. As builtins, they end up in the
// entry.
#define RESERVE_PRIVATE INTERNAL_PREFIX "reserve_private"
#define OWN_PRIVATE INTERNAL_PREFIX "own_private"

// The first row whose prefix matches says whether a function may give the work-items of a group
// different results, or needs all of them. Either would be wrong in work-group scope.
static const struct known_function {
    const char *prefix;
    bool sees_work_items;
} known_functions[] = {
    {HIERARCHY_PREFIX, false},
    {LIB_IS_HIERARCHICAL, false},
    {LIB_GROUP_ID, false},
    {LIB_GROUP_COUNT, false},
    {LIB_LOCAL_MEMORY, false},
    {LIB_REQUIRE_SUBGROUP_SIZE, false},
    {LIB_ATOMIC_FENCE, false},
    {LIB_PRINT_PIECE, false},
    {LIB_SPACES_OF, false},
    {STAND_IN_PREFIX, false},
    {PUBLIC_PREFIX, true},
    {OMP_PREFIX, true},
    {"omp_", true},
    {"clock", true},
    {"llvm.read", true},
};

static bool sees_work_items(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    for (size_t i = 0; callee && LLVMIsDeclaration(callee) && i < LENGTH(known_functions); i++)
        if (starts_with(ir_name(callee), known_functions[i].prefix))
            return known_functions[i].sees_work_items;
    return false;
}

// Returns the function that the instruction calls as a region, or NULL.
static LLVMValueRef region_called_by(LLVMValueRef instruction) {
    LLVMValueRef previous = LLVMGetPreviousInstruction(instruction);
    return previous && ir_calls(previous, MARK_BEGIN_ITEMS) ? ir_callee(instruction) : NULL;
}

// The variables of a function that leads to a region are shared. So a region's own must be in
// another function, which leads to none.
static bool has_plain_regions(ir *code, const map *forking) {
    each_call(begin, code, MARK_BEGIN_ITEMS) {
        LLVMValueRef call = LLVMGetNextInstruction(begin), region = region_called_by(call);
        if (!region || map_get(forking, region) ||
            !ir_calls(LLVMGetNextInstruction(call), MARK_END_ITEMS))
            return false;
    }
    return true;
}

// Each inlined constructor of a private_memory gets one place. That is enough if it always builds
// its object at the same address, since two such objects cannot be alive together. So the address
// must be made of variables on the stack and of constants.
static bool has_fixed_owners(ir *code) {
    SCOPED(list) owners = {0};
    SCOPED(map) seen = {0};
    each_call(call, code, MARK_RESERVE_PRIVATE)
        list_add(&owners, LLVMGetOperand(call, RESERVE_OWNER));
    each_item(LLVMValueRef, owner, &owners) {
        if (!map_add(&seen, owner) || LLVMIsAAllocaInst(owner) || LLVMIsAConstantInt(owner))
            continue;
        if (LLVMIsAArgument(owner))
            ir_list_arguments(&owners, owner);
        else if (LLVMIsAGetElementPtrInst(owner))
            each_operand(operand, owner)
                list_add(&owners, operand);
        else
            return false;
    }
    return true;
}

// Returns the type of a parameter that is passed by value in memory, or NULL.
static LLVMTypeRef copied_type(LLVMValueRef function, unsigned index) {
    LLVMAttributeRef copied = ir_attribute(function, index + 1, "byval");
    return copied ? LLVMGetTypeAttributeValue(copied) : NULL;
}

// An upper bound on the local memory that a call in work-group scope needs: each variable may be
// shared, and so may the result of each side effect. `known` holds earlier answers, plus one.
static uint64_t shared_bytes(const ir *code, LLVMValueRef function, map *known) {
    if (map_get(known, function))
        return (uintptr_t)map_get(known, function) - 1;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (copied_type(function, i))
            bytes += ir_size_of(code, copied_type(function, i)) + RESULT_BYTES;
    each_instruction(next, function) {
        if (LLVMIsAAllocaInst(next))
            bytes += ir_allocated_bytes(code, next) + LLVMGetAlignment(next);
        else if (LLVMIsAtomic(next) || (LLVMIsALoadInst(next) && LLVMGetVolatile(next)))
            bytes += RESULT_BYTES;
        else if (ir_callee(next) && !ir_calls(next, "llvm.") && !region_called_by(next))
            bytes += RESULT_BYTES + shared_bytes(code, ir_callee(next), known);
    }
    bytes = smaller(bytes, UINT32_MAX);
    map_put(known, function, (void *)(uintptr_t)(bytes + 1));
    return bytes;
}

// The headers of an older format have no markers, and may share inline functions with these.
static bool may_be_parallel(compilation *compile, const map *forking) {
    ir *code = &compile->code;
    if (!compile->target->info->is_simt || compile->has_old_modules ||
        compile->request->known.keeps_loops || !ir_calls_of(code, LIB_IS_HIERARCHICAL).count)
        return false;
    each_in_module(next, code->module)
        if (ir_is_indirect_call(next) || sees_work_items(next))
            return false;
    ir_run_passes(code->module, "function(sroa,simplifycfg)", NULL);
    SCOPED(map) known = {0};
    return !reach_find_dynamic_stack(code->module) && has_plain_regions(code, forking) &&
           has_fixed_owners(code) &&
           shared_bytes(code, compile->kernel, &known) <= MAX_SHARED_BYTES;
}

static LLVMValueRef copy_parameter(const ir *code, LLVMValueRef function, unsigned index) {
    LLVMTypeRef type = copied_type(function, index);
    unsigned alignment = (unsigned)ir_attribute_number(function, index + 1, "align", 1);
    LLVMValueRef parameter = LLVMGetParam(function, index),
                 copy = ir_entry_alloca(code, function, type, alignment);
    LLVMReplaceAllUsesWith(parameter, copy);
    ir_before(code, LLVMGetNextInstruction(copy));
    LLVMBuildMemCpy(code->builder, copy, alignment, parameter, alignment,
                    ir_i64(code, ir_size_of(code, type)));
    return copy;
}

// A region may write any variable that SROA has left. guard-serial-code takes back the others.
//
// The kernel's closure is constant, and is shared only if its address escapes. It is copied all the
// same, since the entry's own copy is made too early to be guarded.
static void share_variables(const compilation *compile, LLVMValueRef function) {
    const ir *code = &compile->code;
    ir_drop_lifetime_markers(function);
    each_instruction(next, function)
        if (LLVMIsAAllocaInst(next))
            mark_shared(code, next);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef copy = copied_type(function, i) ? copy_parameter(code, function, i) : NULL;
        if (copy && function != compile->kernel)
            mark_shared(code, copy);
    }
}

static void mark_region(const ir *code, LLVMValueRef place, const char *marker) {
    ir_before(code, place);
    LLVMValueRef call = ir_call_named(code, marker, code->void_type, NULL, 0);
    ir_add_attribute(code, ir_callee(call), IR_FUNCTION, "convergent", 0);
}

// Keeps the arguments from `first` on.
static void replace_by_builtin(ir *code, const char *marker, const char *builtin, unsigned first) {
    each_call(call, code, marker) {
        SCOPED(list) arguments = {0};
        for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++)
            list_add(&arguments, LLVMGetOperand(call, i));
        ir_before(code, call);
        ir_replace(call, ir_call_named(code, builtin, LLVMTypeOf(call),
                                       (LLVMValueRef *)arguments.items, (unsigned)arguments.count));
    }
}

static void make_parallel(compilation *compile, const list *forking) {
    ir *code = &compile->code;
    compile->result.traits.mode = MODE_GENERIC;
    compile->result.traits.cooperative = true;
    each_item(LLVMValueRef, function, forking)
        if (!LLVMIsDeclaration(function))
            share_variables(compile, function);
    each_call(begin, code, MARK_BEGIN_ITEMS) {
        mark_region(code, begin, REGION_BEGINS);
        ir_replace(begin, ir_call_named(code, LIB_LOCAL_ID, code->i64,
                                        &(LLVMValueRef){ir_i32(code, 0)}, 1));
    }
    each_call(end, code, MARK_END_ITEMS)
        mark_region(code, end, REGION_ENDS);
    replace_by_builtin(code, MARK_RESERVE_PRIVATE, RESERVE_PRIVATE, RESERVE_BYTES);
    replace_by_builtin(code, MARK_OWN_PRIVATE, OWN_PRIVATE, 0);
    // Pointers now have the address spaces that they seem to have.
    ir_replace_calls(code, LIB_IS_HIERARCHICAL, NULL);
    keep_guard_helpers(compile);
}

DEFINE_PASS(lower_hierarchy) {
    ir *code = &compile->code;
    if (!LLVMGetNamedFunction(code->module, MARK_IS_PARALLEL))
        return;
    lower_undefined_ops(compile);
    SCOPED(worklist) forking = reach_callers_of(code, MARK_BEGIN_ITEMS);
    bool is_parallel = may_be_parallel(compile, &forking.set);
    if (is_parallel)
        make_parallel(compile, &forking.items);
    ir_replace_calls(code, MARK_IS_PARALLEL, LLVMConstInt(code->i1, is_parallel, false));
    ir_replace_calls(code, MARK_BEGIN_ITEMS, ir_i64(code, 0));
    ir_replace_calls(code, MARK_END_ITEMS, NULL);
    ir_replace_calls(code, MARK_RESERVE_PRIVATE, NULL);
    ir_replace_calls(code, MARK_OWN_PRIVATE, NULL);
    ir_run_passes(code->module, "function(simplifycfg),globaldce", NULL);
}

// All of a work-item's private_memory is one variable. Its offsets are uniform, as a pointer to the
// stack would not be, and usually they become constants, so that the values end up in registers.
DEFINE_PASS(place_private_memory) {
    ir *code = &compile->code;
    uint64_t end = 0, widest = 1;
    each_call(call, code, RESERVE_PRIVATE) {
        uint64_t bytes = ir_int_at(call, 0), alignment = ir_int_at(call, 1);
        widest = larger(widest, alignment);
        end = round_up(end, alignment) + bytes;
        ir_replace(call, ir_i64(code, end - bytes));
    }
    LLVMValueRef memory = NULL;
    each_call(call, code, OWN_PRIVATE) {
        if (!memory)
            memory = ir_entry_alloca(code, compile->entry, LLVMArrayType2(code->i8, end),
                                     (unsigned)widest);
        ir_before(code, call);
        ir_replace(call, ir_offset(code, memory, LLVMGetOperand(call, 0)));
    }
}
