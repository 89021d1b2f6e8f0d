#include "runtime/compile/autotune/autotune.h"

#include "runtime/compile/autotune/tuner.h"

#include <stdatomic.h>
#include <stdlib.h>

// A smaller launch is timed only if it is repeated.
static const double min_items_timed_at_once = 2048;

// Of the launches after these, ever fewer are observed.
enum { FULLY_OBSERVED = 64 };

bool autotune_may_vectorize(void) {
    return settings()->mode != AUTOTUNE_OFF && settings()->width != 1;
}

bool autotune_is_deterministic(void) {
    return settings()->mode == AUTOTUNE_WAITS || settings()->mode == AUTOTUNE_EAGER;
}

// Opening and closing

// `check` must run a kernel as written, so it is not autotuned. Nor is any if memory runs out.
static autotuner *blank_autotuner(const variant *like, const jit_image *compiled) {
    size_t words =
        divide_up(sizeof(launch_header) + like->source->argument_bytes, sizeof(uint64_t));
    bool is_on = settings()->mode != AUTOTUNE_OFF && !like->device->target_info->is_instrumented;
    autotuner *own = is_on ? calloc(1, sizeof *own + 2 * words * sizeof(uint64_t)) : NULL;
    if (!own)
        return NULL;
    own->general = (variant){like->source, like->device, like->wanted, like->find_variable,
                             .traits = compiled->image.traits};
    // An OpenMP launch was planned for the image's known values, which may be fewer.
    own->basis = own->general.traits.is_openmp ? compiled->known : like->wanted;
    own->key = (digest){compiled->key.low + 1 + settings()->width, compiled->key.high};
    own->mode = settings()->mode;
    own->words = words;
    own->code_bytes = compiled->image.code.size;
    own->seen.first = (uint64_t *)(own + 1);
    own->seen.changed = own->seen.first + words;
    return own;
}

// An earlier run's observation is only for autotune_compile_ahead().
static autotuner *read_autotuner(const variant *like, const jit_image *compiled) {
    autotuner *own = blank_autotuner(like, compiled);
    if (own) {
        load_records(own);
        own->seen.items = own->used.latest_seconds = 0;
    }
    return own;
}

static autotuner *new_autotuner(const variant *like, const jit_image *compiled) {
    autotuner *own = read_autotuner(like, compiled);
    if (own && own->specializations)
        resume_specialization(own, own->specializations);
    return own;
}

void autotune_close(autotuner *own) {
    if (!own)
        return;
    free_samples(own);
    stop_pacing(own);
    unload_candidates(own);
    for (specialization *rest = own->specializations; rest;)
        free_specialization(LIST_POP(rest, next));
    free(own);
}

// What an earlier run has left undone starts early, since a program may submit all its launches in
// one burst, and its cores are most often idle at its start. For a GPU, the background's thread
// starts here in any case, since that takes as long as tens of launches.
static void attach(variant *general, autotuner *own) {
    general->autotuner = own;
    if (!own || (!own->specializations && !general->device->info.is_gpu))
        return;
    lock(LOCK_AUTOTUNE);
    if (general->device->info.is_gpu || may_need_code(own))
        schedule(own, true);
    unlock(LOCK_AUTOTUNE);
}

static ferry_status check_settings(void) {
    return settings()->problem ? fail(FERRY_ERROR_ARGUMENT, "%s", settings()->problem) : FERRY_OK;
}

ferry_status autotune_open(variant *general, const jit_image *compiled) {
    TRY(check_settings());
    attach(general, new_autotuner(general, compiled));
    return FERRY_OK;
}

void autotune_observe(variant *stand_in, const jit_image *exact) {
    autotuner *own = stand_in->device->info.is_gpu ? read_autotuner(stand_in, exact) : NULL;
    if (own && !own->specializations) {
        own->only_observes = true;
        stand_in->autotuner = own;
    } else {
        autotune_close(own);
    }
}

