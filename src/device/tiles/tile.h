// Defines how a tile is spread over lanes, and what a vendor's file in matrix_units/ supplies.
//
// A tile consists of lines: the columns of a second factor, and otherwise the rows. So a position
// in a factor's line is the index over which a product sums. The lanes form a grid. Its first
// coordinate deals out the lines, and the second, the part, deals out runs of each line's elements:
//
//     line 0:  lane 0  lane 0  lane 1  lane 1  lane 2  lane 2  lane 3  lane 3  lane 0  lane 0 ...
//     line 1:  lane 4  lane 4  lane 5  lane 5  lane 6  lane 6  lane 7  lane 7  lane 4  lane 4 ...
//
// NVIDIA's and AMD's instructions all fit this scheme. Everything here is inlined, and as a kind is
// a constant, the loops unroll and the tile's array becomes registers.
#ifndef FERRY_DEVICE_TILES_TILE_H
#define FERRY_DEVICE_TILES_TILE_H

#include "device/groups/group.h"
#include "device/libc/libc.h"

#include <ferry/tile.h>

enum { WARP_LANES = 32, REGISTER_BYTES = 4, CHUNK_BYTES = 16, TF32_IGNORED_BITS = 0x1fff };

// A product is made in atoms. Those have so many lines, and in a factor at least so many bytes
// each.
enum { ATOM_LINES = 16, ATOM_BYTES = 32 };

typedef struct lane_grid {
    uint32_t
        parts; // at most 16 lines are dealt out at once, and `parts * run` of sums divides them
    uint32_t shift; // the lowest bit of a lane's number that selects the part
    uint32_t run;   // in elements
} lane_grid;

typedef struct place {
    uint32_t line, position;
} place;

typedef struct layout {
    uint32_t type, use, bytes; // of an element
    uint32_t lanes, first_lane, lane;
    lane_grid grid;
    uint32_t dealt_lines, line, part; // the last two are the caller's coordinates in the grid
    place size, origin;               // of what the sub-group holds
    uint32_t own_lines, own_runs;     // the second counts those in one line
    bool is_padded;
} layout;

// A matrix in memory, with lines and positions as in a tile.
typedef struct view {
    uint8_t *start;
    size_t stride;      // in elements; for a panel, the number of its rows of PANEL_ROW_BYTES
    bool is_transposed; // the lines are not what is contiguous
    bool is_packed, is_panel;
    place origin;
} view;

// A panel consists of strips with rows of this length, whose chunks are permuted in each row.
enum { PANEL_ROW_BYTES = 128, PANEL_PERIOD = PANEL_ROW_BYTES / CHUNK_BYTES };

// From the vendor, or else from matrix_units/none.c

// A result without parts leaves the grid to the library, as it must for the tiles of a warp on any
// device whose units cannot take them.
lane_grid __ferry_tile_grid(uint32_t kind);

// Returns false unless the vendor has a better way to load this factor than element by element.
bool __ferry_load_factor(uint32_t *words, uint32_t kind, const view *from);

// The kind of the sums may have another type than their tile.
bool __ferry_has_product(uint32_t kind, uint32_t a_type, uint32_t b_type);

// Each array has the caller's runs, line after line. Past `depth`, the factors' lines are zeros.
void __ferry_multiply_atom(void *sums, uint32_t type, const uint32_t *a, uint32_t a_type,
                           const uint32_t *b, uint32_t b_type, uint32_t depth);

// If the first returns true, each sub-group holds ATOM_LINES whole rows of such
// sums, and the second multiplies panels into them until the third is called. The last makes the
// caller's writes to a panel visible to that unit.
bool __ferry_multiplies_panels(uint32_t kind);
void __ferry_start_panels(float *sums, uint32_t kind, const view *a, const view *b, uint32_t type);
void __ferry_finish_panels(float *sums, uint32_t kind);
void __ferry_publish_panels(void);

// Layouts

INLINE uint32_t bytes_of(uint32_t type) {
    return type <= FERRY_BFLOAT_ ? 2 : type == FERRY_DOUBLE_ ? 8 : FERRY_IS_BYTE_(type) ? 1 : 4;
}

INLINE uint32_t divide_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit;
}

INLINE bool is_warps(uint32_t kind) {
    return FERRY_SCOPE_IN_(kind) == FERRY_OF_WARP_;
}

INLINE place place_in(uint32_t use, uint32_t row, uint32_t column) {
    return use == FERRY_TILE_B_ ? (place){column, row} : (place){row, column};
}

INLINE place size_in(uint32_t kind) {
    return place_in(FERRY_USE_IN_(kind), FERRY_ROWS_IN_(kind), FERRY_COLUMNS_IN_(kind));
}

