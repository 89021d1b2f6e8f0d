#include "runtime/devices/check/shadow.h"
#include "runtime/base/processor.h"

#include "runtime/devices/check/queues.h"

#include <sched.h>
#include <string.h>

enum { SPINS_PER_YIELD = 256 };

// It is a multiple of the size of any cell that fits in the object, and of a block's alignment.
static size_t first_leaf_for(size_t bytes) {
    size_t multiple = _Alignof(shadow_block);
    while (multiple < smaller(bytes, BLOCK_BYTES))
        multiple *= 2;
    return round_up(bytes, multiple);
}

static size_t blocks_size(size_t bytes) {
    return divide_up(bytes, BLOCK_BYTES) * sizeof(shadow_block);
}

size_t shadow_size(size_t bytes) {
    size_t cell_bytes = sizeof(access_stamp[3]) + sizeof(releases);
    return blocks_size(bytes) + first_leaf_for(bytes) * (1 + 2 * cell_bytes);
}

void shadow_place(region *object, uint8_t *memory) {
    size_t leaves = object->first_leaf = first_leaf_for(object->bytes);
    uint8_t *written = memory + blocks_size(object->bytes);
    object->blocks = (shadow_block *)memory;
    object->written = object->may_be_unwritten ? written : NULL;
    object->writes = (access_stamp *)(written + leaves);
    object->reads = (void *)(object->writes + 2 * leaves);
    object->released = (releases *)(object->reads + 2 * leaves);
}

// Blocks and cells

static bool is_locked(uint64_t owner) {
    return owner > checker.forked_at;
}

static void unlock_latest(actor *by) {
    shadow_block *block = by->held[--by->held_count];
    atomic_store_explicit(&block->version, block->version + 1, memory_order_release);
    atomic_store_explicit(&block->owner, 0, memory_order_release);
}

void shadow_let_go(actor *by) {
    while (by->held_count)
        unlock_latest(by);
}

// An actor holds nothing while it waits.
static void await_block(actor *by, shadow_block *block) {
    shadow_let_go(by);
    if (!block->is_contended)
        block->is_contended = true;
    for (unsigned spins = 1; is_locked(block->owner); spins++)
        spins % SPINS_PER_YIELD ? processor_pause() : (void)sched_yield();
}

// Returns false if the actor holds the block already.
static bool lock_block(actor *by, shadow_block *block) {
    uint64_t owner = block->owner;
    if (owner == by->id)
        return false;
    if (by->held_count == MAX_HELD_BLOCKS)
        shadow_let_go(by);
    for (; is_locked(owner) || !atomic_compare_exchange_strong(&block->owner, &owner, by->id);
         owner = block->owner)
        await_block(by, block);
    by->held[by->held_count++] = block;
    return true;
}

void shadow_hold(const memory_access *own) {
    if (own->object->kind != REGION_LOCAL)
        lock_block(own->by, block_at(own->object, own->offset));
}

// Cells that were never used stay untouched, and so take no memory.
static void split_cells(const region *object, size_t offset, unsigned bits) {
    shadow_block *block = block_at(object, offset);
    size_t start = offset - offset % BLOCK_BYTES,
           last = cell_at(object, smaller(start + BLOCK_BYTES, object->bytes) - 1, bits);
    unsigned levels = cell_bits(block) - bits;
    bool is_used = block->last_writer || block->last_reader;
    for (size_t cell = cell_at(object, start, bits); is_used && cell <= last; cell++) {
        if (block->last_writer)
            object->writes[cell] = object->writes[cell >> levels];
        if (block->last_reader)
            memcpy(object->reads[cell], object->reads[cell >> levels], sizeof *object->reads);
        if (block->has_releases)
            object->released[cell] = object->released[cell >> levels];
    }
    block->splits += levels;
}

// Splits a block's cells until the range covers whole ones, and returns their size's logarithm.
static inline unsigned fit_cells(const region *object, size_t offset, size_t bytes) {
    unsigned bits = cell_bits(block_at(object, offset));
    if ((offset | bytes) % (1U << bits)) {
        bits = (unsigned)__builtin_ctzl(offset | bytes);
        split_cells(object, offset, bits);
    }
    return bits;
}

releases *shadow_releases(const memory_access *own, bool creates) {
    shadow_block *block = block_at(own->object, own->offset);
    size_t cell =
        cell_at(own->object, own->offset, fit_cells(own->object, own->offset, own->bytes));
    block->has_releases |= creates;
    return block->has_releases ? &own->object->released[cell] : NULL;
}

