// AMD's MFMA instructions of CDNA, and its WMMA instructions of RDNA 3 and 4 for waves of 32 lanes.
// The layouts are those of AMD's Matrix Instruction Calculator. This has never run on such a GPU.
//
// A lane of these instructions holds one column of the sums, where a tile's lane holds one row. So
// the factors change places, which gives the transposed product. The order of the positions in a
// line does not matter, as long as it is the same in both factors.
#include "device/tiles/tile.h"

#define INTRINSIC(name) __asm__("llvm.amdgcn." name)
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))

// The version is 9010 for gfx90a.
extern const uint32_t __ferry_isa_version;

typedef enum family { NO_UNITS, CDNA1, CDNA2, CDNA3, RDNA3, RDNA4 } family;

INLINE family own_family(void) {
    uint32_t version = __ferry_isa_version;
    if (__ferry_lane_count == 64)
        return version == 9008                      ? CDNA1
               : version == 9010                    ? CDNA2
               : version >= 9400 && version < 10000 ? CDNA3
                                                    : NO_UNITS;
    return version / 1000 == 11 ? RDNA3 : version / 100 == 120 ? RDNA4 : NO_UNITS;
}

INLINE bool suits_units(uint32_t kind) {
    return own_family() != NO_UNITS && !is_warps(kind);
}

lane_grid __ferry_tile_grid(uint32_t kind) {
    if (!suits_units(kind))
        return (lane_grid){0};
    uint32_t parts = __ferry_lane_count / ATOM_LINES, bytes = bytes_of(FERRY_TYPE_IN_(kind));
    bool alternates = own_family() == RDNA3 || bytes == sizeof(double);
    return (lane_grid){parts, (uint32_t)__builtin_ctz(ATOM_LINES),
                       FERRY_USE_IN_(kind) != FERRY_TILE_SUMS_ ? ATOM_BYTES / parts / bytes
                       : alternates                            ? 1
                                                               : ATOM_LINES / parts};
}

