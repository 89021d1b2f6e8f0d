#include "runtime/api/cuda/library_host.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

unsigned type_bytes(word type) {
    static const uint8_t sizes[] = {[CUDA_R_8I] = 1,  [CUDA_R_16F] = 2, [CUDA_R_16BF] = 2,
                                    [CUDA_R_32I] = 4, [CUDA_R_32F] = 4, [CUDA_R_64F] = 8,
                                    [CUDA_C_32F] = 8, [CUDA_C_64F] = 16};
    return (size_t)type < LENGTH(sizes) ? sizes[type] : 0;
}

word batch_size(const library_call *call) {
    for (unsigned i = 0; i < call->count; i++)
        if (kind_at(call, i) == KIND_COUNT)
            return call->words[i];
    return 1;
}

// Fortran's BLAS would print a message, or end the process.
static bool is_valid(const library_call *call, unsigned index) {
    const word *words = call->words, value = words[index];
    const uint8_t *rule = call->called->parameters[index].rule;
    switch (kind_at(call, index)) {
    case KIND_SIZE:
    case KIND_DEPTH:
    case KIND_COUNT:
        return value >= 0;
    case KIND_STEP:
    case KIND_SCALAR:
    case KIND_SHARED:
    case KIND_RETURNED:
    case KIND_ZEROED:
        return value != 0;
    case KIND_PITCH:
        return value >= 1 && value >= words[words[rule[0]] ? rule[2] : rule[1]];
    case KIND_BAND:
        return value > words[rule[0]] + (rule[1] ? words[rule[1]] : 0);
    case KIND_OPERATION:
        return (uint64_t)value <= CUBLAS_OP_C && (!value || value != rule[0]);
    case KIND_FILL:
    case KIND_DIAGONAL:
    case KIND_SIDE:
        return (uint64_t)value <= 1;
    default:
        return true;
    }
}

outcome host_serve(library_call *call) {
    if (call->handle && !call->place)
        return fail(BAD_VALUE, "%p is not an open stream", (void *)call->handle);
    for (unsigned i = 0; i < call->count; i++) {
        if (!is_valid(call, i))
            return fail(BAD_VALUE, "argument %u is not valid", i + 1);
        if (kind_at(call, i) < KIND_LONG && call->words[i] != (int)call->words[i])
            return fail(UNSUPPORTED, "the BLAS of %s has 32 bits for argument %u",
                        call->owner->device->id, i + 1);
        if (kind_at(call, i) == KIND_ZEROED)
            memset(pointer_at(call, i), 0, call->called->parameters[i].bytes);
    }
    return call->called->on_host(call);
}

outcome host_nothing(library_call *call) {
    (void)call;
    return DONE;
}

outcome host_lacking(library_call *call) {
    return fail(UNSUPPORTED, "Ferry lacks it on %s", call->owner->device->id);
}

outcome host_version(library_call *call) {
    static const int versions[] = {
        [BLAS] = CUBLAS_VERSION, [FFT] = CUFFT_VERSION, [RAND] = CURAND_VERSION};
    int *result = pointer_at(call, call->count - 1);
    if (!result)
        return fail(BAD_VALUE, "the result's address is NULL");
    *result = versions[call->called->library];
    return DONE;
}

// Jobs

const void *job_scalar(const host_job *job, unsigned index) {
    return job->has_device_scalars ? pointer_at(&job->call, index)
                                   : job->scalars[job->scalars[0].index != index].parts;
}

// Returns whether the caller must wait for a result.
static bool take_scalars(host_job *job) {
    const library_call *call = &job->call;
    bool has_result = false;
    for (unsigned i = 0, taken = 0; i < call->count && !job->has_device_scalars; i++) {
        const parameter *own = &call->called->parameters[i];
        has_result |= own->kind == KIND_SHARED || own->kind == KIND_RETURNED;
        if (own->kind != KIND_SCALAR || taken == LENGTH(job->scalars))
            continue;
        job->scalars[taken].index = i;
        memcpy(job->scalars[taken++].parts, pointer_at(call, i),
               job->scalar_bytes ? job->scalar_bytes : type_bytes(own->type));
    }
    return has_result;
}

static void destroy_job(recording *base) {
    state_release(((host_job *)base)->state);
    free(base);
}

static void release_job(recording *base) {
    if (!--base->references)
        destroy_job(base);
}

// `check` would take the zeros that a library has written for memory that nothing wrote.
static outcome run_job(host_job *job) {
    const library_call *call = &job->call;
    void (*assume_written)(const void *) = call->owner->device->back_end->assume_written;
    for (unsigned i = 0; assume_written && i < call->count; i++) {
        assume_written(pointer_at(call, i));
        for (word member = 0; kind_at(call, i) == KIND_ARRAYS && member < batch_size(call);
             member++)
            assume_written(((void *const *)pointer_at(call, i))[member]);
    }
    return job->run(job);
}

// A job can only lack memory. Nobody is there to be told, so that sticks to the device as a fault.
static void run_queued(void *pointer) {
    host_job *job = pointer;
    if (run_job(job) != DONE) {
        set_error("%s%s: %s", NAME_OF(&job->call), last_error());
        error_print();
        job->call.owner->fault = cudaErrorMemoryAllocation;
    }
    release_job(&job->base);
}

static cudaError_t enqueue(stream *place, recording *base) {
    base->references++;
    cudaError_t error =
        submit_to(place, &(operation){cudaGraphNodeTypeHost, .call = {run_queued, base}});
    if (error)
        release_job(base);
    return error;
}

static outcome run_in_caller(host_job *job) {
    stream *place = job->call.place;
    return capture_forbid(place) || stream_begin(place) || stream_wait(place) ? FAILED
                                                                              : run_job(job);
}

// OpenMP's `interop` has no stream on the host, so its callers get the default one and have no way
// to wait for that. The caller would otherwise only hand the work to a thread on the same cores.
outcome host_submit_job(library_call *call, host_job *job, size_t bytes) {
    stream *place = call->place;
    job->base = (recording){1, destroy_job, enqueue};
    job->call = *call;
    if (call->called->library == BLAS)
        job->has_device_scalars = call->self->values[SLOT_POINTER_MODE];
    if (take_scalars(job) || call->self->is_blocking || place == place->owner->legacy)
        return run_in_caller(job);
    host_job *kept = malloc(bytes);
    if (!kept)
        return fail(NO_MEMORY, "the host is out of memory");
    memcpy(kept, job, bytes);
    if (kept->state)
        kept->state->references++;
    cudaError_t error = submit_to(place, &(operation){NODE_OF_LIBRARY, .recorded = &kept->base});
    release_job(&kept->base);
    return error ? FAILED : DONE; // NOLINT(clang-analyzer-unix.Malloc): it is counted
}
