#include "runtime/core/device_libc.h"

#include "runtime/base/lifecycle.h"
#include "runtime/core/memory.h"
#include "runtime/core/printf_buffer.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/common/registry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_CONSOLE_BYTES = 16 << 20, DEFAULT_HEAP_BYTES = 64 << 20 };

static const uint64_t max_service_bytes = UINT64_C(512) << 30;

// LOCK_LIBC guards this. What the host reads is in pinned memory, which outlives a fault.
struct libc_state {
    device *device;
    void *stream;
    printf_buffer *printing;
    stop_report *stop;
    stop_flags *flags;
    bool has_clear_flags;
    uint64_t begun, launched, printed; // these count the launches that use the services
    pid_t process;
    libc_state *next;
};

static ferry_status size_from(const char *name, uint64_t *bytes) {
    if (!size_setting(name, bytes) || *bytes > max_service_bytes)
        return fail(FERRY_ERROR_ARGUMENT, "%s must be a size such as 64M, and at most 512G", name);
    return FERRY_OK;
}

static ferry_status attach_console(libc_state *own, launch_header *header) {
    uint64_t bytes = DEFAULT_CONSOLE_BYTES;
    if (!own->printing) {
        TRY(size_from("FERRY_PRINTF_SIZE", &bytes));
        TRY(printf_buffer_open(own->device, own->stream, bytes, &own->printing));
    }
    return printf_buffer_attach(own->printing, header);
}

static ferry_status attach_stop(libc_state *own, launch_header *header) {
    device *owner = own->device;
    if (!own->flags)
        TRY(memory_allocate(owner, MEMORY_DEVICE, sizeof *own->flags, (void **)&own->flags));
    if (!own->stop) {
        TRY(memory_allocate(owner, MEMORY_PINNED, sizeof *own->stop, (void **)&own->stop));
        *own->stop = (stop_report){.flags = own->flags};
    }
    if (!own->has_clear_flags)
        TRY(driver_zero(own->device, own->stream, own->flags, sizeof *own->flags));
    own->has_clear_flags = true;
    header->stop = own->stop;
    return FERRY_OK;
}

static ferry_status heap_size(const device *owner, uint64_t *bytes) {
    *bytes = DEFAULT_HEAP_BYTES;
    TRY(size_from("FERRY_HEAP_SIZE", bytes));
    *bytes = larger(*bytes, owner->heap_bytes);
    return FERRY_OK;
}

ferry_status libc_reserve_heap(device *owner, uint64_t bytes) {
    lock(LOCK_LIBC);
    bool fits = bytes <= (owner->heap_words ? (uint64_t)owner->heap_words * WORD_BYTES
                                            : smaller(max_service_bytes, owner->info.memory_bytes));
    if (fits)
        owner->heap_bytes = bytes;
    unlock(LOCK_LIBC);
    return fits ? FERRY_OK
                : fail(FERRY_ERROR_ARGUMENT, "the heap is in use, or %s has no room for it",
                       owner->id);
}

static ferry_status create_heap(device *owner) {
    uint64_t bytes;
    TRY(heap_size(owner, &bytes));
    uint64_t words = larger(divide_up(bytes, WORD_BYTES), 1);
    void *start = NULL;
    size_t head_bytes = sizeof(heap) + heap_map_bytes(words);
    ferry_status status = FERRY_OK;
    // A back end that tracks memory allocates each heap block itself.
    if (!owner->back_end->tracks_memory)
        status =
            memory_allocate(owner, MEMORY_DEVICE, head_bytes + (words + 1) * WORD_BYTES, &start);
    if (status != FERRY_OK)
        return fail(status, "no room for the kernels' heap, which FERRY_HEAP_SIZE sets: %s",
                    last_error());
    heap *memory = (heap *)round_up((uintptr_t)start, WORD_BYTES);
    if (start)
        status = driver_initialize(owner, memory, (span){0}, head_bytes);
    if (status != FERRY_OK) {
        memory_free(owner, start);
        return status;
    }
    owner->heap = memory;
    owner->heap_words = (uint32_t)words;
    return FERRY_OK;
}

static libc_state *take_unfinished(const device *owner) {
    lock(LOCK_LIBC);
    libc_state *own = owner->libc_states;
    while (own && (own->begun == own->printed || own->process != getpid()))
        own = own->next;
    if (own)
        own->process = 0;
    unlock(LOCK_LIBC);
    return own;
}

