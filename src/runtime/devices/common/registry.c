#include "runtime/devices/common/registry.h"

#include "format/fibers.h"
#include "runtime/devices/common/driver_calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROBLEMS = 32, PROBLEM_BYTES = 512 };

static struct {
    device devices[MAX_DEVICES];
    unsigned count;
    char problems[MAX_PROBLEMS][PROBLEM_BYTES];
    unsigned problem_count;
} known;

// Two threads may discover the same devices at once, so each counts what it has found.
static _Thread_local unsigned found_count;

void note_problem(const back_end *owner, ferry_status status) {
    if (status == FERRY_OK)
        return;
    char text[PROBLEM_BYTES];
    snprintf(text, sizeof text, "%s: %s", owner->info->name, last_error());
    LOG("%s", text);
    lock(LOCK_DEVICES);
    unsigned place = 0;
    while (place < known.problem_count && strcmp(known.problems[place], text) != 0)
        place++;
    if (place == known.problem_count && place < MAX_PROBLEMS)
        memcpy(known.problems[known.problem_count++], text, strlen(text) + 1);
    unlock(LOCK_DEVICES);
}

ferry_status device_setting(const char *name, uint64_t limit, uint64_t *number) {
    char storage[32];
    if (number_setting(name, limit, number))
        return FERRY_OK;
    return fail(FERRY_ERROR_NO_DEVICE, "%s is '%s', which is no number from 1 to %" PRIu64, name,
                setting(name, storage, sizeof storage), limit);
}

static unsigned devices_of(const back_end *owner, device *found[MAX_DEVICES]) {
    unsigned count = 0;
    for (unsigned i = 0; i < known.count; i++)
        if (known.devices[i].back_end == owner && !known.devices[i].twin_of)
            found[count++] = &known.devices[i];
    return count;
}

static device *append_device(const back_end *owner, const device *found) {
    device *added = memcpy(&known.devices[known.count], found, sizeof *found);
    added->back_end = owner;
    added->index = known.count++;
    added->info.id = added->id;
    added->info.name = added->name;
    added->info.target = added->target;
    return added;
}

static ferry_status apply_target(device *found) {
    const target_info *target = found->target_info = target_named(found->target);
    uint64_t lanes = found->info.subgroup_size;
    if (!target->has_fixed_lanes)
        TRY(device_setting("FERRY_SUBGROUP_SIZE", MAX_LANES, &lanes));
    found->info.subgroup_size = (unsigned)lanes;
    found->info.features &= ~target->lacking;
    return FERRY_OK;
}

// The last slot is reserved for the host.
static bool has_room(const back_end *owner) {
    return known.count < MAX_DEVICES - !owner->info->is_host;
}

bool add_device(const back_end *owner, device *found, ferry_status described) {
    ferry_status status = described == FERRY_OK ? apply_target(found) : described;
    device *siblings[MAX_DEVICES];
    lock(LOCK_DEVICES);
    unsigned number = devices_of(owner, siblings);
    bool is_new = status == FERRY_OK && found_count++ >= number;
    bool fits = has_room(owner);
    snprintf(found->id, sizeof found->id, "%s:%u", owner->info->name, number);
    if (is_new && fits)
        append_device(owner, found);
    unlock(LOCK_DEVICES);
    if (is_new && !fits)
        status = fail(FERRY_ERROR_NO_DEVICE, "%s is past the limit of %d devices", found->name,
                      MAX_DEVICES);
    note_problem(owner, status);
    return is_new && fits;
}

// Adds `described` if there is no such twin, unless that is NULL.
static device *find_twin(const device *listed, const void *context, const device *described) {
    device *twin = NULL;
    lock(LOCK_DEVICES);
    for (device *next = known.devices; next < known.devices + known.count; next++)
        if (next->twin_of == listed && next->offered_context == context)
            twin = next;
    if (!twin && described && has_room(listed->back_end))
        twin = append_device(listed->back_end, described);
    unlock(LOCK_DEVICES);
    return twin;
}

ferry_status registry_twin(device *listed, void *context, device **twin) {
    *twin = find_twin(listed, context, NULL);
    if (*twin)
        return FERRY_OK;
    device found = {.offered_context = context, .twin_of = listed};
    memcpy(found.id, listed->id, sizeof found.id);
    ferry_status status = DRIVER_CALL(listed, describe_twin, listed, context, &found);
    if (status == FERRY_OK)
        status = apply_target(&found);
    *twin = status == FERRY_OK ? find_twin(listed, context, &found) : NULL;
    if (!*twin || (*twin)->context != found.context)
        free(found.context);
    return *twin || status != FERRY_OK
               ? status
               : fail(FERRY_ERROR_NO_DEVICE,
                      "each further context counts as a device, and the limit is %d", MAX_DEVICES);
}

unsigned registry_discover(const back_end *owner) {
    found_count = 0;
    note_problem(owner, owner->discover(owner));
    return found_count;
}

unsigned registry_devices(const back_end *owner, device *found[MAX_DEVICES]) {
    lock(LOCK_DEVICES);
    unsigned count = devices_of(owner, found);
    unlock(LOCK_DEVICES);
    return count;
}

device *registry_device_at(unsigned index) {
    return &known.devices[index];
}

const char *registry_problem_at(size_t index) {
    lock(LOCK_DEVICES);
    const char *problem = index < known.problem_count ? known.problems[index] : NULL;
    unlock(LOCK_DEVICES);
    return problem;
}
