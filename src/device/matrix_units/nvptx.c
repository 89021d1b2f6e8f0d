// NVIDIA's tensor cores, as the PTX ISA describes them under "Warp Level Matrix Multiply-Accumulate
// Instructions" and "Asynchronous Warpgroup Level Matrix Multiply-Accumulate Instructions".
#include "device/tiles/tile.h"

#include <sycl/detail/spaces.h>

#define INTRINSIC(name) __asm__("llvm.nvvm." name)

enum { TURING = 75, AMPERE = 80, ADA = 89, HOPPER = 90 };

extern const uint32_t __ferry_capability;

// In Volta's instruction, lanes that differ in bits 1 and 2 hold the same rows of the sums.
lane_grid __ferry_tile_grid(uint32_t kind) {
    lane_grid grid = usual_grid(kind, WARP_LANES, size_in(kind));
    grid.shift = __ferry_capability < TURING;
    return grid;
}

// Loads

// A block has eight lines of one chunk, and gives each lane a word.
enum { BLOCK_LINES = 8 };

typedef struct two_blocks {
    uint32_t first, second;
} two_blocks;

typedef struct four_blocks {
    uint32_t first, second, third, fourth;
} four_blocks;

two_blocks load_two(const LOCAL void *) INTRINSIC("ldmatrix.sync.aligned.m8n8.x2.b16.p3");
four_blocks load_four(const LOCAL void *) INTRINSIC("ldmatrix.sync.aligned.m8n8.x4.b16.p3");
two_blocks transpose_two(const LOCAL void *)
    INTRINSIC("ldmatrix.sync.aligned.m8n8.x2.trans.b16.p3");
four_blocks transpose_four(const LOCAL void *)
    INTRINSIC("ldmatrix.sync.aligned.m8n8.x4.trans.b16.p3");

// Each lane names one contiguous chunk of one of the blocks. As the tile's sides are powers of two,
// the steps to the first block and from there to the lane's own add up.
INLINE void load_blocks(uint32_t *words, layout tile, view from, uint32_t count) {
    uint32_t together = at_most(count, 4), chunk = tile.lane % BLOCK_LINES;
    place first = plus(step_to(tile, tile.lane / BLOCK_LINES % together * tile.grid.run),
                       from.is_transposed ? (place){0, chunk} : (place){chunk, 0});
    UNROLLED
    for (uint32_t i = 0; i < count; i += together) {
        const LOCAL void *own = (const LOCAL void *)address_in(from, tile.bytes, first,
                                                               step_to(tile, i * tile.grid.run));
        if (together == 2)
            *(two_blocks *)&words[i] = from.is_transposed ? transpose_two(own) : load_two(own);
        else
            *(four_blocks *)&words[i] = from.is_transposed ? transpose_four(own) : load_four(own);
    }
}

// A transposed block is loaded as if it were not, and then turned in the registers.
INLINE void load_words(uint32_t *words, layout tile, view from, uint32_t count) {
    place own = first_place(tile),
          first = from.is_transposed ? (place){own.position, own.line} : own;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word;
        const void *address = address_in(from, tile.bytes, first, step_to(tile, i * tile.grid.run));
        __builtin_memcpy(&word, __builtin_assume_aligned(address, REGISTER_BYTES), REGISTER_BYTES);
        if (from.is_transposed)
            __asm__("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(word) : "r"(word));
        words[i] = word;
    }
}

bool __ferry_load_factor(uint32_t *words, uint32_t kind, const view *from) {
    layout tile = layout_of(kind);
    uint32_t count = tile.own_lines * tile.own_runs;
    if (__ferry_capability < TURING || tile.is_padded || tile.bytes > REGISTER_BYTES ||
        from->is_packed || (from->is_transposed && tile.bytes != 2))
        return false;
    if (from->is_panel || ferry_spaces_of_(from->start) == FERRY_SPACE_LOCAL) {
        if (count == 1 || __builtin_popcount(count) != 1)
            return false;
        load_blocks(words, tile, *from, count);
        return true;
    }
    if (from->is_transposed && __ferry_capability < ADA) // older ones get a PTX without `movmatrix`
        return false;
    load_words(words, tile, *from, count);
    return true;
}

