// The routines of cuBLAS, cuFFT and cuRAND, as the tables in include/cuda/detail/libraries describe
// them, and the calls and objects of those.
#ifndef FERRY_RUNTIME_API_CUDA_LIBRARY_ROUTINES_H
#define FERRY_RUNTIME_API_CUDA_LIBRARY_ROUTINES_H

#include "runtime/api/cuda/submit.h"

#define FERRY_DEFINES_ROUTINES_
#include <cuda/cublasLt.h>
#include <cuda/cufft.h>
#include <cuda/curand.h>

typedef enum library_name { BLAS, BLAS_LT, FFT, RAND, LIBRARY_COUNT } library_name;

// Each library has its own status for each of these. The last passes on a vendor's.
typedef enum outcome {
    DONE,
    BAD_HANDLE,
    BAD_VALUE,
    BAD_SIZE,
    NO_MEMORY,
    NO_LIBRARY,
    UNSUPPORTED,
    FAILED,
    VENDOR_FAILED,
} outcome;

// If the call fails, this returns its outcome from the enclosing function.
#define LIBRARY_TRY(call)          \
    do {                           \
        outcome outcome_ = (call); \
        if (outcome_ != DONE)      \
            return outcome_;       \
    } while (0)

typedef enum parameter_kind {
    KIND_NONE,
    KIND_FLOAT,
    KIND_DOUBLE,

    // These are passed as an int, except that a wide routine has words for those up to KIND_BAND.
    KIND_INT,
    KIND_SIZE,
    KIND_DEPTH, // of a product, whose first scalar follows it
    KIND_STEP,
    KIND_COUNT, // of a batch
    KIND_PITCH,
    KIND_BAND,
    KIND_OPERATION,
    KIND_FILL,
    KIND_DIAGONAL,
    KIND_SIDE,
    KIND_TYPE,
    KIND_COMPUTE,
    KIND_ALGORITHM,
    KIND_MATH_MODE,
    KIND_GENERATOR,

    // These fill a word.
    KIND_LONG,
    KIND_STRIDE, // between the members of a batch, in the array before it
    KIND_ARRAY,
    KIND_ARRAYS,
    KIND_SCALAR,
    KIND_SHARED,
    KIND_RETURNED,
    KIND_ZEROED,
    KIND_QUERY,
    KIND_STREAM,
    KIND_NEW,

    // These are a pointer, or the number of a plan.
    KIND_OBJECT,
    KIND_WORKER,
    KIND_ENDED,
} parameter_kind;

typedef struct parameter {
    uint8_t kind, type, bytes, slot, rule[3];
} parameter;

// The attributes of cuBLASLt's descriptors take the slots before these.
enum {
    SLOT_STREAM = 32,
    SLOT_POINTER_MODE,
    SLOT_MATH_MODE,
    SLOT_ATOMICS_MODE,
    SLOT_ALGORITHM,
    SLOT_SEED,
    SLOT_OFFSET,
    SLOT_ORDER,
    SLOT_TAKEN, // the values of a turn that a generator has given
    SLOT_COUNT,
};

enum { DRAWS_BITS, DRAWS_UNIFORM, DRAWS_NORMAL, DRAWS_LOG_NORMAL };

// Every argument but a real is held as one of these. The ABI passes each integer and pointer in a
// whole word, and lets a function ignore further ones, so one type of function can call any
// routine.
typedef int64_t word;
enum { MAX_PARAMETERS = 24 };

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define SIX_WORDS word, word, word, word, word, word
#define SIX_OF(words, first)                                                    \
    (words)[first], (words)[first + 1], (words)[first + 2], (words)[first + 3], \
        (words)[first + 4], (words)[first + 5]
#define CALL_WITH_WORDS(result, function, words)                          \
    ((result (*)(SIX_WORDS, SIX_WORDS, SIX_WORDS, SIX_WORDS))(function))( \
        SIX_OF(words, 0), SIX_OF(words, 6), SIX_OF(words, 12), SIX_OF(words, 18))
// NOLINTEND(bugprone-macro-parentheses)

typedef void any_function(void);

// What a plan or a generator keeps on the host. Queued work holds it too.
typedef struct shared_state {
    _Atomic unsigned references;
    void (*destroy)(struct shared_state *self);
} shared_state;

// NULL is ignored.
static inline void state_release(shared_state *state) {
    if (state && !--state->references)
        state->destroy(state);
}

// A handle, a descriptor, a plan or a generator.
typedef struct library_object {
    context *owner;
    word native;        // the vendor's own
    void *bound_stream; // the driver's stream that the vendor's object has
    word values[SLOT_COUNT];
    uint64_t given; // a mask of the slots that have been set
    shared_state *state;
    bool is_blocking; // its work has ended when a call returns
} library_object;

typedef struct library_call library_call;
typedef outcome host_routine(library_call *call);

enum { MAX_VENDORS = 2 };

typedef struct routine {
    const char *name; // without the library's prefix
    library_name library;
    bool is_wide;
    host_routine *on_host;
    const parameter *parameters;
    any_function *_Atomic *of_vendors; // those that have been found
} routine;

struct library_call {
    const routine *called;
    unsigned count;
    word words[MAX_PARAMETERS]; // an object's is its library_object
    double reals[2];
    library_object *self; // its first object, or NULL
    context *owner;
    cudaStream_t handle; // of its stream
    stream *place;       // NULL unless it has work for a stream of CUDA's API
    int vendor_status;
};

static inline const char *prefix_of(library_name library) {
    static const char *const prefixes[LIBRARY_COUNT] = {"cublas", "cublasLt", "cufft", "curand"};
    return prefixes[library];
}

// These are for a format that starts with "%s%s".
#define NAME_OF(call) prefix_of((call)->called->library), (call)->called->name

static inline parameter_kind kind_at(const library_call *call, unsigned index) {
    return call->called->parameters[index].kind;
}

static inline void *pointer_at(const library_call *call, unsigned index) {
    return (void *)call->words[index];
}

#endif