// MFMA has only signed bytes.
bool __ferry_has_product(uint32_t kind, uint32_t a_type, uint32_t b_type) {
    uint32_t type = FERRY_TYPE_IN_(kind);
    if (!suits_units(kind) || bytes_of(type) < REGISTER_BYTES)
        return false;
    if (own_family() >= RDNA3)
        return bytes_of(a_type) < REGISTER_BYTES;
    return type == FERRY_DOUBLE_ ? own_family() >= CDNA2
                                 : a_type != FERRY_UINT8_ && b_type != FERRY_UINT8_;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define READ(type, address)                            \
    __extension__({                                    \
        type read;                                     \
        __builtin_memcpy(&read, address, sizeof read); \
        read;                                          \
    })
#define UPDATE(type, call)       \
    type own = READ(type, sums); \
    own = call;                  \
    __builtin_memcpy(sums, &own, sizeof own)

// A lane has two words of each factor, which take one instruction or two.
#define MFMA(name, instruction, sum, factor)                                                   \
    VECTOR(sum, 4)                                                                             \
    name##_step(factor, factor, VECTOR(sum, 4), int, int, int) INTRINSIC("mfma." instruction); \
    INLINE void name(void *sums, const uint32_t *a, const uint32_t *b) {                       \
        _Pragma("unroll") for (size_t i = 0; i < 2; i += sizeof(factor) / REGISTER_BYTES) {    \
            UPDATE(VECTOR(sum, 4),                                                             \
                   name##_step(READ(factor, b + i), READ(factor, a + i), own, 0, 0, 0));       \
        }                                                                                      \
    }
MFMA(mfma_halves, "f32.16x16x16f16", float, VECTOR(_Float16, 4))
MFMA(mfma_bfloats, "f32.16x16x16bf16.1k", float, VECTOR(short, 4))
MFMA(mfma_bfloat_pairs, "f32.16x16x8bf16", float, VECTOR(short, 2))
MFMA(mfma_floats, "f32.16x16x4f32", float, float)
MFMA(mfma_doubles, "f64.16x16x4f64", double, double)
MFMA(mfma_four_bytes, "i32.16x16x16i8", int, int32_t)
MFMA(mfma_eight_bytes, "i32.16x16x32.i8", int, int64_t)

#define WMMA_OF_REALS(name, instruction, factor)                                               \
    VECTOR(float, 8)                                                                           \
    name##_step(factor, factor, VECTOR(float, 8)) INTRINSIC("wmma.f32.16x16x16." instruction); \
    INLINE void name(void *sums, const uint32_t *a, const uint32_t *b) {                       \
        UPDATE(VECTOR(float, 8), name##_step(READ(factor, b), READ(factor, a), own));          \
    }
WMMA_OF_REALS(rdna3_halves, "f16.v8f32.v16f16", VECTOR(_Float16, 16))
WMMA_OF_REALS(rdna4_halves, "f16.v8f32.v8f16", VECTOR(_Float16, 8))
WMMA_OF_REALS(rdna3_bfloats, "bf16.v8f32.v16i16", VECTOR(short, 16))
WMMA_OF_REALS(rdna4_bfloats, "bf16.v8f32.v8i16", VECTOR(short, 8))

// Two instructions each take half of a lane's words. Their signs must be literal constants.
#define WITH_SIGNS(step, a_sign, b_sign) step(b_sign, right, a_sign, left, own, false)
#define WMMA_OF_BYTES(name, words)                                                                 \
    VECTOR(int, 8)                                                                                 \
    name##_step(bool, VECTOR(int, words), bool, VECTOR(int, words), VECTOR(int, 8), bool)          \
        INTRINSIC("wmma.i32.16x16x16.iu8.v8i32.v" #words "i32");                                   \
    INLINE void name(void *sums, const uint32_t *a, bool a_has_sign, const uint32_t *b,            \
                     bool b_has_sign) {                                                            \
        _Pragma("unroll") for (size_t i = 0; i < 2; i++) {                                         \
            VECTOR(int, words) left = READ(VECTOR(int, words), a + i * words);                     \
            VECTOR(int, words) right = READ(VECTOR(int, words), b + i * words);                    \
            UPDATE(VECTOR(int, 8), a_has_sign && b_has_sign ? WITH_SIGNS(name##_step, true, true)  \
                                   : a_has_sign             ? WITH_SIGNS(name##_step, true, false) \
                                   : b_has_sign ? WITH_SIGNS(name##_step, false, true)             \
                                                : WITH_SIGNS(name##_step, false, false));          \
        }                                                                                          \
    }
WMMA_OF_BYTES(rdna3_bytes, 4)
WMMA_OF_BYTES(rdna4_bytes, 2)
// NOLINTEND(bugprone-macro-parentheses)

INLINE void multiply_on_cdna(void *sums, const uint32_t *a, const uint32_t *b, uint32_t type) {
    uint32_t kept = type == FERRY_TF32_ ? ~(uint32_t)TF32_IGNORED_BITS : UINT32_MAX;
    if (type == FERRY_HALF_)
        mfma_halves(sums, a, b);
    else if (type == FERRY_BFLOAT_)
        own_family() == CDNA1 ? mfma_bfloat_pairs(sums, a, b) : mfma_bfloats(sums, a, b);
    else if (type == FERRY_INT8_)
        own_family() == CDNA3 ? mfma_eight_bytes(sums, a, b) : mfma_four_bytes(sums, a, b);
    else if (type == FERRY_DOUBLE_)
        mfma_doubles(sums, a, b);
    else
        mfma_floats(sums, (uint32_t[]){a[0] & kept, a[1] & kept},
                    (uint32_t[]){b[0] & kept, b[1] & kept});
}

uint32_t permute_across(uint32_t old, uint32_t value, uint32_t low_lanes, uint32_t high_lanes,
                        bool fetches_inactive, bool clears) INTRINSIC("permlanex16.i32");

// RDNA 3 wants a whole line in each half of the wave.
INLINE void join_parts(uint32_t line[8], const uint32_t own[4]) {
    bool is_first = own_lane() < ATOM_LINES;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t other = permute_across(own[i], own[i], 0x76543210, 0xfedcba98, false, false);
        line[i] = is_first ? own[i] : other;
        line[4 + i] = is_first ? other : own[i];
    }
}

INLINE void multiply_on_rdna3(void *sums, const uint32_t *a, uint32_t a_type, const uint32_t *b,
                              uint32_t b_type) {
    uint32_t row[8], column[8];
    join_parts(row, a);
    join_parts(column, b);
    if (a_type == FERRY_HALF_)
        rdna3_halves(sums, row, column);
    else if (a_type == FERRY_BFLOAT_)
        rdna3_bfloats(sums, row, column);
    else
        rdna3_bytes(sums, row, a_type == FERRY_INT8_, column, b_type == FERRY_INT8_);
}

void __ferry_multiply_atom(void *sums, uint32_t type, const uint32_t *a, uint32_t a_type,
                           const uint32_t *b, uint32_t b_type, uint32_t depth) {
    if (own_family() < RDNA3)
        multiply_on_cdna(sums, a, b, a_type);
    else if (own_family() == RDNA3)
        multiply_on_rdna3(sums, a, a_type, b, b_type);
    else if (a_type == FERRY_HALF_)
        rdna4_halves(sums, a, b);
    else if (a_type == FERRY_BFLOAT_)
        rdna4_bfloats(sums, a, b);
    else
        rdna4_bytes(sums, a, a_type == FERRY_INT8_, b, b_type == FERRY_INT8_);
}
