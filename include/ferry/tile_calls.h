// How <ferry/tile.h>, SYCL's joint_matrix and CUDA's wmma call the device library. Programs do not
// use this directly, but their objects hold these calls, so no number or signature here may change.
//
// A tile is an array of the elements that one work-item holds, and a constant `kind` describes it.
#ifndef FERRY_TILE_CALLS_H
#define FERRY_TILE_CALLS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__CUDA__) && defined(__clang__)
#pragma clang force_cuda_host_device begin
#endif
#ifdef __cplusplus
extern "C" {
#endif

typedef enum ferry_layout { FERRY_ROW_MAJOR = 0, FERRY_COLUMN_MAJOR = 1 } ferry_layout;

// In this order for a second factor, each word holds a column's elements from neighboring rows.
enum { FERRY_PACKED_ = 2 };

enum {
    FERRY_HALF_,
    FERRY_BFLOAT_,
    FERRY_TF32_,
    FERRY_FLOAT_,
    FERRY_DOUBLE_,
    FERRY_INT8_,
    FERRY_UINT8_,
    FERRY_INT32_,
};
enum { FERRY_TILE_A_, FERRY_TILE_B_, FERRY_TILE_SUMS_ };

// A warp's tile is spread over 32 lanes in the same way on all devices.
enum { FERRY_OF_SUB_GROUP_, FERRY_OF_WARP_, FERRY_OF_WORK_GROUP_ };

enum { FERRY_LONGEST_SIDE_ = 256, FERRY_FEWEST_TILE_LANES_ = 8, FERRY_PANEL_ALIGNMENT_ = 1024 };
#define FERRY_NO_ELEMENT_ 0xffffffffU

// The detail is the logarithm of a work-group's size for its sums, and the order of a panel.
#define FERRY_KIND_(type, use, scope, rows, columns, detail)                                    \
    ((unsigned)(type) | (unsigned)(use) << 4 | (unsigned)(scope) << 6 | (unsigned)(rows) << 8 | \
     (unsigned)(columns) << 17 | (unsigned)(detail) << 26)
#define FERRY_TYPE_IN_(kind) ((unsigned)(kind) & 15)
#define FERRY_USE_IN_(kind) ((unsigned)(kind) >> 4 & 3)
#define FERRY_SCOPE_IN_(kind) ((unsigned)(kind) >> 6 & 3)
#define FERRY_ROWS_IN_(kind) ((unsigned)(kind) >> 8 & 511)
#define FERRY_COLUMNS_IN_(kind) ((unsigned)(kind) >> 17 & 511)
#define FERRY_DETAIL_IN_(kind) ((unsigned)(kind) >> 26)

// This many elements suffice on any device. The optimizer removes those that go unused.
#define FERRY_TILE_ROOM_(rows, columns) ((((rows) + 7) / 8) * (((columns) + 7) / 8) * 8)

#define FERRY_IS_TILE_SHAPE_(rows, columns)                          \
    ((rows) > 0 && (rows) <= FERRY_LONGEST_SIDE_ && (columns) > 0 && \
     (columns) <= FERRY_LONGEST_SIDE_)
#define FERRY_IS_BYTE_(type) ((type) == FERRY_INT8_ || (type) == FERRY_UINT8_)
#define FERRY_IS_PRODUCT_OF_TYPES_(sums, a, b)                                        \
    (FERRY_IS_BYTE_(a)      ? FERRY_IS_BYTE_(b) && (sums) == FERRY_INT32_             \
     : (a) <= FERRY_BFLOAT_ ? (b) == (a) && ((sums) == (a) || (sums) == FERRY_FLOAT_) \
     : (a) == FERRY_DOUBLE_ ? (b) == (a) && (sums) == (a)                             \
                            : (b) == (a) && (a) != FERRY_INT32_ && (sums) == FERRY_FLOAT_)
#define FERRY_PRODUCT_TYPES_                                                                    \
    "reals of 16 bits have sums of their own type or float, tf32 and float have float, double " \
    "has double, and bytes have 32-bit integers"

void ferry_tile_load_(void *elements, unsigned kind, const void *matrix, size_t stride, int order);
void ferry_tile_store_(const void *elements, unsigned kind, void *matrix, size_t stride, int order);
void ferry_tile_load_part_(void *elements, unsigned kind, const void *matrix, size_t stride,
                           int order, ptrdiff_t rows, ptrdiff_t columns);
void ferry_tile_store_part_(const void *elements, unsigned kind, void *matrix, size_t stride,
                            int order, ptrdiff_t rows, ptrdiff_t columns);
void ferry_tile_multiply_(void *sums, unsigned kind, const void *a, unsigned a_kind, const void *b,
                          unsigned b_kind);

// Returns how many of the array's elements are in use. In a small tile, some may be padding.
unsigned ferry_tile_count_(unsigned kind);

// Returns an element's row times 65536 plus its column, or FERRY_NO_ELEMENT_.
unsigned ferry_tile_place_(unsigned kind, unsigned index);

// Both arrays have elements of so many bytes, which are arranged as their kinds say.
void ferry_tile_rearrange_(void *to, unsigned kind, const void *from, unsigned from_kind,
                           unsigned bytes);

void ferry_tile_copy_panel_(void *panel, unsigned kind, const void *matrix, size_t stride,
                            ptrdiff_t rows, ptrdiff_t columns);
void ferry_tile_await_panels_(unsigned pending);
void ferry_tile_start_panels_(void *sums, unsigned kind, const void *a, unsigned a_kind,
                              const void *b, unsigned b_kind);
void ferry_tile_finish_panels_(void *sums, unsigned kind, const void *a, unsigned a_kind,
                               const void *b, unsigned b_kind);

// This does nothing. Its name tells the compiler that the kernel needs sub-groups of whole warps.
void ferry_warp_tiles_(void);

#ifdef __cplusplus
}
#endif
#if defined(__CUDA__) && defined(__clang__)
#pragma clang force_cuda_host_device end
#endif

