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

enum { BOUND_ITEMS = 3 };

unsigned long line_of_item(const map_items *items, unsigned index) {
    const char *text = item_name(items, index);
    for (int i = 0; i < 2 && text; i++)
        text = (text = strchr(text, ';')) ? text + 1 : NULL;
    return text ? strtoul(text, NULL, 10) : 0;
}

// The first items are the bounds and the steps, which are declared on the construct's own line.
static unsigned count_bounds(LLVMValueRef kernel, const map_items *items) {
    unsigned count = 0;
    while (item_type(items->types, count) & MAP_LITERAL &&
           line_of_item(items, count) == line_of_region(kernel) &&
           item_size(items->types, count) == sizeof(uint64_t))
        count++;
    return count;
}

bool is_concurrent(LLVMValueRef kernel, const map_items *items) {
    return count_bounds(kernel, items) >= BOUND_ITEMS;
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

// That copy runs where offloading is disabled, and its threads would share the variable.
static void serialize_host_copy(const loop_variable *own) {
    const char *name =
        arena_printf(&own->host->memory, "%s..", ir_name(LLVMGetParamParent(own->parameter)));
    each_call(fork, own->host, HOST_FORK)
        if (starts_with(ir_name(ir_function_of(fork)), name))
            fork_one_thread(own->host, fork);
}

// Flang passes even a constant step as a variable, which would hide which index is contiguous.
static void fold_step(const loop_variable *own) {
    LLVMValueRef value = load_of_item(own->host, own->items, own->index),
                 store = value ? store_to(own->host, ir_address_of(value), 0) : NULL,
                 step = store && LLVMIsAAllocaInst(ir_address_of(store))
                            ? LLVMIsAConstantInt(LLVMGetOperand(store, 0))
                            : NULL;
    LLVMValueRef bits = user_with_opcode(own->parameter, LLVMPtrToInt),
                 shared = bits ? parameter_in_region(bits, MAP_LITERAL) : NULL;
    if (!step || !shared)
        return;
    each_user(load, shared)
        if (LLVMIsALoadInst(load) && ir_width(load) == ir_width(step))
            ir_replace(load, ir_const_int(load, LLVMConstIntGetZExtValue(step)));
}

static void fix_scalar(const loop_variable *own) {
    usage found = usage_of(own->shared);
    if (!found.is_assigned && !found.is_optional &&
        !is_truncated(own->host, own->items, own->index)) {
        skip_absent_value(own->host, own->items, own->index);
        return;
    }
    pass_by_reference(own->parameter, own->host, own->items, own->index,
                      (found.is_optional ? MAP_IMPLICIT : MAP_ALWAYS) | MAP_TO |
                          (found.is_assigned ? MAP_FROM : 0));
    if (!found.is_assigned || found.is_reduced)
        return;
    serialize_host_copy(own);
    if (!privatize_scalar(own->code, own->shared, own->inlined,
                          item_size(own->items->types, own->index)))
        run_on_one_thread(own, true);
}

static void fix_array(const loop_variable *own) {
    sharing found = sharing_of(own->code, LLVMGetParamParent(own->inlined), own->inlined);
    if (found == SHARING_SAFE && calls_other_file(LLVMGetParamParent(own->inlined)))
        examine_when_linked(
            own->code, own->shared,
            arena_printf(&own->code->memory, "%s\n  Name it in 'local'.", describe(own, false)));
    if (found < SHARING_SCRATCH)
        return;
    serialize_host_copy(own);
    if (found != SHARING_SCRATCH || !privatize_array(own->code, own->shared, own->inlined,
                                                     item_size(own->items->types, own->index)))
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
        if (i % BOUND_ITEMS == BOUND_ITEMS - 1 && i < count_bounds(kernel, items))
            fold_step(&own);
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
