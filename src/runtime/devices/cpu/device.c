// The CPU as a device. Like a GPU it has memory of its own, so a forgotten copy shows here too.
#include "runtime/devices/cpu/scheduler.h"

#include <cpuid.h>
#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    MAX_THREADS = 4096,
    LOCAL_MEMORY_BYTES = 1 << 20,
    HUGE_PAGE = 2 << 20,
    // Large arrays start at different multiples of this, or their elements would share cache sets.
    STAGGER_BYTES = 17 * MEMORY_ALIGNMENT,
    STAGGER_STEPS = 15,
};

// The registers of cpuid's leaves that name the processor and its features.
static void take_fingerprint(char *text, size_t size) {
    static const unsigned leaves[][2] = {{0, 0},   {1, 0},    {7, 0},          {7, 1},
                                         {0xd, 1}, {0x24, 0}, {0x80000001, 0}, {0x80000008, 0}};
    unsigned words[LENGTH(leaves) + 1][4] = {0};
    for (size_t i = 0; i < LENGTH(leaves); i++)
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[i][0], &words[i][1], &words[i][2],
                          &words[i][3]);
    words[1][1] = 0;                  // holds the number of the core that answered
    words[LENGTH(leaves) - 1][2] = 0; // holds the number of cores
    // Which vector registers the operating system saves.
    if (words[1][2] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(words[LENGTH(leaves)][0]), "=d"(words[LENGTH(leaves)][1]) : "c"(0));
    digest hash = digest_of((span){(const uint8_t *)words, sizeof words});
    snprintf(text, size, "x86-64 %016lx%016lx", hash.high, hash.low);
}

static void take_name(char *text, size_t size) {
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    snprintf(text, size, "%.*s", (int)length, brand);
}

static void discover(void) {
    char storage[32], *end = NULL;
    const char *wanted = setting("FERRY_CPU_THREADS", storage, sizeof storage);
    unsigned long threads = wanted ? strtoul(wanted, &end, 10) : scheduler_processors();
    if (wanted && (!isdigit((unsigned char)*wanted) || *end || threads - 1 >= MAX_THREADS)) {
        note_problem(&cpu_back_end, "FERRY_CPU_THREADS is '%s', which is no number from 1 to %d",
                     wanted, MAX_THREADS);
        return;
    }
    struct sysinfo system = {0};
    sysinfo(&system);
    device found = {
        .info = {.memory_bytes = system.totalram * system.mem_unit,
                 .local_memory_bytes = LOCAL_MEMORY_BYTES,
                 .max_group_size = MAX_GROUP_SIZE,
                 .compute_units = (unsigned)threads,
                 .subgroup_size = 1},
        .target = "cpu",
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .max_group_depth = MAX_GROUP_SIZE,
    };
    take_name(found.name, sizeof found.name);
    take_fingerprint(found.fingerprint, sizeof found.fingerprint);
    add_device(&cpu_back_end, &found);
}

static ferry_status open_device(device *self) {
    scheduler_start(self->info.compute_units);
    return FERRY_OK;
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    (void)kind;
    // Linux would promise more than it has, and kill the process later.
    if (bytes > self->info.memory_bytes)
        return fail(FERRY_ERROR_MEMORY, "the machine has only %zu bytes", self->info.memory_bytes);
    if (bytes < HUGE_PAGE) {
        *memory = aligned_alloc(MEMORY_ALIGNMENT, bytes);
        return *memory ? FERRY_OK : out_of_host_memory();
    }
    static atomic_size_t count;
    size_t offset = count++ % STAGGER_STEPS * STAGGER_BYTES;
    void *start;
    if (posix_memalign(&start, HUGE_PAGE, offset + bytes) != 0)
        return out_of_host_memory();
    madvise(start, offset + bytes, MADV_HUGEPAGE);
    *memory = (uint8_t *)start + offset;
    return FERRY_OK;
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)self, (void)kind;
    free((uint8_t *)memory - (bytes < HUGE_PAGE ? 0 : (uintptr_t)memory % HUGE_PAGE));
}

static ferry_status load(device *self, const image *compiled, void *const *addresses,
                         void **loaded) {
    (void)self;
    cpu_module *module = calloc(1, sizeof *module);
    ferry_status status = module ? cpu_load(compiled, addresses, module) : out_of_host_memory();
    if (status == FERRY_OK)
        *loaded = module;
    else
        free(module);
    return status;
}

static void unload(device *self, void *module) {
    (void)self;
    scheduler_drain();
    cpu_unload(module);
    free(module);
}

static ferry_status create_stream(device *self, void **stream) {
    (void)self;
    return stream_create((cpu_stream **)stream);
}

static void destroy_stream(void *stream) {
    stream_destroy(stream);
}

static ferry_status launch_kernel(void *stream, const launch *work) {
    const cpu_module *module = work->module;
    command next;
    next.kind = RUN_KERNEL;
    next.units = (uint64_t)work->groups[0] * work->groups[1] * work->groups[2];
    next.kernel.entry = module->entry;
    next.kernel.workspace_bytes = module->workspace_bytes + work->local_bytes;
    memcpy(next.kernel.group_size, work->group_size, sizeof work->group_size);
    memcpy(next.kernel.name, work->name, KERNEL_NAME_BYTES);
    return stream_submit(stream, &next, work->block, work->block_bytes);
}

static ferry_status transfer(void *stream, void *to, const void *from, span pattern, size_t bytes) {
    command next;
    next.kind = pattern.size ? RUN_FILL : RUN_COPY;
    next.units = larger(divide_up(bytes, TRANSFER_UNIT_BYTES), 1);
    next.transfer.to = to;
    next.transfer.from = from;
    next.transfer.bytes = bytes;
    for (size_t i = 0; pattern.size && i < PATTERN_BYTES; i++)
        next.transfer.pattern[i] = pattern.data[i % pattern.size];
    return stream_submit(stream, &next, NULL, 0);
}

static ferry_status copy(void *stream, void *to, const void *from, size_t bytes) {
    return transfer(stream, to, from, (span){0}, bytes);
}

static ferry_status fill(void *stream, void *to, span pattern, size_t bytes) {
    return transfer(stream, to, NULL, pattern, bytes);
}

static ferry_status wait_stream(void *stream) {
    return stream_wait(stream);
}

static ferry_status record_event(void *stream, void **event) {
    return event_record(stream, (cpu_event **)event);
}

static ferry_status await_event(void *stream, void *event) {
    return event_await(stream, event);
}

static bool has_passed(device *self, void *event) {
    (void)self;
    return event_has_passed(event);
}

static ferry_status wait_event(device *self, void *event) {
    (void)self;
    return event_wait(event);
}

static ferry_status time_events(device *self, void *start, void *stop, double *seconds) {
    (void)self;
    *seconds = event_time(stop) - event_time(start);
    return FERRY_OK;
}

static void destroy_event(device *self, void *event) {
    (void)self;
    event_release(event);
}

const back_end cpu_back_end = {
    .name = "cpu",
    .discover = discover,
    .open = open_device,
    .after_fork = scheduler_after_fork,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .launch = launch_kernel,
    .copy = copy,
    .fill = fill,
    .wait = wait_stream,
    .record_event = record_event,
    .await_event = await_event,
    .has_passed = has_passed,
    .wait_event = wait_event,
    .time_events = time_events,
    .destroy_event = destroy_event,
};
