// The `check` device as a back end. It runs on the threads of the `cpu` device.
#include "runtime/devices/check/queues.h"
#include "runtime/devices/check/streams.h"
#include "runtime/devices/cpu/host.h"

#include <stdio.h>
#include <strings.h>

enum {
    COMPUTE_UNITS = 4, // few, so that a program which fills the device stays small
    MAX_GROUP_DEPTH = 64,
};

static ferry_status read_switch(const char *name, bool *is_on) {
    static const char *const positives[] = {"1", "on", "yes", "true"};
    char storage[32];
    const char *value = setting(name, storage, sizeof storage);
    for (size_t i = 0; value && i < LENGTH(positives); i++)
        *is_on |= strcasecmp(value, positives[i]) == 0;
    if (value && !*is_on && !is_negative(value))
        return fail(FERRY_ERROR_NO_DEVICE, "%s is '%s', which is neither 1 nor 0", name, value);
    return FERRY_OK;
}

static ferry_status read_settings(void) {
    TRY(device_setting("FERRY_CHECK_SEED", UINT64_MAX, &checker.seed));
    TRY(read_switch("FERRY_CHECK_HALT_ON_ERROR", &checker.halts));
    TRY(read_switch("FERRY_CHECK_ALLOW_SAME_VALUE", &checker.allows_same_value));
    return findings_read_suppressions();
}

static ferry_status discover(const back_end *self) {
    device found;
    TRY(host_describe("check", &found));
    found.info.is_gpu = true;
    found.hides_host_memory = true;
    found.info.compute_units = COMPUTE_UNITS;
    found.max_group_depth = MAX_GROUP_DEPTH;
    snprintf(found.name, sizeof found.name, "Ferry's kernel checker");
    add_device(self, &found, read_settings());
    return FERRY_OK;
}

static ferry_status open_device(device *self) {
    checker.device = self;
    return host_open(self);
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    TRY(host_check_size(self, bytes));
    *memory = regions_allocate(bytes, kind != MEMORY_DEVICE);
    return *memory ? FERRY_OK : out_of_host_memory();
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)self, (void)kind, (void)bytes;
    regions_free(memory);
}

static ferry_status load(device *self, const image *compiled, void *const *addresses,
                         void **loaded) {
    (void)self;
    TRY(cpu_load(compiled, addresses, check_hooks, (cpu_module **)loaded));
    const check_description *description = ((cpu_module *)*loaded)->description;
    if (description->site_count > NO_SITE)
        return fail(FERRY_ERROR_COMPILE, "a kernel is too large to be checked");
    return regions_add_image(description);
}

static void unload(device *self, void *module) {
    (void)self;
    scheduler_await_module(module);
    queues_forget_image(((cpu_module *)module)->description);
    regions_remove_image(((cpu_module *)module)->description);
    cpu_unload(module);
}

// An access_stamp has 32 bits for its work-item.
static ferry_status launch_kernel(void *stream, const launch *work) {
    uint64_t groups = (uint64_t)work->groups[0] * work->groups[1] * work->groups[2], room = 1,
             items = (uint64_t)work->group_size[0] * work->group_size[1] * work->group_size[2];
    while (room < items)
        room *= 2;
    if (groups > (UINT64_C(1) << 32) / room)
        return fail(FERRY_ERROR_ARGUMENT,
                    "%s has more than the 2^32 work-items that 'check' can run", work->name);
    return checked_submit(stream, work, check_units(groups, items), check_run);
}

static ferry_status call_host(void *stream, host_function *function, void *context) {
    return host_submit_call(checked_submit, stream, function, context);
}

static ferry_status pin(device *self, void *memory, size_t bytes, void **on_device) {
    (void)self;
    *on_device = memory;
    return regions_add_host(memory, bytes) ? FERRY_OK : out_of_host_memory();
}

static void unpin(device *self, void *memory) {
    (void)self;
    regions_remove_host(memory);
}

static void assume_written(const void *memory) {
    lock(LOCK_CHECK);
    region *object = regions_find(memory);
    if (object)
        object->may_be_unwritten = false;
    unlock(LOCK_CHECK);
}

const back_end check_back_end = {
    .info = &check_back_end_info,
    .is_built_in = true,
    .is_opt_in = true,
    .tracks_memory = true,
    .discover = discover,
    .open = open_device,
    .drain = scheduler_drain, // a bug must fail even a program that never waits for its kernel
    .assume_written = assume_written,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
    .create_stream = checked_create_stream,
    .destroy_stream = checked_destroy_stream,
    .copy = checked_copy,
    .fill = checked_fill,
    .wait = checked_wait,
    .relax_order = checked_relax_order,
    .restore_order = checked_restore_order,
    .record_event = checked_record_event,
    .await_event = checked_await_event,
    .has_passed = checked_has_passed,
    .wait_event = checked_wait_event,
    .time_events = checked_time_events,
    .destroy_event = checked_destroy_event,
    .read_property = host_read_property,
    .extras = &(const back_end_extras){.call_host = call_host, .pin = pin, .unpin = unpin},
};