// The rest serves the macros of <ferry/tile.h>. There, a member without bytes holds the kind.

// clang-format off
#define FERRY_TYPE_CODE_(type)                                                              \
    _Generic((type *)0, _Float16 *: FERRY_HALF_, ferry_bfloat16 *: FERRY_BFLOAT_,                   \
             ferry_tf32 *: FERRY_TF32_, float *: FERRY_FLOAT_, double *: FERRY_DOUBLE_,     \
             int8_t *: FERRY_INT8_, uint8_t *: FERRY_UINT8_, int32_t *: FERRY_INT32_)
#define FERRY_STORED_(type) \
    __typeof__(*_Generic((type *)0, ferry_tf32 *: (float *)0, default: (type *)0))
// clang-format on

#define FERRY_HOLDER_(type, count, kind, rule, message)   \
    struct {                                              \
        _Static_assert(rule, message);                    \
        _Alignas(16) FERRY_STORED_(type) elements[count]; \
        __extension__ char kind_[0][kind];                \
    }
#define FERRY_TILE_(use, type, rows, columns)                                                      \
    FERRY_HOLDER_(type, FERRY_TILE_ROOM_(rows, columns),                                           \
                  FERRY_KIND_(FERRY_TYPE_CODE_(type), use, FERRY_OF_SUB_GROUP_, rows, columns, 0), \
                  FERRY_IS_TILE_SHAPE_(rows, columns), "a tile's sides are from 1 to 256")
#define FERRY_IS_POWER_(number, least, most) \
    ((number) >= (least) && (number) <= (most) && __builtin_popcount(number) == 1)
