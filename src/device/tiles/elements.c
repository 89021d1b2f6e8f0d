// Tells where a tile's elements lie, and moves them between tiles of different layouts.
#include "device/tiles/tile.h"

void ferry_warp_tiles_(void) {}

unsigned ferry_tile_count_(unsigned kind) {
    return count_of(layout_of(kind));
}

// The result is a row and a column, since exchanging the two is its own inverse.
INLINE place row_and_column(layout tile, uint32_t index) {
    place own = plus(tile.origin, plus(first_place(tile), step_to(tile, index)));
    return place_in(tile.use, own.line, own.position);
}

unsigned ferry_tile_place_(unsigned kind, unsigned index) {
    layout tile = layout_of(kind);
    place own = row_and_column(tile, index);
    return index < count_of(tile) && is_element(tile, index) ? own.line << 16 | own.position
                                                             : FERRY_NO_ELEMENT_;
}

// Each lane offers its element of this index, which some of the caller's elements may be.
INLINE void take_offers(uint8_t *to, layout tile, uint64_t offer, layout source, uint32_t offered) {
    UNROLLED
    for (uint32_t i = 0; i < count_of(tile); i++) {
        place own = row_and_column(tile, i), at = place_in(source.use, own.line, own.position);
        uint32_t line = at.line % source.dealt_lines, run = at.position / source.grid.run,
                 part = run % source.grid.parts;
        uint64_t value = word_from(source, (uint32_t)offer, line, part);
        if (tile.bytes > REGISTER_BYTES)
            value |= (uint64_t)word_from(source, (uint32_t)(offer >> 32), line, part) << 32;
        if (offered == index_of(source, at.line / source.dealt_lines, run / source.grid.parts) +
                           at.position % source.grid.run)
            __builtin_memcpy(to + (size_t)i * tile.bytes, &value, tile.bytes);
    }
}

// The usual case, in which sums become a first factor of 16 bits, needs no other lane.
void ferry_tile_rearrange_(void *to, unsigned kind, const void *from, unsigned from_kind,
                           unsigned bytes) {
    layout tile = layout_of(kind), source = layout_of(from_kind);
    tile.bytes = bytes;
    if ((tile.use == FERRY_TILE_B_) == (source.use == FERRY_TILE_B_) &&
        tile.grid.run == source.grid.run) {
        __builtin_memcpy(to, from, (size_t)count_of(tile) * bytes);
        return;
    }
    __builtin_memset(to, 0, (size_t)count_of(tile) * bytes);
#pragma nounroll
    for (uint32_t i = 0; i < count_of(source); i++) {
        uint64_t offer = 0;
        __builtin_memcpy(&offer, (const uint8_t *)from + (size_t)i * tile.bytes, tile.bytes);
        take_offers(to, tile, offer, source, i);
    }
}