// A program may end without waiting. Its kernels' last output would then be lost.
static void finish_all(void) {
    for (unsigned i = 0; i < MAX_DEVICES; i++)
        for (libc_state *own; (own = take_unfinished(registry_device_at(i)));)
            if (libc_wait(own) == FERRY_ERROR_FAULT)
                fprintf(stderr, "ferry: %s\n", last_error());
}
LIFECYCLE_HOOK(EXIT_OUTPUT, finish_all);

static ferry_status attach(libc_state *own, uint32_t wanted, launch_header *header) {
    if (wanted & SERVICE_CONSOLE)
        TRY(attach_console(own, header));
    if (wanted & SERVICE_STOP)
        TRY(attach_stop(own, header));
    if (wanted & SERVICE_HEAP && !own->device->heap_words)
        TRY(create_heap(own->device));
    own->process = own->begun++ != own->printed ? own->process : getpid();
    header->heap = own->device->heap;
    header->heap_words = own->device->heap_words;
    return FERRY_OK;
}

ferry_status libc_attach(libc_state *_Atomic *state, device *owner, void *stream, uint32_t wanted,
                         launch_header *header) {
    lock(LOCK_LIBC);
    libc_state *made = *state ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (libc_state){owner, stream, .next = owner->libc_states};
        *state = owner->libc_states = made;
    }
    ferry_status status = *state ? attach(*state, wanted, header) : out_of_host_memory();
    unlock(LOCK_LIBC);
    return status;
}

void libc_launched(libc_state *own) {
    lock(LOCK_LIBC);
    own->launched++;
    unlock(LOCK_LIBC);
}

static bool has_stopped(const libc_state *own) {
    return own->stop &&
           (own->stop->is_complete || own->stop->has_trapped || own->stop->has_overflowed);
}

// Where a trap only ends its work-item, the driver has seen nothing wrong.
static void explain_stop(const stop_report *stop) {
    if (stop->has_overflowed) {
        set_error(
            "a kernel has overflowed its stack\n  FERRY_STACK_SIZE gives each work-item more.");
        return;
    }
    if (!stop->is_complete) {
        set_error("a kernel faulted: it reached a trap");
        return;
    }
    buffer text = {0};
    buffer_printf(&text, "%.*s stopped", STOP_TEXT_BYTES, stop->kernel);
    if (*stop->file)
        buffer_printf(&text, " at %.*s:%u", STOP_TEXT_BYTES, stop->file, stop->line);
    int dimensions = stop->range[2] > 1 ? 3 : stop->range[1] > 1 ? 2 : 1;
    for (int d = 0; d < dimensions; d++)
        buffer_printf(&text, "%s%" PRIu64,
                      d                ? ", "
                      : dimensions > 1 ? " in work-item ("
                                       : " in work-item ",
                      stop->item[d]);
    buffer_printf(&text, "%s: %.*s%s%.*s", dimensions > 1 ? ")" : "", STOP_TEXT_BYTES, stop->what,
                  *stop->detail ? ": " : "", (int)sizeof stop->detail, stop->detail);
    set_error("%s", buffer_text(&text));
    buffer_free(&text);
}

// If another thread has launched meanwhile, its kernel may be writing, and its wait will print.
ferry_status libc_wait(libc_state *own) {
    lock(LOCK_LIBC);
    uint64_t launched = own->launched;
    unlock(LOCK_LIBC);
    ferry_status status = DRIVER_CALL(own->device, wait, own->stream);
    lock(LOCK_LIBC);
    // A driver that has shut down has freed its pinned memory.
    if (own->begun == launched && launched != own->printed && status != FERRY_ERROR_NO_DEVICE) {
        char earlier[MESSAGE_BYTES];
        snprintf(earlier, sizeof earlier, "%s", last_error());
        ferry_status printed =
            own->printing
                ? printf_buffer_print(own->printing, status != FERRY_OK || has_stopped(own))
                : FERRY_OK;
        status = status == FERRY_OK ? printed : fail(status, "%s", earlier);
        own->printed = launched;
    }
    if (status != FERRY_ERROR_NO_DEVICE && has_stopped(own)) {
        explain_stop(own->stop);
        *own->stop = (stop_report){.flags = own->flags};
        status = FERRY_ERROR_FAULT;
    }
    own->has_clear_flags &= status == FERRY_OK;
    unlock(LOCK_LIBC);
    return status;
}

void libc_close(libc_state *own) {
    lock(LOCK_LIBC);
    LIST_REMOVE(own->device->libc_states, own, next);
    unlock(LOCK_LIBC);
    if (own->printing)
        printf_buffer_close(own->printing);
    memory_free(own->device, own->flags);
    memory_free(own->device, own->stop);
    free(own);
}
