// The host's side of a kernel's C library: printing, reports of why it stopped, and the heap.
#ifndef FERRY_RUNTIME_CORE_DEVICE_LIBC_H
#define FERRY_RUNTIME_CORE_DEVICE_LIBC_H

#include "runtime/devices/common/back_end.h"

// Each stream has one of these for its kernels.
typedef struct libc_state libc_state;

// Points the header to the services that a kernel wants, creating them and the state on first use.
// After each successful call, the caller launches and then calls libc_launched().
ferry_status libc_attach(libc_state *_Atomic *state, device *owner, void *stream, uint32_t wanted,
                         launch_header *header);
void libc_launched(libc_state *own);

// Asks for a heap of at least this size. That fails if a smaller one is in use.
ferry_status libc_reserve_heap(device *owner, uint64_t bytes);

// Waits for the stream, prints what its kernels have written, and reports an aborted kernel.
ferry_status libc_wait(libc_state *own);
void libc_close(libc_state *own);

#endif
