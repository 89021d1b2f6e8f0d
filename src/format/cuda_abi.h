// The ABI between libferry and the host code of a CUDA or HIP source. It must stay compatible.
#ifndef FERRY_FORMAT_CUDA_ABI_H
#define FERRY_FORMAT_CUDA_ABI_H

#include "format/abi.h"

// This says where one parameter of the source lies among the arguments of a launch.
typedef struct cuda_parameter {
    uint32_t offset, size;
} cuda_parameter;

typedef struct cuda_kernel {
    const void *stub; // the host's function, whose address stands for the kernel in CUDA's API
    kernel_handle *handle;
    const cuda_parameter *parameters;
    uint32_t parameter_count;
    uint32_t max_threads;  // from __launch_bounds__, or 0
    uint32_t architecture; // the value that __CUDA_ARCH__ had, such as 750
} cuda_kernel;

// The kernels of one object. Several objects may list the stub of one template, and any will do.
typedef struct cuda_table {
    struct cuda_table *next; // libferry's
    uint64_t count;
    const cuda_kernel *kernels;
} cuda_table;

// A constructor and a destructor of the object call these.
void ferry_register_cuda_(cuda_table *table);
void ferry_unregister_cuda_(cuda_table *table);

// A stub calls this, with the address of each argument. It takes the latest configuration that the
// thread's __cudaPushCallConfiguration() has left, and keeps any error for cudaGetLastError().
void ferry_cuda_launch_(const cuda_kernel *kernel, void **arguments);

// An object has one of these for each __managed__ variable that its host code uses.
typedef struct cuda_managed {
    void *_Atomic address; // libferry's; null at first
    const void *variable;  // as a unit lists it
} cuda_managed;

// Returns the variable's address in shared memory. It ends the process if it cannot.
void *ferry_cuda_managed_(cuda_managed *use);

#endif
