// CUDA's atomic functions and fences. The functions are relaxed, and have the device's scope unless
// their name says otherwise.
#ifndef FERRY_CUDA_DETAIL_ATOMICS_H
#define FERRY_CUDA_DETAIL_ATOMICS_H

#include "base.h"

// CUDA lets this addition flush subnormals. The compiler knows the function by its name.
template <class T> FERRY_DEVICE_ T ferry_may_flush_(T *address, T value) {
    return ferry_atomic_add(address, value, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_ATOMIC_(name, type, operation, suffix, scope)                              \
    FERRY_YIELDING_ FERRY_DEVICE_ type atomic##name##suffix(type *address, type value) { \
        return operation(address, value, FERRY_RELAXED, scope);                          \
    }
#define FERRY_COMPARE_AND_SWAP_(type, suffix, scope)                                            \
    FERRY_YIELDING_ FERRY_DEVICE_ type atomicCAS##suffix(type *address, type old, type value) { \
        ferry_atomic_compare_exchange(address, &old, value, FERRY_RELAXED, scope);              \
        return old;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define FERRY_INCREMENT_(address, limit, order, scope) \
    __scoped_atomic_fetch_uinc(FERRY_SCOPED_(address, scope), limit, order, __MEMORY_SCOPE_SYSTEM)
#define FERRY_DECREMENT_(address, limit, order, scope) \
    __scoped_atomic_fetch_udec(FERRY_SCOPED_(address, scope), limit, order, __MEMORY_SCOPE_SYSTEM)
#define FERRY_FLUSHING_ADD_(address, value, order, scope) ferry_may_flush_(address, value)
#define FERRY_BITS_(type, ...)                              \
    FERRY_ATOMIC_(Min, type, ferry_atomic_min, __VA_ARGS__) \
    FERRY_ATOMIC_(Max, type, ferry_atomic_max, __VA_ARGS__) \
    FERRY_ATOMIC_(And, type, ferry_atomic_and, __VA_ARGS__) \
    FERRY_ATOMIC_(Or, type, ferry_atomic_or, __VA_ARGS__)   \
    FERRY_ATOMIC_(Xor, type, ferry_atomic_xor, __VA_ARGS__)
#define FERRY_INTEGER_(type, ...)                                 \
    FERRY_BITS_(type, __VA_ARGS__)                                \
    FERRY_ATOMIC_(Add, type, ferry_atomic_add, __VA_ARGS__)       \
    FERRY_ATOMIC_(Sub, type, ferry_atomic_sub, __VA_ARGS__)       \
    FERRY_ATOMIC_(Exch, type, ferry_atomic_exchange, __VA_ARGS__) \
    FERRY_COMPARE_AND_SWAP_(type, __VA_ARGS__)
#define FERRY_IN_SCOPE_(add_float, ...)                         \
    FERRY_INTEGER_(int, __VA_ARGS__)                            \
    FERRY_INTEGER_(unsigned, __VA_ARGS__)                       \
    FERRY_INTEGER_(unsigned long long, __VA_ARGS__)             \
    FERRY_BITS_(long long, __VA_ARGS__)                         \
    FERRY_COMPARE_AND_SWAP_(unsigned short, __VA_ARGS__)        \
    FERRY_ATOMIC_(Inc, unsigned, FERRY_INCREMENT_, __VA_ARGS__) \
    FERRY_ATOMIC_(Dec, unsigned, FERRY_DECREMENT_, __VA_ARGS__) \
    FERRY_ATOMIC_(Add, float, add_float, __VA_ARGS__)           \
    FERRY_ATOMIC_(Add, double, ferry_atomic_add, __VA_ARGS__)   \
    FERRY_ATOMIC_(Exch, float, ferry_atomic_exchange, __VA_ARGS__)

// clang-format off
FERRY_IN_SCOPE_(FERRY_FLUSHING_ADD_, , FERRY_SCOPE_DEVICE)
FERRY_IN_SCOPE_(ferry_atomic_add, _block, FERRY_SCOPE_WORK_GROUP)
FERRY_IN_SCOPE_(ferry_atomic_add, _system, FERRY_SCOPE_SYSTEM)

#undef FERRY_INCREMENT_
#undef FERRY_DECREMENT_
#undef FERRY_FLUSHING_ADD_
#undef FERRY_BITS_
#undef FERRY_INTEGER_
#undef FERRY_IN_SCOPE_

static FERRY_DEVICE_ void __threadfence_block() { ferry_atomic_fence(FERRY_SEQ_CST, FERRY_SCOPE_WORK_GROUP); }
static FERRY_DEVICE_ void __threadfence() { ferry_atomic_fence(FERRY_SEQ_CST, FERRY_SCOPE_DEVICE); }
static FERRY_DEVICE_ void __threadfence_system() { ferry_atomic_fence(FERRY_SEQ_CST, FERRY_SCOPE_SYSTEM); }
// clang-format on

// Each element is added atomically by itself.
FERRY_YIELDING_ FERRY_DEVICE_ float2 atomicAdd(float2 *address, float2 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

FERRY_YIELDING_ FERRY_DEVICE_ float4 atomicAdd(float4 *address, float4 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
            atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}

// nvcc's built-in atomics. They are macros, since an order and a scope must stay constants.

enum {
    __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST,
};

enum {
    __NV_THREAD_SCOPE_THREAD = FERRY_SCOPE_WORK_ITEM,
    __NV_THREAD_SCOPE_BLOCK = FERRY_SCOPE_WORK_GROUP,
    __NV_THREAD_SCOPE_CLUSTER = FERRY_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_DEVICE = FERRY_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM = FERRY_SCOPE_SYSTEM,
};

#define FERRY_FIRST_(first, ...) first
#define FERRY_SECOND_(first, second, ...) second
#define FERRY_SCOPE_AFTER_(...) (ferry_scope) FERRY_SECOND_(__VA_ARGS__, FERRY_SCOPE_SYSTEM, )
#define FERRY_NV_(address, ...) FERRY_SCOPED_(address, FERRY_SCOPE_AFTER_(__VA_ARGS__))
#define FERRY_NV_WITH_(name, address, value, ...) \
    __atomic_##name(FERRY_NV_(address, __VA_ARGS__), value, FERRY_FIRST_(__VA_ARGS__, ))

#define __nv_atomic_load_n(address, ...) \
    __atomic_load_n(FERRY_NV_(address, __VA_ARGS__), FERRY_FIRST_(__VA_ARGS__, ))
#define __nv_atomic_thread_fence(...) \
    ferry_atomic_fence((ferry_order)FERRY_FIRST_(__VA_ARGS__, ), FERRY_SCOPE_AFTER_(__VA_ARGS__))
#define __nv_atomic_compare_exchange_n(address, expected, value, is_weak, order, ...)             \
    __atomic_compare_exchange_n(FERRY_NV_(address, __VA_ARGS__), expected, value, is_weak, order, \
                                FERRY_FIRST_(__VA_ARGS__, ))
#define __nv_atomic_load(...) FERRY_NV_WITH_(load, __VA_ARGS__)
#define __nv_atomic_store(...) FERRY_NV_WITH_(store, __VA_ARGS__)
#define __nv_atomic_store_n(...) FERRY_NV_WITH_(store_n, __VA_ARGS__)
#define __nv_atomic_exchange_n(...) FERRY_NV_WITH_(exchange_n, __VA_ARGS__)
#define __nv_atomic_fetch_add(...) FERRY_NV_WITH_(fetch_add, __VA_ARGS__)
#define __nv_atomic_fetch_sub(...) FERRY_NV_WITH_(fetch_sub, __VA_ARGS__)
#define __nv_atomic_fetch_and(...) FERRY_NV_WITH_(fetch_and, __VA_ARGS__)
#define __nv_atomic_fetch_or(...) FERRY_NV_WITH_(fetch_or, __VA_ARGS__)
#define __nv_atomic_fetch_xor(...) FERRY_NV_WITH_(fetch_xor, __VA_ARGS__)
#define __nv_atomic_fetch_min(...) FERRY_NV_WITH_(fetch_min, __VA_ARGS__)
#define __nv_atomic_fetch_max(...) FERRY_NV_WITH_(fetch_max, __VA_ARGS__)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))

#endif
