// Shared virtual memory stands in for USM. A kernel's pointers lie in its argument buffer or in
// other memory, where the driver does not see them. So each kernel is told of every allocation.
#include "runtime/devices/opencl/opencl.h"

ferry_status svm_allocate(opencl_device *own, memory_kind kind, size_t bytes, void **memory) {
    void *made = cl.SVMAlloc(own->context,
                             kind == MEMORY_DEVICE ? CL_MEM_READ_WRITE : own->svm_flags, bytes, 0);
    if (!made)
        return opencl_status(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    pthread_rwlock_wrlock(&own->svm_lock);
    buffer_append(&own->svm_pointers, (const void *)&made, sizeof made);
    bool is_listed = !own->svm_pointers.failed;
    own->svm_pointers.failed = false;
    own->svm_changes++;
    pthread_rwlock_unlock(&own->svm_lock);
    if (!is_listed) {
        cl.SVMFree(own->context, made);
        return out_of_host_memory();
    }
    *memory = made;
    return FERRY_OK;
}

// Unlike USM's function, clSVMFree() does not wait for the commands that may use the memory.
void svm_release(device *self, void *memory) {
    opencl_device *own = self->context;
    pthread_rwlock_wrlock(&own->svm_lock);
    void **all = (void **)own->svm_pointers.data;
    size_t last = own->svm_pointers.size / sizeof *all - 1, place = last;
    while (all[place] != memory)
        place--;
    all[place] = all[last];
    own->svm_pointers.size -= sizeof *all;
    own->svm_changes++;
    pthread_rwlock_unlock(&own->svm_lock);
    spirv_drain(self);
    cl.SVMFree(own->context, memory);
}

ferry_status svm_begin_launch(opencl_device *own, spirv_kernel *kernel) {
    pthread_rwlock_rdlock(&own->svm_lock);
    if (kernel->memory_changes != own->svm_changes)
        TRY(CL_CALL(cl, SetKernelExecInfo, kernel->native, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                    own->svm_pointers.size, own->svm_pointers.data));
    kernel->memory_changes = own->svm_changes;
    return FERRY_OK;
}

void svm_end_launch(opencl_device *own) {
    pthread_rwlock_unlock(&own->svm_lock);
}
