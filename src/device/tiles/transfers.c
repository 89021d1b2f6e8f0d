// Loads and stores tiles.
#include "device/tiles/tile.h"

typedef enum direction { LOAD, STORE } direction;

// The size folds to a constant, which an alignment must be from the start.
#define COPY_IF(size)                                                        \
    if (bytes == (size) && way == LOAD)                                      \
        __builtin_memcpy(own, __builtin_assume_aligned(memory, size), size); \
    else if (bytes == (size))                                                \
        __builtin_memcpy(__builtin_assume_aligned(memory, size), own, size);

INLINE void copy(direction way, uint8_t *own, uint8_t *memory,
                 uint32_t bytes){COPY_IF(1) COPY_IF(2) COPY_IF(4) COPY_IF(8) COPY_IF(16)}

INLINE void copy_elements(direction way, uint8_t *elements, layout tile, view matrix, place size) {
    place first = plus(tile.origin, first_place(tile));
    UNROLLED
    for (uint32_t i = 0; i < count_of(tile); i++) {
        uint8_t *own = elements + (size_t)i * tile.bytes;
        if (is_within(plus(first, step_to(tile, i)), size))
            copy(way, own, address_in(matrix, tile.bytes, first, step_to(tile, i)), tile.bytes);
        else if (way == LOAD)
            __builtin_memset(own, 0, tile.bytes);
    }
}

INLINE void copy_pieces(direction way, uint8_t *elements, layout tile, view matrix,
                        uint32_t bytes) {
    place first = plus(tile.origin, first_place(tile));
    UNROLLED
    for (uint32_t i = 0; i < count_of(tile); i += bytes / tile.bytes)
        copy(way, elements + (size_t)i * tile.bytes,
             address_in(matrix, tile.bytes, first, step_to(tile, i)), bytes);
}

INLINE void copy_tile(direction way, void *elements, uint32_t kind, view matrix) {
    layout tile = layout_of(kind);
    if (tile.is_padded)
        copy_elements(way, elements, tile, matrix, tile.size);
    else if (matrix.is_transposed)
        copy_pieces(way, elements, tile, matrix, tile.bytes);
    else
        copy_pieces(way, elements, tile, matrix, at_most(tile.grid.run * tile.bytes, CHUNK_BYTES));
}

INLINE void sync_members(uint32_t kind) {
    __ferry_sync_lanes(members_of(layout_of(kind)));
}

// CUDA's programs count on a load to order the accesses of their warp, as NVIDIA's instructions do.
void __ferry_load_tile(void *elements, uint32_t kind, const view *from) {
    if (FERRY_USE_IN_(kind) != FERRY_TILE_SUMS_ && __ferry_load_factor(elements, kind, from))
        return;
    if (is_warps(kind))
        sync_members(kind);
    copy_tile(LOAD, elements, kind, *from);
    if (is_warps(kind))
        sync_members(kind);
}

__attribute__((weak)) void __ferry_report_misuse(const char *deed) {}

INLINE void check_rules(uint32_t kind, view matrix, bool needs_alignment) {
    require_members(kind);
    if (!__ferry_heap_is_hooked)
        return;
    uint32_t digest =
        (uint32_t)(((uintptr_t)matrix.start * 31 + matrix.stride * 2 + matrix.is_transposed) *
                       0x9e3779b97f4a7c15U >>
                   32);
    if (word_from(layout_of(kind), digest, 0, 0) != digest)
        __ferry_report_misuse("loads or stores a tile whose lanes name different matrices");
    else if (needs_alignment && !is_aligned(kind, matrix))
        __ferry_report_misuse(
            "loads or stores a tile whose address or stride is no multiple of 16 bytes");
}

void ferry_tile_load_(void *elements, unsigned kind, const void *matrix, size_t stride, int order) {
    view from = view_of(kind, matrix, stride, order);
    check_rules(kind, from, true);
    __ferry_load_tile(elements, kind, &from);
}

void ferry_tile_store_(const void *elements, unsigned kind, void *matrix, size_t stride,
                       int order) {
    view to = view_of(kind, matrix, stride, order);
    check_rules(kind, to, true);
    sync_members(kind);
    copy_tile(STORE, writable(elements), kind, to);
    sync_members(kind);
}

void ferry_tile_load_part_(void *elements, unsigned kind, const void *matrix, size_t stride,
                           int order, ptrdiff_t rows, ptrdiff_t columns) {
    view from = view_of(kind, matrix, stride, order);
    place size = clipped_size(kind, rows, columns);
    check_rules(kind, from, false);
    if (is_whole(kind, size) && is_aligned(kind, from))
        __ferry_load_tile(elements, kind, &from);
    else
        copy_elements(LOAD, elements, layout_of(kind), from, size);
}

void ferry_tile_store_part_(const void *elements, unsigned kind, void *matrix, size_t stride,
                            int order, ptrdiff_t rows, ptrdiff_t columns) {
    view to = view_of(kind, matrix, stride, order);
    place size = clipped_size(kind, rows, columns);
    check_rules(kind, to, false);
    sync_members(kind);
    if (is_whole(kind, size) && is_aligned(kind, to))
        copy_tile(STORE, writable(elements), kind, to);
    else
        copy_elements(STORE, writable(elements), layout_of(kind), to, size);
    sync_members(kind);
}
