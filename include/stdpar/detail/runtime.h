// How the standard algorithms call libferry. Users' objects hold these calls, so none may change.
#ifndef FERRY_STDPAR_RUNTIME_H
#define FERRY_STDPAR_RUNTIME_H

#include <ferry/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ferry_stdpar_kernel ferry_stdpar_kernel;

// Starts a call of an algorithm. Returns the thread's queue, or NULL if the host must run the call.
FERRY_API ferry_queue *ferry_stdpar_begin_(void);

// Submits the kernel, or returns false if the device cannot reach its code or its data. A kernel is
// left running only if it can touch no stack and no global variable.
FERRY_API bool ferry_stdpar_launch_(ferry_stdpar_kernel *kernel, const void *closure, size_t bytes,
                                    const ferry_shape *shape);

// Waits for the thread's kernels. If one has failed, the process ends.
FERRY_API void ferry_stdpar_wait_(void) __attribute__((__nothrow__));

// Says why the call has no kernel to launch.
FERRY_API void ferry_stdpar_decline_(const char *reason);

// Returns into how many parts the host should divide so many elements.
FERRY_API size_t ferry_stdpar_parts_(size_t count);

// Waits for the thread's kernels, and then runs each part on one of the host's cores.
FERRY_API void ferry_stdpar_on_host_(size_t parts, void (*run)(void *context, size_t part),
                                     void *context);

#ifdef __cplusplus
}
#endif

#endif
