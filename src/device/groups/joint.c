// The joint forms, in which a group works through an array.
#include "device/groups/operation.h"

INLINE const void *element(const combiner *how, const void *array, size_t index) {
    return (const uint8_t *)array + index * how->bytes;
}

INLINE void append_element(const combiner *how, const void *array, size_t index) {
    copy(how, how->spare, element(how, array, index));
    append(how, how->value, how->spare);
}

INLINE void broadcast(const group *members, const combiner *how, uint32_t member) {
    ferry_move_((const ferry_group *)members, FERRY_BROADCAST_, how->value, how->bytes, member);
}

// Neighbors read neighboring elements.
INLINE void reduce_in_any_order(const group *members, const combiner *how, const void *in,
                                size_t count) {
    copy(how, how->value, how->carry);
    for (size_t index = members->rank; index < count; index += members->count)
        append_element(how, in, index);
    __ferry_reduce(members, how);
}

// Each member takes one stretch. There is no identity, so those who are left without one repeat
// the first element, and the result is read off before them.
INLINE void reduce_in_order(const group *members, const combiner *how, const void *in,
                            size_t count) {
    size_t each = (count + members->count - 1) / members->count, first = members->rank * each;
    copy(how, how->value, element(how, in, first < count ? first : 0));
    for (size_t index = first + 1; index < first + each && index < count; index++)
        append_element(how, in, index);
    __ferry_scan(members, how, false, true);
    broadcast(members, how, (uint32_t)((count - 1) / each));
}

// An element for each member at a time. In the last round those without one repeat the first, which
// its owner may overwrite only once they have read it.
INLINE void scan(const group *members, const combiner *how, const void *in, void *out, size_t count,
                 bool is_exclusive) {
    for (size_t first = 0; first < count; first += members->count) {
        bool has_element = members->rank < count - first;
        size_t index = first + (has_element ? members->rank : 0);
        copy(how, how->value, element(how, in, index));
        __ferry_scan(members, how, is_exclusive, true);
        copy(how, how->carry, how->value);
        if (is_exclusive)
            append_element(how, in, index);
        if (count - first < members->count)
            barrier_of(members);
        if (has_element)
            copy(how, (uint8_t *)out + index * how->bytes, how->carry);
        broadcast(members, how, members->count - 1);
        copy(how, how->carry, how->value);
    }
    barrier_of(members);
}

void ferry_joint_(const ferry_group *members, int what, void *slots, size_t bytes, int type,
                  int operation, ferry_combiner_ *custom, const void *in, void *out, size_t count) {
    combiner how = make_combiner(slots, bytes, type, operation, custom);
    if (!is_custom(&how))
        __ferry_identity(how.carry, bytes, type, how.operation);
    if (what != FERRY_REDUCE_)
        scan(as_group(members), &how, in, out, count, what == FERRY_EXCLUSIVE_);
    else if (!is_custom(&how))
        reduce_in_any_order(as_group(members), &how, in, count);
    else if (count > 0)
        reduce_in_order(as_group(members), &how, in, count);
}

unsigned ferry_joint_find_(const ferry_group *members, const void *in, size_t bytes, size_t count,
                           ferry_tester_ *test, unsigned wanted) {
    bool found = false;
    for (size_t index = as_group(members)->rank; index < count && !found;
         index += as_group(members)->count)
        found = test((const uint8_t *)in + index * bytes) == wanted;
    return ferry_any_(members, found);
}
