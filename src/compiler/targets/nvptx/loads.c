// Marks as invariant the loads that no store can touch, by their type, `restrict` or allocation.
//
// ptxas has no alias analysis, and keeps an ordinary load behind every earlier store and call, such
// as that of a division. An invariant load takes the read-only path, and can issue early.
#include "compiler/ir/arguments.h"
#include "compiler/targets/nvptx/nvptx.h"

// A TBAA tag is {base type, access type, offset}. A type is {name, parent, offset}, or the root.
static LLVMValueRef access_type(const ir *code, LLVMValueRef access) {
    LLVMValueRef tag = ir_metadata(code, access, "tbaa");
    return tag ? LLVMGetOperand(tag, 1) : NULL;
}

static LLVMValueRef parent_of(LLVMValueRef type) {
    return LLVMGetNumOperands(type) > 1 ? LLVMGetOperand(type, 1) : NULL;
}

static bool descends_from(LLVMValueRef type, LLVMValueRef ancestor) {
    while (type && type != ancestor)
        type = parent_of(type);
    return type != NULL;
}

// C and C++ have different TBAA roots, and types under different roots may alias.
static bool may_alias(LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef root = a;
    while (root && parent_of(root))
        root = parent_of(root);
    return !a || !b || descends_from(a, b) || descends_from(b, a) || !descends_from(b, root);
}

// In a kernel without a stack or local memory, any pointer that is loaded is to global memory.
static bool is_loaded_pointer(LLVMValueRef pointer) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins)
        if (!LLVMIsALoadInst(origin))
            return false;
    return true;
}

// OpenMP adds these for reductions. Neither changes the program's arrays, or lets the kernel wait
// for a change. A `flush` is a sequentially consistent fence.
static bool is_team_work(const compilation *compile, LLVMValueRef instruction) {
    if (LLVMIsAFenceInst(instruction))
        return compile->result.traits.reduction_bytes &&
               LLVMGetOrdering(instruction) == LLVMAtomicOrderingAcquireRelease;
    return LLVMIsAAtomicRMWInst(instruction) &&
           is_from_header(compile->entry, ir_address_of(instruction));
}

static bool is_exchange(LLVMValueRef call) {
    static const char *const prefixes[] = {"llvm.nvvm.bar", "llvm.nvvm.shfl.", "llvm.nvvm.vote.",
                                           "llvm.nvvm.redux."};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (ir_calls(call, prefixes[i]))
            return true;
    return false;
}

static bool is_on_chip(LLVMValueRef pointer) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins)
        if (!LLVMIsAAllocaInst(origin) && ir_space_of(origin) != LOCAL_ADDRESS_SPACE)
            return false;
    return true;
}

static bool has_local_variables(const ir *code) {
    each_global(global, code->module)
        if (ir_is_local_variable(global))
            return true;
    return false;
}

// What a kernel does to global memory.
typedef struct writes {
    list all;
    bool has_atomics;     // a launch proves nothing about the bytes that they reach
    bool has_only_global; // there is no other memory, and nothing to pun a type across
} writes;

// Returns false if memory may change in a way that cannot be listed.
static bool add_writes(const compilation *compile, LLVMValueRef next, writes *found) {
    found->has_only_global &=
        !LLVMIsAAllocaInst(next) && (compile->result.traits.is_openmp || !is_exchange(next));
    if (is_team_work(compile, next) || is_exchange(next) || ir_is_hint(next) ||
        ir_calls(next, "llvm.lifetime."))
        return true;
    bool is_update =
        LLVMIsAAtomicRMWInst(next) && LLVMGetOrdering(next) == LLVMAtomicOrderingMonotonic;
    if (!is_update && LLVMIsAtomic(next))
        return false;
    if (ir_is_load_or_store(next) && LLVMGetVolatile(next) && !is_on_chip(ir_address_of(next)))
        return false;
    if (!is_update && !LLVMIsAStoreInst(next) && !LLVMIsAMemIntrinsic(next))
        return !LLVMIsACallInst(next) || !may_write(next);
    if (!is_on_chip(ir_address_of(next)) && !is_from_header(compile->entry, ir_address_of(next))) {
        list_add(&found->all, next);
        found->has_atomics |= is_update;
    }
    return true;
}

