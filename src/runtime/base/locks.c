#include "runtime/base/locks.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Adaptive locks spin briefly before they sleep, which suits short critical sections.
static struct {
    _Alignas(64) pthread_mutex_t mutex;
} locks[LOCK_COUNT];

void lock(unsigned name) {
    pthread_mutex_lock(&locks[name].mutex);
}

void unlock(unsigned name) {
    pthread_mutex_unlock(&locks[name].mutex);
}

// The kernel does not let the thread sleep if there has been a wake since it held the lock.
static void sleep_unlocked(condition_variable *condition, unsigned name,
                           const struct timespec *deadline) {
    int saved = errno;
    condition->sleepers++;
    unsigned wakes = condition->wakes;
    unlock(name);
    TEMP_FAILURE_RETRY(syscall(SYS_futex, &condition->wakes, FUTEX_WAIT_BITSET_PRIVATE, wakes,
                               deadline, NULL, FUTEX_BITSET_MATCH_ANY));
    condition->sleepers--;
    lock(name);
    errno = saved;
}

void wait_unlocked(condition_variable *condition, unsigned name) {
    sleep_unlocked(condition, name, NULL);
}

void wait_unlocked_until(condition_variable *condition, unsigned name, double seconds) {
    struct timespec time = {(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};
    sleep_unlocked(condition, name, &time);
}

static void wake_sleepers(condition_variable *condition, int most) {
    if (!condition->sleepers)
        return;
    condition->wakes++;
    syscall(SYS_futex, &condition->wakes, FUTEX_WAKE_PRIVATE, most);
}

void wake_one(condition_variable *condition) {
    wake_sleepers(condition, 1);
}

void wake_all(condition_variable *condition) {
    wake_sleepers(condition, INT_MAX);
}

void locks_initialize(void) {
    for (unsigned name = 0; name < LOCK_COUNT; name++)
        locks[name].mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}
