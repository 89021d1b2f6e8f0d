// Finds the bits that are invariant across launches, and tests that a launch has them too.
#include "runtime/compile/autotune/tuner.h"

#include <stddef.h>
#include <string.h>

static uint64_t word_at(const argument_buffer *args, size_t index) {
    uint64_t word;
    memcpy(&word, (const uint8_t *)args + index * sizeof word, sizeof word);
    return word;
}

bool guard_holds(const specialization *special, const argument_buffer *args,
                 const uint32_t group[3]) {
    if (special->group[0] && memcmp(special->group, group, sizeof special->group) != 0)
        return false;
    for (const fact *next = special->facts; next < special->facts + special->fact_count; next++)
        if ((word_at(args, next->word) & next->mask) != next->bits)
            return false;
    return !special->separate ||
           find_separate(special, args, special->separate) == special->separate;
}

specialization *find_specialization(const autotuner *own, const argument_buffer *args,
                                    const uint32_t group[3]) {
    specialization *special = own->specializations;
    while (special && !guard_holds(special, args, group))
        special = special->next;
    return special;
}

static double range_of(const launch_header *header) {
    return (double)header->size[0] * (double)header->size[1] * (double)header->size[2];
}

// Only an OpenMP launch has iterations. They say more than its range, which Ferry has chosen.
double items_of(const argument_buffer *args) {
    return args->header.iterations ? args->header.iterations : range_of(&args->header);
}

void observe(autotuner *own, const argument_buffer *args, const uint32_t group[3]) {
    observation *seen = &own->seen;
    bool is_first = seen->launches++ == 0 && !seen->continues;
    for (size_t i = 0; i < own->words; i++) {
        seen->first[i] = is_first ? word_at(args, i) : seen->first[i];
        seen->changed[i] = is_first ? 0 : seen->changed[i] | (seen->first[i] ^ word_at(args, i));
    }
    if (is_first)
        memcpy(seen->group, group, sizeof seen->group);
    else if (memcmp(seen->group, group, sizeof seen->group) != 0)
        memset(seen->group, 0, sizeof seen->group);
    double range = range_of(&args->header), items = items_of(args);
    seen->items += items < range ? items : range;
}

// Masks out the header fields that are filled in after the variant is chosen, and the group counts
// if a candidate may have another group size.
static uint64_t usable_bits(const autotuner *own, size_t word) {
    size_t offset = word * sizeof(uint64_t);
    bool keeps_groups = own->general.traits.is_openmp || !own->general.wanted.has_auto_size;
    uint8_t usable[sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof usable; i++, offset++) {
        bool is_count = offset >= offsetof(launch_header, groups) &&
                        offset < offsetof(launch_header, first_group);
        bool is_late = offset >= offsetof(launch_header, console) &&
                       offset < offsetof(launch_header, iterations);
        bool is_past = offset >= sizeof(launch_header) + own->general.source->argument_bytes;
        usable[i] = is_late || is_past || (is_count && !keeps_groups) ? 0 : UINT8_MAX;
    }
    uint64_t bits;
    memcpy(&bits, usable, sizeof bits);
    return bits;
}

// After a few specializations, each keeps only what it shares with the last. So their number is
// bounded even where an argument never stops changing.
static const specialization *to_share_with(const autotuner *own) {
    enum { EXACT_CHOICES = 3 };
    return own->new_count >= EXACT_CHOICES ? own->specializations : NULL;
}

bool keeps_group(const autotuner *own) {
    const specialization *last = to_share_with(own);
    return !last || memcmp(last->group, own->seen.group, sizeof last->group) == 0;
}

size_t list_observed(const autotuner *own, fact *facts) {
    const specialization *last = to_share_with(own);
    size_t count = 0;
    for (size_t word = 0, i = 0; word < own->words; word++) {
        uint64_t bits = own->seen.first[word],
                 mask = usable_bits(own, word) & ~own->seen.changed[word];
        if (last) {
            const fact *earlier =
                i < last->fact_count && last->facts[i].word == word ? &last->facts[i++] : NULL;
            mask &= earlier ? earlier->mask & ~(earlier->bits ^ bits) : 0;
        }
        facts[count++] = (fact){word, mask, bits & mask};
    }
    return count;
}
