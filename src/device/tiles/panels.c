// Fills panels in local memory, and multiplies them into a work-group's sums.
//
// A panel keeps the order of its matrix. For matrix units, it has the arrangement that PTX calls
// the 128-byte swizzle, in which neither eight rows nor eight columns of chunks share a bank.
#include "device/tiles/numbers.h"

#include <ferry/async_calls.h>

enum { ELEMENT_BYTES = 2, CHUNK_ELEMENTS = CHUNK_BYTES / ELEMENT_BYTES };
enum { STEP_DEPTH = ATOM_BYTES / ELEMENT_BYTES, FEW_SUMS = 8 };
enum {
    MOST_STEP_WORDS = FERRY_LONGEST_SIDE_ * ATOM_BYTES / REGISTER_BYTES / FERRY_FEWEST_TILE_LANES_
};

// A panel has spare bytes, so that its rows can start at the alignment that the hardware needs.
INLINE view view_of_panel(uint32_t kind, const void *panel) {
    view rows = view_of(kind, panel, 0, (int)FERRY_DETAIL_IN_(kind));
    rows.is_panel = has_units();
    rows.stride = rows.is_transposed == rows.is_panel ? size_in(kind).position : size_in(kind).line;
    rows.start += rows.is_panel ? -(uintptr_t)panel % FERRY_PANEL_ALIGNMENT_ : 0;
    return rows;
}

// Neighboring chunks are neighbors in the matrix.
INLINE place chunk_at(uint32_t kind, view panel, uint32_t number) {
    place size = size_in(kind);
    uint32_t length = panel.is_transposed ? size.line : size.position,
             major = number * CHUNK_ELEMENTS / length, minor = number * CHUNK_ELEMENTS % length;
    return panel.is_transposed ? (place){minor, major} : (place){major, minor};
}

INLINE void copy_whole(uint32_t kind, view panel, view matrix, uint32_t chunks) {
    place first = chunk_at(kind, panel, item_number());
    UNROLLED
    for (uint32_t number = 0; number < chunks; number += group_items()) {
        place step = chunk_at(kind, panel, number);
        ferry_op_copy_start_(address_in(panel, ELEMENT_BYTES, first, step),
                             address_in(matrix, ELEMENT_BYTES, first, step), CHUNK_BYTES,
                             CHUNK_BYTES);
    }
}

INLINE void copy_chunk(view panel, view matrix, place chunk, place size, bool is_fast) {
    uint32_t rest = panel.is_transposed ? size.line - chunk.line : size.position - chunk.position,
             count = is_within(chunk, size) ? at_most(rest, CHUNK_ELEMENTS) : 0;
    uint16_t *to = (uint16_t *)address_in(panel, ELEMENT_BYTES, chunk, (place){0, 0});
    const uint16_t *from = (uint16_t *)address_in(matrix, ELEMENT_BYTES, chunk, (place){0, 0});
    if (is_fast && count) {
        ferry_op_copy_start_(to, from, CHUNK_BYTES, count * ELEMENT_BYTES);
        return;
    }
#pragma unroll
    for (uint32_t i = 0; i < CHUNK_ELEMENTS; i++)
        to[i] = i < count ? from[i] : 0;
}

void ferry_tile_copy_panel_(void *panel, unsigned kind, const void *matrix, size_t stride,
                            ptrdiff_t rows, ptrdiff_t columns) {
    view to = view_of_panel(kind, panel),
         from = view_of(kind, matrix, stride, (int)FERRY_DETAIL_IN_(kind));
    place size = clipped_size(kind, rows, columns);
    uint32_t chunks = FERRY_ROWS_IN_(kind) * FERRY_COLUMNS_IN_(kind) / CHUNK_ELEMENTS;
    if (is_whole(kind, size) && is_aligned(kind, from) && chunks % group_items() == 0) {
        copy_whole(kind, to, from, chunks);
        return;
    }
#pragma nounroll
    for (uint32_t number = item_number(); number < chunks; number += group_items())
        copy_chunk(to, from, chunk_at(kind, to, number), size, is_aligned(kind, from));
}

void ferry_tile_await_panels_(unsigned pending) {
    ferry_op_copy_wait_(pending);
    __ferry_publish_panels();
    group_barrier();
}

void ferry_tile_start_panels_(void *sums, unsigned kind, const void *a, unsigned a_kind,
                              const void *b, unsigned b_kind) {
    require_members(kind);
    view left = view_of_panel(a_kind, a), right = view_of_panel(b_kind, b);
    if (__ferry_multiplies_panels(kind))
        __ferry_start_panels(sums, kind, &left, &right, FERRY_TYPE_IN_(a_kind));
}

INLINE void multiply_step(void *sums, uint32_t kind, view left, view right, uint32_t type,
                          uint32_t position) {
    layout own = layout_of(kind);
    uint32_t a[MOST_STEP_WORDS], b[MOST_STEP_WORDS];
    uint32_t a_kind = FERRY_KIND_(type, FERRY_TILE_A_, FERRY_OF_SUB_GROUP_, own.size.line,
                                  STEP_DEPTH, 0),
             b_kind = FERRY_KIND_(type, FERRY_TILE_B_, FERRY_OF_SUB_GROUP_, STEP_DEPTH,
                                  own.size.position, 0);
    left.origin = (place){own.origin.line, position};
    right.origin = (place){own.origin.position, position};
    __ferry_load_tile(a, a_kind, &left);
    __ferry_load_tile(b, b_kind, &right);
    ferry_tile_multiply_(sums, kind, a, a_kind, b, b_kind);
}

INLINE uint64_t number_in(view panel, uint32_t type, uint32_t line, uint32_t step,
                          uint32_t position) {
    const void *address =
        address_in(panel, ELEMENT_BYTES, (place){line, position}, (place){step, 0});
    return widened(type, *(const uint16_t *)address);
}

// So many sums fit into the registers of a CPU, and share the factors that they load.
INLINE void multiply_few(void *sums, layout own, view left, view right, uint32_t type,
                         uint32_t start) {
    place first = plus(own.origin, first_place(own));
#pragma nounroll
    for (uint32_t position = 0; position < FERRY_PANEL_DEPTH; position++) {
#pragma unroll
        for (uint32_t i = 0; i < FEW_SUMS; i++) {
            place step = step_to(own, start + i);
            set_number(sums, FERRY_FLOAT_, start + i,
                       multiply_add(FERRY_FLOAT_,
                                    number_in(left, type, first.line, step.line, position),
                                    number_in(right, type, first.position, step.position, position),
                                    number_at(sums, FERRY_FLOAT_, start + i)));
        }
    }
}

// Without a unit for panels, all the work is done here, so that the copies have started before it.
void ferry_tile_finish_panels_(void *sums, unsigned kind, const void *a, unsigned a_kind,
                               const void *b, unsigned b_kind) {
    view left = view_of_panel(a_kind, a), right = view_of_panel(b_kind, b);
    uint32_t type = FERRY_TYPE_IN_(a_kind);
    if (__ferry_multiplies_panels(kind)) {
        __ferry_finish_panels(sums, kind);
    } else if (__ferry_has_product(kind, type, type)) {
#pragma unroll
        for (uint32_t position = 0; position < FERRY_PANEL_DEPTH; position += STEP_DEPTH)
            multiply_step(sums, kind, left, right, type, position);
    } else {
        UNROLLED
        for (uint32_t start = 0; start < count_of(layout_of(kind)); start += FEW_SUMS)
            multiply_few(sums, layout_of(kind), left, right, type, start);
    }
}