// The products of a warp

bool __ferry_has_product(uint32_t kind, uint32_t a_type, uint32_t b_type) {
    uint32_t type = FERRY_TYPE_IN_(kind);
    if (a_type == FERRY_HALF_)
        return type == FERRY_FLOAT_ || __ferry_capability >= TURING;
    return a_type != FERRY_FLOAT_ && type != FERRY_BFLOAT_ &&
           __ferry_capability >= (type == FERRY_INT32_ ? TURING : AMPERE);
}

// A lane supplies four elements of one whole row and column, which it must fetch from others.
INLINE void multiply_on_volta(float *sums, const uint32_t *a, const uint32_t *b) {
    layout tile = layout_of(FERRY_KIND_(FERRY_HALF_, FERRY_TILE_A_, FERRY_OF_WARP_, 16, 16, 0));
#pragma unroll
    for (uint32_t part = 0; part < 4; part++) {
        uint32_t rows[4], columns[4], row = tile.lane & 2, column = tile.lane & 16;
#pragma unroll
        for (uint32_t i = 0; i < 4; i++) {
            rows[i] = word_from(tile, a[i], tile.line, part);
            columns[i] = word_from(tile, b[i], tile.lane % BLOCK_LINES, part);
        }
        __asm__("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0, %1, %2, %3, %4, %5, %6, %7}, "
                "{%8, %9}, {%10, %11}, {%0, %1, %2, %3, %4, %5, %6, %7};"
                : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[4]), "+f"(sums[5]), "+f"(sums[2]),
                  "+f"(sums[3]), "+f"(sums[6]), "+f"(sums[7])
                : "r"(row ? rows[2] : rows[0]), "r"(row ? rows[3] : rows[1]),
                  "r"(column ? columns[2] : columns[0]), "r"(column ? columns[3] : columns[1]));
    }
}

// These make eight columns of an atom. A deep instruction takes both runs of each line of the
// factors, and a shallow one only one. A small one also takes only one of a lane's two lines.
#define MMA(shape, types) "mma.sync.aligned." shape ".row.col." types " "
#define SUMS(mode, type)                                                       \
    mode(((type *)sums)[0]), mode(((type *)sums)[1]), mode(((type *)sums)[4]), \
        mode(((type *)sums)[5])