// While the general image is compiled too, the compiler's description gives its traits. Only an
// OpenMP launch knows of a loop.
static autotuner *early_autotuner(const variant *like, const jit_image *compiled) {
    if (jit_is_ready(compiled))
        return compiled->status == FERRY_OK ? blank_autotuner(like, compiled) : NULL;
    const jit_image unfinished = {.image.traits.is_openmp = like->wanted.loop != LOOP_ANY,
                                  .known = compiled->known,
                                  .key = compiled->key};
    autotuner *own = blank_autotuner(like, &unfinished);
    if (own)
        own->lacks_traits = true;
    return own;
}

// Each candidate is less urgent than the one before, so that every kernel soon has a good one. The
// last ones seldom lead, and would slow the others down.
void autotune_compile_ahead(const variant *like, const jit_image *compiled, int niceness,
                            void (*keep)(void *context, jit_image *ordered), void *context) {
    enum { LIKELY_LEADERS = 4 };
    autotuner *own = settings()->mode == AUTOTUNE_ON ? early_autotuner(like, compiled) : NULL;
    if (!own)
        return;
    own->seen.launches = load_records(own);
    if (own->seen.launches)
        make_specialization(own);
    for (const specialization *next = own->specializations; next; next = next->next)
        for (size_t i = GENERAL + 1; i <= LIKELY_LEADERS; i++)
            if (find_uncompiled(next) >> i & 1)
                keep(context,
                     order_candidate(own, next, i, FROM_CACHE_OR_COMPILER, niceness + (int)i));
    autotune_close(own);
}

// A load that the program cannot foresee could hang beside a polling kernel.
static variant *without_module(autotuner *own, const jit_image *compiled) {
    bool has_better = own && own->specializations && own->specializations->leader &&
                      !own->general.device->back_end->may_be_polling;
    variant *general = has_better ? malloc(sizeof *general) : NULL;
    if (!general || !defer_general(own, compiled)) {
        free(general);
        return NULL;
    }
    *general = own->general;
    return general;
}

ferry_status autotune_load(const variant *like, const jit_image *compiled, variant **loaded) {
    TRY(check_settings());
    autotuner *own = new_autotuner(like, compiled);
    *loaded = without_module(own, compiled);
    ferry_status status = *loaded ? FERRY_OK : variant_load(like, compiled, loaded);
    if (status == FERRY_OK)
        attach(*loaded, own);
    else
        autotune_close(own);
    return status;
}

ferry_status autotune_load_general(const variant **general) {
    autotuner *own = (*general)->autotuner;
    TRY(load_general(own, variant_load));
    *general = own->fallback;
    return FERRY_OK;
}

// Launches. In this section, a NULL variant stands for the general one.

static bool is_due(counter *count) {
    return atomic_fetch_add_explicit(&count->launches, 1, memory_order_relaxed) + 1 >= count->due;
}

static bool is_ring_full(const autotuner *own) {
    return own->samples_begun - own->samples_ended == MAX_SAMPLES;
}

static const variant *take_turn(autotuner *own, specialization *special,
                                const argument_buffer *args, sample **timed) {
    ranking *order = &special->order;
    ranking_count(order, special->count.launches);
    turn next;
    if (!is_ring_full(own) && ranking_next_turn(order, &next)) {
        *timed = begin_sample(own, args);
        (*timed)->special = special;
        (*timed)->turn = next;
    }
    special->count.due = order->launches + 1 + ranking_pause(order);
    if (*timed || order->has_changed || may_need_code(own))
        schedule(own, false);
    return *timed ? special->candidates[candidate_of(next)].code : special->leader;
}

// The launches that are timed grow ever further apart, and so cost next to nothing.
static void note_usage(autotuner *own, const argument_buffer *args, sample **timed) {
    usage *used = &own->used;
    uint64_t number = used->count.launches;
    if (number >= used->next_timed && !is_ring_full(own) &&
        (number > FEW_LAUNCHES || items_of(args) >= min_items_timed_at_once)) {
        *timed = begin_sample(own, args);
        (*timed)->number = number;
        used->next_timed = 2 * number;
    }
    used->count.due = number < FULLY_OBSERVED ? 0 : number + (number / 16 | 1);
    bool may_need = may_need_code(own);
    if (*timed || may_need)
        schedule(own, may_need && own->mode == AUTOTUNE_WAITS);
}

