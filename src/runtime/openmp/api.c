// OpenMP's device memory routines. libomp has the rest of the omp_* functions.
#include "runtime/memory.h"
#include "runtime/openmp/motion.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// As <omp.h> declares them.
EXPORT void *omp_target_alloc(size_t bytes, int number);
EXPORT void omp_target_free(void *memory, int number);
EXPORT int omp_target_is_present(const void *pointer, int number);
EXPORT int omp_target_is_accessible(const void *pointer, size_t bytes, int number);
EXPORT void *omp_get_mapped_ptr(const void *pointer, int number);
EXPORT int omp_target_associate_ptr(const void *on_host, const void *on_device, size_t bytes,
                                    size_t offset, int number);
EXPORT int omp_target_disassociate_ptr(const void *on_host, int number);
EXPORT void *omp_target_memset(void *to, int value, size_t bytes, int number);
EXPORT int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                             size_t from_offset, int to_number, int from_number);
EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t element_bytes, int dimensions,
                                  const size_t *volume, const size_t *to_offsets,
                                  const size_t *from_offsets, const size_t *to_sizes,
                                  const size_t *from_sizes, int to_number, int from_number);

enum { SUCCESS = 0, FAILURE = -1, OMP_INITIAL_DEVICE = -1 };

static bool is_host(int number) {
    return number == OMP_INITIAL_DEVICE || number == device_count();
}

// These functions have no way to say why they failed.
static int failure(const char *function) {
    LOG("%s() failed: %s", function, ferry_last_error());
    return FAILURE;
}

void *omp_target_alloc(size_t bytes, int number) {
    if (bytes && is_host(number))
        return malloc(bytes);
    lane *path = bytes ? lane_to(number) : NULL;
    void *memory = NULL;
    if (path && memory_allocate(path->home->device, MEMORY_DEVICE, bytes, &memory) != FERRY_OK)
        failure(__func__);
    return memory;
}

void omp_target_free(void *memory, int number) {
    lane *path = memory ? lane_to(number) : NULL;
    if (path)
        require(memory_free(path->home->device, memory));
    else if (is_host(number))
        free(memory);
}

void *omp_get_mapped_ptr(const void *pointer, int number) {
    lane *path = lane_to(number);
    if (!path)
        return is_host(number) ? (void *)(uintptr_t)pointer : NULL;
    const mapping *found = when_filled(path, table_find(lane_lock(path), (uintptr_t)pointer, 1));
    void *on_device = found ? mapping_translate(found, (uintptr_t)pointer) : NULL;
    lane_unlock(path);
    return on_device;
}

int omp_target_is_present(const void *pointer, int number) {
    return omp_get_mapped_ptr(pointer, number) != NULL;
}

int omp_target_is_accessible(const void *pointer, size_t bytes, int number) {
    lane *path = lane_to(number);
    device *owner = NULL;
    memory_kind kind;
    if (path && memory_locate(pointer, bytes, &owner, &kind) == FERRY_OK)
        return owner == path->home->device;
    return is_host(number);
}

int omp_target_associate_ptr(const void *on_host, const void *on_device, size_t bytes,
                             size_t offset, int number) {
    lane *path = lane_to(number);
    if (!path || !on_host || !on_device || !bytes)
        return FAILURE;
    uintptr_t begin = (uintptr_t)on_host;
    mapping wanted = {.begin = begin,
                      .end = begin + bytes,
                      .base = begin,
                      .on_device = (uint8_t *)((uintptr_t)on_device + offset),
                      .kind = MAPPING_ASSOCIATED};
    mapping_table *table = lane_lock(path);
    const mapping *found = table_find(table, begin, bytes);
    if (!found)
        found = table_add(table, wanted);
    // Associating the same pair again has no effect, and is no error.
    bool is_associated = found && found->begin == begin && found->on_device == wanted.on_device;
    lane_unlock(path);
    return is_associated ? SUCCESS : FAILURE;
}

int omp_target_disassociate_ptr(const void *on_host, int number) {
    lane *path = lane_to(number);
    if (!path)
        return FAILURE;
    mapping_table *table = lane_lock(path);
    mapping *found = table_find(table, (uintptr_t)on_host, 1);
    bool is_associated = found && found->kind == MAPPING_ASSOCIATED;
    if (is_associated)
        table_remove(table, found);
    lane_unlock(path);
    return is_associated ? SUCCESS : FAILURE;
}

void *omp_target_memset(void *to, int value, size_t bytes, int number) {
    lane *path = lane_to(number);
    if (!path)
        return is_host(number) ? memset(to, value, bytes) : NULL;
    ferry_fill(path->queue, to, &(uint8_t){(uint8_t)value}, 1, bytes);
    require(ferry_wait(path->queue));
    return to;
}

typedef struct block_copy {
    lane *path; // NULL within the host
    size_t element_bytes;
    int dimensions;
    const size_t *volume, *to_offsets, *from_offsets, *to_sizes, *from_sizes;
} block_copy;

// `to_row` and `from_row` count the rows of this dimension that come before.
static void copy_rows(const block_copy *block, int d, uint8_t *to, const uint8_t *from,
                      size_t to_row, size_t from_row) {
    to_row = to_row * block->to_sizes[d] + block->to_offsets[d];
    from_row = from_row * block->from_sizes[d] + block->from_offsets[d];
    if (d + 1 < block->dimensions) {
        for (size_t i = 0; i < block->volume[d]; i++)
            copy_rows(block, d + 1, to, from, to_row + i, from_row + i);
        return;
    }
    size_t each = block->element_bytes;
    if (block->path)
        ferry_copy(block->path->queue, to + to_row * each, from + from_row * each,
                   block->volume[d] * each);
    else
        memmove(to + to_row * each, from + from_row * each, block->volume[d] * each);
}

int omp_target_memcpy_rect(void *to, const void *from, size_t element_bytes, int dimensions,
                           const size_t *volume, const size_t *to_offsets,
                           const size_t *from_offsets, const size_t *to_sizes,
                           const size_t *from_sizes, int to_number, int from_number) {
    // That asks how many dimensions there may be.
    if (!to && !from)
        return INT_MAX;
    lane *to_lane = lane_to(to_number), *from_lane = lane_to(from_number);
    if (!to || !from || dimensions < 1 || (!to_lane && !is_host(to_number)) ||
        (!from_lane && !is_host(from_number)))
        return FAILURE;
    block_copy block = {to_lane ? to_lane : from_lane,
                        element_bytes,
                        dimensions,
                        volume,
                        to_offsets,
                        from_offsets,
                        to_sizes,
                        from_sizes};
    copy_rows(&block, 0, to, from, 0, 0);
    return block.path && ferry_wait(block.path->queue) != FERRY_OK ? failure(__func__) : SUCCESS;
}

int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                      size_t from_offset, int to_number, int from_number) {
    if (!to || !from)
        return bytes ? FAILURE : SUCCESS;
    return omp_target_memcpy_rect(to, from, 1, 1, &bytes, &to_offset, &from_offset, &bytes, &bytes,
                                  to_number, from_number);
}
