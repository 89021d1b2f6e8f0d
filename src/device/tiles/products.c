// Multiplies tiles atom by atom: on the vendor's matrix units, or else with shuffles.
#include "device/tiles/numbers.h"

// These bound what one of FERRY_FEWEST_TILE_LANES_ lanes holds of an atom.
enum { MOST_ATOM_WORDS = 16, MOST_ATOM_SUMS = 32 };

// Atoms

INLINE uint32_t atom_lines(layout tile) {
    return ATOM_LINES / tile.dealt_lines;
}

INLINE uint32_t atom_runs(layout tile) {
    return divide_up(tile.use == FERRY_TILE_SUMS_ ? ATOM_LINES : ATOM_BYTES / tile.bytes,
                     tile.grid.parts * tile.grid.run);
}

// The number of a run in an atom leads to one of the caller's lines, and to a run in that.
INLINE place run_in_tile(layout tile, place atom, uint32_t number) {
    return (place){atom.line * atom_lines(tile) + number / atom_runs(tile),
                   atom.position * atom_runs(tile) + number % atom_runs(tile)};
}

INLINE bool has_run(layout tile, place run) {
    return is_within(run, (place){tile.own_lines, tile.own_runs});
}

// Padding may have been filled with anything, and must not reach the sums.
INLINE void clear_padding(void *run, layout tile, uint32_t index) {
    UNROLLED
    for (uint32_t i = 0; i < tile.grid.run; i++)
        set_number(run, tile.type, i,
                   is_element(tile, index + i) ? number_at(run, tile.type, i) : 0);
}

INLINE void read_atom(void *into, layout tile, const void *elements, place atom) {
    size_t bytes = (size_t)tile.grid.run * tile.bytes;
    UNROLLED
    for (uint32_t i = 0; i < atom_lines(tile) * atom_runs(tile); i++) {
        uint8_t *own = (uint8_t *)into + i * bytes;
        place run = run_in_tile(tile, atom, i);
        uint32_t index = index_of(tile, run.line, run.position);
        if (has_run(tile, run))
            __builtin_memcpy(own, (const uint8_t *)elements + (size_t)index * tile.bytes, bytes);
        else
            __builtin_memset(own, 0, bytes);
        if (tile.is_padded && tile.use != FERRY_TILE_SUMS_)
            clear_padding(own, tile, index);
    }
}

INLINE void write_atom(const void *from, layout tile, void *elements, place atom) {
    size_t bytes = (size_t)tile.grid.run * tile.bytes;
    UNROLLED
    for (uint32_t i = 0; i < atom_lines(tile) * atom_runs(tile); i++) {
        place run = run_in_tile(tile, atom, i);
        if (has_run(tile, run))
            __builtin_memcpy((uint8_t *)elements +
                                 (size_t)index_of(tile, run.line, run.position) * tile.bytes,
                             (const uint8_t *)from + i * bytes, bytes);
    }
}

// The layouts of a product's three tiles.
typedef struct product {
    layout sums, a, b;
    uint32_t kind; // of the sums
} product;

// Returns a widened element of a factor's atom, from the lane at these coordinates. That lane has
// it in its line of this number, at this offset.
INLINE uint64_t fetch(layout factor, const void *atom, uint32_t line, uint32_t part,
                      uint32_t number, uint32_t offset) {
    uint32_t index = number * atom_runs(factor) * factor.grid.run + offset;
    // Where there are units, a shuffle costs more than a conversion. Neighbors then share one.
    if (factor.bytes < REGISTER_BYTES && has_units()) {
        uint32_t packed = REGISTER_BYTES / factor.bytes,
                 word = word_from(factor, ((const uint32_t *)atom)[index / packed], line, part);
        return widened(factor.type, number_at(&word, factor.type, index % packed));
    }
    uint64_t own = widened(factor.type, number_at(atom, factor.type, index)),
             low = word_from(factor, (uint32_t)own, line, part);
    return factor.bytes > REGISTER_BYTES
               ? low | (uint64_t)word_from(factor, (uint32_t)(own >> 32), line, part) << 32
               : low;
}

