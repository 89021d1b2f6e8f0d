#include "runtime/api/cuda/library_vendors.h"

#include "runtime/api/cuda/library_files.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/common/drivers.h"

#include <stdlib.h>
#include <string.h>

typedef struct vendor {
    const char *name; // as OpenMP's `interop` gives it
    library_file files[LIBRARY_COUNT], driver;

    // Optional: these give its own number for an argument, and CUDA's for a status.
    word (*own_value)(parameter_kind kind, word value);
    int (*cuda_status)(library_name library, int status);
} vendor;

// hipBLAS has the numbers of CBLAS. A mode of maths only permits, so it gets the default.
static word hip_value(parameter_kind kind, word value) {
    static const struct {
        parameter_kind kind;
        int first, last, own_first;
    } ranges[] = {
        {KIND_OPERATION, CUBLAS_OP_N, CUBLAS_OP_C, 111},
        {KIND_FILL, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_UPPER, 121},
        {KIND_FILL, CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_LOWER, 122},
        {KIND_DIAGONAL, CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT, 131},
        {KIND_SIDE, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT, 141},
        {KIND_COMPUTE, CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_16F_PEDANTIC, 0},
        {KIND_COMPUTE, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC, 2},
        {KIND_COMPUTE, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, 4},
        {KIND_COMPUTE, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_FAST_TF32, 6},
        {KIND_COMPUTE, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_32I_PEDANTIC, 7},
        {KIND_GENERATOR, CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_XORWOW, 400},
        {KIND_GENERATOR, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_MRG32K3A, 402},
        {KIND_GENERATOR, CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937, 403},
        {KIND_GENERATOR, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_PHILOX4_32_10, 405},
        {KIND_GENERATOR, CURAND_RNG_QUASI_DEFAULT, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, 500},
    };
    for (size_t i = 0; i < LENGTH(ranges); i++)
        if (ranges[i].kind == kind && ranges[i].first <= value && value <= ranges[i].last)
            return value - ranges[i].first + ranges[i].own_first;
    return kind == KIND_ALGORITHM ? 160 : kind == KIND_MATH_MODE ? 0 : value;
}

static int status_for_hip(library_name library, int status) {
    // clang-format off
    static const int of_blas[] = {
        CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_INVALID_VALUE,
        CUBLAS_STATUS_MAPPING_ERROR, CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED,
        CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_INVALID_VALUE};
    // clang-format on
    if (library != BLAS)
        return status;
    return (size_t)status < LENGTH(of_blas) ? of_blas[status] : CUBLAS_STATUS_INTERNAL_ERROR;
}

#define FROM_NVIDIA "Install NVIDIA's toolkit, or put its libraries on LD_LIBRARY_PATH."
#define FROM_AMD "Install it from ROCm 6 or later, or put it on LD_LIBRARY_PATH."

