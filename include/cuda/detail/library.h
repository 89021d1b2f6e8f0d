// How CUDA's device functions call the device library. Objects hold these calls, so no number or
// signature here may change.
//
// A function whose name starts with ferry_op_ or ferry_warp_ has a portable definition, in the
// library or in a header. A target may replace that by its own instructions.
#ifndef FERRY_CUDA_DETAIL_LIBRARY_H
#define FERRY_CUDA_DETAIL_LIBRARY_H

#include "../../ferry/async_calls.h"

#ifdef __cplusplus
extern "C" {
#endif

// Says that the caller's barriers do not wait for work-items that have returned, and that its warp
// operations meet those of the same kind and mask wherever they are in the code.
void ferry_meet_as_warps_(void);

// Warps have 32 lanes, and lie within a sub-group. `members` has a bit for each lane that calls.

enum { FERRY_FROM_LANE_, FERRY_FROM_BELOW_, FERRY_FROM_ABOVE_, FERRY_FROM_FLIPPED_ };
enum { FERRY_VOTE_ALL_, FERRY_VOTE_ANY_, FERRY_VOTE_SAME_ };

unsigned ferry_warp_active_(void);
void ferry_warp_sync_(unsigned members);
unsigned ferry_warp_ballot_(unsigned members, int predicate);
int ferry_warp_vote_(unsigned members, int predicate, int how);

// `bounds` is the last operand of PTX's `shfl`: the lane at which it stops, and from bit 8 on the
// bits of a lane's number that select its segment.
unsigned ferry_warp_shuffle_(unsigned members, unsigned value, int how, unsigned operand,
                             unsigned bounds);

// These return the members whose value equals the caller's.
unsigned ferry_warp_match_32_(unsigned members, unsigned value);
unsigned ferry_warp_match_64_(unsigned members, unsigned long long value);

// `operation` is a ferry_operation.
unsigned ferry_warp_reduce_(unsigned members, unsigned value, int operation, int is_signed);

// These need no other lane. The second tells whether a shuffle's source is within its bounds.
unsigned ferry_op_lane_(void);
int ferry_op_has_source_(int how, unsigned operand, unsigned bounds);

// Returns a word that is zero at the start of a cooperative launch, or null in another launch.
unsigned *ferry_op_grid_counter_(void);
unsigned ferry_op_dynamic_shared_bytes_(void);

// These convert between a pointer to shared memory and an address of 32 bits.
unsigned ferry_op_shared_address_(const void *pointer);
void *ferry_op_shared_pointer_(unsigned address);

// PTX's `prmt`, and its `dp4a` and `dp2a`, for which bits 0 and 1 of `signs` make `a` and `b`
// signed.
unsigned ferry_op_permute_(unsigned low, unsigned high, unsigned selector);
unsigned ferry_op_dot4_(unsigned a, unsigned b, unsigned sum, int signs);
unsigned ferry_op_dot2_(unsigned a, unsigned b, unsigned sum, int signs, int is_high);

// These bits describe an operation on a pair of bfloat16 values.
enum { FERRY_LOW_HALF_ONLY_ = 1, FERRY_MAY_FUSE_ = 2 };

// Arithmetic and conversions in each of IEEE 754's rounding directions. None is ever fused.

enum { FERRY_ROUND_rn_, FERRY_ROUND_rz_, FERRY_ROUND_ru_, FERRY_ROUND_rd_ };

#define FERRY_EACH_INTEGER_(X, real, name) \
    X(real, name, int, s32)                \
    X(real, name, unsigned, u32)           \
    X(real, name, long long, s64) X(real, name, unsigned long long, u64)
#define FERRY_CONVERSIONS_(real, real_name, integer, integer_name)                 \
    integer ferry_op_##real_name##_to_##integer_name##_(real value, int rounding); \
    real ferry_op_##integer_name##_to_##real_name##_(integer value, int rounding);
#define FERRY_ROUNDED_(real, name)                                     \
    real ferry_op_add_##name##_(real a, real b, int rounding);         \
    real ferry_op_mul_##name##_(real a, real b, int rounding);         \
    real ferry_op_div_##name##_(real a, real b, int rounding);         \
    real ferry_op_fma_##name##_(real a, real b, real c, int rounding); \
    real ferry_op_rcp_##name##_(real a, int rounding);                 \
    real ferry_op_sqrt_##name##_(real a, int rounding);                \
    FERRY_EACH_INTEGER_(FERRY_CONVERSIONS_, real, name)

FERRY_ROUNDED_(float, f32)
FERRY_ROUNDED_(double, f64)
float ferry_op_f64_to_f32_(double value, int rounding);

#undef FERRY_CONVERSIONS_
#undef FERRY_ROUNDED_

#ifdef __cplusplus
}
#endif

#endif
