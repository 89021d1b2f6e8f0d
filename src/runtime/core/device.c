#include "runtime/core/device.h"

#include "runtime/base/keyed_locks.h"
#include "runtime/base/lifecycle.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/common/drivers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// These are in order of preference. Each is started only when needed, since drivers start slowly.
static const back_end *const back_ends[] = {
#define BACK_END(id, ...) &id##_back_end,
#include "format/targets.def"
};

enum { NAME_BYTES = 256 };

static _Atomic bool discovered[LENGTH(back_ends)];

bool devices_are_peers(const device *a, const device *b) {
    return a == b || (a->back_end == b->back_end && !a->back_end->has_isolated_devices);
}

// A failure here is listed among the back end's problems, and does not replace the last error.
static void start_back_end(const back_end *chosen) {
    char earlier[MESSAGE_BYTES];
    snprintf(earlier, sizeof earlier, "%s", last_error());
    driver_mark saved;
    driver_discovery_begin(chosen, &saved);
    unsigned found_count = registry_discover(chosen);
    driver_discovery_end(&saved);
    if (!chosen->is_built_in && found_count)
        lifecycle_driver_started();
    set_error("%s", earlier);
}

static unsigned discover(size_t which, device *found[MAX_DEVICES]) {
    if (!discovered[which]) {
        keyed_lock key = {.subject = back_ends[which], .holds_up_fork = true};
        keyed_lock_take(&key);
        if (!discovered[which])
            start_back_end(back_ends[which]);
        discovered[which] = true;
        keyed_lock_release(&key);
    }
    return registry_devices(back_ends[which], found);
}

static unsigned discover_listed(size_t which, device *found[MAX_DEVICES]) {
    return back_ends[which]->is_opt_in ? 0 : discover(which, found);
}

static ferry_status select_from(size_t which, const char *number, device *chosen[MAX_DEVICES],
                                unsigned *count) {
    const char *name = back_ends[which]->info->name;
    *count = discover(which, chosen);
    for (size_t i = 0; *count == 0 && registry_problem_at(i); i++)
        if (starts_with(registry_problem_at(i), name))
            return fail(FERRY_ERROR_NO_DEVICE, "%s", registry_problem_at(i));
    if (*count == 0)
        return fail(FERRY_ERROR_NO_DEVICE, "%s has no device", name);
    if (!number)
        return FERRY_OK;
    char *end;
    unsigned long wanted = strtoul(number, &end, 10);
    if (!isdigit((unsigned char)*number) || *end)
        return fail(FERRY_ERROR_NO_DEVICE, "'%s' is not a device's number", number);
    if (wanted >= *count)
        return fail(FERRY_ERROR_NO_DEVICE, "the last device of %s is %s:%u", name, name,
                    *count - 1);
    chosen[0] = chosen[wanted];
    *count = 1;
    return FERRY_OK;
}

static ferry_status select_named(const char *name, device *chosen[MAX_DEVICES], unsigned *count) {
    static const char names[] =
#define BACK_END(id, name, ...) "'" name "', "
#include "format/targets.def"
        ;
    size_t length = strcspn(name, ":");
    for (size_t i = 0; i < LENGTH(back_ends); i++)
        if (strlen(back_ends[i]->info->name) == length &&
            strncasecmp(name, back_ends[i]->info->name, length) == 0)
            return select_from(i, name[length] ? name + length + 1 : NULL, chosen, count);
    return fail(FERRY_ERROR_NO_DEVICE, "a device is %sor one of these with ':N'", names);
}

static ferry_status select_listed(const char *names, device *chosen[MAX_DEVICES], unsigned *count) {
    uint64_t taken = 0;
    *count = 0;
    for (const char *next = names; next; next = strchr(next, ',') ? strchr(next, ',') + 1 : NULL) {
        char name[NAME_BYTES];
        next += strspn(next, " ");
        size_t length = strcspn(next, ",");
        while (length && next[length - 1] == ' ')
            length--;
        snprintf(name, sizeof name, "%.*s", (int)length, next);
        device *named[MAX_DEVICES];
        unsigned found;
        TRY(select_named(name, named, &found));
        for (unsigned i = 0; i < found; i++) {
            if (!(taken >> named[i]->index & 1))
                chosen[(*count)++] = named[i];
            taken |= UINT64_C(1) << named[i]->index;
        }
    }
    return FERRY_OK;
}

// A back end lists its GPUs first.
static unsigned discover_gpus(size_t which, device *found[MAX_DEVICES]) {
    unsigned count = discover_listed(which, found);
    while (count && !found[count - 1]->info.is_gpu)
        count--;
    return count;
}

