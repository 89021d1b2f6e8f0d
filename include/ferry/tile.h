// Tiles: small matrices that the members of a group hold together, and multiply on the device's
// matrix units. docs/matrices.md has examples and the rules.
//
// Each macro takes pointers to its tiles and panels. All members must reach a load, a store or a
// product together, with the same arguments.
#ifndef FERRY_TILE_H
#define FERRY_TILE_H

#include <ferry/tile_calls.h>

// As the type of a factor, this stands for floats of which only ten bits of fraction count.
typedef struct ferry_tf32 ferry_tf32;

// The upper half of a float. Unlike C's __bf16, it needs nothing of a device or of the host's
// libgcc.
typedef struct ferry_bfloat16 {
    uint16_t bits;
} ferry_bfloat16;

static inline float ferry_from_bfloat16(ferry_bfloat16 x) {
    uint32_t bits = (uint32_t)x.bits << 16;
    float wide;
    __builtin_memcpy(&wide, &bits, sizeof wide);
    return wide;
}

// Rounds to the nearest, and from a tie to the even one.
static inline ferry_bfloat16 ferry_to_bfloat16(float x) {
    uint32_t bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    ferry_bfloat16 narrow = {
        (uint16_t)(__builtin_isnan(x) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
    return narrow;
}

// The types of a sub-group's tiles, for `sums += a * b`. Factors are _Float16, ferry_bfloat16,
// ferry_tf32, float, double, int8_t or uint8_t. Sums are float, _Float16, ferry_bfloat16, double or
// int32_t.
#define ferry_tile_a(type, rows, columns) FERRY_TILE_(FERRY_TILE_A_, type, rows, columns)
#define ferry_tile_b(type, rows, columns) FERRY_TILE_(FERRY_TILE_B_, type, rows, columns)
#define ferry_tile_sums(type, rows, columns) FERRY_TILE_(FERRY_TILE_SUMS_, type, rows, columns)

#define ferry_tile_fill(tile, value)                                    \
    __extension__({                                                     \
        __auto_type ferry_tile_ = (tile);                               \
        const __typeof__(*ferry_tile_->elements) ferry_with_ = (value); \
        FERRY_EACH_HELD_(ferry_tile_, ferry_index_)                     \
        ferry_tile_->elements[ferry_index_] = ferry_with_;              \
        (void)0;                                                        \
    })

// `order` is a ferry_layout, and `stride` counts the elements from one row or column to the next.
// The address and the stride must be multiples of 16 bytes.
#define ferry_tile_load(tile, matrix, stride, order) \
    ferry_tile_load_(FERRY_WITH_KIND_(tile), FERRY_MATRIX_(const, tile, matrix), stride, order)
#define ferry_tile_store(tile, matrix, stride, order) \
    ferry_tile_store_(FERRY_WITH_KIND_(tile), FERRY_MATRIX_(, tile, matrix), stride, order)

// These touch only the first `rows` and `columns`, which may be any numbers, at any address and
// stride. A load gives the other elements zeros.
#define ferry_tile_load_part(tile, matrix, stride, order, rows, columns)                      \
    ferry_tile_load_part_(FERRY_WITH_KIND_(tile), FERRY_MATRIX_(const, tile, matrix), stride, \
                          order, rows, columns)
#define ferry_tile_store_part(tile, matrix, stride, order, rows, columns)                        \
    ferry_tile_store_part_(FERRY_WITH_KIND_(tile), FERRY_MATRIX_(, tile, matrix), stride, order, \
                           rows, columns)

// Adds the product of `a` and `b` to `sums`.
#define ferry_tile_multiply(sums, a, b)                                                         \
    __extension__({                                                                             \
        FERRY_CHECK_PRODUCT_(sums, a, b, FERRY_OF_SUB_GROUP_);                                  \
        ferry_tile_multiply_(FERRY_WITH_KIND_(sums), FERRY_WITH_KIND_(a), FERRY_WITH_KIND_(b)); \
    })

// Loops over the elements that the caller holds, which are `tile->elements[index]`. The device
// decides which those are.
#define ferry_tile_each(tile, index)                                           \
    FERRY_EACH_HELD_(tile, index)                                              \
    if (ferry_tile_place_(FERRY_KIND_OF_(tile), index) == FERRY_NO_ELEMENT_) { \
    } else
#define ferry_tile_row(tile, index) (ferry_tile_place_(FERRY_KIND_OF_(tile), index) >> 16)
#define ferry_tile_column(tile, index) (ferry_tile_place_(FERRY_KIND_OF_(tile), index) & 0xffff)

// Products of a whole work-group

enum { FERRY_PANEL_DEPTH = 64 };

// The type of a tile of floats that a work-group of `items` work-items holds. All three numbers are
// powers of two, `items` is at least 128, and each work-item has from 32 to 256 elements.
#define ferry_group_sums(rows, columns, items) FERRY_GROUP_SUMS_(rows, columns, items)

// The types of its factors, which lie in local memory in an arrangement of Ferry's. They have
// _Float16 or ferry_bfloat16 elements, and come from a matrix of this ferry_layout.
#define ferry_panel_a(type, rows, order) \
    FERRY_PANEL_(FERRY_TILE_A_, type, rows, FERRY_PANEL_DEPTH, order)
#define ferry_panel_b(type, columns, order) \
    FERRY_PANEL_(FERRY_TILE_B_, type, FERRY_PANEL_DEPTH, columns, order)

// Starts asynchronous copies from global memory, with the bounds of ferry_tile_load_part().
#define ferry_panel_load(panel, matrix, stride, rows, columns)                                   \
    ferry_tile_copy_panel_(FERRY_WITH_KIND_(panel), FERRY_MATRIX_(const, panel, matrix), stride, \
                           rows, columns)

// Does ferry_async_wait(pending) and a barrier, after which the panels can be multiplied.
#define ferry_panel_wait(pending) ferry_tile_await_panels_(pending)

// Adds the product of two panels to `sums`. A fourth argument is an expression that is evaluated
// meanwhile, such as the load of other panels. It must leave these three alone.
#define ferry_panel_multiply(sums, a, b, ...)                                                     \
    __extension__({                                                                               \
        FERRY_CHECK_PRODUCT_(sums, a, b, FERRY_OF_WORK_GROUP_);                                   \
        void *const ferry_sums_ = (sums)->elements;                                               \
        const void *const ferry_a_ = (a)->elements, *const ferry_b_ = (b)->elements;              \
        ferry_tile_start_panels_(ferry_sums_, FERRY_KIND_OF_(sums), ferry_a_, FERRY_KIND_OF_(a),  \
                                 ferry_b_, FERRY_KIND_OF_(b));                                    \
        __VA_ARGS__;                                                                              \
        ferry_tile_finish_panels_(ferry_sums_, FERRY_KIND_OF_(sums), ferry_a_, FERRY_KIND_OF_(a), \
                                  ferry_b_, FERRY_KIND_OF_(b));                                   \
    })

#endif