#define FERRY_GROUP_SUMS_(rows, columns, items)                                                    \
    FERRY_HOLDER_(float, (rows) * (columns) / (items),                                             \
                  FERRY_KIND_(FERRY_FLOAT_, FERRY_TILE_SUMS_, FERRY_OF_WORK_GROUP_, rows, columns, \
                              __builtin_ctz(items)),                                               \
                  FERRY_IS_POWER_(rows, 64, 256) && FERRY_IS_POWER_(columns, 64, 256) &&           \
                      FERRY_IS_POWER_(items, 128, 1024) &&                                         \
                      FERRY_IS_POWER_((rows) * (columns) / (items), 32, 256),                      \
                  "a work-group's sums have 64, 128 or 256 rows and columns, at least 128 "        \
                  "work-items, and 32, 64, 128 or 256 elements for each")
#define FERRY_PANEL_(use, type, rows, columns, order)                                         \
    FERRY_HOLDER_(                                                                            \
        type, (rows) * (columns) + FERRY_PANEL_ALIGNMENT_ / 2,                                \
        FERRY_KIND_(FERRY_TYPE_CODE_(type), use, FERRY_OF_WORK_GROUP_, rows, columns, order), \
        FERRY_TYPE_CODE_(type) <= FERRY_BFLOAT_ && FERRY_IS_POWER_(rows, 64, 256) &&          \
            FERRY_IS_POWER_(columns, 64, 256),                                                \
        "a panel has 64, 128 or 256 rows or columns of _Float16 or ferry_bfloat16")

#define FERRY_KIND_OF_(tile) ((unsigned)sizeof(*(tile)->kind_))
#define FERRY_WITH_KIND_(tile) (tile)->elements, FERRY_KIND_OF_(tile)

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define FERRY_MATRIX_(qualifier, tile, matrix)                                   \
    __extension__({                                                              \
        qualifier __typeof__(*(tile)->elements) *const ferry_matrix_ = (matrix); \
        ferry_matrix_;                                                           \
    })

#define FERRY_EACH_HELD_(tile, index)          \
    _Pragma("unroll") for (unsigned index = 0; \
                           index < sizeof(tile)->elements / sizeof *(tile)->elements; index++)
// NOLINTEND(bugprone-macro-parentheses)

#define FERRY_IS_KIND_(tile, use, scope)             \
    (FERRY_USE_IN_(FERRY_KIND_OF_(tile)) == (use) && \
     FERRY_SCOPE_IN_(FERRY_KIND_OF_(tile)) == (scope))
#define FERRY_CHECK_PRODUCT_(sums, a, b, scope)                                                 \
    _Static_assert(                                                                             \
        FERRY_IS_KIND_(sums, FERRY_TILE_SUMS_, scope) &&                                        \
            FERRY_IS_KIND_(a, FERRY_TILE_A_, scope) && FERRY_IS_KIND_(b, FERRY_TILE_B_, scope), \
        "a product takes sums, a and b, which are all a sub-group's or a work-group's");        \
    _Static_assert(                                                                             \
        FERRY_ROWS_IN_(FERRY_KIND_OF_(sums)) == FERRY_ROWS_IN_(FERRY_KIND_OF_(a)) &&            \
            FERRY_COLUMNS_IN_(FERRY_KIND_OF_(a)) == FERRY_ROWS_IN_(FERRY_KIND_OF_(b)) &&        \
            FERRY_COLUMNS_IN_(FERRY_KIND_OF_(b)) == FERRY_COLUMNS_IN_(FERRY_KIND_OF_(sums)),    \
        "the shapes of the sums and the factors do not fit");                                   \
    _Static_assert(FERRY_IS_PRODUCT_OF_TYPES_(FERRY_TYPE_IN_(FERRY_KIND_OF_(sums)),             \
                                              FERRY_TYPE_IN_(FERRY_KIND_OF_(a)),                \
                                              FERRY_TYPE_IN_(FERRY_KIND_OF_(b))),               \
                   FERRY_PRODUCT_TYPES_)

#endif
