#include "runtime/compile/jit/service.h"

#include "runtime/compile/jit/dispatcher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// Linux keeps the niceness of each thread, and this reads the caller's.
static int own_niceness(void) {
    return getpriority(PRIO_PROCESS, 0);
}

static bool copy_facts(request *wanted, jit_options options) {
    size_t bytes = options.fact_count * sizeof(fact);
    wanted->fact_count = options.fact_count;
    wanted->wants_only_facts = options.wants_only_facts;
    wanted->facts = bytes ? malloc(bytes) : NULL;
    if (wanted->facts)
        memcpy(wanted->facts, options.facts, bytes);
    return wanted->facts || !bytes;
}

static jit_image *new_image(const kernel *source, const device *target, jit_options options,
                            int niceness) {
    jit_image *future = calloc(1, sizeof *future);
    if (!future)
        return NULL;
    *future = (jit_image){.owner = source->jit,
                          .target = target,
                          .is_cacheable = options.source != FROM_COMPILER,
                          .references = 1,
                          .niceness = own_niceness() + niceness};
    request *wanted = &future->wanted;
    device_model model = model_of(target);
    bool has_memory = policy_request(&model, &source->jit->symbols, source->code, source->index,
                                     options.known, wanted);
    wanted->name = source->name;
    wanted->assembler = target->assembler;
    if (!has_memory || !copy_facts(wanted, options) || !request_digest(wanted, &future->key)) {
        jit_release(future);
        return NULL;
    }
    future->known = wanted->known;
    future->key = digest_chain(future->key, SPAN_OF(target->fingerprint));
    future->key = digest_chain(future->key, SPAN_OF(target->math.stamp));
    return future;
}

static jit_image *take_aot(jit_image *future, const aot_image *found) {
    LOG("%s for %s: compiled ahead of time", future->wanted.name, found->target);
    future->known = found->known;
    future->key = digest_chain(future->key, found->image);
    // The bytes are copied, since a state image can outlive its program.
    buffer_append(&future->bytes, found->image.data, found->image.size);
    return future_complete(future, future_read(future));
}

// A miss leaves the thread's last error alone.
static jit_image *skip(jit_image *future) {
    future->status = FERRY_ERROR_SKIPPED;
    future->is_ready = true;
    return future;
}

static jit_image *compile_or_share(jit_image *future) {
    ferry_status status = dispatcher_open();
    if (status != FERRY_OK)
        return future_complete(future, status);
    jit_image *found = dispatcher_add(future);
    if (found == future)
        return future;
    LOG("%s for %s: shared with an earlier request", future->wanted.name, future->wanted.target);
    jit_release(future);
    return found;
}

// A compile that has not begun would end no sooner than one that is ordered now.
static jit_image *share_only(jit_image *future) {
    lock(LOCK_JIT);
    jit_image *found = future_share(future);
    bool has_begun = found->order_number || found->is_ready;
    if (found == future)
        future_unshare(future);
    if (!has_begun)
        found->references--;
    unlock(LOCK_JIT);
    if (!has_begun)
        return skip(future);
    jit_release(future);
    return found;
}

// The cache comes before the AOT images, since its image fits the launch more closely.
static jit_image *answer(jit_image *future, jit_source source) {
    if (source == FROM_QUEUE)
        return share_only(future);
    if (future_load_from_cache(future))
        return future_complete(future, FERRY_OK);
    bool takes_aot = source == FROM_ANYWHERE || source == FROM_CACHE_OR_AOT;
    const aot_image *found = takes_aot ? aot_find(future->owner, &future->wanted) : NULL;
    if (found)
        return take_aot(future, found);
    return source == FROM_CACHE || source == FROM_CACHE_OR_AOT ? skip(future)
                                                               : compile_or_share(future);
}

static bool is_any_ready(jit_image *const *futures, size_t count) {
    while (count && !futures[count - 1]->is_ready)
        count--;
    return count;
}

void jit_await_any(const jit_image *wanted, jit_image *const *others, size_t count) {
    jit_image *future = (jit_image *)(uintptr_t)wanted;
    int niceness = own_niceness();
    lock(LOCK_JIT);
    future->niceness = niceness < future->niceness ? niceness : future->niceness;
    future->is_awaited = true;
    dispatcher_wake();
    while (!future->is_ready && !is_any_ready(others, count))
        wait_unlocked(&jit_progress, LOCK_JIT);
    unlock(LOCK_JIT);
}

ferry_status jit_wait(const jit_image *future, const device *target) {
    if (!future)
        return out_of_host_memory();
    if (!future->is_ready)
        jit_await_any(future, NULL, 0);
    if (future->status == FERRY_OK)
        return FERRY_OK;
    if (future->status == FERRY_ERROR_SKIPPED)
        return fail(future->status, "%s is not in the cache", future->wanted.name);
    if (future->bytes.failed)
        return out_of_host_memory();
    return fail(future->status, "%s\n  The device is %s, %s.", buffer_text(&future->bytes),
                target->id, target->name);
}

jit_image *jit_order(const kernel *source, const device *target, jit_options options,
                     int niceness) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    jit_image *future = new_image(source, target, options, niceness);
    future = future ? answer(future, options.source) : NULL;
    pthread_setcancelstate(cancel_state, NULL);
    return future;
}

ferry_status jit_obtain(const kernel *source, const device *target, jit_options options,
                        jit_image **obtained) {
    *obtained = jit_order(source, target, options, 0);
    return jit_wait(*obtained, target);
}
