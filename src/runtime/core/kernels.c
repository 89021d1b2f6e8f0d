#include "runtime/core/kernels.h"

#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/preload.h"
#include "runtime/core/stand_ins.h"

#include <string.h>

// A program that keeps changing its group size gets one variant for all further sizes.
enum { MAX_SIZED_VARIANTS = 8 };

// OpenMP's single-thread mode ignores the group size that was asked for.
static bool fits(const variant *known, known_values wanted) {
    if (known->wanted.size_class < wanted.size_class)
        return false;
    wanted.size_class = known->wanted.size_class;
    return memcmp(&known->wanted, &wanted, sizeof wanted) == 0 ||
           (known->traits.is_openmp && known->traits.mode == MODE_SINGLE_THREAD &&
            known->wanted.group.limit > 1 && !known->wanted.has_auto_size &&
            !(known->wanted.separate & ~wanted.separate));
}

// Returns NULL if no variant is in use yet. It may then change `wanted` to allow any group size.
static const variant *find_variant(const kernel *source, const device *target, known_values *wanted,
                                   uint64_t items) {
    const known_values any_size = policy_for_any_group(wanted->loop);
    const variant *general = NULL;
    unsigned count = 0;
    for (const variant *known = source->variants; known; known = known->next) {
        if (known->device != target)
            continue;
        if (fits(known, *wanted) && (!known->is_stand_in || stand_in_accepts(known, items)))
            return known;
        if (known->is_stand_in)
            continue;
        if (memcmp(&known->wanted, &any_size, sizeof any_size) == 0)
            general = known;
        count++;
    }
    if (count < MAX_SIZED_VARIANTS || wanted->has_auto_size || wanted->keeps_loops)
        return NULL;
    *wanted = any_size;
    return general;
}

static bool may_use_variables(const symbol_table *symbols, const request *wanted) {
    for (size_t i = 0; i < symbols->stateful_count; i++)
        for (size_t j = 0; j < wanted->module_count; j++)
            if (wanted->modules[j].data == symbols->stateful[i]->bitcode.data)
                return true;
    return false;
}

// Loading a kernel that uses device variables needs the state image, so the two compile together.
static jit_image *prefetch_state(const variant_name *name, const jit_image *compiled) {
    const program *owner = name->source->program;
    return !jit_is_ready(compiled) && !owner->states[name->target->index] &&
                   may_use_variables(&owner->jit.symbols, &compiled->wanted)
               ? jit_order(&owner->state_entry, name->target, (jit_options){0}, 0)
               : NULL;
}

static jit_image *order_variant(const variant_name *name, jit_source source) {
    return jit_order(name->source, name->target, (jit_options){source, .known = name->known}, 0);
}

// The launch is reported only once its own compile is in the queue, ahead of all that follows.
static ferry_status load(const variant_name *name, const jit_image *compiled,
                         const variant **found) {
    jit_image *state = prefetch_state(name, compiled);
    if (!variants_stand_in(name))
        preload_note(name, name->known, true);
    variant *loaded;
    ferry_status status = variants_load(name, compiled, &loaded);
    jit_release(state);
    if (status == FERRY_OK)
        *found = variants_use(loaded);
    return status;
}

// A variant for a huge launch serves a smaller one too. But OpenMP's would round a reduction
// differently, which must not depend on what has been compiled by now.
static const variant *borrow_from_huge(const variant_name *name) {
    variant_name huge = *name;
    huge.known.size_class = LAUNCH_HUGE;
    if (name->target->target_info->is_simt || name->known.size_class == LAUNCH_HUGE ||
        !preload_is_on(name->target) || !autotune_may_vectorize())
        return NULL;
    jit_image *compiled = order_variant(&huge, FROM_CACHE);
    variant *loaded = compiled && compiled->status == FERRY_OK && !compiled->image.traits.is_openmp
                          ? variants_try(&huge, compiled)
                          : NULL;
    jit_release(compiled);
    return loaded ? variants_use(loaded) : NULL;
}

static ferry_status add_variant(const variant_name *name, uint64_t items, const variant **found) {
    variant *preloaded = variants_loaded(name);
    jit_image *compiled = preloaded ? NULL : order_variant(name, FROM_CACHE_OR_AOT);
    bool is_missing = compiled && compiled->status == FERRY_ERROR_SKIPPED;
    *found = preloaded ? variants_use(preloaded) : is_missing ? borrow_from_huge(name) : NULL;
    if (is_missing && !*found)
        *found = stand_in_create(name, compiled, items);
    if (*found) {
        preload_note(name, (*found)->wanted, false);
    } else if (is_missing) {
        jit_release(compiled);
        compiled = order_variant(name, FROM_CACHE_OR_COMPILER);
        *found = stand_in_await(name, compiled, items);
        if (*found)
            preload_note(name, (*found)->wanted, false);
    }
    ferry_status status = *found ? FERRY_OK : load(name, compiled, found);
    jit_release(compiled);
    return status;
}

static void clear_closed_programs(void) {
    for (program *closed; (closed = programs_take_closed(autotune_detach));) {
        preload_forget(closed);
        for (program_unit *entry = closed->units; entry; entry = entry->next)
            for (size_t i = 0; entry->kernels && i < entry->code.kernel_count; i++)
                variants_unload(&entry->kernels[i]);
        variables_unload(closed);
        program_free(closed);
    }
}

ferry_status kernels_find(kernel_handle *handle, device *target, known_values wanted,
                          uint64_t items, const variant **found) {
    if (wanted.size_class && !autotune_may_vectorize())
        wanted.size_class = LAUNCH_SMALL;
    kernel *source = handle->resolved;
    *found = source ? find_variant(source, target, &wanted, items) : NULL;
    if (*found)
        return FERRY_OK;
    double start = seconds_now();
    clear_closed_programs();
    TRY(programs_resolve(handle, &source));
    variant_name name = {source, target, wanted};
    keyed_lock key;
    preload_count_waiting(1);
    variants_lock(&name, &key);
    *found = find_variant(source, target, &name.known, items);
    ferry_status status = *found ? FERRY_OK : add_variant(&name, items, found);
    preload_count_waiting(-1);
    keyed_lock_release(&key);
    LOG("%s on %s: its launch waited %.2f ms", source->name, target->id,
        1e3 * (seconds_now() - start));
    return status;
}
