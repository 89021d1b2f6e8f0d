#include "runtime/kernels.h"

#include "runtime/images.h"

#include <stdlib.h>
#include <string.h>

// A program that keeps changing its group size gets one variant for all further sizes.
enum { MAX_SIZED_VARIANTS = 8 };

// Returns NULL if there is none yet, and may then widen what is to be compiled for.
static const variant *find_variant(const kernel *source, const device *target,
                                   known_values *wanted) {
    const known_values any_size = {.group.limit = MAX_GROUP_SIZE, .loop = wanted->loop};
    const variant *general = NULL;
    unsigned count = 0;
    for (const variant *known = source->variants; known; known = known->next) {
        if (known->device != target)
            continue;
        // OpenMP's teams of one thread take no notice of the size that was asked for.
        if (memcmp(&known->wanted, wanted, sizeof *wanted) == 0 ||
            (known->traits.is_openmp && known->traits.form == TEAM_IS_ITEM &&
             known->wanted.group.limit > 1 && !known->wanted.has_open_limit &&
             !(known->wanted.separate & ~wanted->separate)))
            return known;
        if (memcmp(&known->wanted, &any_size, sizeof any_size) == 0)
            general = known;
        count++;
    }
    if (count < MAX_SIZED_VARIANTS || wanted->has_open_limit)
        return NULL;
    *wanted = any_size;
    return general;
}

static ferry_status load(const image *compiled, variant *loaded) {
    void **addresses = (void **)calloc(larger(compiled->variable_count, 1), sizeof *addresses);
    ferry_status status = addresses ? FERRY_OK : out_of_host_memory();
    for (size_t i = 0; i < compiled->variable_count && status == FERRY_OK; i++)
        status = variables_address(loaded->source->program, loaded->device, compiled->variables[i],
                                   &addresses[i]);
    if (status == FERRY_OK)
        status = loaded->device->back_end->load(
            loaded->device, compiled, compiled->variable_count ? addresses : NULL, &loaded->module);
    // The driver may just have loaded its compiler, which has exit handlers too.
    programs_watch_for_exit(loaded->device);
    loaded->traits = compiled->traits;
    free((void *)addresses);
    return status;
}

static ferry_status add_variant(kernel *source, device *target, known_values wanted,
                                const variant **found) {
    request job = {.known = wanted};
    variant *added = malloc(sizeof *added);
    obtained_image compiled = {0};
    ferry_status status;
    if (added &&
        symbols_select_kernel(&source->program->symbols, source->code, source->index, &job))
        status = images_obtain(target, job, source->name, &compiled);
    else
        status = out_of_host_memory();
    if (status == FERRY_OK) {
        *added = (variant){source->variants, source, target, wanted, {0}, NULL};
        status = load(&compiled.image, added);
    }
    if (status == FERRY_OK)
        *found = source->variants = added;
    else
        free(added);
    images_free(&compiled);
    free(job.modules);
    return status;
}

static void unload_kernel(kernel *source) {
    for (variant *loaded = source->variants, *next; loaded; loaded = next) {
        next = loaded->next;
        loaded->device->back_end->unload(loaded->device, loaded->module);
        free(loaded);
    }
}

static void clear_closed_programs(void) {
    for (program *closed; (closed = programs_take_closed());) {
        for (program_unit *entry = closed->units; entry; entry = entry->next)
            for (size_t i = 0; entry->kernels && i < entry->code.kernel_count; i++)
                unload_kernel(&entry->kernels[i]);
        variables_unload(closed);
        program_free(closed);
    }
}

ferry_status kernels_find(kernel_handle *handle, device *target, known_values wanted,
                          const variant **found) {
    kernel *source = handle->resolved;
    *found = source ? find_variant(source, target, &wanted) : NULL;
    if (*found)
        return FERRY_OK;
    lock(LOCK_KERNELS);
    clear_closed_programs();
    ferry_status status = programs_resolve(handle, &source);
    if (status == FERRY_OK)
        *found = find_variant(source, target, &wanted);
    if (status == FERRY_OK && !*found)
        status = add_variant(source, target, wanted, found);
    unlock(LOCK_KERNELS);
    return status;
}
