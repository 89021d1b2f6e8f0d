#include "runtime/base/keyed_locks.h"

#include "runtime/base/list.h"
#include "runtime/base/locks.h"
#include "runtime/base/objects.h"
#include "support/process.h"

#include <execinfo.h>

enum { MAX_FRAMES = 512 };

static const double loader_wait_seconds = 1;

// LOCK_KEYS guards this.
static struct keyed_locks {
    keyed_lock *held;
    condition_variable released;
} locks;

static bool is_called_by_loader(void) {
    void *frames[MAX_FRAMES];
    for (int i = backtrace(frames, MAX_FRAMES); i-- > 0;)
        if (is_in_loader((uintptr_t)frames[i]))
            return true;
    return false;
}

// Returns whether another thread holds the key or, if `wanted` is NULL, any key that delays fork().
static bool is_held_up(const keyed_lock *wanted) {
    for (const keyed_lock *other = locks.held; other; other = other->next)
        if (!pthread_equal(other->owner, pthread_self()) &&
            (wanted ? other->subject == wanted->subject && other->detail == wanted->detail
                    : other->holds_up_fork))
            return true;
    return false;
}

// Returns with LOCK_KEYS held.
static void await_key(const keyed_lock *wanted) {
    lock(LOCK_KEYS);
    for (double end = seconds_now() + loader_wait_seconds;
         is_held_up(wanted) && seconds_now() < end;)
        wait_unlocked_until(&locks.released, LOCK_KEYS, end);
    if (!is_held_up(wanted))
        return;
    unlock(LOCK_KEYS);
    bool may_deadlock = !(wanted && wanted->is_exclusive) && is_called_by_loader();
    lock(LOCK_KEYS);
    while (!may_deadlock && is_held_up(wanted))
        wait_unlocked(&locks.released, LOCK_KEYS);
}

void keyed_lock_take(keyed_lock *own) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own->cancel_state);
    await_key(own);
    own->owner = pthread_self();
    LIST_PUSH(locks.held, own, next);
    unlock(LOCK_KEYS);
}

void keyed_lock_release(keyed_lock *own) {
    lock(LOCK_KEYS);
    LIST_REMOVE(locks.held, own, next);
    wake_all(&locks.released);
    unlock(LOCK_KEYS);
    pthread_setcancelstate(own->cancel_state, NULL);
}

void keyed_locks_prepare_fork(void) {
    await_key(NULL);
}

void keyed_locks_after_fork(void) {
    locks = (struct keyed_locks){0};
}
