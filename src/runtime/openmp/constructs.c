// The entry points for `target` and the data constructs.
//
// With `nowait`, clang wraps the call in a task of libomp's, so all of them may simply block.
#include "runtime/memory.h"
#include "runtime/openmp/grid.h"
#include "runtime/openmp/maps.h"

#include <inttypes.h>

// What __tgt_target_kernel() answers. Clang's own host copy of the region bypasses mapping, so it
// serves only where the program asks for the host.
enum { RAN_ON_DEVICE = 0, RUN_ON_HOST = 1 };

// NULL for the host.
static lane *lane_for(int64_t number) {
    int64_t chosen = number == DEFAULT_DEVICE ? default_device() : number;
    lane *path = lane_to(chosen);
    if (!path && chosen != device_count() && chosen != DEFAULT_DEVICE && device_count() > 0)
        terminate("%s is %" PRId64 ", but the last device is %d, and %d is the host",
                  number == DEFAULT_DEVICE ? "the default device" : "a construct's device", chosen,
                  device_count() - 1, device_count());
    return path;
}

static void enter_data(construct *self) {
    maps_enter(self);
    for (uint32_t i = 0; i < self->items.count; i++)
        if (self->items.types[i] & MAP_RETURN)
            self->items.bases[i] = maps_translate(self, i);
}

static void run_data_construct(const source_location *where, int64_t number, map_list items,
                               void (*act)(construct *self)) {
    construct self = {.path = lane_for(number), .where = where, .items = items};
    if (!self.path)
        return;
    lane_lock(self.path);
    act(&self);
    lane_unlock(self.path);
    lane_wait(self.path);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a list of parameters
#define DATA_PARAMETERS                                                                       \
    const source_location *where, int64_t number, int32_t count, void **bases, void **begins, \
        const int64_t *sizes, const uint64_t *types, const char *const *names, void **mappers
// NOLINTEND(bugprone-macro-parentheses)

// The `nowait` form has further arguments, for dependences that its task has already waited for.
#define DATA_CONSTRUCT(name, act)                                                                 \
    EXPORT void __tgt_target_data_##name##_mapper(DATA_PARAMETERS);                               \
    EXPORT void __tgt_target_data_##name##_nowait_mapper(DATA_PARAMETERS)                         \
        __attribute__((alias("__tgt_target_data_" #name "_mapper")));                             \
    void __tgt_target_data_##name##_mapper(DATA_PARAMETERS) {                                     \
        (void)mappers; /* refused when the program is built */                                    \
        run_data_construct(where, number,                                                         \
                           (map_list){(uint32_t)count, bases, begins, sizes, types, names}, act); \
    }

DATA_CONSTRUCT(begin, enter_data)
DATA_CONSTRUCT(end, maps_exit)
DATA_CONSTRUCT(update, maps_update)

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
        slots[count - 1] =
            is_private_copy(items->types[i]) ? maps_privatize(self, i) : maps_translate(self, i);
    }
    if (count != wanted)
        terminate("%s uses other variables on the host than on the device", source->name);
}

static void free_private_copies(const construct *self, void *const *slots) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        slots += (self->items.types[i] & MAP_PARAMETER) != 0;
        if (is_private_copy(self->items.types[i]))
            require(memory_free(self->path->home->device, *slots));
    }
}

static void run_kernel(const construct *self, const variant *code,
                       const kernel_arguments *arguments, launch_block *block) {
    grid_launch(self->path, code, arguments, block);
    maps_fetch_early(self);
    lane_wait(self->path);
}

EXPORT int __tgt_target_kernel(const source_location *where, int64_t number, int32_t teams,
                               int32_t thread_limit, kernel_handle *region,
                               const kernel_arguments *arguments);

int __tgt_target_kernel(const source_location *where, int64_t number, int32_t teams,
                        int32_t thread_limit, kernel_handle *region,
                        const kernel_arguments *arguments) {
    (void)teams, (void)thread_limit; // the arguments hold them too
    lane *path = lane_for(number);
    if (!path)
        return RUN_ON_HOST;
    if (arguments->version != KERNEL_ARGUMENTS_VERSION || arguments->group_memory)
        terminate("a target region asks for dynamic group memory, or was not built by ferry-cc");
    construct self = {.path = path,
                      .where = where,
                      .items = {arguments->count, arguments->bases, arguments->begins,
                                arguments->sizes, arguments->types, arguments->names}};
    launch_block block;
    const variant *code = grid_choose_variant(path, region, arguments, true);
    self.result_parameters = code->traits.result_parameters;

    lane_lock(path);
    maps_enter(&self);
    pack_arguments(&self, code->source, block.pointers);
    if (self.has_counted)
        maps_choose_early(&self);
    lane_unlock(path);

    run_kernel(&self, code, arguments, &block);
    if (*path->stop_reason == STOP_MISCOUNTED)
        run_kernel(&self, grid_choose_variant(path, region, arguments, false), arguments, &block);

    maps_deliver_direct(&self);
    free_private_copies(&self, block.pointers);
    if (self.has_counted) {
        lane_lock(path);
        maps_exit(&self);
        lane_unlock(path);
    }
    return RAN_ON_DEVICE;
}

// For libomp, which answers omp_get_num_devices() and its kin.
EXPORT int __tgt_get_num_devices(void);

int __tgt_get_num_devices(void) {
    return device_count();
}
