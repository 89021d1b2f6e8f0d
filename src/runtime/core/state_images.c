// A program's state image, loaded on one device: it holds the program's device variables, and runs
// their constructors.
//
// The dynamic loader may bind several programs to one host variable. The first state that has it
// then exports its copy, and lives as long as the host variable. Later states import it.
//
// A variable whose name has a scope is another program's, and always comes from that one's state.
#include "runtime/core/variables.h"

#include "format/names.h"
#include "runtime/base/keyed_locks.h"
#include "runtime/core/launch.h"
#include "runtime/core/memory.h"
#include "runtime/devices/common/driver_calls.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct program_state program_state;

typedef struct placed_variable {
    const char *symbol;
    size_t index;          // in the image
    host_variable on_host; // zeros, unless other programs could have it too
    void *address;
    bool is_shared;            // it lies in shared memory, and not in the image
    program_state *definer;    // owns its memory: this state, or one that this has a reference to
    const program *host_owner; // if exported: the result of programs_owner_of()
    struct placed_variable *next_export;
} placed_variable;

struct program_state {
    jit_image *compiled; // holds the symbols
    variant *loaded;
    placed_variable *variables; // sorted by symbol
    size_t count;
    _Atomic size_t references; // one for its program, each export and each import
    program_state *pristine;   // a second copy of the image, once the variables have been restored
};

static int compare_symbols(const void *a, const void *b) {
    return strcmp(((const placed_variable *)a)->symbol, ((const placed_variable *)b)->symbol);
}

static int compare_host_variables(const void *left, const void *right) {
    host_variable a = ((const placed_variable *)left)->on_host,
                  b = ((const placed_variable *)right)->on_host;
    if (a.address != b.address)
        return (uintptr_t)a.address < (uintptr_t)b.address ? -1 : 1;
    return (a.size > b.size) - (a.size < b.size);
}

static placed_variable *find_symbol(const program_state *state, const char *symbol) {
    return bsearch(&(placed_variable){.symbol = symbol}, state->variables, state->count,
                   sizeof *state->variables, compare_symbols);
}

static ferry_status state_find(const program_state *state, const char *symbol, void **address) {
    const placed_variable *found = find_symbol(state, symbol);
    if (!found)
        return fail(FERRY_ERROR_COMPILE, "the device variable '%s' has no definition", symbol);
    *address = found->address;
    return FERRY_OK;
}

static ferry_status list_variables(const program *owner, program_state *state) {
    const image *compiled = &state->compiled->image;
    state->variables = calloc(larger(compiled->variable_count, 1), sizeof *state->variables);
    if (!state->variables)
        return out_of_host_memory();
    state->count = compiled->variable_count;
    for (size_t i = 0; i < state->count; i++)
        state->variables[i] = (placed_variable){compiled->variables[i], i, .definer = state};
    qsort(state->variables, state->count, sizeof *state->variables, compare_symbols);
    for (const program_unit *entry = owner->units; entry; entry = entry->next) {
        for (size_t i = 0; i < entry->code.variable_count; i++) {
            placed_variable *own = find_symbol(state, entry->code.variables[i].symbol);
            if (own && entry->code.variables[i].kind != VARIABLE_COPIED)
                own->on_host = entry->variables[i];
            if (own)
                own->is_shared = entry->code.variables[i].kind == VARIABLE_SHARED;
        }
    }
    return FERRY_OK;
}

// A closed program's export is ignored, since a new shared object may be loaded at its address.
static const placed_variable *find_export(const device *target, const placed_variable *own) {
    placed_variable **found =
        (placed_variable **)tfind(own, &target->export_tree, compare_host_variables);
    return found && !((*found)->host_owner && (*found)->host_owner->is_closed) ? *found : NULL;
}

static void import_variables(const device *target, program_state *state) {
    lock(LOCK_KERNELS);
    for (placed_variable *own = state->variables; own < state->variables + state->count; own++) {
        const placed_variable *exported = own->on_host.size ? find_export(target, own) : NULL;
        if (exported) {
            own->address = exported->address;
            own->definer = exported->definer;
            own->definer->references++;
        }
    }
    unlock(LOCK_KERNELS);
}

