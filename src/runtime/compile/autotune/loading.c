// Has the JIT compile a specialization's candidates, and loads them.
#include "runtime/base/keyed_locks.h"
#include "runtime/compile/autotune/tuner.h"

#include <stdlib.h>

// About half of a GPU's time goes to moving the data, which no variant can shorten.
static double estimate_of(const autotuner *own, time_shares shares, const image_traits *traits) {
    double cost = traits->relative_cost ? traits->relative_cost / 100.0 : 1;
    return own->general.device->target_info->is_simt
               ? shares.starting + shares.running * (1 + cost) / 2
               : cost;
}

// A candidate that leaves its width to the compiler makes the one that names that width needless.
static void drop_duplicates(specialization *special, const candidate *loaded) {
    const standings *kept = &special->order.kept;
    for (size_t i = GENERAL + 1; !loaded->known.width && i < kept->count; i++)
        if (special->candidates[i].known.width == larger(loaded->code->traits.width, 1) &&
            i != kept->leader)
            ranking_drop(&special->order, i);
}

// On a GPU the estimates come with the images, so the cost model's choice may change with each.
// Returns whether to load the candidate now. A GPU's load is slow, so it waits for the first trial.
static bool judge(autotuner *own, specialization *special, size_t index, const image *compiled) {
    lock(LOCK_AUTOTUNE);
    candidate *added = &special->candidates[index];
    bool may_lead = !added->is_compiled && own->general.device->info.is_gpu;
    added->is_compiled = true;
    special->order.kept.of[GENERAL].estimate =
        estimate_of(own, (time_shares){0, 1}, &own->general.traits);
    ranking_enter(&special->order, index, estimate_of(own, added->shares, &compiled->traits),
                  may_lead);
    bool is_needed = !may_lead || index == special->order.kept.leader;
    unlock(LOCK_AUTOTUNE);
    return is_needed;
}

static void enter(specialization *special, size_t index, const variant *loaded) {
    special->candidates[index].code = loaded;
    special->order.ready |= 1U << index;
    drop_duplicates(special, &special->candidates[index]);
}

static ferry_status finish_candidate(autotuner *own, specialization *special, size_t index,
                                     const jit_image *compiled, variant_loader *load) {
    variant *loaded = NULL;
    ferry_status status = jit_wait(compiled, own->general.device);
    if (status == FERRY_OK && judge(own, special, index, &compiled->image) && load)
        status = load(&own->general, compiled, &loaded);
    bool has_failed =
        status != FERRY_OK && status != FERRY_ERROR_SKIPPED && status != FERRY_ERROR_NO_DEVICE;
    if (has_failed)
        LOG("%s has no candidate of width %u: %s", own->general.source->name,
            special->candidates[index].known.width, last_error());
    lock(LOCK_AUTOTUNE);
    if (loaded)
        enter(special, index, loaded);
    else if (status == FERRY_ERROR_SKIPPED)
        special->candidates[index].is_compiled = false;
    else if (has_failed)
        ranking_drop(&special->order, index);
    publish_leader(special);
    unlock(LOCK_AUTOTUNE);
    return status;
}

uint32_t find_uncompiled(const specialization *special) {
    uint32_t set = 0;
    for (size_t i = GENERAL + 1; i < special->order.kept.count; i++)
        set |= (uint32_t)!special->candidates[i].is_compiled << i;
    return set & ~(uint32_t)special->order.kept.dropped;
}

jit_image *order_candidate(const autotuner *own, const specialization *special, size_t index,
                           jit_source source, int niceness) {
    jit_options options = {source, special->candidates[index].known, special->facts,
                           special->fact_count, false};
    return jit_order(own->general.source, own->general.device, options, niceness);
}

static bool is_dropped(const specialization *special, size_t index) {
    lock(LOCK_AUTOTUNE);
    bool is_out = special->order.kept.dropped >> index & 1;
    unlock(LOCK_AUTOTUNE);
    return is_out;
}

static jit_image *take_image(const autotuner *own, specialization *special, size_t index,
                             jit_source source) {
    jit_image *kept = special->candidates[index].unloaded;
    special->candidates[index].unloaded = NULL;
    return kept ? kept : order_candidate(own, special, index, source, 1);
}

