#include "format/aot.h"

#include "format/targets.h"
#include "support/settings.h"

#include <stdlib.h>
#include <string.h>

static const container_kind kind = {"FERRYAOT", 1};

static int compare_sources(const void *a, const void *b) {
    return memcmp(&((const aot_image *)a)->source, &((const aot_image *)b)->source, sizeof(digest));
}

void aot_write(aot_set set, buffer *bytes) {
    if (set.count)
        qsort(set.images, set.count, sizeof *set.images, compare_sources);
    container_begin(bytes, &kind);
    put_string(bytes, ferry_build_id);
    put_number(bytes, set.count);
    for (const aot_image *next = set.images; next < set.images + set.count; next++) {
        put_span(bytes, SPAN_OF(next->source));
        put_string(bytes, next->target);
        put_span(bytes, SPAN_OF(next->known));
        put_number(bytes, next->lanes);
        put_number(bytes, next->math);
        put_span(bytes, next->image);
        put_number(bytes, next->is_processor_specific);
    }
    container_end(bytes);
}

const char *aot_read(span *bytes, aot_set *set) {
    *set = (aot_set){0};
    reader from;
    const char *problem = container_open(bytes, &kind, &from);
    if (problem)
        return problem;
    if (strcmp(take_string(&from), ferry_build_id) != 0)
        return "another build of Ferry has made them";
    set->images = take_array(&from, sizeof *set->images, &set->count);
    for (size_t i = 0; i < set->count; i++) {
        aot_image *next = &set->images[i];
        take_object(&from, &next->source, sizeof next->source);
        next->target = take_string(&from);
        take_object(&from, &next->known, sizeof next->known);
        next->lanes = (uint32_t)take_number(&from);
        next->math = (math_level)smaller(take_number(&from), MATH_PORTABLE);
        next->image = take_span(&from);
        next->is_processor_specific = take_number(&from);
    }
    problem = container_close(&from);
    set->count = problem ? 0 : set->count;
    return problem;
}

bool aot_serves(known_values compiled, known_values launched) {
    bool is_sized = compiled.group.size[0];
    bool fits = is_sized ? memcmp(&compiled.group, &launched.group, sizeof launched.group) == 0 &&
                               compiled.has_auto_size == launched.has_auto_size
                         : compiled.group.limit >= launched.group.limit;
    return fits && compiled.loop <= launched.loop && compiled.size_class <= launched.size_class &&
           compiled.has_whole_groups <= launched.has_whole_groups &&
           compiled.fastest_dimension == launched.fastest_dimension &&
           compiled.keeps_loops == launched.keeps_loops &&
           !(compiled.separate & ~launched.separate);
}

static bool runs_on(const aot_image *compiled, const char *target) {
    return compiled->is_processor_specific ? strcmp(compiled->target, target) == 0
                                           : target_closeness(compiled->target, target) > 0;
}

// Prefers the closer target, and then the image that knows more about the launch.
static bool is_better(const aot_image *next, const aot_image *best, const char *target) {
    unsigned own = target_closeness(next->target, target),
             other = target_closeness(best->target, target);
    return own != other ? own > other : aot_serves(best->known, next->known);
}

// The images were compiled for a device with the usual features and settings.
static bool is_usual(const request *wanted) {
    enum { USUAL_FEATURES = FERRY_FEATURE_DOUBLE | FERRY_FEATURE_HALF | FERRY_FEATURE_ATOMIC64 };
    return !(wanted->lacking & USUAL_FEATURES) && !has_setting("FERRY_VENDOR_MATH") &&
           (!wanted->clock_kilohertz || wanted->clock_kilohertz == USUAL_CLOCK_KILOHERTZ);
}

const aot_image *aot_choose(aot_set set, const request *wanted) {
    if (!set.count || !is_usual(wanted))
        return NULL;
    const aot_image key = {.source = request_source(wanted)}, *best = NULL,
                    *next = bsearch(&key, set.images, set.count, sizeof key, compare_sources);
    while (next && next > set.images && compare_sources(next - 1, &key) == 0)
        next--;
    for (; next && next < set.images + set.count && compare_sources(next, &key) == 0; next++)
        if (runs_on(next, wanted->target) && next->math == wanted->math &&
            next->lanes == wanted->lanes && aot_serves(next->known, wanted->known) &&
            (!best || is_better(next, best, wanted->target)))
            best = next;
    return best;
}
