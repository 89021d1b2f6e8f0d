// Corrects the variables of a `do concurrent`, which flang 22.1 turns into a target region.
//
// Flang passes each scalar by value, and lets all threads of a team share that copy. So a `reduce`
// and any other assignment are lost, and a temporary without `local` is a race. Here a scalar that
// the loop assigns is mapped, and each thread has its own copy, which it stores if it has changed.
// So does a small array of temporaries. Where that would not do, one thread runs the whole loop.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BOUND_ITEMS = 3, MAX_COPIED_WORDS = 128 };

unsigned long line_of_item(const map_items *items, unsigned index) {
    const char *text = item_name(items, index);
    for (int i = 0; i < 2 && text; i++)
        text = (text = strchr(text, ';')) ? text + 1 : NULL;
    return text ? strtoul(text, NULL, 10) : 0;
}

// The first items are the bounds and the step, which are declared on the construct's own line.
bool is_concurrent(LLVMValueRef kernel, const map_items *items) {
    unsigned long line = line_of_region(kernel);
    for (unsigned i = 0; i < BOUND_ITEMS; i++)
        if (!(item_type(items->types, i) & MAP_LITERAL) || line_of_item(items, i) != line ||
            item_size(items->types, i) != sizeof(uint64_t))
            return false;
    return true;
}

typedef struct usage {
    bool is_assigned, is_reduced;
} usage;

// A procedure of another file may assign any of its arguments.
static void note_uses(LLVMValueRef pointer, map *seen, usage *found) {
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef next = LLVMIsAGetElementPtrInst(user) ? user : parameter_of_use(use);
        if (next && map_add(seen, next))
            note_uses(next, seen, found);
        if (next || LLVMIsALoadInst(user) || ir_calls(user, "llvm.lifetime") ||
            (LLVMIsAMemCpyInst(user) && ir_address_of(user) != pointer))
            continue;
        found->is_assigned = true;
        found->is_reduced |= is_in_block_named(user, "reduce.switch");
    }
}

static LLVMValueRef access_original(const ir *code, LLVMValueRef access) {
    uint64_t bytes = ir_size_of(code, ir_accessed_type(access));
    if (bytes <= sizeof(uint64_t) && 8 * bytes == LLVMGetIntTypeWidth(ir_accessed_type(access))) {
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
        LLVMSetAlignment(access, (unsigned)bytes);
    }
    return access;
}

static LLVMValueRef end_of_loop(LLVMValueRef region) {
    each_instruction(next, region)
        if (ir_calls(next, MARK_OMP_LOOP_END))
            return next;
    return NULL;
}

// The builder ends where the copy can be initialized.
static LLVMValueRef replace_by_copy(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy =
        ir_entry_alloca(code, LLVMGetParamParent(original), type, sizeof(long double));
    LLVMReplaceAllUsesWith(original, copy);
    place_before(code, LLVMGetNextInstruction(copy));
    return copy;
}

static void copy_word(const ir *code, LLVMValueRef original, LLVMValueRef copy, LLVMTypeRef type,
                      uint64_t offset, LLVMValueRef end) {
    place_before(code, LLVMGetNextInstruction(copy));
    LLVMValueRef own = ir_at(code, copy, offset), shared = ir_at(code, original, offset);
    LLVMValueRef first = access_original(code, ir_load(code, type, shared, 1));
    LLVMBuildStore(code->builder, first, own);
    place_before(code, end);
    LLVMValueRef last = LLVMBuildLoad2(code->builder, type, own, "");
    LLVMValueRef has_changed = ir_compare(code, LLVMIntNE, first, last);
    LLVMValueRef store = LLVMBuildStore(code->builder, last, shared);
    LLVMSetAlignment(store, 1);
    ir_make_conditional(code, has_changed, access_original(code, store), end);
}