static const placed_variable *find_on_other_device(const program *owner, const char *symbol) {
    for (unsigned i = 0; i < MAX_DEVICES; i++)
        if (owner->states[i])
            return find_symbol(owner->states[i], symbol);
    return NULL;
}

// The program's first state allocates a shared variable, and those of other devices import it.
static ferry_status place_shared(const program *owner, device *target, placed_variable *own) {
    const placed_variable *first = find_on_other_device(owner, own->symbol);
    if (!first) {
        TRY(memory_allocate(target, MEMORY_SHARED, own->on_host.size, &own->address));
        memcpy(own->address, own->on_host.address, own->on_host.size);
        return FERRY_OK;
    }
    const device *home = memory_locate(first->address).owner;
    if (home && home->back_end != target->back_end)
        return fail(FERRY_ERROR_ARGUMENT,
                    "the managed variable '%s' lies in memory of %s, which %s cannot reach",
                    own->symbol, home->id, target->id);
    own->address = first->address;
    own->definer = first->definer;
    own->definer->references++;
    return FERRY_OK;
}

static ferry_status export_variables(const program *owner, device *target, program_state *state) {
    bool has_memory = true;
    lock(LOCK_KERNELS);
    for (placed_variable *own = state->variables; own < state->variables + state->count; own++) {
        if (!own->on_host.size || own->definer != state || find_export(target, own))
            continue;
        placed_variable **place =
            (placed_variable **)tsearch(own, &target->export_tree, compare_host_variables);
        has_memory &= place != NULL;
        if (place)
            *place = own;
        own->host_owner = programs_owner_of(own->on_host.address, owner);
        LIST_PUSH(target->exports, own, next_export);
        state->references++;
    }
    unlock(LOCK_KERNELS);
    return has_memory ? FERRY_OK : out_of_host_memory();
}

// A state is unloaded once no other state imports from it.
static void state_release(program_state *state) {
    if (!state || --state->references)
        return;
    state_release(state->pristine);
    variant_unload(state->loaded);
    for (size_t i = 0; i < state->count; i++) {
        const placed_variable *own = &state->variables[i];
        if (own->definer != state)
            state_release(own->definer);
        else if (own->is_shared && own->address)
            memory_free(memory_locate(own->address).owner, own->address);
    }
    jit_release(state->compiled);
    free(state->variables);
    free(state);
}

// Removes the exports of the host variables that were unmapped with a closed program.
static void withdraw_exports(const program *closed, device *target) {
    placed_variable *ended = NULL;
    lock(LOCK_KERNELS);
    for (placed_variable **link = &target->exports, *exported; (exported = *link);) {
        if (exported->host_owner != closed) {
            link = &exported->next_export;
            continue;
        }
        void **found = (void **)tfind(exported, &target->export_tree, compare_host_variables);
        if (found && *found == exported)
            tdelete(exported, &target->export_tree, compare_host_variables);
        *link = exported->next_export;
        LIST_PUSH(ended, exported, next_export);
    }
    unlock(LOCK_KERNELS);
    while (ended)
        state_release(LIST_POP(ended, next_export)->definer);
}

// The image's entry takes the addresses of what is imported, fills in the others, and runs the
// constructors.
static ferry_status initialize(program_state *state, ferry_queue *queue, void **addresses) {
    for (size_t i = 0; i < state->count; i++)
        addresses[state->variables[i].index] = state->variables[i].address;
    argument_buffer block = {.header = {.size = {1, 1, 1}, .groups = {1, 1, 1}}};
    block.pointers[0] = (void *)addresses;
    TRY(launch_groups(queue, state->loaded, &block, state->loaded->wanted.group.size, 0));
    TRY(queue_finish(queue));
    for (size_t i = 0; i < state->count; i++)
        state->variables[i].address = addresses[state->variables[i].index];
    return FERRY_OK;
}