bool shadow_was_written(const region *local, size_t offset, size_t bytes) {
    for (size_t end = offset + bytes; offset < end;) {
        unsigned bits = cell_bits(block_at(local, offset));
        if (time_of(local->writes[cell_at(local, offset, bits)]) >= local->since)
            return true;
        offset = ((offset >> bits) + 1) << bits;
    }
    return false;
}

// The range has just been written, and so consists of whole cells.
void shadow_forget_writes(const region *local, size_t offset, size_t bytes) {
    for (size_t end = offset + bytes; offset < end; offset++)
        local->writes[cell_at(local, offset, cell_bits(block_at(local, offset)))] =
            (access_stamp){0};
}

// Stamps

// Where only another command can write, all work-items leave the same stamp.
static inline access_stamp stamp_now(const memory_access *own) {
    access_stamp mine = own->item && !own->is_read_only
                            ? plain_stamp(own->item, own->where)
                            : (access_stamp){own->where->number, 0, own->by->serial};
    mine.time_and_site |= own->where->access & ACCESS_ATOMIC ? 1U << SITE_BITS : 0;
    return mine;
}

static inline bool was_atomic(access_stamp other) {
    return other.time_and_site >> SITE_BITS & 1;
}

// Returns whether the stamp is one of this launch, or of a command that seems unordered with it.
static inline bool is_live(const memory_access *own, access_stamp other) {
    return other.serial > own->by->horizon && time_of(other) >= own->object->since &&
           (other.serial == own->by->serial || !queues_seem_ordered(own->by, other.serial));
}

static inline bool share_item(access_stamp a, access_stamp b) {
    return a.item_id == b.item_id && a.serial == b.serial;
}

static inline bool share_group(const memory_access *own, access_stamp a, access_stamp b) {
    return a.serial == own->by->serial && b.serial == a.serial && own->item &&
           (a.item_id ^ b.item_id) >> runner_of(own->item)->index_bits == 0;
}

// Races

static bool stores_same_value(const memory_access *own, size_t offset, size_t bytes) {
    for (size_t i = offset; own->value.size && i < offset + bytes; i++)
        if (own->object->start[i] != own->value.data[(i - own->offset) % own->value.size])
            return false;
    return own->value.size > 0;
}

// A kernel may poll a flag that a copy or a fill sets, and a copy may poll what a kernel updates
// atomically.
static void check_commands(const memory_access *own, size_t offset, access_stamp other,
                           bool wrote) {
    bool is_atomic = own->where->access & ACCESS_ATOMIC,
         writes = own->where->access & ACCESS_WRITES;
    bool is_poll =
        ((is_atomic && site_of(other) == NO_SITE) || (was_atomic(other) && !own->item)) &&
        !(writes && wrote);
    if (!is_poll && !(is_atomic && was_atomic(other)))
        report_queue_race(own, offset, other, wrote);
}

static void check_items(const memory_access *own, size_t offset, access_stamp other) {
    uint32_t mine = own->where->access,
             theirs = runner_of(own->item)->launch->image->sites[site_of(other)].access;
    bool are_atomic = mine & theirs & ACCESS_ATOMIC && (!((mine | theirs) & ACCESS_GROUP_SCOPE) ||
                                                        share_group(own, stamp_now(own), other));
    if (!are_atomic && !happens_before(other, own->item))
        report_race(own, offset, other);
}

static void check_pair(const memory_access *own, size_t offset, const access_stamp *other,
                       bool wrote) {
    size_t cell_bytes = (size_t)1 << cell_bits(block_at(own->object, offset));
    if (wrote && checker.allows_same_value && stores_same_value(own, offset, cell_bytes))
        return;
    if (other->serial == own->by->serial)
        check_items(own, offset, *other);
    else
        check_commands(own, offset, *other, wrote);
}

static inline bool may_race(const memory_access *own, access_stamp mine, access_stamp other) {
    return is_live(own, other) && !share_item(mine, other) &&
           !(share_group(own, mine, other) &&
             time_of(other) < resident_of(own->item)->last_barrier);
}

// With two readers kept, any later writer differs from at least one. The second slot prefers a
// reader from another group or command than the first, since a barrier would not order that one.
static inline access_stamp *slot_for(const memory_access *own, access_stamp reads[2],
                                     access_stamp mine) {
    if (!may_race(own, mine, reads[0]))
        return &reads[0];
    bool is_better = !is_live(own, reads[1]) || share_group(own, reads[1], reads[0]) ||
                     share_group(own, reads[1], mine) ||
                     (reads[0].serial != mine.serial && reads[1].serial != mine.serial);
    return is_better ? &reads[1] : NULL;
}

