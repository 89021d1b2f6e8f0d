// Calls host functions in the order of a stream, which neither OpenCL nor Level Zero can do itself.
//
// A stream that has such calls has a thread. That waits for the work before each call, makes the
// call, and then opens the gate at which the stream's later work is waiting.
#include "runtime/base/lifecycle.h"
#include "runtime/base/threads.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/spirv/kernels.h"

#include <stdlib.h>
#include <string.h>

typedef struct host_call {
    struct host_call *next;
    host_function *function;
    void *context;
    void *earlier_work, *gate; // two events
} host_call;

static _Thread_local spirv_stream *served_stream;

static void end_call(device *self, host_call *call) {
    driver_call_begin(self);
    if (call->gate) {
        (void)vendor_of(self)->open_gate(self, call->gate);
        self->back_end->destroy_event(self, call->gate);
    }
    if (call->earlier_work)
        self->back_end->destroy_event(self, call->earlier_work);
    driver_call_end(self, FERRY_OK);
    free(call);
}

// Returns whether the stream has another call. If it has none, it may be gone.
static bool end_first_call(spirv_stream *stream) {
    lock(LOCK_CUDA);
    host_call *ended = LIST_POP(stream->first_call, next);
    bool has_more = stream->first_call;
    unlock(LOCK_CUDA);
    end_call(stream->device, ended);
    return has_more;
}

// As in CUDA, a function is not called after a kernel has faulted.
static void *serve(void *handle) {
    spirv_stream *stream = served_stream = handle;
    do {
        const host_call *call = stream->first_call;
        if (DRIVER_CALL(stream->device, wait_event, stream->device, call->earlier_work) == FERRY_OK)
            call->function(call->context);
    } while (end_first_call(stream));
    served_stream = NULL;
    return NULL;
}

// A host function may call exit(), which waits for all streams.
static void abandon_calls(void) {
    while (served_stream && end_first_call(served_stream)) {
    }
    served_stream = NULL;
}
LIFECYCLE_HOOK(EXIT_COMPILING, abandon_calls);

static ferry_status place_gate(spirv_stream *stream, host_call *call) {
    device *self = stream->device;
    void *event;
    TRY(self->back_end->record_event(stream, &event));
    call->earlier_work = event;
    TRY(vendor_of(self)->create_gate(self, &event));
    call->gate = event;
    return self->back_end->await_event(stream, event);
}

static ferry_status add_call(spirv_stream *stream, host_call *call) {
    lock(LOCK_CUDA);
    bool is_first = !stream->first_call;
    LIST_APPEND(stream->first_call, stream->last_call, call, next);
    int error = is_first ? thread_start(serve, stream, 0, NULL) : 0;
    if (error)
        stream->first_call = NULL;
    unlock(LOCK_CUDA);
    return error ? fail(FERRY_ERROR_MEMORY, "cannot start a thread: %s", strerror(error))
                 : FERRY_OK;
}

// Calls must be listed in the order of their gates, even if several threads use the stream.
static ferry_status call_host(void *handle, host_function *function, void *context) {
    spirv_stream *stream = handle;
    host_call *call = malloc(sizeof *call);
    if (!call)
        return out_of_host_memory();
    *call = (host_call){.function = function, .context = context};
    pthread_mutex_lock(&stream->placing_lock);
    ferry_status status = place_gate(stream, call);
    if (status == FERRY_OK)
        status = add_call(stream, call);
    pthread_mutex_unlock(&stream->placing_lock);
    if (status != FERRY_OK)
        end_call(stream->device, call);
    return status;
}

const back_end_extras spirv_extras = {.call_host = call_host};