// During exit, and in a forked child, nothing is timed any more.
static const variant *consult(autotuner *own, specialization *special, const argument_buffer *args,
                              const uint32_t group[3], sample **timed) {
    const variant *code = special ? special->leader : NULL;
    lock(LOCK_AUTOTUNE);
    if (!background_is_stopped()) {
        collect_samples(own);
        own->pace.special = special;
        if (special)
            special->is_needed = true;
        else
            observe(own, args, group);
        if (special && special->has_leader)
            code = take_turn(own, special, args, timed);
        else
            note_usage(own, args, timed);
        const device *target = own->general.device;
        if (own->mode == AUTOTUNE_ON && target->info.is_gpu && !target->stalls_to_compile &&
            (*timed || own->due > 0 || own->is_busy))
            own->pace.is_on = true;
    }
    unlock(LOCK_AUTOTUNE);
    return code;
}

static const variant *choose_by_timing(autotuner *own, specialization *special,
                                       const argument_buffer *args, const uint32_t group[3],
                                       sample **timed) {
    if (special && !special->is_in_use && !device_may_be_polling(own->general.device))
        resume_specialization(own, special);
    if (!special && own->new_count >= MAX_SPECIALIZATIONS)
        return NULL;
    if (is_due(special && special->has_leader ? &special->count : &own->used.count))
        return consult(own, special, args, group, timed);
    return special ? special->leader : NULL;
}

static size_t widest_candidate(const specialization *special) {
    size_t widest = GENERAL;
    for (size_t i = GENERAL + 1; i < special->order.kept.count; i++)
        if (!(special->order.kept.dropped >> i & 1) &&
            special->candidates[i].known.width >= special->candidates[widest].known.width)
            widest = i;
    return widest;
}

// This mode is for tests. It specializes at once, and takes the widest candidate that compiles.
static const variant *choose_eagerly(autotuner *own, const argument_buffer *args,
                                     const uint32_t group[3]) {
    if (own->new_count >= MAX_SPECIALIZATIONS || atomic_exchange(&own->is_choosing_eagerly, true))
        return NULL;
    lock(LOCK_AUTOTUNE);
    observe(own, args, group);
    unlock(LOCK_AUTOTUNE);
    specialization *special = make_specialization(own);
    for (size_t tries = MAX_CANDIDATES; special && !special->has_leader && tries > 0; tries--) {
        special->order.kept.leader = widest_candidate(special);
        load_candidates(own, special, 1U << special->order.kept.leader, FROM_CACHE_OR_COMPILER,
                        variant_load);
    }
    own->is_choosing_eagerly = false;
    return special && guard_holds(special, args, group) ? special->leader : NULL;
}

const variant *autotune_choose(const variant *general, const argument_buffer *args,
                               const uint32_t group[3], sample **timed) {
    autotuner *own = general->autotuner;
    if (own->mode == AUTOTUNE_WAITS)
        wait_for_background(own);
    specialization *special = find_specialization(own, args, group);
    const variant *code;
    if (own->mode == AUTOTUNE_EAGER)
        code = special ? special->leader : choose_eagerly(own, args, group);
    else
        code = choose_by_timing(own, special, args, group, timed);
    return code ? code : general;
}

bool autotune_is_trial(const sample *timed) {
    return timed && timed->special;
}

// The launch has been given what the general variant needs of the host, and no more.
const variant *autotune_leader(const autotuner *own, const argument_buffer *args,
                               const uint32_t group[3]) {
    const specialization *special = find_specialization(own, args, group);
    const variant *leader = special ? special->leader : NULL;
    return leader && !(leader->traits.services & ~own->general.traits.services) ? leader : NULL;
}