// cuBLASLt is found through cuBLAS, which needs it, so that both are of one release.
static vendor vendors[MAX_VENDORS] = {
    {"nvidia",
     {{"cublas", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"}, .advice = FROM_NVIDIA},
      {"cublasLt",
       {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"},
       .advice = FROM_NVIDIA},
      {"cufft", {"libcufft.so.12", "libcufft.so.11", "libcufft.so.10"}, .advice = FROM_NVIDIA},
      {"curand", {"libcurand.so.10"}, .advice = FROM_NVIDIA}},
     .driver = {"cu", {"libcuda.so.1"}, .advice = "Install a later driver."}},
    {"amd",
     {{"hipblas", {"libhipblas.so.3", "libhipblas.so.2"}, .advice = FROM_AMD},
      {0},
      {"hipfft", {"libhipfft.so.0"}, .advice = FROM_AMD},
      {"hiprand", {"libhiprand.so.1"}, .advice = FROM_AMD}},
     {"hip", {"libamdhip64.so.7", "libamdhip64.so.6"}, .advice = FROM_AMD},
     hip_value,
     status_for_hip},
};

static vendor *vendor_of(const device *target) {
    const char *name = target->back_end->info->interop.vendor_name;
    for (size_t i = 0; name && i < LENGTH(vendors); i++)
        if (strcmp(vendors[i].name, name) == 0)
            return &vendors[i];
    return NULL;
}

// Calling

typedef struct native_call {
    any_function *function;
    word words[MAX_PARAMETERS];
    parameter_kind real_kind; // of the two arguments after three words, if those are reals
    double reals[2];
    int status;
} native_call;

static void make_call(void *pointer) {
    native_call *own = pointer;
    const word *words = own->words;
    if (own->real_kind == KIND_FLOAT)
        own->status = ((int (*)(word, word, word, float, float))own->function)(
            words[0], words[1], words[2], (float)own->reals[0], (float)own->reals[1]);
    else if (own->real_kind == KIND_DOUBLE)
        own->status = ((int (*)(word, word, word, double, double))own->function)(
            words[0], words[1], words[2], own->reals[0], own->reals[1]);
    else
        own->status = CALL_WITH_WORDS(int, own->function, words);
}

// The back end first submits the launches that it holds back.
static int call_on(device *target, native_call *own) {
    DRIVER_DO(target, call_in_context, target, make_call, own);
    return own->status;
}

// The current forms of several functions have a suffix.
static outcome find(library_file *file, const device *target, const char *name,
                    any_function **found) {
    return file_find(file, target, name, "_v2", found);
}

static outcome call_by_name(device *target, library_file *file, const char *name, native_call own) {
    LIBRARY_TRY(find(file, target, name, &own.function));
    int status = call_on(target, &own);
    return status ? fail(FAILED, "%s%s has failed with %d", file->prefix, name, status) : DONE;
}

#define CALL_DRIVER(target, name, ...) \
    call_by_name(target, &vendor_of(target)->driver, name, (native_call){.words = {__VA_ARGS__}})

// Plans are an int, which the zeroed word of a new object has room for.
static word native_argument(const library_call *call, const vendor *maker, unsigned index,
                            void *native_stream) {
    parameter_kind kind = kind_at(call, index);
    if (kind >= KIND_OBJECT)
        return ((const library_object *)pointer_at(call, index))->native;
    if (kind == KIND_NEW)
        return (word)&call->self->native;
    if (kind == KIND_STREAM)
        return (word)native_stream;
    return maker->own_value ? maker->own_value(kind, call->words[index]) : call->words[index];
}

static outcome pass_on(library_call *call, vendor *maker, void *native_stream) {
    const routine *called = call->called;
    any_function *_Atomic *found = &called->of_vendors[maker - vendors];
    native_call own = {*found, .real_kind = kind_at(call, call->count - 1),
                       .reals = {call->reals[0], call->reals[1]}};
    if (!own.function) {
        LIBRARY_TRY(
            find(&maker->files[called->library], call->owner->device, called->name, &own.function));
        *found = own.function;
    }
    for (unsigned i = 0; i < call->count; i++)
        own.words[i] = native_argument(call, maker, i, native_stream);
    int status = call_on(call->owner->device, &own);
    call->vendor_status = maker->cuda_status ? maker->cuda_status(called->library, status) : status;
    return status ? fail(VENDOR_FAILED, "the vendor's library has failed with %d", status) : DONE;
}

// Capturing
//
// The driver captures the one call, so that the library keeps its scalars, modes and workspace as
// it would under its own runtime. The node launches the graph that results, or makes it a child
// of one for the whole run.

typedef struct native_graph {
    recording base;
    device *device;
    driver_graph graph;
    _Atomic bool has_run;
} native_graph;

static void destroy_graph(recording *base) {
    native_graph *own = (native_graph *)base;
    if (own->graph.executable && has_driver(own->device))
        (void)CALL_DRIVER(own->device, "GraphExecDestroy", (word)own->graph.executable);
    if (own->graph.source && has_driver(own->device))
        (void)CALL_DRIVER(own->device, "GraphDestroy", (word)own->graph.source);
    free(own);
}

static ferry_status launch_alone(stream *place, native_graph *own) {
    void *native;
    TRY(queue_native_handle(place->queue, FERRY_NATIVE_STREAM, &native));
    if (CALL_DRIVER(own->device, "GraphLaunch", (word)own->graph.executable, (word)native) != DONE)
        return FERRY_ERROR_DRIVER;
    own->has_run = true;
    return FERRY_OK;
}

// In a run, a failure would come late. So a graph joins those only once it has been launched.
static cudaError_t launch_graph(stream *place, recording *base) {
    native_graph *own = (native_graph *)base;
    bool has_joined = false;
    CUDA_TRY(stream_begin(place));
    if (own->has_run && own->device == place->owner->device)
        DRIVER_DO(own->device, extras->join_run, place->queue->stream, &own->graph, &has_joined);
    return stream_end(place, has_joined ? FERRY_OK : launch_alone(place, own));
}

static outcome build_graph(library_call *call, vendor *maker, void *native, driver_graph *built) {
    static _Atomic uint64_t count;
    device *target = call->owner->device;
    built->number = ++count;
    LIBRARY_TRY(
        CALL_DRIVER(target, "StreamBeginCapture", (word)native, cudaStreamCaptureModeRelaxed));
    outcome end = pass_on(call, maker, native),
            captured = CALL_DRIVER(target, "StreamEndCapture", (word)native, (word)&built->source);
    LIBRARY_TRY(end != DONE ? end : captured);
    return CALL_DRIVER(target, "GraphInstantiateWithFlags", (word)&built->executable,
                       (word)built->source, 0);
}

// A graph without the call would be wrong, so a failure spoils the capture.
static outcome capture_call(library_call *call, vendor *maker, void *native) {
    native_graph *made = malloc(sizeof *made);
    if (!made)
        return fail(NO_MEMORY, "the host is out of memory");
    *made = (native_graph){{1, destroy_graph, launch_graph}, call->owner->device, .has_run = false};
    outcome end = build_graph(call, maker, native, &made->graph);
    if (end != DONE)
        (void)capture_forbid(call->place);
    else if (capture_add(call->place, &(operation){NODE_OF_LIBRARY, .recorded = &made->base}))
        end = FAILED;
    if (!--made->base.references)
        destroy_graph(&made->base);
    return end; // NOLINT(clang-analyzer-unix.Malloc): the node holds it
}

// Serving

// The per-thread stream is another one of the driver's for each thread that uses the object.
static outcome bind_stream(library_call *call, vendor *maker, void *native) {
    library_object *self = call->self;
    if (kind_at(call, call->count - 1) == KIND_STREAM || self->bound_stream == native)
        return DONE;
    LIBRARY_TRY(call_by_name(call->owner->device, &maker->files[call->called->library], "SetStream",
                             (native_call){.words = {self->native, (word)native}}));
    self->bound_stream = native;
    return DONE;
}

static outcome submit_call(library_call *call, vendor *maker, void *native) {
    LIBRARY_TRY(bind_stream(call, maker, native));
    if (!call->place)
        return pass_on(call, maker, native);
    if (call->place->capture)
        return capture_call(call, maker, native);
    if (capture_forbid(call->place) || stream_begin(call->place))
        return FAILED;
    outcome end = pass_on(call, maker, native);
    return stream_end(call->place, FERRY_OK) ? FAILED : end;
}

outcome vendor_serve(library_call *call) {
    vendor *maker = vendor_of(call->owner->device);
    void *native = call->handle;
    if (!maker || !maker->files[call->called->library].prefix)
        return fail(NO_LIBRARY, "Ferry knows no such library for %s", call->owner->device->id);
    if (call->place &&
        queue_native_handle(call->place->queue, FERRY_NATIVE_STREAM, &native) != FERRY_OK)
        return FAILED;
    if (kind_at(call, 0) == KIND_WORKER)
        return submit_call(call, maker, native);
    LIBRARY_TRY(pass_on(call, maker, native));
    if (kind_at(call, call->count - 1) == KIND_STREAM)
        call->self->bound_stream = native;
    return DONE;
}
