// How <ferry/group.h> calls the device library. Programs do not use this directly, but their
// objects hold these calls, so no number or signature here may change.
//
// Only scalars and pointers cross. A value travels in the first of FERRY_SLOTS_ copies of its type,
// an initial value in the second, and the rest is the library's to work in.
#ifndef FERRY_GROUP_H
#include <ferry/group.h>
#elif !defined(FERRY_GROUP_CALLS_H)
#define FERRY_GROUP_CALLS_H

// Without lines of their own, these take their caller's in messages.
#ifdef __clang__
#define FERRY_INLINE_ static inline __attribute__((always_inline, nodebug))
#else
#define FERRY_INLINE_ static inline
#endif

enum { FERRY_SLOTS_ = 4 };
enum { FERRY_BROADCAST_, FERRY_SHUFFLE_, FERRY_UP_, FERRY_DOWN_, FERRY_FLIP_ };
enum { FERRY_REDUCE_, FERRY_INCLUSIVE_, FERRY_EXCLUSIVE_ };
enum { FERRY_SIGNED_, FERRY_UNSIGNED_, FERRY_REAL_, FERRY_ANY_TYPE_ };

typedef void ferry_combiner_(void *into, const void *next);
typedef bool ferry_tester_(const void *element);

void ferry_work_group_(ferry_group *made);
void ferry_sub_group_(ferry_group *made);
void ferry_ballot_group_(ferry_group *parent, unsigned predicate);
void ferry_fixed_size_group_(ferry_group *parent, unsigned size);
void ferry_tangle_group_(ferry_group *parent);
void ferry_opportunistic_group_(ferry_group *parent);
unsigned ferry_member_id_(const ferry_group *members);
unsigned ferry_member_count_(const ferry_group *members);
size_t ferry_part_id_(const ferry_group *members);
size_t ferry_part_count_(const ferry_group *members);
void ferry_group_barrier_(const ferry_group *members);
unsigned ferry_any_(const ferry_group *members, unsigned predicate);
void ferry_ballot_(const ferry_group *members, unsigned predicate, ferry_lanes *votes);
void ferry_move_(const ferry_group *handle, int how, void *value, size_t bytes, unsigned operand);
void ferry_combine_(const ferry_group *members, int what, void *slots, size_t bytes, int type,
                    int operation, ferry_combiner_ *custom);
void ferry_joint_(const ferry_group *members, int what, void *slots, size_t bytes, int type,
                  int operation, ferry_combiner_ *custom, const void *in, void *out, size_t count);
unsigned ferry_joint_find_(const ferry_group *members, const void *in, size_t bytes, size_t count,
                           ferry_tester_ *test, unsigned wanted);

// For C++, whose functions have state and whose arrays may be iterators over other types. The joint
// form starts from the initial value whatever its operation.
typedef void ferry_closure_(void *state, void *into, const void *next);
typedef void ferry_element_(void *state, void *value, size_t index);

void ferry_combine_by_(const ferry_group *members, int what, void *slots, size_t bytes,
                       ferry_closure_ *combine, void *state);
void ferry_joint_by_(const ferry_group *members, int what, void *slots, size_t bytes, int type,
                     int operation, ferry_closure_ *combine, ferry_element_ *read,
                     ferry_element_ *write, void *state, size_t count);

// clang-format off
#define FERRY_TYPE_(value)                                                                        \
    _Generic((value),                                                                             \
        char: (char)-1 < 0 ? FERRY_SIGNED_ : FERRY_UNSIGNED_,                                     \
        signed char: FERRY_SIGNED_, short: FERRY_SIGNED_, int: FERRY_SIGNED_,                     \
        long: FERRY_SIGNED_, long long: FERRY_SIGNED_, __int128_t: FERRY_SIGNED_,                 \
        unsigned char: FERRY_UNSIGNED_, unsigned short: FERRY_UNSIGNED_,                          \
        unsigned: FERRY_UNSIGNED_, unsigned long: FERRY_UNSIGNED_,                                \
        unsigned long long: FERRY_UNSIGNED_, __uint128_t: FERRY_UNSIGNED_,                        \
        float: FERRY_REAL_, double: FERRY_REAL_, default: FERRY_ANY_TYPE_)
// clang-format on

