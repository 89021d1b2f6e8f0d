// The entry points for `target` and the data constructs.
//
// With `nowait`, clang wraps the call in a task of libomp's, so all of them may simply block.
#include "format/services.h"
#include "runtime/api/openmp/grid.h"
#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"
#include "runtime/api/openmp/unfinished.h"
#include "runtime/core/memory.h"

#include <stdlib.h>
#include <string.h>

// __tgt_target_kernel() returns one of these. Clang's host version of the region bypasses mapping,
// so it runs only where the program asks for the host.
enum { RAN_ON_DEVICE = 0, RUN_ON_HOST = 1 };

// Stores the results of use_device_ptr and use_device_addr. Mappers keep those items in order.
static void return_addresses(const construct *self, map_list given) {
    for (uint32_t i = 0, own = 0; i < self->items.count; i++) {
        if (!(self->items.types[i] & MAP_RETURN))
            continue;
        while (!(given.types[own] & MAP_RETURN))
            own++;
        given.bases[own++] = maps_translate(self, i);
    }
}

static void run_data_construct(const source_location *where, int64_t number, map_list given,
                               mapper *const *mappers, void (*act)(construct *self)) {
    construct self = {.thread = thread_context_for(number),
                      .where = where,
                      .items = given,
                      .is_exiting = act == maps_exit};
    if (self.thread) {
        mappers_expand(&self, mappers);
        maps_lock(&self);
        act(&self);
        if (act == maps_enter)
            return_addresses(&self, given);
        thread_unlock_table(self.thread);
        thread_finish(self.thread);
        maps_release(&self);
        mappers_free(&self);
    }
    for (uint32_t i = 0; i < given.count; i++)
        if (given.types[i] & MAP_NON_CONTIGUOUS)
            free(given.begins[i]);
}

// The `nowait` form has further arguments, for dependences that its task has already waited for.
#define DATA_CONSTRUCT(name, act)                                                                 \
    EXPORT data_entry __tgt_target_data_##name##_nowait_mapper                                    \
        __attribute__((alias("__tgt_target_data_" #name "_mapper")));                             \
    EXPORT void __tgt_target_data_##name##_mapper(                                                \
        const source_location *where, int64_t number, int32_t count, void **bases, void **begins, \
        const int64_t *sizes, const uint64_t *types, const char *const *names,                    \
        mapper *const *mappers) {                                                                 \
        map_list given = {(uint32_t)count, bases, begins, sizes, types, names};                   \
        run_data_construct(where, number, given, mappers, act);                                   \
    }

DATA_CONSTRUCT(begin, maps_enter)
DATA_CONSTRUCT(end, maps_exit)
DATA_CONSTRUCT(update, maps_update)

// ferry-cc calls this where it has put ferry_finish_regions_() before any use of the results.
EXPORT void ferry_start_update_(const source_location *where, int64_t number, int32_t count,
                                void **bases, void **begins, const int64_t *sizes,
                                const uint64_t *types, const char *const *names,
                                mapper *const *mappers) {
    map_list given = {(uint32_t)count, bases, begins, sizes, types, names};
    construct self = {.thread = thread_context_for(number), .where = where, .items = given};
    if (self.thread && !mappers && update_behind_regions(&self))
        return;
    ferry_finish_regions_();
    run_data_construct(where, number, given, mappers, maps_update);
}

static bool is_private_copy(uint64_t type) {
    return type & MAP_PARAMETER && type & MAP_PRIVATE && !(type & MAP_LITERAL);
}

// A kernel takes a pointer that Ferry has no use for, and then 8 bytes for each parameter.
static void pack_arguments(construct *self, const kernel *source, void **slots) {
    const map_list *items = &self->items;
    size_t wanted = source->argument_bytes / sizeof *slots, count = 1;
    slots[0] = NULL;
    for (uint32_t i = 0; i < items->count; i++) {
        if (!(items->types[i] & MAP_PARAMETER) || count++ >= wanted)
            continue;
        slots[count - 1] = is_private_copy(items->types[i])   ? maps_privatize(self, i)
                           : items->types[i] & MAP_COMPONENTS ? components_translate(self, i)
                                                              : maps_translate(self, i);
    }
    for (uint32_t i = 0; i < items->count; i++) {
        size_t words = (items->types[i] & MAP_WORDS) >> MAP_WORDS_SHIFT;
        if (words && count + words <= wanted)
            memcpy((void *)(slots + count), (uint64_t *)items->bases[i] + 1, words * sizeof *slots);
        count += words;
    }
    if (count != wanted)
        terminate("%s uses other variables on the host than on the device", source->name);
}

static void free_private_copies(const construct *self, void *const *slots) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        slots += (self->items.types[i] & MAP_PARAMETER) != 0;
        if (is_private_copy(self->items.types[i]))
            require(memory_free(self->thread->env->device, *slots));
    }
}

// Returns whether the region would copy nothing if all that it maps were present.
static bool may_move_nothing(const thread_context *thread, const kernel_arguments *arguments) {
    const uint64_t moving = MAP_ALWAYS | MAP_POINTER_AND_OBJECT | MAP_KEPT | MAP_CLOSURE;
    for (uint32_t i = 0; i < arguments->count; i++)
        if (arguments->types[i] & moving || is_private_copy(arguments->types[i]))
            return false;
    return may_leave_running(thread) && !arguments->mappers;
}

// A kernel's first run is always waited for, to catch loop bounds that differ on the device.
static const void **verified_slot(thread_context *thread, const variant *code) {
    return &thread->verified[(uintptr_t)code % MAX_VERIFIED_KERNELS];
}

