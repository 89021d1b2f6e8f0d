// Knows which streams may hold a *poller*: work that ends only after the host or other work has
// acted, such as a kernel that spins on a flag.
//
// CUDA's driver loads a module only once the context is idle, and blocks all other calls meanwhile.
// A poller would then wait for ever. Streams of different devices can wait for each other, so all
// devices count as one here.
#include "runtime/base/lifecycle.h"
#include "runtime/devices/cuda_family/family.h"

// LOCK_POLLERS guards this.
static struct pollers {
    cuda_stream *_Atomic streams;
    unsigned holds;
    condition_variable is_released;
} pollers;

void pollers_begin(cuda_stream *stream) {
    lock(LOCK_POLLERS);
    while (pollers.holds)
        wait_unlocked(&pollers.is_released, LOCK_POLLERS);
    if (!stream->may_hold_poller)
        LIST_PUSH(pollers.streams, stream, next_with_poller);
    stream->may_hold_poller = true;
    stream->pollers_arriving++;
    unlock(LOCK_POLLERS);
}

void pollers_end(cuda_stream *stream) {
    stream->pollers_arriving--;
}

static bool has_ended(const cuda_stream *stream) {
    TRY_TO_LOOK(stream->device);
    return entered != FERRY_OK || !API(stream->device).StreamQuery ||
           (!stream->pollers_arriving &&
            API(stream->device).StreamQuery(stream->native) != CUDA_ERROR_NOT_READY);
}

static void drop_ended(const cuda_stream *destroyed) {
    cuda_stream *left = NULL;
    lock(LOCK_POLLERS);
    for (cuda_stream *own = pollers.streams, *next; own; own = next) {
        next = own->next_with_poller;
        own->may_hold_poller = destroyed ? own != destroyed : !has_ended(own);
        if (own->may_hold_poller)
            LIST_PUSH(left, own, next_with_poller);
    }
    pollers.streams = left;
    unlock(LOCK_POLLERS);
}

void pollers_forget(const cuda_stream *destroyed) {
    if (pollers.streams)
        drop_ended(destroyed);
}

bool pollers_were_running(void) {
    return pollers.streams != NULL;
}

bool pollers_may_run(void) {
    pollers_forget(NULL);
    return pollers_were_running();
}

void pollers_hold_back(bool is_held) {
    lock(LOCK_POLLERS);
    pollers.holds += is_held ? 1 : -1U;
    wake_all(&pollers.is_released);
    unlock(LOCK_POLLERS);
}

static void forget_threads(void) {
    pollers = (struct pollers){0};
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_threads);