static void give_copy_to_each_thread(const ir *code, LLVMValueRef original, uint64_t bytes,
                                     uint64_t word_bytes) {
    LLVMTypeRef word = ir_integer(code, 8 * word_bytes);
    LLVMValueRef copy = replace_by_copy(code, original, LLVMArrayType2(word, bytes / word_bytes)),
                 end = end_of_loop(LLVMGetParamParent(original));
    for (uint64_t offset = 0; offset < bytes; offset += word_bytes)
        copy_word(code, original, copy, word, offset, end);
}

// The lowest bit of the result is a size of words that no store covers in part. It is 0 for an
// optional argument, whose address the loop tests.
static uint64_t store_boundaries(const ir *code, LLVMValueRef pointer) {
    uint64_t bits = sizeof(uint64_t);
    each_user(user, pointer) {
        uint64_t own = LLVMIsAGetElementPtrInst(user) ? store_boundaries(code, user)
                       : LLVMIsAStoreInst(user) && ir_address_of(user) == pointer
                           ? LLVMGetAlignment(user) | ir_size_of(code, ir_accessed_type(user))
                       : LLVMIsALoadInst(user) ? sizeof(uint64_t)
                                               : !LLVMIsAPtrToIntInst(user);
        if (!own)
            return 0;
        bits |= own;
    }
    return bits;
}

// Whether the value only has terms added to it, and is then stored in the variable.
static bool is_added_to(LLVMValueRef value, LLVMValueRef variable) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    if (!use || LLVMGetNextUse(use))
        return false;
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user))
        return ir_address_of(user) == variable;
    bool subtracts = ir_has_opcode(user, LLVMSub) || ir_has_opcode(user, LLVMFSub);
    return (ir_has_opcode(user, LLVMAdd) || ir_has_opcode(user, LLVMFAdd) ||
            (subtracts && LLVMGetOperand(user, 0) == value)) &&
           is_added_to(user, variable);
}

// Returns the type of a variable that is only added to, or NULL.
static LLVMTypeRef type_of_sum(LLVMValueRef variable) {
    int unmatched = 0;
    each_user(user, variable) {
        if (LLVMIsALoadInst(user) ? !is_added_to(user, variable) : !LLVMIsAStoreInst(user))
            return NULL;
        unmatched += LLVMIsALoadInst(user) ? 1 : -1;
    }
    return unmatched ? NULL : ir_accessed_type(LLVMGetUser(LLVMGetFirstUse(variable)));
}