// Output must appear as the program goes on, and no kernel may run after one that has aborted.
static bool may_run_unchecked(thread_context *thread, const variant *code) {
    const target_info *kind = thread->env->device->target_info;
    uint32_t needs_host = SERVICE_CONSOLE | (kind->lacks_traps ? SERVICE_STOP : 0);
    return *verified_slot(thread, code) == code && !code->traits.may_miscount &&
           !(code->traits.services & needs_host);
}

// The caller holds the table. Returns false if the region copies after all, once the regions before
// it have ended. It borrows its mappings only if this variant is sure to be left running.
static bool prepare_to_defer(construct *self, const variant *code, uint64_t separate) {
    if (self->has_written || !maps_are_present(self)) {
        thread_unlock_table(self->thread);
        ferry_finish_regions_();
        maps_lock(self);
        return false;
    }
    if (may_run_unchecked(self->thread, code) && (!separate || maps_are_separate(self)))
        maps_borrow(self);
    return true;
}

// Returns false if the host's count of the iterations was wrong, and nothing has been done.
static bool run_kernel(const construct *self, const variant *code,
                       const kernel_arguments *arguments, argument_buffer *args) {
    thread_context *thread = self->thread;
    ferry_finish_regions_();
    grid_launch(thread, code, arguments, args);
    maps_fetch_early(self);
    thread_finish(thread);
    bool has_run = *thread->stop_reason != STOP_MISCOUNTED;
    *thread->stop_reason = STOP_NONE;
    *verified_slot(thread, code) = has_run ? code : NULL;
    return has_run;
}

static int run_region(const source_location *where, int64_t number, kernel_handle *region,
                      const kernel_arguments *arguments, bool may_defer_wait) {
    thread_context *thread = thread_context_for(number);
    if (!thread)
        return RUN_ON_HOST;
    if (arguments->version != KERNEL_ARGUMENTS_VERSION || arguments->group_memory)
        terminate("a target region asks for dynamic group memory, or was not built by ferry-cc");
    may_defer_wait = may_defer_wait && may_move_nothing(thread, arguments);
    finish_regions_unless_on(may_defer_wait ? thread : NULL);
    map_list given = {arguments->count, arguments->bases, arguments->begins,
                      arguments->sizes, arguments->types, arguments->names};
    construct self = {.is_region = true, .thread = thread, .where = where, .items = given};
    mappers_expand(&self, arguments->mappers);
    argument_buffer args;
    uint64_t separate = maps_pointer_parameters(&self);
    const variant *code = grid_choose_variant(thread, region, arguments, true, separate);
    self.result_parameters = code->traits.result_parameters;

    maps_lock(&self);
    components_spare_wholes(&self);
    choose_in_place(&self);
    maps_keep_constants(&self);
    if (may_defer_wait)
        may_defer_wait = prepare_to_defer(&self, code, separate);
    maps_enter(&self);
    pack_arguments(&self, code->source, args.pointers);
    if (self.has_counted && !self.assemblies)
        maps_choose_early(&self);
    bool may_overlap = separate && !maps_are_separate(&self);
    uint64_t mapped = may_defer_wait ? maps_mapped_parameters(&self) : 0;
    thread_unlock_table(thread);
    thread_start_copies(thread);
    if (self.has_written)
        thread_record_copies(thread);

    if (may_overlap) {
        separate = 0;
        code = grid_choose_variant(thread, region, arguments, true, separate);
    }

    if (may_defer_wait && !self.has_counted && !self.assemblies &&
        may_run_unchecked(thread, code)) {
        grid_launch(thread, code, arguments, &args);
        leave_running(thread, !code->traits.has_known_accesses ||
                                  (code->traits.read_words | code->traits.written_words) & ~mapped);
        return RAN_ON_DEVICE;
    }
    if (!run_kernel(&self, code, arguments, &args))
        run_kernel(&self, grid_choose_variant(thread, region, arguments, false, separate),
                   arguments, &args);

    maps_deliver_direct(&self);
    components_return(&self);
    free_private_copies(&self, args.pointers);
    if (self.has_counted) {
        self.is_exiting = true;
        maps_lock(&self);
        maps_exit(&self);
        thread_unlock_table(thread);
        if (thread->started_count < thread->pending_count)
            thread_finish(thread);
        maps_release(&self);
    }
    mappers_free(&self);
    free(self.is_spared);
    return RAN_ON_DEVICE;
}

// frontend/openmp/items.c adds the calls.
EXPORT void *ferry_keep_value_(const void *value, size_t bytes) {
    return memcpy(host_memory(larger(bytes, 1)), value, bytes);
}

static void free_kept_values(const kernel_arguments *arguments) {
    for (uint32_t i = 0; i < arguments->count; i++)
        if (arguments->types[i] & MAP_KEPT)
            free(arguments->begins[i]);
}

// `teams` and `thread_limit` are ignored, since `arguments` holds them too.
#define REGION_ENTRY(name, may_defer_wait)                                         \
    EXPORT int name(const source_location *where, int64_t number, int32_t teams,   \
                    int32_t thread_limit, kernel_handle *region,                   \
                    const kernel_arguments *arguments) {                           \
        (void)teams, (void)thread_limit;                                           \
        int answer = run_region(where, number, region, arguments, may_defer_wait); \
        free_kept_values(arguments);                                               \
        return answer;                                                             \
    }

REGION_ENTRY(__tgt_target_kernel, false)

// ferry-cc calls this where it has put ferry_finish_regions_() before any use of the results.
REGION_ENTRY(ferry_start_region_, true)

// libomp calls this to implement omp_get_num_devices() and related routines.
EXPORT int __tgt_get_num_devices(void) {
    return device_count();
}
