// The fence of <ferry/atomic.h>. Its other operations are the compiler's own instructions.
#include <ferry/atomic.h>

void ferry_atomic_fence(ferry_order order, ferry_scope scope) {
    if (scope <= FERRY_SCOPE_WORK_GROUP)
        __scoped_atomic_thread_fence((int)order, __MEMORY_SCOPE_WRKGRP);
    else if (scope == FERRY_SCOPE_DEVICE)
        __scoped_atomic_thread_fence((int)order, __MEMORY_SCOPE_DEVICE);
    else
        __scoped_atomic_thread_fence((int)order, __MEMORY_SCOPE_SYSTEM);
}