// Adds the products of one position of the factors. Lines that are all padding are left out.
INLINE void add_outer_product(void *sums, uint32_t type, product tiles, const void *a,
                              const void *b, uint32_t part, uint32_t offset) {
    layout own = tiles.sums;
    uint32_t lines = at_most(atom_lines(own), own.own_lines), span = own.grid.parts * own.grid.run;
    uint64_t left[ATOM_LINES / 8] = {0};
    UNROLLED
    for (uint32_t i = 0; i < lines; i++)
        left[i] = fetch(tiles.a, a, own.line, part, i, offset);
    UNROLLED
    for (uint32_t j = 0; j < at_most(atom_runs(own), own.own_runs) * own.grid.run; j++) {
        uint32_t step = j / own.grid.run * span + j % own.grid.run;
        uint64_t right = fetch(tiles.b, b, step % own.dealt_lines + own.part * own.grid.run, part,
                               step / own.dealt_lines, offset);
        UNROLLED
        for (uint32_t i = 0; i < lines; i++) {
            uint32_t index = i * atom_runs(own) * own.grid.run + j;
            set_number(sums, type, index,
                       multiply_add(type, left[i], right, number_at(sums, type, index)));
        }
    }
}

INLINE bool has_unit(product tiles, uint32_t type) {
    return __ferry_has_product(tiles.kind - tiles.sums.type + type, tiles.a.type, tiles.b.type);
}

INLINE void multiply_as(void *sums, uint32_t type, product tiles, const uint32_t *a,
                        const uint32_t *b) {
    layout left = tiles.a;
    uint32_t depth = at_most(atom_runs(left) * left.grid.parts * left.grid.run, left.size.position);
    if (has_unit(tiles, type)) {
        __ferry_multiply_atom(sums, type, a, left.type, b, tiles.b.type, depth);
        return;
    }
    // Unrolled, this would make a kernel of many tiles too large for the CPU's vectors.
#pragma nounroll
    for (uint32_t part = 0; part < at_most(left.grid.parts, divide_up(depth, left.grid.run));
         part++) {
        UNROLLED
        for (uint32_t i = 0; i < at_most(atom_runs(left), left.own_runs) * left.grid.run; i++)
            add_outer_product(sums, type, tiles, a, b, part, i);
    }
}

// Sums of 16 bits are rounded once for each atom.
INLINE void multiply_atom(void *sums, product tiles, const uint32_t *a, const uint32_t *b) {
    uint32_t type = tiles.sums.type, count = ATOM_LINES * ATOM_LINES / tiles.sums.lanes,
             wide[MOST_ATOM_SUMS];
    if (tiles.sums.bytes >= REGISTER_BYTES || has_unit(tiles, type)) {
        multiply_as(sums, type, tiles, a, b);
        return;
    }
    UNROLLED
    for (uint32_t i = 0; i < count; i++)
        wide[i] = (uint32_t)widened(type, number_at(sums, type, i));
    multiply_as(wide, FERRY_FLOAT_, tiles, a, b);
    UNROLLED
    for (uint32_t i = 0; i < count; i++)
        set_number(sums, type, i, narrowed(type, wide[i]));
}

void ferry_tile_multiply_(void *sums, unsigned kind, const void *a, unsigned a_kind, const void *b,
                          unsigned b_kind) {
    require_members(kind);
    product tiles = {layout_of(kind), layout_of(a_kind), layout_of(b_kind), kind};
    uint32_t down = divide_up(tiles.sums.size.line, ATOM_LINES),
             across = divide_up(tiles.sums.size.position, ATOM_LINES),
             steps = divide_up(tiles.a.own_runs, atom_runs(tiles.a));
    UNROLLED
    for (uint32_t i = 0; i < steps * down * across; i++) {
        uint32_t step = i / (down * across), left[MOST_ATOM_WORDS], right[MOST_ATOM_WORDS];
        place atom = {i / across % down, i % across};
        uint64_t own[MOST_ATOM_SUMS];
        read_atom(left, tiles.a, a, (place){atom.line, step});
        read_atom(right, tiles.b, b, (place){atom.position, step});
        read_atom(own, tiles.sums, sums, atom);
        multiply_atom(own, tiles, left, right);
        write_atom(own, tiles.sums, sums, atom);
    }
}
