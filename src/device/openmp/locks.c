// Implements locks, and atomics that are too wide for the hardware. Both work across the device.
#include "device/openmp/thread.h"

// After its first try, a waiting thread polls the lock only once in this many rounds.
enum { POLL_PERIOD = 32 };

// A nestable lock has its count in the low bits, and its owner above them.
enum { COUNT_BITS = 20, COUNT_MASK = (1 << COUNT_BITS) - 1 };

static inline bool is_my_poll(uint32_t tries) {
    return tries == 0 || (tries + self()->outer_number) % POLL_PERIOD == 0;
}

__attribute__((weak)) void __ferry_end_if_faulted(void) {}
__attribute__((weak)) void __ferry_yield_to_holder(void) {}
__attribute__((weak)) void __ferry_finish_unlock(void) {}

// A holder that has faulted never gives its lock back.
static inline void wait_for_holder(void) {
    __ferry_end_if_faulted();
    __ferry_yield_to_holder();
    yield_while_polling();
}

int omp_test_lock(uint32_t *lock) {
    if (__atomic_load_n(lock, __ATOMIC_RELAXED) == 0 &&
        __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0)
        return true;
    wait_for_holder();
    return false;
}

void omp_set_lock(void *lock) {
    for (uint32_t tries = 0;; tries = tries % POLL_PERIOD + 1) {
        if (!is_my_poll(tries))
            yield_while_polling();
        else if (omp_test_lock(lock))
            return;
    }
}

void omp_unset_lock(uint32_t *lock) {
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    __ferry_finish_unlock();
}

void omp_init_lock(uint64_t *lock) {
    *lock = 0;
}

void omp_init_lock_with_hint(uint64_t *lock, int hint) {
    *lock = 0;
}

void omp_destroy_lock(void *lock) {}

int omp_test_nest_lock(uint64_t *lock) {
    uint64_t me = ((uint64_t)team_number() * MAX_GROUP_SIZE + self()->outer_number) << COUNT_BITS;
    uint64_t held = __atomic_load_n(lock, __ATOMIC_RELAXED);
    if (held && (held & ~(uint64_t)COUNT_MASK) == me) {
        __atomic_store_n(lock, held + 1, __ATOMIC_RELAXED);
        return (int)(held & COUNT_MASK) + 1;
    }
    if (!held &&
        __atomic_compare_exchange_n(lock, &held, me + 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return 1;
    wait_for_holder();
    return 0;
}

void omp_set_nest_lock(uint64_t *lock) {
    for (uint32_t tries = 0;; tries = tries % POLL_PERIOD + 1) {
        if (!is_my_poll(tries))
            yield_while_polling();
        else if (omp_test_nest_lock(lock))
            return;
    }
}

void omp_unset_nest_lock(uint64_t *lock) {
    uint64_t rest = __atomic_load_n(lock, __ATOMIC_RELAXED) - 1;
    __atomic_store_n(lock, rest & COUNT_MASK ? rest : 0, __ATOMIC_RELEASE);
    __ferry_finish_unlock();
}

void omp_init_nest_lock(uint64_t *lock) {
    *lock = 0;
}

void omp_init_nest_lock_with_hint(uint64_t *lock, int hint) {
    *lock = 0;
}

void omp_destroy_nest_lock(void *lock) {}

// These are libatomic's generic functions. The front end passes them the program's one lock.

static inline void copy_bytes(void *to, const void *from, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

void __locked_atomic_load(size_t bytes, const void *object, void *result, int order, void *lock) {
    omp_set_lock(lock);
    copy_bytes(result, object, bytes);
    omp_unset_lock(lock);
}

void __locked_atomic_store(size_t bytes, void *object, const void *value, int order, void *lock) {
    __locked_atomic_load(bytes, value, object, order, lock);
}

void __locked_atomic_exchange(size_t bytes, uint8_t *object, const uint8_t *value, uint8_t *result,
                              int order, void *lock) {
    omp_set_lock(lock);
    for (size_t i = 0; i < bytes; i++) {
        uint8_t old = object[i];
        object[i] = value[i];
        result[i] = old;
    }
    omp_unset_lock(lock);
}

bool __locked_atomic_compare_exchange(size_t bytes, uint8_t *object, uint8_t *expected,
                                      const void *desired, int order, int failure_order,
                                      void *lock) {
    omp_set_lock(lock);
    bool is_equal = true;
    for (size_t i = 0; i < bytes; i++)
        is_equal &= object[i] == expected[i];
    if (is_equal)
        copy_bytes(object, desired, bytes);
    else
        copy_bytes(expected, object, bytes);
    omp_unset_lock(lock);
    return is_equal;
}
