// Serves cuFFT on the host with a library that has FFTW's interface.
#include "runtime/api/cuda/library_host.h"
#include "runtime/base/keyed_locks.h"

#include <stdlib.h>
#include <string.h>

#define FFT_ADVICE                                                                                \
    "Install FFTW (Debian: libfftw3-single3 and libfftw3-double3), or name another library with " \
    "its interface in FERRY_FFT."

static library_file precisions[2] = {
    {"fftwf_", {"libfftw3f.so.3"}, FFT_ADVICE, .setting = "FERRY_FFT"},
    {"fftw_", {"libfftw3.so.3"}, FFT_ADVICE, .setting = "FERRY_FFT"}};

enum {
    MAX_RANK = 3,
    DOUBLE_BIT = CUFFT_Z2Z ^ CUFFT_C2C,
    FFTW_UNALIGNED = 1 << 1,
    FFTW_ESTIMATE = 1 << 6, // it leaves the arrays alone while it plans
    FFTW_ALIGNMENT = 64,
};

// This is fftw_iodim64. The steps are those of the input and the output.
typedef struct dimension {
    word size, steps[2];
} dimension;

// How cuFFT describes the input or the output. Without `is_given`, it has no gaps.
typedef struct array_layout {
    bool is_given;
    word extents[MAX_RANK], step, distance;
} array_layout;

typedef struct fft_plan {
    shared_state base;
    word type, rank, sizes[MAX_RANK], batch;
    array_layout sides[2];
    any_function *plan, *execute, *destroy;

    // FFTW's plan depends on whether it is inverse, in place and unaligned.
    void *_Atomic native[2][2][2];
} fft_plan;

typedef struct fft_job {
    host_job job;
    word native;
} fft_job;

// Only FFTW's executions may run in several threads at once.
static word call_planner(any_function *function, const word *words) {
    keyed_lock own = {precisions, .is_exclusive = true, .holds_up_fork = true};
    keyed_lock_take(&own);
    word result = CALL_WITH_WORDS(word, function, words);
    keyed_lock_release(&own);
    return result;
}

static void destroy_plan(shared_state *base) {
    fft_plan *own = (fft_plan *)base;
    for (unsigned i = 0; i < 8; i++) {
        void *native = own->native[i / 4][i / 2 % 2][i % 2];
        if (native)
            call_planner(own->destroy, (word[MAX_PARAMETERS]){(word)native});
    }
    free(own);
}

// Planning

// The arrays of the 64-bit form are followed by wide numbers too.
static void read_sizes(const library_call *call, unsigned index, word rank, word *sizes) {
    bool is_wide = kind_at(call, 4) == KIND_LONG;
    for (word i = 0; i < rank; i++)
        sizes[i] = is_wide ? ((const long long *)pointer_at(call, index))[i]
                           : ((const int *)pointer_at(call, index))[i];
}

// cuFFT ignores both layouts unless it has both.
static void read_many(const library_call *call, fft_plan *own) {
    const word *words = call->words;
    own->rank = words[1] >= 1 && words[1] <= MAX_RANK && words[2] ? words[1] : 0;
    own->type = words[9];
    own->batch = words[10];
    read_sizes(call, 2, own->rank, own->sizes);
    for (unsigned side = 0, first = 3; words[3] && words[6] && side < 2; side++, first += 3) {
        own->sides[side] = (array_layout){true, {0}, words[first + 1], words[first + 2]};
        read_sizes(call, first, own->rank, own->sides[side].extents);
    }
}

// The name ends with "1d", "2d" or "3d".
static void read_simple(const library_call *call, fft_plan *own) {
    const char *name = call->called->name;
    own->rank = ends_with(name, "1d") ? 1 : ends_with(name, "2d") ? 2 : 3;
    for (word i = 0; i < own->rank; i++)
        own->sizes[i] = call->words[1 + i];
    own->type = call->words[1 + own->rank];
    own->batch = own->rank == 1 ? call->words[3] : 1;
}

static outcome find_functions(const library_call *call, fft_plan *own) {
    static const char *const names[][2] = {
        [CUFFT_C2C] = {"plan_guru64_dft", "execute_dft"},
        [CUFFT_R2C] = {"plan_guru64_dft_r2c", "execute_dft_r2c"},
        [CUFFT_C2R] = {"plan_guru64_dft_c2r", "execute_dft_c2r"}};
    const device *user = call->owner->device;
    library_file *file = &precisions[!!(own->type & DOUBLE_BIT)];
    size_t form = (size_t)(own->type & ~DOUBLE_BIT);
    if (form >= LENGTH(names) || !names[form][0])
        return fail(BAD_VALUE, "%d is no type of transform", (int)own->type);
    LIBRARY_TRY(file_find(file, user, names[form][0], "", &own->plan));
    LIBRARY_TRY(file_find(file, user, names[form][1], "", &own->execute));
    return file_find(file, user, "destroy_plan", "", &own->destroy);
}

