// Makes a specialization: its guard, and its candidates in the order in which they promise most.
#include "runtime/compile/autotune/tuner.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_THREADS = 32,
    USUAL_THREADS = 128,
};

// With fewer than the first, a GPU cannot hide its latencies. With fewer than the second, its
// compute units get uneven shares of the usual groups, and have registers to spare.
static const double busy_threads_per_unit = 256, full_threads_per_unit = 1024;

// A launch that is both smaller and shorter than these takes the same time with any variant.
static const double min_timed_items = 2048, min_timed_seconds = 20e-6;

// What the launches had in common when the kernel became hot, and what the compiler says of it.
typedef struct survey {
    const autotuner *own;
    specialization *special;
    size_t count;
    known_values known;
    uint32_t group[3];
    uint64_t range[3]; // of the first
    double items, seconds, timed_items;
    image_traits described;
} survey;

static void add(survey *found, known_values known, uint32_t width) {
    candidate *all = found->special->candidates;
    known.width = width;
    for (size_t i = GENERAL + 1; i < found->count; i++)
        if (memcmp(&all[i].known, &known, sizeof known) == 0)
            return;
    if (found->count < MAX_CANDIDATES)
        all[found->count++] = (candidate){.known = known};
}

// A way to run a kernel on a GPU. Each thread takes `width` by `height` work-items. The number of
// threads in a group applies only if that is free to choose, and 0 keeps it.
typedef struct gpu_form {
    uint32_t threads, width, height;
    bool spends_registers;
} gpu_form;

// Doubles one side of a group while it is shorter than the range and `limit`.
static uint32_t grown(uint32_t side, uint64_t range, uint32_t limit) {
    while (side < range && 2 * side <= limit)
        side *= 2;
    return side;
}

// A group that was one row stays one. Otherwise each row is a sub-group, if the range is that wide.
static void shape_threads(const survey *found, gpu_form form, bool is_row, uint32_t shape[3]) {
    uint64_t columns = divide_up(found->range[0], form.width);
    shape[0] = grown(1, columns, is_row ? form.threads : MIN_THREADS);
    shape[1] = grown(1, divide_up(found->range[1], form.height), form.threads / shape[0]);
    shape[2] = grown(1, found->range[2],
                     (uint32_t)smaller(form.threads / shape[0] / shape[1],
                                       found->own->general.device->max_group_depth));
    shape[0] = grown(shape[0], columns, form.threads / shape[1] / shape[2]);
}

static group_bounds program_group(const survey *found, const known_values *known) {
    return found->own->general.traits.is_openmp ? found->own->general.traits.group : known->group;
}

// Ferry's own groups are replaced, and the program's are only mapped onto other hardware groups.
static void choose_threads(const survey *found, gpu_form form, known_values *known) {
    group_bounds given = program_group(found, known);
    uint32_t shape[3];
    shape_threads(found, form, given.size[1] * given.size[2] == 1, shape);
    group_bounds items = {{shape[0] * form.width, shape[1] * form.height, shape[2]}, 0};
    items.limit = items.size[0] * items.size[1] * items.size[2];
    if (known->has_auto_size && !found->own->general.traits.is_openmp) {
        known->group = items;
        known->has_whole_groups = false;
    } else if (found->described.may_regroup && memcmp(&items, &given, sizeof items) != 0) {
        memcpy(known->regrouped, shape, sizeof shape);
    }
}

static bool keeps_gpu_busy(const survey *found, uint32_t threads, uint32_t tile) {
    double units = found->own->general.device->info.compute_units, all = found->items / tile;
    return threads >= MIN_THREADS && all >= units * busy_threads_per_unit && all / threads >= units;
}

static void add_form(survey *found, gpu_form form) {
    const device *target = found->own->general.device;
    known_values known = found->known;
    if (form.threads && program_group(found, &known).size[0])
        choose_threads(found, form, &known);
    group_bounds group = program_group(found, &known);
    const uint32_t *other = known.regrouped;
    uint32_t tile = form.width * form.height,
             threads = other[0] ? other[0] * other[1] * other[2] : group.limit / tile;
    bool divides =
        group.size[0] && group.size[0] % form.width == 0 && group.size[1] % form.height == 0;
    bool is_useful = found->own->mode == AUTOTUNE_EAGER || keeps_gpu_busy(found, threads, tile);
    known.height = form.height > 1 ? form.height : 0;
    known.spends_registers = form.spends_registers && target->target_info->has_register_budget;
    if ((tile == 1 || (divides && is_useful)) && group.limit <= MAX_GROUP_SIZE &&
        threads <= target->info.max_group_size)
        add(found, known, form.width);
}

static void list_for_gpu(survey *found) {
    uint32_t widest = WIDEST_GPU_ACCESS / (uint32_t)larger(found->described.narrowest_access, 1);
    double units = found->own->general.device->info.compute_units;
    if (found->items < units * full_threads_per_unit) {
        add_form(found, (gpu_form){MIN_THREADS, 1, 1, true});
        add_form(found, (gpu_form){2 * MIN_THREADS, 1, 1, true});
        add_form(found, (gpu_form){USUAL_THREADS, 1, 1, true});
    }
    add_form(found, (gpu_form){USUAL_THREADS, 4, 1, false});
    add_form(found, (gpu_form){USUAL_THREADS, 2, 1, false});
    if (widest > 4)
        add_form(found, (gpu_form){USUAL_THREADS / 2, widest > 8 ? 16 : 8, 1, false});
    add_form(found, (gpu_form){0, 1, 1, true});
    if (found->range[1] > 1) {
        add_form(found, (gpu_form){USUAL_THREADS, 4, 2, false});
        add_form(found, (gpu_form){USUAL_THREADS, 1, 4, false});
    }
    add_form(found, (gpu_form){USUAL_THREADS, 1, 1, false});
    add_form(found, (gpu_form){2 * USUAL_THREADS, 2, 1, false});
    add_form(found, (gpu_form){2 * USUAL_THREADS, 4, 1, false});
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
    bool is_simt = general->device->target_info->is_simt;
    uint32_t forced = (uint32_t)settings()->width;
    found->count = GENERAL + 1;
    if (general->traits.on_fibers || general->traits.notices_lanes) {
        add(found, found->known, 1);
    } else if (forced) {
        for (uint32_t height = 1; forced > 1 && is_simt && height <= 2; height++)
            add_form(found,
                     (gpu_form){MIN_THREADS, forced, found->range[1] > 1 ? height : 1, false});
        if (forced > 1 && !is_simt)
            add_vectorized(found, forced);
        add(found, found->known, 1);
    } else {
        add(found, found->known, is_simt ? 1 : 0);
        if (found->items >= min_timed_items || found->seconds >= min_timed_seconds ||
            found->own->mode == AUTOTUNE_EAGER)
            (is_simt ? list_for_gpu : list_for_cpu)(found);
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
    if (status == FERRY_OK)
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
    found->items = seen->items / (double)seen->launches;
    found->seconds = own->used.latest_seconds;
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
    own->seen.launches = 0;
    own->seen.items = 0;
    unlock(LOCK_AUTOTUNE);
    if (!is_made) {
        free_specialization(special);
        return NULL;
    }
    store_records(own);
    return special;
}