static ferry_status copy_from_host(const program *owner, const program_state *state,
                                   ferry_queue *queue) {
    for (const program_unit *entry = owner->units; entry; entry = entry->next) {
        for (size_t i = 0; i < entry->code.variable_count; i++) {
            if (entry->code.variables[i].kind != VARIABLE_COPIED)
                continue;
            void *address;
            TRY(state_find(state, entry->code.variables[i].symbol, &address));
            TRY(DRIVER_CALL(queue->device, copy, queue->stream, address,
                            entry->variables[i].address, entry->variables[i].size));
        }
    }
    return queue_finish(queue);
}

static ferry_status run_image(const program *owner, device *target, program_state *state) {
    ferry_queue *queue;
    TRY(queue_open(target, NULL, &queue));
    void *addresses;
    ferry_status status =
        memory_allocate(target, MEMORY_PINNED, state->count * sizeof(void *), &addresses);
    if (status == FERRY_OK) {
        status = initialize(state, queue, (void **)addresses);
        memory_free(target, addresses);
    }
    if (status == FERRY_OK)
        status = copy_from_host(owner, state, queue);
    queue_destroy(queue);
    return status;
}

// This runs for one program at a time on a device, so that each finds the others' exports.
static ferry_status fill_state(program *owner, device *target, program_state *state) {
    TRY(variant_load(&(variant){&owner->state_entry, target, .wanted = state->compiled->known},
                     state->compiled, &state->loaded));
    import_variables(target, state);
    for (placed_variable *own = state->variables; own < state->variables + state->count; own++)
        if (own->is_shared && !own->address)
            TRY(place_shared(owner, target, own));
    TRY(run_image(owner, target, state));
    return export_variables(owner, target, state);
}

// The states that this thread is creating, each of which waits for the next.
typedef struct creation {
    const program *owner;
    const struct creation *outer;
} creation;

typedef struct location {
    program_state *state;
    void *address;
} location;

static ferry_status locate(program *user, device *target, const char *symbol, const creation *outer,
                           location *found);

static ferry_status borrow_variables(program *owner, device *target, program_state *state,
                                     const creation *outer) {
    TRY(list_variables(owner, state));
    for (placed_variable *own = state->variables; own < state->variables + state->count; own++) {
        if (!strstr(own->symbol, SCOPE_SUFFIX))
            continue;
        location found;
        TRY(locate(owner, target, own->symbol, &(creation){owner, outer}, &found));
        own->address = found.address;
        own->definer = found.state;
        own->definer->references++;
    }
    return FERRY_OK;
}

static bool has_shared_variables(const program_state *state) {
    for (size_t i = 0; i < state->count; i++)
        if (state->variables[i].is_shared)
            return true;
    return false;
}

// The image is compiled outside the keyed lock, so that other programs do not wait for that.
// A program with shared variables fills one device's state at a time, so that it allocates them
// once.
static ferry_status state_create(program *owner, device *target, const creation *outer) {
    program_state *state = calloc(1, sizeof *state), *none = NULL;
    if (!state)
        return out_of_host_memory();
    state->references = 1;
    ferry_status status =
        jit_obtain(&owner->state_entry, target, (jit_options){0}, &state->compiled);
    if (status == FERRY_OK)
        status = borrow_variables(owner, target, state, outer);
    keyed_lock key = {.subject = &target->exports}, first = {.subject = &owner->states};
    bool shares = has_shared_variables(state);
    if (shares)
        keyed_lock_take(&first);
    keyed_lock_take(&key);
    bool is_needed = !owner->states[target->index];
    if (is_needed && status == FERRY_OK)
        status = fill_state(owner, target, state);
    if (!is_needed || status != FERRY_OK ||
        !atomic_compare_exchange_strong(&owner->states[target->index], &none, state))
        state_release(state);
    keyed_lock_release(&key);
    if (shares)
        keyed_lock_release(&first);
    return status; // NOLINT(clang-analyzer-unix.Malloc): its last reference frees it
}

