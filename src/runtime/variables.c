// Gives each program's device variables their one place on a device, in its state image.
#include "runtime/images.h"
#include "runtime/kernels.h"
#include "runtime/launch.h"
#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct placed_variable {
    const char *symbol;
    void *address;
} placed_variable;

typedef struct program_state {
    obtained_image compiled; // holds the symbols
    variant loaded;
    placed_variable *variables; // sorted by symbol
} program_state;

static int compare_symbols(const void *a, const void *b) {
    return strcmp(((const placed_variable *)a)->symbol, ((const placed_variable *)b)->symbol);
}

// Runs the state image's entry, which reports the addresses and runs the constructors.
static ferry_status initialize(program_state *state, ferry_queue *queue, void **addresses) {
    launch_block block = {.header = {.size = {1, 1, 1}, .groups = {1, 1, 1}}};
    block.pointers[0] = (void *)addresses;
    TRY(launch_groups(queue, &state->loaded, &block, state->loaded.wanted.group.size, 0));
    TRY(queue_finish(queue));
    const image *compiled = &state->compiled.image;
    state->variables = calloc(larger(compiled->variable_count, 1), sizeof *state->variables);
    if (!state->variables)
        return out_of_host_memory();
    for (size_t i = 0; i < compiled->variable_count; i++)
        state->variables[i] = (placed_variable){compiled->variables[i], addresses[i]};
    qsort(state->variables, compiled->variable_count, sizeof *state->variables, compare_symbols);
    return FERRY_OK;
}

static ferry_status find_address(const program_state *state, const char *symbol, void **address) {
    const placed_variable *found =
        bsearch(&(placed_variable){symbol, NULL}, state->variables,
                state->compiled.image.variable_count, sizeof *found, compare_symbols);
    if (!found)
        return fail(FERRY_ERROR_COMPILE, "the device variable '%s' has no definition", symbol);
    *address = found->address;
    return FERRY_OK;
}

static ferry_status copy_from_host(const program *owner, const program_state *state,
                                   ferry_queue *queue) {
    for (const program_unit *entry = owner->units; entry; entry = entry->next) {
        for (size_t i = 0; i < entry->code.variable_count; i++) {
            if (entry->code.variables[i].kind != VARIABLE_COPIED)
                continue;
            void *address;
            TRY(find_address(state, entry->code.variables[i].symbol, &address));
            TRY(queue->back_end->copy(queue->stream, address, entry->variables[i].address,
                                      entry->variables[i].size));
        }
    }
    return queue_finish(queue);
}

static ferry_status run_state_image(const program *owner, program_state *state) {
    device *target = state->loaded.device;
    ferry_queue *queue;
    TRY(queue_create(target, &queue));
    void *addresses;
    ferry_status status = memory_allocate(
        target, MEMORY_PINNED, state->compiled.image.variable_count * sizeof(void *), &addresses);
    if (status == FERRY_OK) {
        status = initialize(state, queue, (void **)addresses);
        memory_free(target, addresses);
    }
    if (status == FERRY_OK)
        status = copy_from_host(owner, state, queue);
    queue_destroy(queue);
    return status;
}

static void free_state(program_state *state) {
    if (state && state->loaded.module)
        state->loaded.device->back_end->unload(state->loaded.device, state->loaded.module);
    if (state) {
        images_free(&state->compiled);
        free(state->variables);
    }
    free(state);
}

static ferry_status create_state(program *owner, device *target) {
    static const kernel initializer = {.argument_bytes = sizeof(void *),
                                       .name = "the initialization of device variables"};
    request job = {.known.group = {{1, 1, 1}, 1}};
    program_state *state = calloc(1, sizeof *state);
    ferry_status status =
        state && symbols_select_state(&owner->symbols, &job)
            ? images_obtain_general(target, job, initializer.name, owner, &state->compiled)
            : out_of_host_memory();
    free(job.modules);
    if (status == FERRY_OK) {
        const image *compiled = &state->compiled.image;
        state->loaded =
            (variant){NULL, &initializer, target, job.known, compiled->traits, NULL, NULL};
        status = target->back_end->load(target, compiled, NULL, &state->loaded.module);
    }
    if (status == FERRY_OK)
        status = run_state_image(owner, state);
    if (status == FERRY_OK)
        owner->states[target->index] = state;
    else
        free_state(state);
    return status;
}

ferry_status variables_address(program *owner, device *target, const char *symbol, void **address) {
    if (!owner->states[target->index])
        TRY(create_state(owner, target));
    return find_address(owner->states[target->index], symbol, address);
}

void variables_unload(program *closed) {
    for (size_t i = 0; i < MAX_DEVICES; i++)
        free_state(closed->states[i]);
}

// Visits the variable at `only` on the host or, if that is NULL, all the mapped ones.
static ferry_status visit_unit(program *owner, const program_unit *entry, device *target,
                               const void *only, variable_visitor *visit, void *context) {
    for (size_t i = 0; i < entry->code.variable_count; i++) {
        const unit_variable *variable = &entry->code.variables[i];
        if (only ? entry->variables[i].address != only : variable->kind != VARIABLE_MAPPED)
            continue;
        void *address;
        TRY(variables_address(owner, target, variable->symbol, &address));
        TRY(visit(context, entry->variables[i], address));
    }
    return FERRY_OK;
}

static ferry_status visit_all(device *target, const void *only, variable_visitor *visit,
                              void *context) {
    program *owner = NULL;
    lock(LOCK_KERNELS);
    ferry_status status = programs_next(&owner);
    while (status == FERRY_OK && owner) {
        for (const program_unit *entry = owner->units; entry && status == FERRY_OK;
             entry = entry->next)
            status = visit_unit(owner, entry, target, only, visit, context);
        if (status == FERRY_OK)
            status = programs_next(&owner);
    }
    unlock(LOCK_KERNELS);
    return status;
}

ferry_status variables_visit_mapped(device *target, variable_visitor *visit, void *context) {
    return visit_all(target, NULL, visit, context);
}

ferry_status variables_are_shared(bool *are_shared) {
    program *owner = NULL;
    ferry_status status;
    *are_shared = false;
    lock(LOCK_KERNELS);
    while ((status = programs_next(&owner)) == FERRY_OK && owner)
        for (const program_unit *entry = owner->units; entry; entry = entry->next)
            *are_shared |= entry->code.wants_shared_memory;
    unlock(LOCK_KERNELS);
    return status;
}

static ferry_status note_address(void *result, host_variable on_host, void *on_device) {
    (void)on_host;
    *(void **)result = on_device;
    return FERRY_OK;
}

ferry_status variables_find(device *target, const void *on_host, void **on_device) {
    *on_device = NULL;
    if (on_host)
        TRY(visit_all(target, on_host, note_address, (void *)on_device));
    return *on_device
               ? FERRY_OK
               : fail(FERRY_ERROR_ARGUMENT,
                      "%p is not the start of a variable that is marked FERRY_GLOBAL", on_host);
}
