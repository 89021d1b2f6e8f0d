// Shadow memory: records who last wrote and read each part of an object, and finds data races.
//
// A cell keeps its last write and two of its reads. That can hide a race, but never invents one.
#ifndef FERRY_RUNTIME_DEVICES_CHECK_SHADOW_H
#define FERRY_RUNTIME_DEVICES_CHECK_SHADOW_H

#include "runtime/devices/check/check.h"

// A shadow lies in zeroed memory that is only reserved.
size_t shadow_size(size_t bytes);
void shadow_place(region *object, uint8_t *memory);

void shadow_read(const memory_access *own);
void shadow_write(const memory_access *own);

// Returns whether a work-item of the group has written any of this local memory.
bool shadow_was_written(const region *local, size_t offset, size_t bytes);

void shadow_forget_writes(const region *local, size_t offset, size_t bytes);

// An atomic access lies in one block, which stays locked until the operation is over.
void shadow_hold(const memory_access *own);

// A lock costs more than the rest of a write, so a writer keeps a block that no other thread has
// wanted. It calls this to unlock all of them, at the latest when its fiber yields.
void shadow_let_go(actor *by);

releases *shadow_releases(const memory_access *own, bool creates);

static inline shadow_block *block_at(const region *object, size_t offset) {
    return &object->blocks[offset >> BLOCK_BITS];
}

static inline unsigned cell_bits(const shadow_block *block) {
    return BLOCK_BITS - block->splits;
}

static inline size_t cell_at(const region *object, size_t offset, unsigned bits) {
    return (object->first_leaf + offset) >> bits;
}

static inline bool is_one_cell(unsigned bits, size_t offset, size_t bytes) {
    return bytes == (size_t)1 << bits && !(offset & (bytes - 1));
}

static inline access_stamp plain_stamp(const fiber *item, const site *where) {
    const runner *self = runner_of(item);
    return (access_stamp){self->now << TIME_SHIFT | where->number, id_of(item),
                          self->acting.serial};
}

// The rest handles the usual plain accesses of a work-item without a call. Each function returns
// false, and leaves all as it was, where the general one above has more to decide.

static inline bool is_past(access_stamp other, const fiber *item) {
    return other.item_id == id_of(item) || time_of(other) < resident_of(item)->last_barrier;
}

static inline bool shadow_read_local(const fiber *item, const site *where, const region *local,
                                     size_t offset, size_t bytes) {
    const shadow_block *block = block_at(local, offset);
    size_t cell = cell_at(local, offset, cell_bits(block));
    if (!is_one_cell(cell_bits(block), offset, bytes) || !block->last_reader ||
        time_of(local->writes[cell]) < local->since || !is_past(local->writes[cell], item))
        return false;
    local->reads[cell][!is_past(local->reads[cell][0], item)] = plain_stamp(item, where);
    return true;
}

static inline bool shadow_write_local(const fiber *item, const site *where, const region *local,
                                      size_t offset, size_t bytes) {
    const shadow_block *block = block_at(local, offset);
    size_t cell = cell_at(local, offset, cell_bits(block));
    if (!is_one_cell(cell_bits(block), offset, bytes) || !block->last_writer ||
        !is_past(local->writes[cell], item) || !is_past(local->reads[cell][0], item) ||
        !is_past(local->reads[cell][1], item))
        return false;
    local->writes[cell] = plain_stamp(item, where);
    return true;
}

static inline bool is_old_or_own(access_stamp other, access_stamp mine, uint32_t horizon) {
    return other.serial <= horizon ||
           (other.serial == mine.serial && other.item_id == mine.item_id);
}

static inline bool shadow_write_global(const fiber *item, const site *where, const region *object,
                                       size_t offset, size_t bytes) {
    const shadow_block *block = block_at(object, offset);
    access_stamp mine = plain_stamp(item, where);
    uint32_t horizon = runner_of(item)->acting.horizon;
    if (block->owner != runner_of(item)->acting.id || checker.allows_same_value)
        return false;
    size_t cell = cell_at(object, offset, cell_bits(block));
    // The shuffled order hides from the processor that a later group is likely to write there.
    __builtin_prefetch(&object->writes[cell + 2 * (size_t)item->scheduler->group_items], true);
    if (!is_one_cell(cell_bits(block), offset, bytes) || block->last_writer != mine.serial ||
        !is_old_or_own(object->writes[cell], mine, horizon) ||
        (block->last_reader > horizon && !(is_old_or_own(object->reads[cell][0], mine, horizon) &&
                                           is_old_or_own(object->reads[cell][1], mine, horizon))))
        return false;
    object->writes[cell] = mine;
    return true;
}

#endif
