// Keeps a kernel's specializations in the cache, so that the next run starts where this one ends.
#include "runtime/compile/autotune/tuner.h"
#include "runtime/compile/jit/cache.h"
#include "support/system.h"

#include <stdlib.h>

static void put_specialization(buffer *bytes, const specialization *special) {
    put_facts(bytes, special->facts, special->fact_count);
    put_span(bytes, SPAN_OF(special->group));
    put_number(bytes, special->separate);
    put_span(bytes,
             (span){(const uint8_t *)special->steps, special->step_count * sizeof *special->steps});
    put_span(bytes, SPAN_OF(special->order.kept));
    for (size_t i = 0; i < special->order.kept.count; i++) {
        put_span(bytes, SPAN_OF(special->candidates[i].known));
        put_span(bytes, SPAN_OF(special->candidates[i].shares));
        put_number(bytes, special->candidates[i].is_compiled);
    }
}

// A run may end before a hot kernel is specialized. The next one then starts from its observation.
static void put_observation(buffer *bytes, autotuner *own) {
    own->seen.recorded = is_left_undone(own) ? own->seen.launches : 0;
    put_number(bytes, own->seen.recorded);
    if (!own->seen.recorded)
        return;
    put_span(bytes, SPAN_OF(own->seen.group));
    put_span(bytes, SPAN_OF(own->seen.items));
    put_span(bytes, SPAN_OF(own->used.latest_seconds));
    put_span(bytes, SPAN_OF(own->used.latest_items));
    put_span(bytes, (span){(const uint8_t *)own->seen.first, 2 * own->words * sizeof(uint64_t)});
}

static uint64_t take_observation(reader *from, autotuner *own) {
    uint64_t launches = take_number(from);
    if (!launches)
        return 0;
    take_object(from, own->seen.group, sizeof own->seen.group);
    take_object(from, &own->seen.items, sizeof own->seen.items);
    take_object(from, &own->used.latest_seconds, sizeof own->used.latest_seconds);
    take_object(from, &own->used.latest_items, sizeof own->used.latest_items);
    take_object(from, own->seen.first, 2 * own->words * sizeof(uint64_t));
    return from->failed ? 0 : launches;
}

void store_records(autotuner *own) {
    if (own->mode == AUTOTUNE_EAGER)
        return;
    buffer bytes = {0};
    size_t count = 0;
    lock(LOCK_AUTOTUNE);
    put_observation(&bytes, own);
    for (specialization *next = own->specializations; next; next = next->next) {
        if (count++ < MAX_SPECIALIZATIONS)
            put_specialization(&bytes, next);
        next->order.has_changed = false;
    }
    own->stored = seconds_now();
    unlock(LOCK_AUTOTUNE);
    if (!bytes.failed)
        cache_store(own->key, buffer_span(&bytes));
    buffer_free(&bytes);
}

static bool take_specialization(reader *from, const autotuner *own, specialization *special) {
    special->facts = take_facts(from, &special->fact_count);
    take_object(from, special->group, sizeof special->group);
    special->separate = take_number(from);
    bool is_valid = take_extents(own, special, take_span(from));
    standings *kept = &special->order.kept;
    take_object(from, kept, sizeof *kept);
    is_valid &= ranking_is_valid(kept);
    for (size_t i = 0; i < special->fact_count; i++)
        is_valid &= special->facts[i].word < own->words;
    for (size_t i = 0; is_valid && i < kept->count; i++) {
        take_object(from, &special->candidates[i].known, sizeof(known_values));
        take_object(from, &special->candidates[i].shares, sizeof(time_shares));
        special->candidates[i].is_compiled = take_number(from) != 0;
    }
    return is_valid && !from->failed;
}

// Each run draws other random numbers, so that a repeated program cannot repeat a fluke.
specialization *new_specialization(const autotuner *own) {
    specialization *special = calloc(1, sizeof *special);
    if (special)
        special->order = (ranking){.is_exhaustive = own->mode == AUTOTUNE_WAITS,
                                   .ready = 1U << GENERAL,
                                   .seed = random_bits()};
    return special;
}

void free_specialization(specialization *special) {
    if (special) {
        free(special->facts);
        free(special->steps);
    }
    free(special);
}

uint64_t load_records(autotuner *own) {
    buffer bytes = {0};
    reader from = {0};
    if (own->mode != AUTOTUNE_EAGER && cache_load(own->key, &bytes))
        from.rest = buffer_span(&bytes);
    uint64_t launches = from.rest.size ? take_observation(&from, own) : 0;
    for (specialization *last = NULL; from.rest.size && !from.failed;) {
        specialization *special = new_specialization(own);
        if (!special || !take_specialization(&from, own, special)) {
            free_specialization(special);
            break;
        }
        if (last)
            last->next = special;
        else
            own->specializations = special;
        last = special;
    }
    buffer_free(&bytes);
    return launches;
}
