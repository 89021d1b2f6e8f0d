// Keeps each work-item's asynchronous copies from their start to its wait. Meanwhile their
// destinations count as unwritten.
#include "runtime/devices/check/shadow.h"

#include <stdlib.h>

static copy_queue *queue_of(const fiber *item) {
    return &resident_of(item)->items[item->index].pending;
}

static void make_room(const fiber *item, copy_queue *own) {
    size_t count = own->end - own->first;
    for (size_t i = 0; i < count; i++)
        own->copies[i] = own->copies[own->first + i];
    own->first = 0;
    own->end = count;
    pending_copy *grown = realloc(own->copies, (2 * count + 1) * sizeof *grown);
    if (!grown)
        runner_lacks_memory(item);
    own->copies = grown;
    own->room = 2 * count + 1;
}

// The copy has just been made, and so an invalid one has been reported.
void copies_start(const fiber *item, uint8_t *to, const void *from, uint32_t bytes,
                  uint32_t filled) {
    const region *local = regions_find_for(item, to).object;
    if (!bytes || !local || local->kind != REGION_LOCAL || to < local->start ||
        to + bytes > local->start + local->bytes)
        return;
    shadow_forget_writes(local, (size_t)(to - local->start), bytes);
    copy_queue *own = queue_of(item);
    if (own->end == own->room)
        make_room(item, own);
    own->copies[own->end++] = (pending_copy){to, from, bytes, filled, own->batches};
}

void copies_commit(const fiber *item) {
    queue_of(item)->batches++;
}

bool copies_finish(const fiber *item, uint32_t pending, void **to, const void **from,
                   uint32_t sizes[2]) {
    copy_queue *own = queue_of(item);
    if (own->first == own->end || own->batches - own->copies[own->first].batch <= pending)
        return false;
    pending_copy oldest = own->copies[own->first++];
    *to = oldest.to;
    *from = oldest.from;
    sizes[0] = oldest.bytes;
    sizes[1] = oldest.filled;
    return true;
}
