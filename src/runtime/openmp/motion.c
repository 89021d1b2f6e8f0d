#include "runtime/openmp/motion.h"

#include <stdlib.h>
#include <string.h>

mapping *when_filled(lane *path, mapping *found) {
    lane *writer = found ? found->writer : NULL;
    if (writer && writer != path && writer->round == found->writer_round)
        require(queue_finish(writer->queue));
    return found;
}

void lane_copy(lane *path, void *to, const void *from, size_t bytes) {
    lane_require(path, path->queue->back_end->copy(path->queue->stream, to, from, bytes));
}

static void write_into(lane *path, mapping *within, uintptr_t place, const void *from,
                       size_t bytes) {
    lane_copy(path, mapping_translate(within, place), from, bytes);
    within->writer = path;
    within->writer_round = path->round;
}

static size_t clip(const mapping *within, uintptr_t *begin, size_t bytes) {
    uintptr_t end = smaller(*begin + bytes, within->end);
    *begin = larger(*begin, within->begin);
    return end - *begin;
}

// Two pointers never start within the same 8 bytes, even in a packed struct.
static attachment *attachment_at(const mapping *within, uintptr_t place) {
    return &within->attachments[(place - within->begin) / sizeof(void *)];
}

// Puts the attached pointers, as the device or as the host has them, into a copy of a range.
static void patch(const mapping *within, uintptr_t begin, size_t bytes, uint8_t *copy,
                  bool for_device) {
    const attachment *last = attachment_at(within, begin + bytes - 1);
    for (const attachment *next = attachment_at(within, begin); next <= last; next++)
        if (next->place >= begin && next->place + sizeof(void *) <= begin + bytes)
            memcpy(copy + (next->place - begin),
                   for_device ? (const void *)&next->value : (const void *)next->place,
                   sizeof(void *));
}

void copy_to_device(lane *path, mapping *within, uintptr_t begin, size_t bytes) {
    bytes = clip(within, &begin, bytes);
    LOG("copy %zu bytes at %p to %s", bytes, (void *)begin, path->home->device->id);
    if (!within->attachments) {
        write_into(path, within, begin, (const void *)begin, bytes);
        return;
    }
    uint8_t *copy = memcpy(host_memory(bytes), (const void *)begin, bytes);
    patch(within, begin, bytes, copy, true);
    write_into(path, within, begin, copy, bytes);
    lane_wait(path);
    free(copy);
}

void copy_from_device(lane *path, const mapping *within, uintptr_t begin, size_t bytes) {
    bytes = clip(within, &begin, bytes);
    LOG("copy %zu bytes at %p from %s", bytes, (void *)begin, path->home->device->id);
    if (!within->attachments) {
        lane_copy(path, (void *)begin, mapping_translate(within, begin), bytes);
        return;
    }
    uint8_t *copy = host_memory(bytes);
    lane_copy(path, copy, mapping_translate(within, begin), bytes);
    lane_wait(path);
    patch(within, begin, bytes, copy, false);
    memcpy((void *)begin, copy, bytes);
    free(copy);
}

void attach_pointer(lane *path, mapping *within, uintptr_t place, void *value) {
    if (!within->attachments)
        within->attachments = host_memory(divide_up(within->end - within->begin, sizeof(void *)) *
                                          sizeof(attachment));
    attachment *slot = attachment_at(within, place);
    if (slot->place == place && slot->value == value)
        return;
    *slot = (attachment){place, value};
    write_into(path, within, place, (const void *)&slot->value, sizeof value);
}