// The range lies in one block.
static void read_cells(const memory_access *own, size_t offset, size_t bytes) {
    const region *object = own->object;
    shadow_block *block = block_at(object, offset);
    unsigned bits = fit_cells(object, offset, bytes);
    access_stamp mine = stamp_now(own);
    bool has_writes = block->last_writer > own->by->horizon;
    block->last_reader = (uint32_t)larger(block->last_reader, mine.serial);
    for (size_t cell = cell_at(object, offset, bits), end = offset + bytes; offset < end;
         offset += (size_t)1 << bits, cell++) {
        if (has_writes && may_race(own, mine, object->writes[cell]))
            check_pair(own, offset, &object->writes[cell], true);
        access_stamp *slot = slot_for(own, object->reads[cell], mine);
        if (slot)
            *slot = mine;
    }
}

// The next writer compares its value with memory, perhaps before this one's store has been made.
static void store_early(const memory_access *own, size_t offset, size_t bytes) {
    for (size_t i = offset; own->value.size && i < offset + bytes; i++)
        own->object->start[i] = own->value.data[(i - own->offset) % own->value.size];
}

static void write_cells(const memory_access *own, size_t offset, size_t bytes) {
    const region *object = own->object;
    shadow_block *block = block_at(object, offset);
    unsigned bits = fit_cells(object, offset, bytes);
    access_stamp mine = stamp_now(own);
    bool has_reads = block->last_reader > own->by->horizon,
         has_writes = block->last_writer > own->by->horizon;
    block->last_writer = (uint32_t)larger(block->last_writer, mine.serial);
    for (size_t cell = cell_at(object, offset, bits), at = offset; at < offset + bytes;
         at += (size_t)1 << bits, cell++) {
        if (has_writes && may_race(own, mine, object->writes[cell]))
            check_pair(own, at, &object->writes[cell], true);
        for (unsigned i = 0; has_reads && i < 2; i++)
            if (may_race(own, mine, object->reads[cell][i]))
                check_pair(own, at, &object->reads[cell][i], false);
        object->writes[cell] = mine;
    }
    if (checker.allows_same_value)
        store_early(own, offset, bytes);
}

// Threads that read the same data would fight for its lock. So this looks without it, as the
// reader of a sequence lock does, at whether a read has nothing to check and nothing to record.
static inline bool changes_nothing(const memory_access *own) {
    const shadow_block *block = block_at(own->object, own->offset);
    unsigned version = atomic_load_explicit(&block->version, memory_order_acquire),
             bits = cell_bits(block);
    if (is_locked(block->owner) || !is_one_cell(bits, own->offset, own->bytes) ||
        block->last_reader < own->by->serial)
        return false;
    size_t cell = cell_at(own->object, own->offset, bits);
    access_stamp mine = stamp_now(own);
    const access_stamp *slot = slot_for(own, own->object->reads[cell], mine);
    bool is_idle =
        (!slot ||
         (share_item(*slot, mine) && !((slot->time_and_site ^ mine.time_and_site) >> SITE_BITS))) &&
        (block->last_writer <= own->by->horizon || !may_race(own, mine, own->object->writes[cell]));
    atomic_thread_fence(memory_order_acquire);
    return is_idle && !is_locked(block->owner) && block->version == version;
}

// A kernel may free a block of its heap before it yields.
static inline bool may_keep(const memory_access *own, const shadow_block *block) {
    return own->item && !block->is_contended && !own->object->is_from_heap;
}

// Only one thread uses a group's local memory.
static inline void visit_blocks(const memory_access *own, bool writes) {
    for (size_t offset = own->offset, end = offset + own->bytes, bytes; offset < end;
         offset += bytes) {
        shadow_block *block = block_at(own->object, offset);
        bool is_taken = own->object->kind != REGION_LOCAL && lock_block(own->by, block);
        bytes = smaller(end - offset, BLOCK_BYTES - offset % BLOCK_BYTES);
        (writes ? write_cells : read_cells)(own, offset, bytes);
        if (is_taken && (!writes || !may_keep(own, block)))
            unlock_latest(own->by);
    }
}

void shadow_read(const memory_access *own) {
    if (!changes_nothing(own))
        visit_blocks(own, false);
}

void shadow_write(const memory_access *own) {
    visit_blocks(own, true);
}