#define DEEP(shape, types, ...)                                                                 \
    __asm__(MMA(shape, types) "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
            : SUMS(__VA_ARGS__)                                                                 \
            : "r"(a[0]), "r"(a[2]), "r"(a[1]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define SHALLOW(shape, types, ...)                                                  \
    __asm__(MMA(shape, types) "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
            : SUMS(__VA_ARGS__)                                                     \
            : "r"(a[0]), "r"(a[2]), "r"(b[0]))
#define SMALL(shape, types, mode, own, left, right)             \
    __asm__(MMA(shape, types) "{%0, %1}, {%2}, {%3}, {%0, %1};" \
            : "+" mode((own)[0]), "+" mode((own)[1])            \
            : mode(left), mode(right))

INLINE void multiply_halves(uint32_t *sums, const uint32_t *a, const uint32_t *b, bool is_deep) {
    if (is_deep)
        __asm__(MMA("m16n8k16", "f16.f16.f16.f16") "{%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                : "+r"(sums[0]), "+r"(sums[2])
                : "r"(a[0]), "r"(a[2]), "r"(a[1]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    else
        __asm__(MMA("m16n8k8", "f16.f16.f16.f16") "{%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                : "+r"(sums[0]), "+r"(sums[2])
                : "r"(a[0]), "r"(a[2]), "r"(b[0]));
}

// NOLINTBEGIN(bugprone-branch-clone): they differ in their assembly
#define REALS(code, name, deep, shallow)                      \
    if (type == (code) && is_deep)                            \
        DEEP(deep, "f32." name "." name ".f32", "+f", float); \
    else if (type == (code))                                  \
        SHALLOW(shallow, "f32." name "." name ".f32", "+f", float);

INLINE void multiply_reals(void *sums, const uint32_t *a, const uint32_t *b, uint32_t type,
                           bool is_deep){REALS(FERRY_HALF_, "f16", "m16n8k16", "m16n8k8")
                                             REALS(FERRY_BFLOAT_, "bf16", "m16n8k16", "m16n8k8")
                                                 REALS(FERRY_TF32_, "tf32", "m16n8k8", "m16n8k4")}

#define BYTES(a_code, b_code, names)                                          \
    if (a_type == (a_code) && b_type == (b_code)) {                           \
        if (is_deep) {                                                        \
            DEEP("m16n8k32", "s32." names ".s32", "+r", uint32_t);            \
        } else if (__ferry_capability >= AMPERE) {                            \
            SHALLOW("m16n8k16", "s32." names ".s32", "+r", uint32_t);         \
        } else {                                                              \
            SMALL("m8n8k16", "s32." names ".s32", "r", sums, a[0], b[0]);     \
            SMALL("m8n8k16", "s32." names ".s32", "r", sums + 4, a[2], b[0]); \
        }                                                                     \
    }

INLINE void multiply_bytes(uint32_t *sums, const uint32_t *a, uint32_t a_type, const uint32_t *b,
                           uint32_t b_type, bool is_deep){
    BYTES(FERRY_INT8_, FERRY_INT8_, "s8.s8") BYTES(FERRY_INT8_, FERRY_UINT8_, "s8.u8")
        BYTES(FERRY_UINT8_, FERRY_INT8_, "u8.s8") BYTES(FERRY_UINT8_, FERRY_UINT8_, "u8.u8")}
// NOLINTEND(bugprone-branch-clone)

INLINE void multiply_doubles(double *sums, const uint32_t *a, const uint32_t *b) {
    double left[2], right[2];
    __builtin_memcpy(left, a, sizeof left);
    __builtin_memcpy(right, b, sizeof right);
#pragma unroll
    for (size_t i = 0; i < 4; i++)
        SMALL("m8n8k4", "f64.f64.f64.f64", "d", sums + 2 * i, left[i / 2], right[i % 2]);
}

INLINE void multiply_runs(uint32_t *sums, uint32_t type, const uint32_t *a, uint32_t a_type,
                          const uint32_t *b, uint32_t b_type, bool is_deep) {
#pragma unroll
    for (size_t half = 0; half < 2; half++) {
        if (type == FERRY_HALF_)
            multiply_halves(sums + half, a, b + 2 * half, is_deep);
        else if (type == FERRY_INT32_)
            multiply_bytes(sums + 2 * half, a, a_type, b + 2 * half, b_type, is_deep);
        else
            multiply_reals(sums + 2 * half, a, b + 2 * half, a_type, is_deep);
    }
}

void __ferry_multiply_atom(void *sums, uint32_t type, const uint32_t *a, uint32_t a_type,
                           const uint32_t *b, uint32_t b_type, uint32_t depth) {
    bool has_two_runs = depth * bytes_of(a_type) > CHUNK_BYTES,
         is_deep = has_two_runs && __ferry_capability >= AMPERE;
    if (__ferry_capability < TURING) {
        multiply_on_volta(sums, a, b);
    } else if (type == FERRY_DOUBLE_) {
        multiply_doubles(sums, a, b);
    } else {
        multiply_runs(sums, type, a, a_type, b, b_type, is_deep);
        if (has_two_runs && !is_deep)
            multiply_runs(sums, type, a + 1, a_type, b + 1, b_type, false);
    }
}

// The products of panels, in which each four warps make 64 rows

enum { WARP_GROUP_ITEMS = 128, WARP_GROUP_ROWS = 64 };

bool __ferry_multiplies_panels(uint32_t kind) {
    return __ferry_capability == HOPPER && FERRY_COLUMNS_IN_(kind) >= 128 &&
           FERRY_ROWS_IN_(kind) / WARP_GROUP_ROWS * WARP_GROUP_ITEMS ==
               1U << FERRY_DETAIL_IN_(kind);
}

// A matrix descriptor has an address, the distance between strips, that between groups of eight
// rows, and the kind of swizzle. The first three count chunks.
INLINE uint64_t describe(view panel, uint32_t line, uint32_t step) {
    enum { ADDRESS_MASK = 0x3fff, SWIZZLE_128 = 1 };
    uint32_t start = (uint32_t)(uintptr_t)(const LOCAL uint8_t *)panel.start +
                     (uint32_t)offset_in(panel, 2, (place){line, 0});
    uint32_t low = (start / CHUNK_BYTES & ADDRESS_MASK) +
                   (uint32_t)offset_in(panel, 2, (place){0, step * ATOM_BYTES / 2}) / CHUNK_BYTES +
                   (panel.is_transposed ? (uint32_t)panel.stride * PANEL_PERIOD << 16 : 1 << 16);
    return low | (uint64_t)(PANEL_PERIOD * PANEL_PERIOD) << 32 | (uint64_t)SWIZZLE_128 << 62;
}

// These call their first macro with an octal index for the first sum, and the second for the rest.
// clang-format off
#define EIGHT(first, next, n) \
    first(n##0) next(n##1) next(n##2) next(n##3) next(n##4) next(n##5) next(n##6) next(n##7)
#define SIXTY_FOUR(first, next, n)                                                             \
    EIGHT(first, next, n##0) EIGHT(next, next, n##1) EIGHT(next, next, n##2)                   \
    EIGHT(next, next, n##3) EIGHT(next, next, n##4) EIGHT(next, next, n##5)                    \
    EIGHT(next, next, n##6) EIGHT(next, next, n##7)
#define SUMS_128(first, next) SIXTY_FOUR(first, next, 00)
#define SUMS_256(first, next) SIXTY_FOUR(first, next, 00) SIXTY_FOUR(next, next, 01)
#define OPERAND(n) [sum##n] "+f"(sums[n])
#define NEXT_OPERAND(n) , OPERAND(n)
#define NAME(n) "%[sum" #n "]"
#define NEXT_NAME(n) ", " NAME(n)

#define STEP(columns, type, step)                                                              \
    "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type                      \
    " {" SUMS_##columns(NAME, NEXT_NAME) "}, %[a" #step "], %[b" #step "], 1, 1, 1, %[ta], %[tb];\n"
#define DESCRIPTORS(step) \
    [a##step] "l"(describe(*a, line, step)), [b##step] "l"(describe(*b, 0, step))
#define START_IF(columns, code, name)                                                          \
    if (FERRY_COLUMNS_IN_(kind) == (columns) && type == (code))                                \
        __asm__ volatile("wgmma.fence.sync.aligned;\n"                                         \
                         STEP(columns, name, 0) STEP(columns, name, 1) STEP(columns, name, 2)  \
                         STEP(columns, name, 3) "wgmma.commit_group.sync.aligned;"             \
                         : SUMS_##columns(OPERAND, NEXT_OPERAND)                               \
                         : DESCRIPTORS(0), DESCRIPTORS(1), DESCRIPTORS(2), DESCRIPTORS(3),     \
                           [ta] "n"((int)a->is_transposed), [tb] "n"((int)b->is_transposed)    \
                         : "memory");
#define FINISH_IF(columns)                                                                     \
    if (FERRY_COLUMNS_IN_(kind) == (columns))                                                  \
        __asm__ volatile("wgmma.wait_group.sync.aligned 0;"                                    \
                         : SUMS_##columns(OPERAND, NEXT_OPERAND) : : "memory");

void __ferry_start_panels(float *sums, uint32_t kind, const view *a, const view *b, uint32_t type) {
    uint32_t line = item_number() / WARP_GROUP_ITEMS * WARP_GROUP_ROWS;
    START_IF(128, FERRY_HALF_, "f16") START_IF(128, FERRY_BFLOAT_, "bf16")
    START_IF(256, FERRY_HALF_, "f16") START_IF(256, FERRY_BFLOAT_, "bf16")
}

void __ferry_finish_panels(float *sums, uint32_t kind) {
    FINISH_IF(128) FINISH_IF(256)
}
// clang-format on

void __ferry_publish_panels(void) {
    if (__ferry_capability == HOPPER)
        __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
