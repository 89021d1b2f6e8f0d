// Defines a function for each row of the libraries' tables. It reads its arguments as the row says,
// and has the vendor's library or the host serve the call.
#include "runtime/api/cuda/library_host.h"
#include "runtime/api/cuda/library_vendors.h"
#include "runtime/devices/common/drivers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// Objects

// A plan's number is one more than its place in this array of pointers. LOCK_CUDA guards it.
static buffer plans;

static library_object **plan_slot(word number) {
    return plans.data && number > 0 && (size_t)number <= plans.size / sizeof(void *)
               ? (library_object **)plans.data + number - 1
               : NULL;
}

static library_object *find_plan(word number, bool removes) {
    lock(LOCK_CUDA);
    library_object **slot = plan_slot(number), *found = slot ? *slot : NULL;
    if (slot && removes)
        *slot = NULL;
    unlock(LOCK_CUDA);
    return found;
}

// Returns 0 if memory runs out.
static int number_plan(library_object *plan) {
    int number = 1;
    lock(LOCK_CUDA);
    while (plan_slot(number) && *plan_slot(number))
        number++;
    if (!plan_slot(number)) {
        plans.failed = false;
        buffer_append(&plans, (const void *)&plan, sizeof(void *));
    }
    library_object **slot = plan_slot(number);
    if (slot)
        *slot = plan;
    unlock(LOCK_CUDA);
    return slot ? number : 0;
}

static void keep_values(const library_call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        unsigned slot = call->called->parameters[i].slot;
        if (slot && kind_at(call, i) != KIND_QUERY) {
            call->self->values[slot - 1] = call->words[i];
            call->self->given |= UINT64_C(1) << (slot - 1);
        }
    }
}

static void free_object(library_object *gone) {
    state_release(gone->state);
    free(gone);
}

// Serving

// A stream that CUDA's API has not made may be the driver's, from SYCL or OpenMP.
static outcome find_stream(library_call *call) {
    if ((uintptr_t)call->handle <= (uintptr_t)cudaStreamLegacy)
        call->place = call->owner->legacy;
    else if (call->handle == cudaStreamPerThread || stream_is_open(call->handle))
        return stream_find(call->handle, &call->place) ? FAILED : DONE;
    return DONE;
}

static outcome serve(library_call *call) {
    const parameter *last = &call->called->parameters[call->count - 1];
    bool has_work = kind_at(call, 0) == KIND_WORKER;
    if (last->kind == KIND_QUERY && last->slot) {
        if (!call->words[1])
            return fail(BAD_VALUE, "the result's address is NULL");
        memcpy(pointer_at(call, 1), &call->self->values[last->slot - 1], last->bytes);
        return DONE;
    }
    if (has_work && context_open(call->owner))
        return FAILED;
    if (has_work || last->kind == KIND_STREAM) {
        if (last->kind != KIND_STREAM)
            call->handle = (cudaStream_t)call->self->values[SLOT_STREAM];
        LIBRARY_TRY(find_stream(call));
    }
    if (call->owner->device->back_end->is_built_in)
        return host_serve(call);
    return require_driver(call->owner->device) == FERRY_OK ? vendor_serve(call) : FAILED;
}

static outcome create(library_call *call) {
    void *result = pointer_at(call, 0);
    bool is_plan = call->called->library == FFT;
    if (!result)
        return fail(BAD_VALUE, "the result's address is NULL");
    library_object *made = call->self = calloc(1, sizeof *made);
    int number = made && is_plan ? number_plan(made) : 0;
    outcome end = fail(NO_MEMORY, "the host is out of memory");
    if (made && (number || !is_plan)) {
        made->owner = call->owner;
        keep_values(call);
        end = serve(call);
    }
    if (made && end != DONE) {
        find_plan(number, true);
        free_object(made);
    }
    if (is_plan)
        *(int *)result = end == DONE ? number : 0;
    else
        *(library_object **)result = end == DONE ? made : NULL;
    return end;
}

// Static objects' destructors may do this after the driver has gone.
static outcome destroy(library_call *call) {
    outcome end = call->owner->device->has_shut_down ? DONE : serve(call);
    free_object(call->self);
    return end;
}

static outcome find_objects(library_call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        if (kind_at(call, i) < KIND_OBJECT)
            continue;
        if (call->called->library == FFT)
            call->words[i] = (word)find_plan((int)call->words[i], kind_at(call, i) == KIND_ENDED);
        if (!call->words[i])
            return fail(i ? BAD_VALUE : BAD_HANDLE, "argument %u is no handle", i + 1);
    }
    call->self = kind_at(call, 0) >= KIND_OBJECT ? pointer_at(call, 0) : NULL;
    call->owner = call->self ? call->self->owner : NULL;
    return call->owner || context_enter(&call->owner) == cudaSuccess ? DONE : NO_LIBRARY;
}

static outcome perform(library_call *call) {
    LIBRARY_TRY(find_objects(call));
    if (kind_at(call, 0) == KIND_NEW)
        return create(call);
    if (kind_at(call, 0) == KIND_ENDED)
        return destroy(call);
    LIBRARY_TRY(serve(call));
    keep_values(call);
    return DONE;
}