static ferry_status select_all(const char *name, device *chosen[MAX_DEVICES], unsigned *count) {
    char storage[NAME_BYTES];
    const char *wanted = name ? name : setting("FERRY_DEVICE", storage, sizeof storage);
    if (wanted) {
        ferry_status status = select_listed(wanted, chosen, count);
        if (status != FERRY_OK)
            set_error("the device '%s'%s is not there: %s", wanted,
                      name ? "" : ", which FERRY_DEVICE names,", last_error());
        return status;
    }
    *count = 0;
    for (size_t i = 0; i < LENGTH(back_ends) && *count == 0; i++)
        *count = discover_gpus(i, chosen);
    size_t host = 0;
    while (!back_ends[host]->info->is_host)
        host++;
    return *count ? FERRY_OK : select_from(host, NULL, chosen, count);
}

ferry_status devices_select(const char *name, device *chosen[MAX_DEVICES], unsigned *count) {
    TRY(select_all(name, chosen, count));
    ranks_take_share(chosen, count);
    return FERRY_OK;
}

static void (*watcher)(device *target);

void devices_watch(void (*watch)(device *target)) {
    watcher = watch;
}

static ferry_status open_once(device *self) {
    const char *problem = choose_math(self->target, &self->math);
    if (problem)
        return fail(FERRY_ERROR_ARGUMENT, "%s", problem);
    if (*self->math.vendor_library)
        LOG("maths for %s comes from %s", self->id, self->math.vendor_library);
    watcher(self);
    TRY(DRIVER_CALL(self, open, self));
    LOG("using %s, %s", self->id, self->name);
    lifecycle_device_opened(!self->back_end->is_built_in);
    self->is_open = true;
    watcher(self);
    return FERRY_OK;
}

ferry_status device_open(device *self) {
    if (self->is_open)
        return FERRY_OK;
    keyed_lock key = {.subject = self, .is_exclusive = true, .holds_up_fork = true};
    keyed_lock_take(&key);
    ferry_status status = self->is_open ? FERRY_OK : open_once(self);
    keyed_lock_release(&key);
    return status;
}

unsigned devices_list(device *found[MAX_DEVICES]) {
    unsigned count = 0;
    for (size_t i = 0; i < LENGTH(back_ends); i++)
        count += discover_listed(i, found + count);
    return count;
}

device *devices_listed_at(size_t index) {
    device *found[MAX_DEVICES];
    for (size_t i = 0; i < LENGTH(back_ends); i++) {
        unsigned count = discover_listed(i, found);
        if (index < count)
            return found[index];
        index -= count;
    }
    return NULL;
}

uint64_t device_read_property(device *self, device_property which) {
    if (!self->back_end->read_property || !has_driver(self) ||
        (which == PROPERTY_FREE_BYTES && device_open(self) != FERRY_OK))
        return 0;
    driver_call_begin(self);
    uint64_t value = self->back_end->read_property(self, which);
    driver_call_end(self, FERRY_OK);
    return value;
}

bool device_can_access(device *self, const device *peer, bool with_atomics) {
    if (self == peer || self->back_end != peer->back_end || !self->back_end->can_access_peer ||
        !has_driver(self))
        return false;
    driver_call_begin(self);
    bool can = self->back_end->can_access_peer(self, peer, with_atomics);
    driver_call_end(self, FERRY_OK);
    return can;
}

ferry_status device_set_access(device *self, device *peer, bool is_enabled) {
    if (!device_can_access(self, peer, false))
        return fail(FERRY_ERROR_ARGUMENT, "%s has no access to the memory of %s", self->id,
                    peer->id);
    TRY(device_open(self));
    TRY(device_open(peer));
    return DRIVER_CALL(self, set_peer_access, self, peer, is_enabled);
}

// Exit and fork

static void drain_devices(void) {
    for (unsigned i = 0; i < MAX_DEVICES; i++) {
        device *next = registry_device_at(i);
        if (next->is_open && next->back_end->drain &&
            (has_driver(next) || next->back_end->is_built_in))
            next->back_end->drain(next);
    }
}
LIFECYCLE_HOOK(EXIT_DEVICES, drain_devices);

// Other threads may still be launching.
static void leave_drivers(void) {
    for (unsigned i = 0; i < MAX_DEVICES; i++) {
        device *next = registry_device_at(i);
        if (next->is_open && !next->back_end->is_built_in && !next->is_inherited)
            next->has_shut_down = true;
    }
    driver_calls_pause();
    driver_calls_resume();
}
LIFECYCLE_HOOK(EXIT_DRIVERS, leave_drivers);

static void inherit_devices(void) {
    for (unsigned i = 0; i < MAX_DEVICES && registry_device_at(i)->back_end; i++)
        registry_device_at(i)->is_inherited = true;
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, inherit_devices);