outcome host_plan(library_call *call) {
    fft_plan wanted = {.base = {1, destroy_plan}};
    (call->count > MAX_RANK + 3 ? read_many : read_simple)(call, &wanted);
    bool is_sized = wanted.rank && wanted.batch > 0;
    for (word i = 0; i < wanted.rank; i++)
        is_sized &= wanted.sizes[i] > 0;
    if (!is_sized)
        return fail(BAD_SIZE, "it needs one to three sizes and a batch, all above zero");
    LIBRARY_TRY(find_functions(call, &wanted));
    fft_plan *made = malloc(sizeof *made);
    if (!made)
        return fail(NO_MEMORY, "the host is out of memory");
    *made = wanted;
    state_release(call->self->state);
    call->self->state = &made->base;
    return DONE;
}

// This puts the arguments where MakePlanMany64 has them.
outcome host_typed_plan(library_call *call) {
    static const uint8_t types[][CUDA_C_64F + 1] = {
        [CUDA_R_32F] = {[CUDA_C_32F] = CUFFT_R2C},
        [CUDA_R_64F] = {[CUDA_C_64F] = CUFFT_D2Z},
        [CUDA_C_32F] = {[CUDA_R_32F] = CUFFT_C2R, [CUDA_C_32F] = CUFFT_C2C},
        [CUDA_C_64F] = {[CUDA_R_64F] = CUFFT_Z2D, [CUDA_C_64F] = CUFFT_Z2Z}};
    word *words = call->words;
    const size_t input = (size_t)words[6], output = (size_t)words[10];
    if (input > CUDA_C_64F || output > CUDA_C_64F || !types[input][output])
        return fail(UNSUPPORTED, "%s transforms only floats and doubles", call->owner->device->id);
    const word moved[] = {words[7], words[8], words[9], types[input][output], words[11]};
    memcpy(words + 6, moved, sizeof moved);
    return host_plan(call);
}

// Transforming

// The complex side of a real transform has half of the last dimension. In place, the real side is
// padded to as many bytes.
static word last_extent(const fft_plan *own, unsigned side, bool is_in_place) {
    word size = own->sizes[own->rank - 1], form = own->type & ~DOUBLE_BIT, half = size / 2 + 1;
    if (form == CUFFT_C2C)
        return size;
    return side != (form == CUFFT_C2R) ? half : is_in_place ? 2 * half : size;
}

// The batch is the dimension after the others.
static void lay_out(const fft_plan *own, unsigned side, bool is_in_place, dimension *all) {
    const array_layout *given = &own->sides[side];
    word step = given->is_given ? given->step : 1;
    for (word i = own->rank; i--;) {
        all[i].size = own->sizes[i];
        all[i].steps[side] = step;
        step *= given->is_given      ? given->extents[i]
                : i == own->rank - 1 ? last_extent(own, side, is_in_place)
                                     : own->sizes[i];
    }
    all[own->rank].size = own->batch;
    all[own->rank].steps[side] = given->is_given ? given->distance : step;
}

// A real transform has no direction.
static bool has_direction(const fft_plan *own) {
    return (own->type & ~DOUBLE_BIT) == CUFFT_C2C;
}

static word plan_natively(const fft_plan *own, const library_call *call, bool is_unaligned) {
    const word *words = call->words, flags = FFTW_ESTIMATE | (is_unaligned ? FFTW_UNALIGNED : 0);
    dimension all[MAX_RANK + 1];
    lay_out(own, 0, words[1] == words[2], all);
    lay_out(own, 1, words[1] == words[2], all);
    return call_planner(own->plan, (word[MAX_PARAMETERS]){
                                       own->rank, (word)all, 1, (word)(all + own->rank), words[1],
                                       words[2], has_direction(own) ? words[3] : flags, flags});
}

static outcome run_transform(host_job *job) {
    word words[MAX_PARAMETERS] = {((fft_job *)job)->native, job->call.words[1], job->call.words[2]};
    CALL_WITH_WORDS(void, ((fft_plan *)job->state)->execute, words);
    return DONE;
}

outcome host_any_transform(library_call *call) {
    fft_plan *own = (fft_plan *)call->self->state;
    const word *words = call->words;
    if (!own)
        return fail(BAD_HANDLE, "the plan has not been made");
    if (!words[1] || !words[2] || (has_direction(own) && words[3] != 1 && words[3] != -1))
        return fail(BAD_VALUE, "it needs two arrays, and a direction of 1 or -1");
    bool is_unaligned = (words[1] | words[2]) % FFTW_ALIGNMENT;
    void *_Atomic *native = &own->native[words[3] > 0][words[1] == words[2]][is_unaligned];
    if (!*native && !(*native = (void *)plan_natively(own, call, is_unaligned)))
        return fail(UNSUPPORTED, "the host's library has no plan for these arrays");
    fft_job job = {{.run = run_transform, .state = &own->base}, (word)*native};
    return host_submit_job(call, &job.job, sizeof job);
}

outcome host_transform(library_call *call) {
    const fft_plan *own = (fft_plan *)call->self->state;
    if (own && own->type != call->called->parameters[1].type)
        return fail(BAD_VALUE, "the plan is not for this type of transform");
    return host_any_transform(call);
}