INLINE place plus(place a, place b) {
    return (place){a.line + b.line, a.position + b.position};
}

INLINE bool has_units(void) {
    return __ferry_has_product(
        FERRY_KIND_(FERRY_FLOAT_, FERRY_TILE_SUMS_, FERRY_OF_SUB_GROUP_, ATOM_LINES, ATOM_LINES, 0),
        FERRY_HALF_, FERRY_HALF_);
}

// With 32 lanes, this is the grid of NVIDIA's `mma`, on which some CUDA programs rely. A
// work-group's sums take their factors straight from memory, where neighboring lanes should read
// neighbors.
INLINE lane_grid usual_grid(uint32_t kind, uint32_t lanes, place share) {
    if (FERRY_SCOPE_IN_(kind) == FERRY_OF_WORK_GROUP_ && !has_units())
        return (lane_grid){at_most(lanes, share.position), 0, 1};
    uint32_t run = FERRY_USE_IN_(kind) == FERRY_TILE_SUMS_
                       ? 2
                       : divide_up(REGISTER_BYTES, bytes_of(FERRY_TYPE_IN_(kind)));
    return (lane_grid){lanes <= WARP_LANES ? lanes / 8 : lanes / 16, 0, run};
}

// The squarer a sub-group's share of a work-group's sums is, the less of the panels it reads.
INLINE place share_of(uint32_t kind, uint32_t lanes) {
    place whole = size_in(kind);
    if (FERRY_SCOPE_IN_(kind) != FERRY_OF_WORK_GROUP_)
        return whole;
    if (__ferry_multiplies_panels(kind))
        return (place){ATOM_LINES, whole.position};
    uint32_t area = whole.line * whole.position * lanes >> FERRY_DETAIL_IN_(kind),
             lines = at_most(whole.line, 1U << __builtin_ctz(area) / 2),
             length = at_most(whole.position, area / lines);
    return (place){area / length, length};
}

INLINE place origin_of(uint32_t kind, place share) {
    if (FERRY_SCOPE_IN_(kind) != FERRY_OF_WORK_GROUP_)
        return (place){0, 0};
    uint32_t number = item_number() / __ferry_lanes(),
             across = FERRY_COLUMNS_IN_(kind) / share.position;
    return (place){number / across * share.line, number % across * share.position};
}

INLINE layout layout_of(uint32_t kind) {
    layout own = {.type = FERRY_TYPE_IN_(kind), .use = FERRY_USE_IN_(kind)};
    own.bytes = bytes_of(own.type);
    own.lanes = is_warps(kind) ? WARP_LANES : __ferry_lanes();
    own.lane = item_number() % own.lanes;
    own.first_lane = own.lanes == __ferry_lanes() ? 0 : own_lane() - own.lane;
    own.size = share_of(kind, own.lanes);
    own.grid = __ferry_tile_grid(kind);
    own.grid = own.grid.parts ? own.grid : usual_grid(kind, own.lanes, own.size);
    uint32_t below = 1U << own.grid.shift, span = own.grid.parts * own.grid.run;
    own.dealt_lines = own.lanes / own.grid.parts;
    own.line = own.lane / (below * own.grid.parts) * below + own.lane % below;
    own.part = own.lane / below % own.grid.parts;
    own.origin = origin_of(kind, own.size);
    own.own_lines = divide_up(own.size.line, own.dealt_lines);
    own.own_runs = divide_up(own.size.position, span);
    own.is_padded = own.size.line % own.dealt_lines || own.size.position % span;
    return own;
}

INLINE uint32_t count_of(layout tile) {
    return tile.own_lines * tile.own_runs * tile.grid.run;
}

// The array alternates between the runs of so many lines, as the operands of `mma` do.
INLINE uint32_t paired_lines(layout tile) {
    return tile.use != FERRY_TILE_B_ && tile.own_lines % 2 == 0 ? 2 : 1;
}

// Takes the numbers of one of the caller's lines and of a run in it.
INLINE uint32_t index_of(layout tile, uint32_t line, uint32_t run) {
    uint32_t pair = paired_lines(tile);
    return ((line / pair * tile.own_runs + run) * pair + line % pair) * tile.grid.run;
}

// An element's place in the sub-group's share is the sum of these two.
INLINE place first_place(layout tile) {
    return (place){tile.line, tile.part * tile.grid.run};
}

INLINE place step_to(layout tile, uint32_t index) {
    uint32_t pair = paired_lines(tile), run = index / tile.grid.run;
    return (place){(run / pair / tile.own_runs * pair + run % pair) * tile.dealt_lines,
                   run / pair % tile.own_runs * tile.grid.parts * tile.grid.run +
                       index % tile.grid.run};
}

