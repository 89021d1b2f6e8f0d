// Defines a device without matrix units. A vendor's file in this folder replaces what it has.
#include "device/tiles/tile.h"

#define DEFAULT __attribute__((weak))

DEFAULT lane_grid __ferry_tile_grid(uint32_t kind) {
    return (lane_grid){0};
}

DEFAULT bool __ferry_load_factor(uint32_t *words, uint32_t kind, const view *from) {
    return false;
}

DEFAULT bool __ferry_has_product(uint32_t kind, uint32_t a_type, uint32_t b_type) {
    return false;
}

DEFAULT void __ferry_multiply_atom(void *sums, uint32_t type, const uint32_t *a, uint32_t a_type,
                                   const uint32_t *b, uint32_t b_type, uint32_t depth) {}

DEFAULT bool __ferry_multiplies_panels(uint32_t kind) {
    return false;
}

DEFAULT void __ferry_start_panels(float *sums, uint32_t kind, const view *a, const view *b,
                                  uint32_t type) {}
DEFAULT void __ferry_finish_panels(float *sums, uint32_t kind) {}
DEFAULT void __ferry_publish_panels(void) {}
