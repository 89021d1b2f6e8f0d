#include "runtime/threads.h"

#include "support/bytes.h"

#include <signal.h>

int thread_start(void *(*body)(void *), void *argument, size_t stack_bytes, pthread_t *joinable) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    if (!joinable)
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t detached;
    int error = pthread_attr_setsigmask_np(&attributes, &blocked);
    if (!error)
        error = pthread_create(joinable ? joinable : &detached, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return error;
}
