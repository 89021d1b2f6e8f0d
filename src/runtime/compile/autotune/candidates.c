// Makes a specialization: its guard, and its candidates in the order in which they promise most.
#include "runtime/compile/autotune/tuner.h"

#include <stdlib.h>
#include <string.h>

// A launch that is both smaller and shorter than these takes the same time with any variant.
static const double min_timed_items = 2048, min_timed_seconds = 20e-6;

static void add(survey *found, known_values known, uint32_t width) {
    known.width = width;
    add_candidate(found, known, (time_shares){0, 1});
}

static void add_vectorized(survey *found, uint32_t width) {
    const group_bounds *group = &found->own->general.traits.group;
    uint32_t row = group->size[0] ? group->size[0] : found->group[0];
    if (!row || width <= row)
        add(found, found->known, width);
}

static void list_for_cpu(survey *found) {
    static const uint32_t widths[] = {16, 32, 1, 8};
    for (size_t i = 0; i < LENGTH(widths); i++)
        add_vectorized(found, widths[i]);
    known_values cached = found->known;
    cached.streamed_bytes = 0;
    add(found, cached, 0);
}

// The first candidate leads. On a CPU it leaves the width to the compiler's cost model.
static void list_candidates(survey *found) {
    const variant *general = &found->own->general;
    bool is_simt = general->device->target_info->is_simt,
         is_timed = (is_simt ? found->launched_items : found->items) >= min_timed_items ||
                    found->least_seconds >= min_timed_seconds || found->own->mode == AUTOTUNE_EAGER;
    uint32_t forced = (uint32_t)settings()->width;
    found->count = GENERAL + 1;
    if (general->traits.on_fibers || general->traits.notices_lanes) {
        add(found, found->known, 1);
    } else if (forced) {
        if (forced > 1)
            (is_simt ? list_gpu_forms_of_width : add_vectorized)(found, forced);
        add(found, found->known, 1);
    } else {
        if (!is_simt || !is_timed)
            add(found, found->known, is_simt ? 1 : 0);
        if (is_timed)
            (is_simt ? list_gpu_forms : list_for_cpu)(found);
    }
}

// Where Ferry has chosen the same group for all launches, that becomes a constant.
static void fix_group(survey *found) {
    const uint32_t *group = found->group;
    if (found->own->general.traits.is_openmp || !found->known.has_auto_size ||
        found->known.group.size[0] || !group[0])
        return;
    found->known.group =
        (group_bounds){{group[0], group[1], group[2]}, group[0] * group[1] * group[2]};
    memcpy(found->special->group, group, sizeof found->group);
}

static ferry_status check_arithmetic(const image_traits *general, const image_traits *own) {
    if (own->lacks_fma == general->lacks_fma && own->has_vendor_math == general->has_vendor_math)
        return FERRY_OK;
    return fail(FERRY_ERROR_COMPILE,
                "it was compiled ahead of time with other arithmetic than this machine's");
}

static void take_description(survey *found, const image *answer, const argument_buffer *args) {
    specialization *special = found->special;
    found->described = answer->traits;
    special->fact_count = smaller(answer->fact_count, found->own->words);
    memcpy(special->facts, answer->facts, special->fact_count * sizeof(fact));
    take_extents(found->own, special, answer->code);
    fold_extents(special, args);
    uint64_t separate = find_separate(special, args, answer->traits.pointer_words);
    special->separate = __builtin_popcountll(separate) < 2 ? 0 : separate;
    found->known.separate |= special->separate;
}

// Asks the compiler which of the observed bits the kernel has a use for.
static bool describe(survey *found, const argument_buffer *args) {
    const variant *general = &found->own->general;
    jit_options question = {FROM_COMPILER, found->known, found->special->facts,
                            found->special->fact_count, .wants_only_facts = true};
    question.known.width = 1;
    jit_image *answer;
    ferry_status status = jit_obtain(general->source, general->device, question, &answer);
    if (status == FERRY_OK && !found->own->lacks_traits)
        status = check_arithmetic(&general->traits, &answer->image.traits);
    if (status == FERRY_OK)
        take_description(found, &answer->image, args);
    else
        LOG("%s stays general: %s", general->source->name, last_error());
    jit_release(answer);
    return status == FERRY_OK;
}

static void log_specialization(const autotuner *own, const specialization *special) {
    unsigned bits = 0;
    for (size_t i = 0; i < special->fact_count; i++)
        bits += (unsigned)__builtin_popcountll(special->facts[i].mask);
    LOG("specializing %s on %u bits of its range and arguments, and %d separate pointers",
        own->general.source->name, bits, __builtin_popcountll(special->separate));
}

// Launches go on changing the observation while the compiler answers, so this copies it.
static void take_observation(autotuner *own, survey *found, argument_buffer *args) {
    observation *seen = &own->seen;
    found->special->fact_count = list_observed(own, found->special->facts);
    memcpy(args, seen->first, own->words * sizeof(uint64_t));
    if (keeps_group(own))
        memcpy(found->group, seen->group, sizeof found->group);
    memcpy(found->range, args->header.size, sizeof found->range);
    found->known.streamed_bytes = least_streamed_bytes(own, &args->header);
    found->launched_items = (double)(found->range[0] * found->range[1] * found->range[2]);
    found->items = seen->items / (double)seen->launches;
    found->seconds = own->used.latest_seconds;
    found->least_seconds = least_launch_seconds(own);
    found->timed_items = own->used.latest_items;
    seen->continues = seen->launches < FEW_LAUNCHES && own->mode != AUTOTUNE_EAGER;
}

static bool fill_specialization(autotuner *own, specialization *special) {
    survey found = {own, special, .known = own->basis};
    argument_buffer args;
    lock(LOCK_AUTOTUNE);
    take_observation(own, &found, &args);
    unlock(LOCK_AUTOTUNE);
    if (!describe(&found, &args))
        return false;
    if (own->lacks_traits)
        own->general.traits = found.described;
    fix_group(&found);
    list_candidates(&found);
    ranking_start(&special->order, found.count, found.seconds, found.timed_items);
    special->is_in_use = special->is_hot = true;
    log_specialization(own, special);
    return true;
}

specialization *make_specialization(autotuner *own) {
    specialization *special = new_specialization(own);
    bool is_made = special && (special->facts = calloc(own->words, sizeof(fact))) &&
                   fill_specialization(own, special);
    lock(LOCK_AUTOTUNE);
    if (is_made) {
        special->order.ready = !own->deferred || own->fallback ? 1U << GENERAL : 0;
        LIST_PUSH(own->specializations, special, next);
    }
    own->new_count = is_made ? own->new_count + 1 : MAX_SPECIALIZATIONS;
    own->seen.launches = own->seen.recorded = 0;
    own->seen.items = 0;
    unlock(LOCK_AUTOTUNE);
    if (!is_made) {
        free_specialization(special);
        return NULL;
    }
    store_records(own);
    return special;
}
