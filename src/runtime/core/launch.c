#include "runtime/core/launch.h"

#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/device_libc.h"
#include "runtime/core/memory.h"
#include "runtime/core/profile.h"
#include "runtime/devices/common/driver_calls.h"

#include <string.h>

// A range may have more groups than the driver can launch at once. `total` counts hardware groups.
static ferry_status launch_in_parts(ferry_queue *queue, launch *work, launch_header *header) {
    const uint32_t *most = queue->device->max_groups;
    uint32_t *first = header->first_group,
             total[3] = {work->groups[0], header->groups[1], header->groups[2]};
    first[0] = first[1] = first[2] = 0;
    for (int d = 0; d < 3;) {
        for (d = 0; d < 3; d++)
            work->groups[d] = (uint32_t)smaller(total[d] - first[d], most[d]);
        TRY(DRIVER_CALL(queue->device, launch, queue->stream, work));
        for (d = 0; d < 3 && (first[d] += work->groups[d]) == total[d]; d++)
            first[d] = 0;
    }
    return FERRY_OK;
}

ferry_status check_local_memory(const variant *code, size_t local_bytes) {
    const device *target = code->device;
    size_t room = target->info.local_memory_bytes;
    if (local_bytes > room || code->traits.local_bytes > room - local_bytes)
        return fail(
            FERRY_ERROR_ARGUMENT,
            "%s needs %zu bytes for its local variables and %zu more for this launch, but a "
            "group on %s has %zu",
            code->source->name, (size_t)code->traits.local_bytes, local_bytes, target->id, room);
    return FERRY_OK;
}

// Foreign memory is left out, since Ferry does not know how it was allocated.
static void find_allocations(const variant *code, launch *work) {
    uint64_t words = code->traits.atomic_words;
    for (size_t i = 0; words && i < MAX_KNOWN_ALLOCATIONS; i++, words &= words - 1) {
        memory_range found = memory_locate(work->args->pointers[__builtin_ctzll(words)]);
        if (found.owner == code->device && found.kind == MEMORY_DEVICE && !found.is_foreign)
            work->allocations[i] = (known_allocation){found.start, found.bytes};
    }
}

static ferry_status launch_variant(ferry_queue *queue, const variant *code, argument_buffer *args,
                                   const uint32_t group_size[3], size_t local_bytes,
                                   successor_finder successor, bool is_cooperative) {
    const device *target = queue->device;
    TRY(check_local_memory(code, local_bytes));
    launch_header *header = &args->header;
    LOG("launch %s on %s: %u x %u x %u groups of %u x %u x %u", code->source->name, target->id,
        header->groups[0], header->groups[1], header->groups[2], group_size[0], group_size[1],
        group_size[2]);
    uint32_t together = code->traits.is_paired ? 2 : 1;
    launch work = {
        .name = code->source->name,
        .module = code->module,
        .groups = {(uint32_t)divide_up(header->groups[0], together)},
        .group_size = {group_size[0], group_size[1] * together, group_size[2]},
        .local_bytes = (uint32_t)local_bytes,
        .args = args,
        .args_bytes = sizeof *header + code->source->argument_bytes,
        .successor = successor,
        .most_units = queue->most_units,
        .is_cooperative = is_cooperative,
    };
    find_allocations(code, &work);
    if (!code->traits.services)
        return launch_in_parts(queue, &work, header);
    TRY(libc_attach(&queue->libc, queue->device, queue->stream, code->traits.services, header));
    ferry_status status = launch_in_parts(queue, &work, header);
    libc_launched(queue->libc);
    return status;
}

// Recomputes the group count for a specialized variant. Fails if that would need several launches.
static bool regroup(const variant *code, launch_header *header, uint32_t group[3]) {
    const image_traits *traits = &code->traits;
    uint32_t sizes[3], counts[3], tile[] = {traits->items_per_thread, traits->rows_per_thread, 1};
    for (int d = 0; d < 3; d++) {
        sizes[d] = traits->group.size[d] ? traits->group.size[d] : group[d];
        uint64_t count = divide_up(header->size[d], sizes[d] * larger(tile[d], 1));
        if (traits->is_openmp && traits->mode == MODE_GENERIC)
            count = header->groups[d]; // its teams may only have fewer threads
        if (count > smaller(code->device->max_groups[d], INT32_MAX))
            return false;
        counts[d] = (uint32_t)count;
    }
    memcpy(group, sizes, sizeof sizes);
    memcpy(header->groups, counts, sizeof counts);
    return true;
}

// Some of the launch's groups may have run, so the successor must have the same ones.
static void *find_successor(const void *autotuner, const argument_buffer *args,
                            const uint32_t group_size[3]) {
    const variant *leader = autotune_leader(autotuner, args, group_size);
    if (!leader)
        return NULL;
    launch_header header = args->header;
    uint32_t group[3] = {group_size[0], group_size[1], group_size[2]};
    bool fits = regroup(leader, &header, group) && memcmp(group, group_size, sizeof group) == 0 &&
                memcmp(header.groups, args->header.groups, sizeof header.groups) == 0;
    return fits ? leader->module : NULL;
}

ferry_status launch_groups(ferry_queue *queue, const variant *general, argument_buffer *args,
                           const uint32_t group_size[3], size_t local_bytes) {
    uint32_t group[3] = {group_size[0], group_size[1], group_size[2]};
    sample *timed = NULL;
    const variant *code =
        general->autotuner ? autotune_choose(general, args, group, &timed) : general;
    if (code != general && !regroup(code, &args->header, group))
        code = general;
    successor_finder successor = {0};
    if (code == general && general->autotuner && !autotune_is_trial(timed))
        successor = (successor_finder){find_successor, general->autotuner};
    ferry_status status = code->module ? FERRY_OK : autotune_load_general(&code);
    timed_work *profiled = profile_begin(queue, PROFILE_KERNEL, code->source->name, 0);
    if (timed)
        autotune_time(queue->device, queue->stream, timed);
    if (status == FERRY_OK)
        status = launch_variant(queue, code, args, group, local_bytes, successor, false);
    if (timed)
        autotune_time(queue->device, queue->stream, timed);
    status = profile_end(profiled, status);
    autotune_pace(general->autotuner, queue->stream);
    return status;
}

ferry_status launch_resident(ferry_queue *queue, const variant *code, argument_buffer *args,
                             const uint32_t group_size[3], size_t local_bytes,
                             bool is_cooperative) {
    timed_work *profiled = profile_begin(queue, PROFILE_KERNEL, code->source->name, 0);
    return profile_end(profiled, launch_variant(queue, code, args, group_size, local_bytes,
                                                (successor_finder){0}, is_cooperative));
}