// Without `reduce` a sum breaks the standard, but programs rely on nvfortran, which infers it.
static void add_up(const ir *code, LLVMValueRef original, LLVMTypeRef type) {
    LLVMValueRef copy = replace_by_copy(code, original, type);
    LLVMBuildStore(code->builder, LLVMConstNull(type), copy);
    place_before(code, end_of_loop(LLVMGetParamParent(original)));
    LLVMBuildAtomicRMW(
        code->builder, ir_is_fp(type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd, original,
        LLVMBuildLoad2(code->builder, type, copy, ""), LLVMAtomicOrderingMonotonic, false);
}

// Returns the parameter through which a kernel's parallel region gets a variable, or NULL.
static LLVMValueRef parameter_in_region(LLVMValueRef parameter, uint64_t type) {
    LLVMValueRef variable = type & MAP_LITERAL ? slot_of(parameter) : parameter;
    if (variable)
        each_use(use, variable)
            if (ir_calls(LLVMGetUser(use), MARK_OMP_PARALLEL))
                return parameter_of_use(use);
    return NULL;
}

typedef struct loop_variable {
    ir *code, *host;
    const map_items *items;
    unsigned index;
    LLVMValueRef parameter;       // of the kernel
    LLVMValueRef shared, inlined; // of the region, and of its copy with procedures inlined
} loop_variable;

static const char *describe(const loop_variable *own, bool is_carried) {
    const char *name = item_name(own->items, own->index);
    return arena_printf(&own->code->memory, "the 'do concurrent' on line %lu reads '%.*s'%s",
                        line_of_item(own->items, 0), (int)strcspn(name, ";"), name,
                        is_carried ? " before it assigns it"
                                   : ", and assigns the same elements of it in several iterations");
}

static void run_on_one_thread(const loop_variable *own, bool is_carried) {
    fprintf(stderr, "ferry: warning: %s, so one thread runs the loop\n  Name it in %s.\n",
            describe(own, is_carried), is_carried ? "'reduce' or 'local_init'" : "'local'");
    LLVMValueRef arguments = LLVMGetOperand(own->items->launch, LAUNCH_ARGUMENTS);
    const size_t fields[] = {offsetof(kernel_arguments, teams),
                             offsetof(kernel_arguments, thread_limit)};
    ir_before(own->host, own->items->launch);
    for (size_t i = 0; i < LENGTH(fields); i++)
        ir_store(own->host, ir_i32(own->host, 1), ir_at(own->host, arguments, fields[i]),
                 sizeof(int32_t));
}

static void fix_scalar(const loop_variable *own) {
    usage found = {0};
    SCOPED(map) seen = {0};
    note_uses(own->shared, &seen, &found);
    if (!found.is_assigned && !is_truncated(own->host, own->items, own->index))
        return;
    pass_by_reference(own->parameter, own->host, own->items, own->index,
                      MAP_ALWAYS | MAP_TO | (found.is_assigned ? MAP_FROM : 0));
    if (!found.is_assigned || found.is_reduced)
        return;
    uint64_t bytes = item_size(own->items->types, own->index);
    if (type_of_sum(own->shared))
        add_up(own->code, own->shared, type_of_sum(own->shared));
    else if (own->inlined && sharing_of(own->code, own->inlined) == SHARING_CARRIED)
        run_on_one_thread(own, true);
    else
        give_copy_to_each_thread(own->code, own->shared, bytes, bytes);
}

static bool privatize_array(const loop_variable *own) {
    uint64_t bytes = item_size(own->items->types, own->index),
             bits = store_boundaries(own->code, own->inlined),
             word_bytes = (bits | bytes) & -(bits | bytes);
    if (!bits || !bytes || bytes / word_bytes > MAX_COPIED_WORDS)
        return false;
    give_copy_to_each_thread(own->code, own->shared, bytes, word_bytes);
    return true;
}

static void fix_array(const loop_variable *own) {
    sharing found = sharing_of(own->code, own->inlined);
    if (found == SHARING_SAFE && calls_other_file(LLVMGetParamParent(own->inlined)))
        examine_when_linked(
            own->code, own->shared,
            arena_printf(&own->code->memory, "%s\n  Name it in 'local'.", describe(own, false)));
    if (found > SHARING_SCRATCH || (found == SHARING_SCRATCH && !privatize_array(own)))
        run_on_one_thread(own, found == SHARING_CARRIED);
}

void fix_concurrent_variables(ir *code, LLVMValueRef kernel, LLVMModuleRef inlined, ir *host,
                              const map_items *items) {
    LLVMValueRef twin = LLVMGetNamedFunction(inlined, ir_name(kernel));
    for (unsigned i = 0, count = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        if (!(type & MAP_PARAMETER))
            continue;
        LLVMValueRef parameter = LLVMGetParam(kernel, ++count);
        loop_variable own = {code,
                             host,
                             items,
                             i,
                             parameter,
                             parameter_in_region(parameter, type),
                             parameter_in_region(LLVMGetParam(twin, count), type)};
        if (own.shared && type & MAP_LITERAL)
            fix_scalar(&own);
        else if (own.shared && own.inlined)
            fix_array(&own);
    }
}

// The loop has no `map` clause, so its arrays need no copies where the device reaches them.
void allow_use_in_place(ir *host, const map_items *items) {
    for (unsigned i = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        if (type & (MAP_PARAMETER | MAP_POINTER_AND_OBJECT) &&
            !(type & (MAP_LITERAL | MAP_PRIVATE | MAP_ALWAYS)))
            add_item_flag(host, items->types, i, MAP_IN_PLACE);
    }
}
