#include "runtime/core/variants.h"

#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/variables.h"

#include <stdlib.h>
#include <string.h>

void variants_lock(const variant_name *name, keyed_lock *key) {
    digest which = digest_chain((digest){name->target->index, 0}, SPAN_OF(name->known));
    *key = (keyed_lock){.subject = name->source, .detail = (void *)which.low};
    keyed_lock_take(key);
}

static variant *find(const variant_name *name, bool is_stand_in) {
    variant *next = name->source->loaded;
    while (next && (next->device != name->target || next->is_stand_in != is_stand_in ||
                    memcmp(&next->wanted, &name->known, sizeof name->known) != 0))
        next = next->next_loaded;
    return next;
}

variant *variants_loaded(const variant_name *name) {
    return find(name, false);
}

variant *variants_stand_in(const variant_name *name) {
    return find(name, true);
}

static variant *keep(kernel *source, variant *added) {
    lock(LOCK_KERNELS);
    LIST_PUSH(source->loaded, added, next_loaded);
    unlock(LOCK_KERNELS);
    return added;
}

const variant *variants_use(variant *loaded) {
    kernel *source = (kernel *)(uintptr_t)loaded->source;
    lock(LOCK_KERNELS);
    if (!loaded->is_in_use)
        LIST_PUSH(source->variants, loaded, next);
    loaded->is_in_use = true;
    unlock(LOCK_KERNELS);
    return loaded;
}

static variant blank(const variant_name *name) {
    return (variant){name->source, name->target, name->known, .find_variable = variables_address};
}

ferry_status variants_load(const variant_name *name, const jit_image *compiled, variant **loaded) {
    if ((*loaded = variants_loaded(name)))
        return FERRY_OK;
    TRY(jit_wait(compiled, name->target));
    const variant like = blank(name), *stand_in = variants_stand_in(name);
    bool inherits = stand_in && stand_in->autotuner && !stand_in->traits.is_openmp;
    TRY((inherits ? variant_load : autotune_load)(&like, compiled, loaded));
    if (inherits)
        (*loaded)->autotuner = stand_in->autotuner;
    keep(name->source, *loaded);
    if (stand_in) {
        LOG("%s on %s: the exact variant takes over", name->source->name, name->target->id);
        variants_use(*loaded);
        autotune_await_exact(stand_in->autotuner, false);
    }
    return FERRY_OK;
}

variant *variants_try(const variant_name *name, const jit_image *compiled) {
    keyed_lock key;
    variant *loaded;
    variants_lock(name, &key);
    if (!compiled || variants_load(name, compiled, &loaded) != FERRY_OK)
        loaded = variants_loaded(name);
    keyed_lock_release(&key);
    return loaded;
}

// An OpenMP launch is planned from its variant's traits, so candidates that were made for the
// stand-in would not fit the exact variant. A region thus gains nothing until that takes over.
const variant *variants_add_stand_in(const variant_name *name, const jit_image *exact,
                                     const variant *general, const jit_image *compiled,
                                     int64_t allowance) {
    variant *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = blank(name);
    added->traits = general->traits;
    added->module = general->module;
    added->is_stand_in = true;
    added->allowance = allowance;
    added->start = seconds_now();
    const jit_image borrowed = {compiled->image, exact->known, .key = exact->key};
    if (added->traits.is_openmp)
        autotune_observe(added, &borrowed);
    else
        (void)autotune_open(added, &borrowed);
    autotune_await_exact(added->autotuner, general->wanted.is_draft || added->traits.is_openmp);
    LOG("%s on %s: a %s stands in", name->source->name, name->target->id,
        general->wanted.is_draft ? "draft" : "general variant");
    return variants_use(keep(name->source, added));
}

static bool has_inherited_autotuner(const variant *own) {
    const variant *older = own->next_loaded;
    while (older && older->autotuner != own->autotuner)
        older = older->next_loaded;
    return older != NULL;
}

// A stand-in uses an older variant's module, so the autotuners are closed last.
static void unload_from(variant *own) {
    if (!own)
        return;
    variant *older = own->next_loaded;
    struct autotuner *tuner = has_inherited_autotuner(own) ? NULL : own->autotuner;
    if (own->is_stand_in)
        free(own);
    else
        variant_unload(own);
    unload_from(older);
    autotune_close(tuner);
}

void variants_unload(kernel *source) {
    unload_from(source->loaded);
}