static ferry_status locate_own(program *owner, device *target, const char *symbol,
                               const creation *outer, location *found) {
    for (const creation *waiting = outer; waiting; waiting = waiting->outer)
        if (waiting->owner == owner)
            return fail(FERRY_ERROR_COMPILE,
                        "the device variables of several shared objects need each other's to be "
                        "initialized first, among them '%s'\n"
                        "  Let initial values and constructors refer only one way.",
                        symbol);
    if (!owner->states[target->index])
        TRY(state_create(owner, target, outer));
    found->state = owner->states[target->index];
    return state_find(found->state, symbol, &found->address);
}

static ferry_status locate(program *user, device *target, const char *symbol, const creation *outer,
                           location *found) {
    const char *suffix = strstr(symbol, SCOPE_SUFFIX);
    if (!suffix)
        return locate_own(user, target, symbol, outer, found);
    program *owner = programs_in_scope(user, strtoull(suffix + strlen(SCOPE_SUFFIX), NULL, 10));
    if (owner && owner->is_closed)
        return fail(FERRY_ERROR_ARGUMENT, "a kernel uses a variable of a closed shared object");
    char *name = owner ? strndup(symbol, (size_t)(suffix - symbol)) : NULL;
    ferry_status status =
        name ? locate_own(owner, target, name, outer, found) : out_of_host_memory();
    free(name);
    return status;
}

ferry_status variables_address(program *owner, device *target, const char *symbol, void **address) {
    location found = {0};
    TRY(locate(owner, target, symbol, NULL, &found));
    *address = found.address;
    return FERRY_OK;
}

// Restoring initial values

// The first run tells where the copy's own variables lie. The second lends it the real ones, so
// that the pointers in its initial values lead to those.
static ferry_status fill_pristine(program *owner, device *target, program_state *copy) {
    const program_state *state = owner->states[target->index];
    TRY(jit_obtain(&owner->state_entry, target, (jit_options){0}, &copy->compiled));
    TRY(borrow_variables(owner, target, copy, NULL));
    for (size_t i = 0; i < copy->count; i++)
        copy->variables[i].is_shared = false;
    TRY(variant_load(&(variant){&owner->state_entry, target, .wanted = copy->compiled->known},
                     copy->compiled, &copy->loaded));
    TRY(run_image(owner, target, copy));
    program_state lent = {.loaded = copy->loaded, .count = state->count};
    size_t bytes = state->count * sizeof *state->variables;
    if (!(lent.variables = malloc(bytes)))
        return out_of_host_memory();
    memcpy(lent.variables, state->variables, bytes);
    ferry_status status = run_image(owner, target, &lent);
    free(lent.variables);
    return status;
}

static ferry_status make_pristine(program *owner, device *target, program_state *state) {
    program_state *copy = calloc(1, sizeof *copy);
    if (!copy)
        return out_of_host_memory();
    copy->references = 1;
    ferry_status status = fill_pristine(owner, target, copy);
    if (status == FERRY_OK)
        state->pristine = copy;
    else
        state_release(copy);
    return status; // NOLINT(clang-analyzer-unix.Malloc): its last reference frees it
}

// OpenMP's and SYCL's variables follow those languages' own rules.
static ferry_status restore_unit(program *owner, const program_unit *entry, void *context) {
    ferry_queue *queue = context;
    program_state *state = owner->states[queue->device->index];
    for (size_t i = 0; state && i < entry->code.variable_count; i++) {
        const unit_variable *variable = &entry->code.variables[i];
        const placed_variable *own = find_symbol(state, variable->symbol);
        if (!own || own->definer != state || variable->kind == VARIABLE_MAPPED ||
            variable->kind == VARIABLE_COPIED)
            continue;
        if (!state->pristine)
            TRY(make_pristine(owner, queue->device, state));
        TRY(queue_copy(queue, own->address, find_symbol(state->pristine, own->symbol)->address,
                       entry->variables[i].size));
    }
    return FERRY_OK;
}

ferry_status variables_restore(ferry_queue *queue) {
    TRY(programs_visit(restore_unit, queue));
    return queue_wait(queue);
}

void variables_unload(program *closed) {
    for (unsigned i = 0; i < MAX_DEVICES; i++) {
        withdraw_exports(closed, registry_device_at(i));
        state_release(closed->states[i]);
    }
}