INLINE bool is_within(place element, place size) {
    return element.line < size.line && element.position < size.position;
}

INLINE bool is_element(layout tile, uint32_t index) {
    return !tile.is_padded || is_within(plus(first_place(tile), step_to(tile, index)), tile.size);
}

// Lanes

INLINE lane_mask members_of(layout tile) {
    return first_lanes(tile.lanes) << tile.first_lane;
}

// Returns the word of the lane at these coordinates of the grid.
INLINE uint32_t word_from(layout tile, uint32_t word, uint32_t line, uint32_t part) {
    uint32_t below = 1U << tile.grid.shift;
    return __ferry_shuffle(members_of(tile), word, FERRY_SHUFFLE_,
                           tile.first_lane + (line / below * tile.grid.parts + part) * below +
                               line % below);
}

// This folds away where the group's size is known.
INLINE void require_members(uint32_t kind) {
    layout tile = layout_of(kind);
    if (FERRY_SCOPE_IN_(kind) == FERRY_OF_WORK_GROUP_ &&
        group_items() != 1U << FERRY_DETAIL_IN_(kind))
        __ferry_stop("a work-group's sums were declared for another number of work-items",
                     "launch the kernel with that group size", "", 0);
    if (group_items() % tile.lanes && item_number() / tile.lanes == group_items() / tile.lanes)
        __ferry_stop("a matrix tile belongs to a sub-group that lacks some of its lanes",
                     "make the group size a multiple of the sub-group size", "", 0);
}

// Memory

INLINE size_t offset_in(view matrix, uint32_t bytes, place element) {
    uint32_t major = matrix.is_transposed ? element.position : element.line,
             minor = matrix.is_transposed ? element.line : element.position,
             packed = divide_up(REGISTER_BYTES, bytes), byte = minor * bytes;
    uint32_t in_panel =
        (byte / PANEL_ROW_BYTES * (uint32_t)matrix.stride + major) * PANEL_ROW_BYTES +
        (byte % PANEL_ROW_BYTES ^ major % PANEL_PERIOD * CHUNK_BYTES);
    if (matrix.is_panel)
        return in_panel;
    if (matrix.is_packed)
        return (major / packed * matrix.stride + (size_t)minor * packed + major % packed) * bytes;
    return (major * matrix.stride + minor) * bytes;
}

// `step` is a constant. Kept apart, it can become the offset of an instruction.
INLINE uint8_t *address_in(view matrix, uint32_t bytes, place first, place step) {
    first = plus(matrix.origin, first);
    if (matrix.is_panel)
        return matrix.start + offset_in(matrix, bytes, plus(first, step));
    return matrix.start + offset_in(matrix, bytes, first) + offset_in(matrix, bytes, step);
}

// Loads and stores share their code.
INLINE uint8_t *writable(const void *pointer) {
    return ((union {
               const void *given;
               uint8_t *bytes;
           }){pointer})
        .bytes;
}

INLINE view view_of(uint32_t kind, const void *matrix, size_t stride, int order) {
    return (view){writable(matrix), stride,
                  .is_transposed =
                      (FERRY_USE_IN_(kind) == FERRY_TILE_B_) != (order == FERRY_COLUMN_MAJOR),
                  .is_packed = order == FERRY_PACKED_};
}

// Returns how much of the whole tile lies within these bounds.
INLINE place clipped_size(uint32_t kind, ptrdiff_t rows, ptrdiff_t columns) {
    ptrdiff_t all_rows = FERRY_ROWS_IN_(kind), all_columns = FERRY_COLUMNS_IN_(kind);
    return place_in(FERRY_USE_IN_(kind),
                    (uint32_t)(rows < 0          ? 0
                               : rows < all_rows ? rows
                                                 : all_rows),
                    (uint32_t)(columns < 0             ? 0
                               : columns < all_columns ? columns
                                                       : all_columns));
}

INLINE bool is_whole(uint32_t kind, place size) {
    return size.line == size_in(kind).line && size.position == size_in(kind).position;
}

// A matrix whose contiguous lines are shorter than a chunk needs only their own alignment.
INLINE bool is_aligned(uint32_t kind, view matrix) {
    uint32_t bytes = bytes_of(FERRY_TYPE_IN_(kind)),
             length = matrix.is_transposed ? size_in(kind).line : size_in(kind).position,
             alignment = 1U << __builtin_ctz(length * bytes | CHUNK_BYTES);
    return ((uintptr_t)matrix.start | matrix.stride * bytes) % alignment == 0;
}

// transfers.c defines this.
void __ferry_load_tile(void *elements, uint32_t kind, const view *from);

#endif