// Many programs test no result, so a failure that NVIDIA's library would not have had is printed.
static int status_of(const library_call *call, outcome end) {
    // clang-format off
    static const int statuses[][VENDOR_FAILED] = {
        [BLAS] = {0, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_ALLOC_FAILED,
                  CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_EXECUTION_FAILED},
        [FFT] = {0, CUFFT_INVALID_PLAN, CUFFT_INVALID_VALUE, CUFFT_INVALID_SIZE, CUFFT_ALLOC_FAILED,
                 CUFFT_SETUP_FAILED, CUFFT_NOT_SUPPORTED, CUFFT_EXEC_FAILED},
        [RAND] = {0, CURAND_STATUS_NOT_INITIALIZED, CURAND_STATUS_OUT_OF_RANGE, CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_ALLOCATION_FAILED,
                  CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_LAUNCH_FAILURE},
    };
    // clang-format on
    library_name library = call->called->library;
    if (end == DONE)
        return 0;
    set_error("%s%s: %s", NAME_OF(call), last_error());
    if (end == NO_LIBRARY || end == UNSUPPORTED)
        error_print();
    else
        LOG("%s", last_error());
    return end == VENDOR_FAILED ? call->vendor_status
                                : statuses[library == BLAS_LT ? BLAS : library][end];
}

// Before CUDA 11, the type of a computation was a type of data.
static word as_compute_type(word given) {
    static const word types[] = {
        [CUDA_R_16F] = CUBLAS_COMPUTE_16F, [CUDA_R_32F] = CUBLAS_COMPUTE_32F,
        [CUDA_C_32F] = CUBLAS_COMPUTE_32F, [CUDA_R_64F] = CUBLAS_COMPUTE_64F,
        [CUDA_C_64F] = CUBLAS_COMPUTE_64F, [CUDA_R_32I] = CUBLAS_COMPUTE_32I};
    return (size_t)given < LENGTH(types) && types[given] ? types[given] : given;
}

// A float is in the low half of a double's register.
static double read_real(parameter_kind kind, double passed) {
    float single;
    memcpy(&single, &passed, sizeof single);
    return kind == KIND_FLOAT ? (double)single : passed;
}

__attribute__((noinline)) static int call_routine(const routine *called, word first,
                                                  const double reals[2], va_list rest) {
    library_call call = {called, .words = {first}};
    unsigned real_count = 0;
    for (call.count = 1; kind_at(&call, call.count); call.count++) {
        parameter_kind kind = kind_at(&call, call.count);
        word *next = &call.words[call.count];
        if (kind <= KIND_DOUBLE) {
            call.reals[real_count] = read_real(kind, reals[real_count]);
            real_count++;
            continue;
        }
        *next = va_arg(rest, word);
        if (kind < KIND_LONG && (!called->is_wide || kind > KIND_BAND))
            *next = (int)*next;
        call.handle = kind == KIND_STREAM ? (cudaStream_t)*next : call.handle;
        *next = kind == KIND_COMPUTE ? as_compute_type(*next) : *next;
    }
    return status_of(&call, perform(&call));
}

// The functions. On x86-64 and AArch64 Linux, a variadic one finds its arguments where a call with
// the header's prototype has put them. Reals have registers of their own, which must be named.

#define FERRY_PARAMETER_(type, ...) {.kind = __VA_ARGS__},
#define DEFINE_ROUTINE(symbol, name, library, wide, host, ...)                     \
    EXPORT int symbol(word first, double real, double next_real, ...);             \
    int symbol(word first, double real, double next_real, ...) {                   \
        static any_function *_Atomic found[MAX_VENDORS];                           \
        static const parameter parameters[] = {__VA_ARGS__{0}};                    \
        static const routine own = {name, library, wide, host, parameters, found}; \
        va_list rest;                                                              \
        va_start(rest, next_real);                                                 \
        int status = call_routine(&own, first, (double[]){real, next_real}, rest); \
        va_end(rest);                                                              \
        return status;                                                             \
    }

#define FERRY_ROUTINE_(name, host, ...) \
    DEFINE_ROUTINE(ferry_cublas##name, #name, BLAS, false, host_##host, __VA_ARGS__)
#include <cuda/detail/libraries/blas.def>
#undef FERRY_ROUTINE_

#define FERRY_WIDE_
#define FERRY_ROUTINE_(name, host, ...) \
    DEFINE_ROUTINE(ferry_cublas##name##_64, #name "_64", BLAS, true, host_##host, __VA_ARGS__)
#include <cuda/detail/libraries/blas.def>
#undef FERRY_ROUTINE_
#undef FERRY_WIDE_

#define FERRY_ROUTINE_(name, host, ...) \
    DEFINE_ROUTINE(ferry_cublasLt##name, #name, BLAS_LT, false, host_##host, __VA_ARGS__)
#include <cuda/detail/libraries/blas_lt.def>
#undef FERRY_ROUTINE_

#define FERRY_ROUTINE_(name, host, ...) \
    DEFINE_ROUTINE(ferry_cufft##name, #name, FFT, false, host_##host, __VA_ARGS__)
#include <cuda/detail/libraries/fft.def>
#undef FERRY_ROUTINE_

#define FERRY_ROUTINE_(name, host, ...) \
    DEFINE_ROUTINE(ferry_curand##name, #name, RAND, false, host_##host, __VA_ARGS__)
#include <cuda/detail/libraries/rand.def>
#undef FERRY_ROUTINE_

// The headers for oneMKL's interface make their handles with this.
EXPORT int ferry_blas_create_(void **handle, const ferry_device *target);
int ferry_blas_create_(void **handle, const ferry_device *target) {
    int count, previous = this_thread.ordinal;
    const context *owner = contexts_count(&count) ? NULL : context_of(device_of(target));
    if (!owner)
        return CUBLAS_STATUS_ARCH_MISMATCH;
    this_thread.ordinal = owner->ordinal;
    int status = ferry_cublasCreate((word)handle, 0, 0);
    this_thread.ordinal = previous;
    return status;
}
