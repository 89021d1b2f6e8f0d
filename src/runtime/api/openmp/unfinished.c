#include "runtime/api/openmp/unfinished.h"

#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"

#include <string.h>

// A fill takes its bytes along, so the host need not wait for it.
enum { MAX_FILLED_BYTES = 8, MAX_UPDATES = 8 };

static _Thread_local struct {
    thread_context *thread; // NULL if there is no such work
    bool reaches_host;
} unfinished;

bool may_leave_running(const thread_context *thread) {
    return thread->env->device->target_info->is_simt && !thread->env->device->shares_memory;
}

void leave_running(thread_context *thread, bool reaches_host) {
    unfinished.thread = thread;
    unfinished.reaches_host |= reaches_host;
}

EXPORT void ferry_finish_regions_(void) {
    thread_context *thread = unfinished.thread;
    if (!thread)
        return;
    unfinished.thread = NULL;
    unfinished.reaches_host = false;
    LOG("wait for the regions left running on %s", thread->env->device->id);
    thread_finish(thread);
    if (*thread->stop_reason == STOP_MISCOUNTED)
        terminate("%s, or a region just before it, gets other loop bounds from the same values on "
                  "the device than on the host",
                  thread->running);
}

EXPORT void ferry_settle_memory_(void) {
    if (unfinished.reaches_host)
        ferry_finish_regions_();
}

void finish_regions_unless_on(const thread_context *thread) {
    if (unfinished.thread != thread)
        ferry_finish_regions_();
}

// Updates

typedef struct small_update {
    item what;
    uint8_t *on_device, *staged; // the second is NULL for a fill
} small_update;

// A driver may fill with a kernel, for which another thread's region could leave no room while it
// waits for this update.
static bool is_fill(const construct *self, const small_update *own) {
    size_t bytes = own->what.bytes;
    return own->what.type & MAP_TO && bytes <= MAX_FILLED_BYTES && !(bytes & (bytes - 1)) &&
           (uintptr_t)own->on_device % bytes == 0 && !self->thread->env->contexts->next;
}

static bool plan_update(construct *self, item next, small_update *own) {
    const mapping *found = find_range(self, next.begin, next.bytes);
    uint64_t type = next.type & ~(uint64_t)MAP_PRESENT;
    if ((type != MAP_TO && type != MAP_FROM) || !next.bytes || !found || found->attachments ||
        found->kind == MAPPING_ASSOCIATED || !mapping_holds(found, next.begin, next.bytes) ||
        is_borrowed(self->thread, found))
        return false;
    *own = (small_update){next, mapping_translate(found, next.begin), NULL};
    return is_fill(self, own) || (own->staged = stage_bytes(self, next.bytes));
}

// The caller holds the table. The mappings then last until the next wait.
static bool plan_updates(construct *self, small_update *all) {
    for (uint32_t i = 0; i < self->items.count; i++)
        if (!plan_update(self, item_at(self, i), &all[i]))
            return false;
    maps_borrow(self);
    return true;
}

static void start_update(thread_context *thread, const small_update *own) {
    span host = {(const uint8_t *)own->what.begin, own->what.bytes};
    bool is_upload = own->what.type & MAP_TO;
    LOG("copy %zu bytes at %p %s %s", host.size, (const void *)host.data, is_upload ? "to" : "from",
        thread->env->device->id);
    if (!own->staged)
        thread_require(thread, queue_fill(thread->queue, own->on_device, host, host.size));
    else if (is_upload)
        thread_copy(thread, own->on_device, memcpy(own->staged, host.data, host.size), host.size);
    else
        thread_copy(thread, own->staged, own->on_device, host.size);
    leave_running(thread, false);
}

static void complete_updates(const small_update *all, size_t count) {
    for (const small_update *own = all; own < all + count; own++) {
        if (own->staged)
            ferry_finish_regions_();
        if (own->what.type & MAP_FROM)
            memcpy((void *)own->what.begin, own->staged, own->what.bytes);
    }
}

bool update_behind_regions(construct *self) {
    thread_context *thread = self->thread;
    if (!may_leave_running(thread) || self->items.count > MAX_UPDATES)
        return false;
    ferry_settle_memory_();
    finish_regions_unless_on(thread);
    small_update all[MAX_UPDATES] = {0};
    maps_lock(self);
    bool is_small = plan_updates(self, all);
    thread_unlock_table(thread);
    if (!is_small)
        return false;
    for (uint32_t i = 0; i < self->items.count; i++)
        start_update(thread, &all[i]);
    complete_updates(all, self->items.count);
    return true;
}
