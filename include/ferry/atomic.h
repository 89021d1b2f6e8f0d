// Atomic operations on plain integers, floats and doubles, in global or local memory.
//
// Each takes a pointer, its operands, an order and a scope, and gives the value from before.
#ifndef FERRY_ATOMIC_H
#define FERRY_ATOMIC_H

#ifdef __cplusplus
extern "C" {
#endif

// With the meanings and the values of C11's memory_order.
typedef enum ferry_order {
    FERRY_RELAXED = 0,
    FERRY_ACQUIRE = 2,
    FERRY_RELEASE = 3,
    FERRY_ACQ_REL = 4,
    FERRY_SEQ_CST = 5,
} ferry_order;

// Among whom an operation is atomic, and orders memory. A device may use a wider scope.
typedef enum ferry_scope {
    FERRY_SCOPE_WORK_ITEM = 0,
    FERRY_SCOPE_SUB_GROUP = 1,
    FERRY_SCOPE_WORK_GROUP = 2,
    FERRY_SCOPE_DEVICE = 3,
    FERRY_SCOPE_SYSTEM = 4, // the host and other devices too
} ferry_scope;

#define ferry_atomic_load(pointer, order, scope)                                 \
    __extension__({                                                              \
        FERRY_POINTEE_(pointer) ferry_old_;                                      \
        __atomic_load(FERRY_SCOPED_(pointer, scope), &ferry_old_, (int)(order)); \
        ferry_old_;                                                              \
    })

#define ferry_atomic_store(pointer, value, order, scope)                          \
    __extension__({                                                               \
        FERRY_POINTEE_(pointer) ferry_new_ = (value);                             \
        __atomic_store(FERRY_SCOPED_(pointer, scope), &ferry_new_, (int)(order)); \
    })

#define ferry_atomic_exchange(pointer, value, order, scope)                                       \
    __extension__({                                                                               \
        FERRY_POINTEE_(pointer) ferry_new_ = (value), ferry_old_;                                 \
        __atomic_exchange(FERRY_SCOPED_(pointer, scope), &ferry_new_, &ferry_old_, (int)(order)); \
        ferry_old_;                                                                               \
    })

// Stores the value if the bits at `pointer` are those at `expected`, and tells whether it did. If
// not, it copies them to `expected`, and releases nothing.
#define ferry_atomic_compare_exchange(pointer, expected, value, order, scope)                \
    __extension__({                                                                          \
        FERRY_POINTEE_(pointer) ferry_new_ = (value);                                        \
        __atomic_compare_exchange(FERRY_SCOPED_(pointer, scope), (expected), &ferry_new_, 0, \
                                  (int)(order), FERRY_ON_FAILURE_((int)(order)));            \
    })

#define ferry_atomic_add(pointer, value, order, scope) \
    __atomic_fetch_add(FERRY_SCOPED_(pointer, scope), (value), (int)(order))
#define ferry_atomic_sub(pointer, value, order, scope) \
    __atomic_fetch_sub(FERRY_SCOPED_(pointer, scope), (value), (int)(order))
#define ferry_atomic_min(pointer, value, order, scope) \
    __atomic_fetch_min(FERRY_SCOPED_(pointer, scope), (value), (int)(order))
#define ferry_atomic_max(pointer, value, order, scope) \
    __atomic_fetch_max(FERRY_SCOPED_(pointer, scope), (value), (int)(order))

// For integers.
#define ferry_atomic_and(pointer, value, order, scope) \
    __atomic_fetch_and(FERRY_SCOPED_(pointer, scope), (value), (int)(order))
#define ferry_atomic_or(pointer, value, order, scope) \
    __atomic_fetch_or(FERRY_SCOPED_(pointer, scope), (value), (int)(order))
#define ferry_atomic_xor(pointer, value, order, scope) \
    __atomic_fetch_xor(FERRY_SCOPED_(pointer, scope), (value), (int)(order))

// Only in kernels.
void ferry_atomic_fence(ferry_order order, ferry_scope scope);

// The rest serves the macros above.

// In C++, clang does not see that a statement which starts with __typeof_unqual__ declares, and it
// crashes on __remove_cv(__typeof__()) in a template.
#ifdef __cplusplus
extern "C++" template <class Value> Value ferry_pointee_(const volatile Value *pointer);
#define FERRY_POINTEE_(pointer) __decltype(ferry_pointee_(pointer))
#else
#define FERRY_POINTEE_(pointer) __typeof_unqual__(*(pointer))
#endif
#define FERRY_SCOPED_(pointer, scope) ((__typeof__(&*(pointer)))ferry_scoped_((pointer), (scope)))
#define FERRY_ON_FAILURE_(order)                      \
    ((order) == __ATOMIC_RELEASE   ? __ATOMIC_RELAXED \
     : (order) == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE \
                                   : (order))

// The device compiler finds this by its symbol, and gives the scope to the operations on its
// result. On the host they keep the system's.
static inline void *ferry_scoped_(const volatile void *pointer,
                                  ferry_scope scope) __asm__("ferry.scoped");
static inline void *ferry_scoped_(const volatile void *pointer, ferry_scope scope) {
    (void)scope;
    return (void *)(__UINTPTR_TYPE__)pointer;
}

#ifdef __cplusplus
}
#endif

#endif