// The requests come after those of launches. The record is stored after each compile, since the
// program may end at any time.
void load_candidates(autotuner *own, specialization *special, uint32_t set, jit_source source,
                     variant_loader *load) {
    jit_image *compiled[MAX_CANDIDATES] = {0};
    for (size_t i = GENERAL + 1; i < MAX_CANDIDATES; i++)
        if (set >> i & 1)
            compiled[i] = take_image(own, special, i, source);
    ferry_status status = FERRY_OK;
    for (size_t i = GENERAL + 1; i < MAX_CANDIDATES && status != FERRY_ERROR_NO_DEVICE; i++) {
        if (!(set >> i & 1) || is_dropped(special, i))
            continue;
        status = finish_candidate(own, special, i, compiled[i], load);
        if (source == FROM_CACHE)
            continue;
        store_records(own);
        if (status == FERRY_OK && !special->candidates[i].code) {
            special->candidates[i].unloaded = compiled[i];
            compiled[i] = NULL;
        }
    }
    for (size_t i = 0; i < MAX_CANDIDATES; i++)
        jit_release(compiled[i]);
}

// The leader is in the cache, unless the earlier run exited too soon or it has been evicted. The
// background leaves a specialization alone until it is in use. Candidates that have been compiled
// ahead may have a better estimate.
void resume_specialization(autotuner *own, specialization *special) {
    if (special->is_in_use)
        return;
    keyed_lock key = {.subject = special};
    keyed_lock_take(&key);
    if (!special->is_in_use) {
        if (own->general.device->info.is_gpu)
            load_candidates(own, special, find_uncompiled(special), FROM_CACHE, NULL);
        if (special->order.kept.leader == GENERAL)
            publish_leader(special);
        else
            load_candidates(own, special, 1U << special->order.kept.leader, FROM_CACHE,
                            variant_load);
        if (special->has_leader)
            LOG("%s: using the choice from an earlier run", own->general.source->name);
        special->is_in_use = true;
    }
    keyed_lock_release(&key);
}

static void free_copy(jit_image *copy) {
    if (!copy)
        return;
    image_free(&copy->image);
    buffer_free(&copy->bytes);
    free(copy);
}

// A second request might get another image, with traits that the launches were not planned for.
bool defer_general(autotuner *own, const jit_image *compiled) {
    jit_image *copy = calloc(1, sizeof *copy);
    if (copy) {
        copy->known = compiled->known;
        copy->key = compiled->key;
        image_write(&compiled->image, &copy->bytes);
    }
    if (!copy || copy->bytes.failed || image_read(buffer_span(&copy->bytes), &copy->image)) {
        free_copy(copy);
        return false;
    }
    own->deferred = copy;
    for (specialization *next = own->specializations; next; next = next->next)
        next->order.ready &= ~(1U << GENERAL);
    return true;
}

static void enter_general(autotuner *own, const variant *loaded) {
    LOG("%s: loading the general variant after all", own->general.source->name);
    lock(LOCK_AUTOTUNE);
    own->fallback = loaded;
    for (specialization *next = own->specializations; next; next = next->next)
        next->order.ready |= 1U << GENERAL;
    unlock(LOCK_AUTOTUNE);
}

ferry_status load_general(autotuner *own, variant_loader *load) {
    if (own->fallback)
        return FERRY_OK;
    keyed_lock key = {.subject = own};
    keyed_lock_take(&key);
    variant *loaded = NULL;
    ferry_status status = own->fallback ? FERRY_OK : load(&own->general, own->deferred, &loaded);
    if (loaded)
        enter_general(own, loaded);
    keyed_lock_release(&key);
    return status;
}

// Unloading a module waits for its launches, and the fallback's may be running a candidate.
void unload_candidates(autotuner *own) {
    variant_unload((variant *)(uintptr_t)own->fallback);
    for (const specialization *next = own->specializations; next; next = next->next)
        for (size_t i = 0; i < MAX_CANDIDATES; i++) {
            variant_unload((variant *)(uintptr_t)next->candidates[i].code);
            jit_release(next->candidates[i].unloaded);
        }
    free_copy(own->deferred);
}