#define FERRY_CHECK_NUMBER_(value, operation)                                                     \
    _Static_assert(FERRY_TYPE_(value) != FERRY_ANY_TYPE_,                                         \
                   "a ferry_operation combines integers, floats or doubles: use the _with form"); \
    _Static_assert(__builtin_constant_p(operation)                                                \
                       ? FERRY_TYPE_(value) != FERRY_REAL_ || (operation) <= FERRY_MAX            \
                       : 1,                                                                       \
                   "FERRY_AND, FERRY_OR and FERRY_XOR are for integers")

#define FERRY_MOVE_(how, group, value, operand)                                            \
    __extension__({                                                                        \
        const ferry_group ferry_members_ = (group);                                        \
        __auto_type ferry_value_ = (value);                                                \
        ferry_move_(&ferry_members_, how, &ferry_value_, sizeof(__typeof__(ferry_value_)), \
                    (unsigned)(operand));                                                  \
        ferry_value_;                                                                      \
    })

#define FERRY_NUMBERS_(how, group, value, operation)                            \
    __extension__({                                                             \
        const ferry_group ferry_members_ = (group);                             \
        __auto_type ferry_value_ = (value);                                     \
        FERRY_CHECK_NUMBER_(ferry_value_, operation);                           \
        __typeof__(ferry_value_) ferry_slots_[FERRY_SLOTS_] = {ferry_value_};   \
        ferry_combine_(&ferry_members_, how, ferry_slots_, sizeof ferry_value_, \
                       FERRY_TYPE_(ferry_value_), (operation), NULL);           \
        ferry_slots_[0];                                                        \
    })

#define FERRY_CUSTOM_(how, group, value, initial, combine)                                       \
    __extension__({                                                                              \
        const ferry_group ferry_members_ = (group);                                              \
        __auto_type ferry_value_ = (value);                                                      \
        typedef __typeof__(ferry_value_) ferry_type_;                                            \
        void (*const ferry_custom_)(ferry_type_ *, const ferry_type_ *) = (combine);             \
        const ferry_type_ ferry_initial_ = (initial);                                            \
        ferry_type_ ferry_slots_[FERRY_SLOTS_] = {ferry_value_, ferry_initial_};                 \
        ferry_combine_(&ferry_members_, how, ferry_slots_, sizeof(ferry_type_), FERRY_ANY_TYPE_, \
                       0, (ferry_combiner_ *)ferry_custom_);                                     \
        ferry_slots_[0];                                                                         \
    })

#define FERRY_JOINT_NUMBERS_(how, group, in, out, count, operation)                               \
    __extension__({                                                                               \
        const ferry_group ferry_members_ = (group);                                               \
        typedef __typeof_unqual__(*(in)) ferry_type_;                                             \
        ferry_type_ ferry_slots_[FERRY_SLOTS_] = {0}, *const ferry_out_ = (out);                  \
        FERRY_CHECK_NUMBER_(ferry_slots_[0], operation);                                          \
        ferry_joint_(&ferry_members_, how, ferry_slots_, sizeof(ferry_type_),                     \
                     FERRY_TYPE_(ferry_slots_[0]), (operation), NULL, (in), ferry_out_, (count)); \
        ferry_slots_[0];                                                                          \
    })

#define FERRY_JOINT_CUSTOM_(how, group, in, out, count, initial, combine)                         \
    __extension__({                                                                               \
        const ferry_group ferry_members_ = (group);                                               \
        typedef __typeof_unqual__(*(in)) ferry_type_;                                             \
        void (*const ferry_custom_)(ferry_type_ *, const ferry_type_ *) = (combine);              \
        const ferry_type_ ferry_initial_ = (initial);                                             \
        ferry_type_ ferry_slots_[FERRY_SLOTS_] = {ferry_initial_, ferry_initial_},                \
                    *const ferry_out_ = (out);                                                    \
        ferry_joint_(&ferry_members_, how, ferry_slots_, sizeof(ferry_type_), FERRY_ANY_TYPE_, 0, \
                     (ferry_combiner_ *)ferry_custom_, (in), ferry_out_, (count));                \
        ferry_slots_[0];                                                                          \
    })

#define FERRY_JOINT_FIND_(group, in, count, test, wanted)                      \
    __extension__({                                                            \
        const ferry_group ferry_members_ = (group);                            \
        typedef __typeof_unqual__(*(in)) ferry_type_;                          \
        bool (*const ferry_test_)(const ferry_type_ *) = (test);               \
        ferry_joint_find_(&ferry_members_, (in), sizeof(ferry_type_), (count), \
                          (ferry_tester_ *)ferry_test_, wanted) != 0;          \
    })

#endif
