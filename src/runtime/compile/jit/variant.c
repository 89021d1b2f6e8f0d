#include "runtime/compile/jit/variant.h"

#include "runtime/base/keyed_locks.h"
#include "runtime/base/lifecycle.h"
#include "runtime/compile/jit/cache.h"
#include "runtime/devices/common/driver_calls.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 100 };

// A load waits so long for polling kernels to end. If they do not, none waits for the second time.
static const double patience_seconds = 0.01, rest_seconds = 0.5;

static _Thread_local bool has_optional_loads;
static _Atomic double rest_end;

void variant_make_loads_optional(void) {
    has_optional_loads = true;
}

// dladdr() takes the dynamic loader's lock.
void await_constructors(void) {
    dladdr(&rest_seconds, &(Dl_info){0});
}

bool device_may_be_polling(device *target) {
    if (!target->back_end->may_be_polling)
        return false;
    driver_call_begin(target);
    bool may_be = target->back_end->may_be_polling();
    driver_call_end(target, FERRY_OK);
    return may_be;
}

static bool outlasts_pollers(device *target) {
    double start = seconds_now();
    while (device_may_be_polling(target)) {
        if (start < rest_end)
            return false;
        if (seconds_now() > start + patience_seconds)
            rest_end = start + rest_seconds;
        usleep(PAUSE_MICROSECONDS);
    }
    return true;
}

static ferry_status load_now(variant *added, const image *compiled, void *const *addresses) {
    device *target = added->device;
    added->module = NULL;
    ferry_status status = DRIVER_CALL(target, load, target, compiled, addresses, &added->module);
    if (status != FERRY_OK && added->module)
        DRIVER_DO(target, unload, target, added->module);
    return status;
}

static ferry_status load_module(variant *added, const image *compiled, void *const *addresses) {
    const back_end *driver = added->device->back_end;
    if (!has_optional_loads || !driver->hold_back_pollers)
        return load_now(added, compiled, addresses);
    driver->hold_back_pollers(true);
    ferry_status status =
        outlasts_pollers(added->device)
            ? load_now(added, compiled, addresses)
            : fail(FERRY_ERROR_NO_DEVICE, "a kernel may be waiting for the program");
    driver->hold_back_pollers(false);
    return status;
}

// A driver refuses the machine code of a toolkit that is newer than itself.
static ferry_status load_assembled(variant *added, image compiled, void *const *addresses) {
    ferry_status status = load_module(added, &compiled, addresses);
    if (status == FERRY_OK || status == FERRY_ERROR_NO_DEVICE)
        return status;
    LOG("%s on %s: the assembler's machine code is refused: %s", added->source->name,
        added->device->id, last_error());
    compiled.machine_code = (span){0};
    return load_module(added, &compiled, addresses);
}

static bool load_machine_code(variant *added, image compiled, void *const *addresses, digest key) {
    buffer code = {0};
    bool is_found = cache_load(key, &code);
    compiled.machine_code = buffer_span(&code);
    bool is_loaded = is_found && load_module(added, &compiled, addresses) == FERRY_OK;
    if (is_loaded)
        LOG("%s on %s: using cached machine code", added->source->name, added->device->id);
    else if (is_found)
        LOG("%s on %s: the cached machine code is refused: %s", added->source->name,
            added->device->id, last_error());
    buffer_free(&code);
    return is_loaded;
}

static ferry_status load_and_cache(variant *added, const jit_image *compiled,
                                   void *const *addresses) {
    device *target = added->device;
    if (!target->back_end->read_machine_code)
        return load_module(added, &compiled->image, addresses);
    digest key = digest_chain(digest_chain(compiled->key, compiled->image.code),
                              SPAN_OF(target->driver_identity));
    if (load_machine_code(added, compiled->image, addresses, key))
        return FERRY_OK;
    TRY(load_module(added, &compiled->image, addresses));
    size_t bytes = 0;
    uint8_t *code = NULL;
    if (DRIVER_CALL(target, read_machine_code, target, added->module, &bytes, NULL) == FERRY_OK &&
        bytes && (code = malloc(bytes)) &&
        DRIVER_CALL(target, read_machine_code, target, added->module, &bytes, code) == FERRY_OK)
        cache_store(key, (span){code, bytes});
    free(code);
    return FERRY_OK;
}

// A child that was forked during a load would find the driver's locks held, or the dynamic loader's
// work half done.
static ferry_status link_and_load(variant *added, const jit_image *compiled, void **addresses) {
    size_t count = added->find_variable ? compiled->image.variable_count : 0;
    for (size_t i = 0; i < count; i++)
        TRY(added->find_variable(added->source->program, added->device,
                                 compiled->image.variables[i], &addresses[i]));
    keyed_lock loading = {.subject = added, .holds_up_fork = true};
    keyed_lock_take(&loading);
    void *const *table = count ? addresses : NULL;
    bool is_assembled = compiled->image.machine_code.size;
    ferry_status status = is_assembled ? load_assembled(added, compiled->image, table)
                                       : load_and_cache(added, compiled, table);
    keyed_lock_release(&loading);
    lifecycle_kernel_loaded(!added->device->back_end->is_built_in);
    if (status == FERRY_OK && !is_assembled)
        added->device->has_loaded = true;
    return status;
}

ferry_status variant_load(const variant *like, const jit_image *compiled, variant **loaded) {
    variant *added = malloc(sizeof *added);
    void **addresses = (void **)calloc(compiled->image.variable_count + 1, sizeof *addresses);
    if (added)
        *added = (variant){like->source, like->device, like->wanted, like->find_variable,
                           .traits = compiled->image.traits};
    ferry_status status =
        added && addresses ? link_and_load(added, compiled, addresses) : out_of_host_memory();
    free((void *)addresses);
    if (status == FERRY_OK)
        *loaded = added;
    else
        free(added);
    return status;
}

void variant_unload(variant *loaded) {
    if (loaded && loaded->module)
        DRIVER_DO(loaded->device, unload, loaded->device, loaded->module);
    free(loaded);
}