static bool is_never_stored(const ir *code, LLVMValueRef load, const list *stored_types) {
    LLVMValueRef type = access_type(code, load);
    each_item(LLVMValueRef, stored, stored_types)
        if (may_alias(type, stored))
            return false;
    return true;
}

// Returns the offsets of the arguments through which nothing is stored, and which alias no argument
// that is written. Each is listed once.
static worklist find_read_only_arguments(const compilation *compile, const writes *found) {
    SCOPED(map) written = {0};
    worklist offsets = {0};
    each_item(LLVMValueRef, store, &found->all)
        if (!trace_to_arguments(compile->entry, ir_address_of(store), &written))
            return offsets;
    each_item(const void *, offset, &compile->restricted)
        if (!map_get(&written, offset))
            worklist_add(&offsets, offset);
    size_t separate_written = 0;
    each_item(const void *, offset, &compile->separate)
        separate_written += map_get(&written, offset) != NULL;
    each_item(const void *, offset, &compile->separate)
        if (!found->has_atomics && separate_written == written.count && !map_get(&written, offset))
            worklist_add(&offsets, offset);
    return offsets;
}

static bool is_through(const compilation *compile, LLVMValueRef load, const list *arguments) {
    SCOPED(map) offsets = {0};
    size_t found = 0;
    if (arguments->count && trace_to_arguments(compile->entry, LLVMGetOperand(load, 0), &offsets))
        each_item(const void *, offset, arguments)
            found += map_get(&offsets, offset) != NULL;
    return found > 0 && found == offsets.count;
}

// Types say nothing of the stores that are not listed: to local memory, and of reductions.
static bool list_stored_types(const compilation *compile, const writes *found, worklist *types) {
    each_item(LLVMValueRef, store, &found->all) {
        LLVMValueRef type = LLVMIsAStoreInst(store) ? access_type(&compile->code, store) : NULL;
        if (!type)
            return false;
        worklist_add(types, type);
    }
    return found->has_only_global && !compile->result.traits.reduction_bytes;
}

static void mark_loads(const compilation *compile, const writes *found) {
    const ir *code = &compile->code;
    SCOPED(worklist) types = {0}, read_only = find_read_only_arguments(compile, found);
    bool has_types = list_stored_types(compile, found, &types);
    each_instruction(load, compile->entry) {
        if (!LLVMIsALoadInst(load) || !((has_types && is_never_stored(code, load, &types.items)) ||
                                        is_through(compile, load, &read_only.items)))
            continue;
        LLVMValueRef pointer = LLVMGetOperand(load, 0);
        if (ir_space_of(pointer) <= GLOBAL_ADDRESS_SPACE && is_loaded_pointer(pointer)) {
            ir_before(code, load);
            LLVMSetOperand(load, 0, ir_to_space(code, pointer, GLOBAL_ADDRESS_SPACE));
            ir_set_node(code, load, "invariant.load", NULL, 0);
        }
    }
}

// The table holds flat pointers, which LLVM would use with the slower generic instructions.
static void place_variables_in_global_memory(const ir *code) {
    LLVMValueRef table = LLVMGetNamedGlobal(code->module, VARIABLE_TABLE);
    each_in_module(load, code->module) {
        if (!table || !LLVMIsALoadInst(load) || ir_strip_offsets(ir_address_of(load)) != table)
            continue;
        ir_before(code, LLVMGetNextInstruction(load));
        LLVMValueRef global = ir_to_space(code, load, GLOBAL_ADDRESS_SPACE);
        LLVMReplaceAllUsesWith(load, ir_to_space(code, global, 0));
        LLVMSetOperand(global, 0, load);
    }
}

void mark_read_only_loads(compilation *compile) {
    place_variables_in_global_memory(&compile->code);
    writes found = {.has_only_global = !has_local_variables(&compile->code)};
    bool is_known = true;
    each_instruction(next, compile->entry)
        is_known = is_known && add_writes(compile, next, &found);
    if (is_known)
        mark_loads(compile, &found);
    list_free(&found.all);
}
