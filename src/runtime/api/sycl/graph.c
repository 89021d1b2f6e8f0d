#include "runtime/api/sycl/graph.h"

#include "runtime/devices/common/driver_calls.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 4 };

struct task_graph task_graph;
_Thread_local task *running_host_task;

task *task_create(ferry_sycl_queue *queue, ferry_sycl_action action, size_t bytes) {
    task *made = malloc(sizeof *made + round_up(bytes, _Alignof(argument_buffer)));
    if (!made)
        return NULL;
    *made = (task){.references = 1, .queue = queue, .blockers = 1, .action = action};
    made->follows_all =
        !queue || queue->flags & FERRY_SYCL_IN_ORDER ||
        (action != FERRY_SYCL_LAUNCH && action != FERRY_SYCL_COPY && action != FERRY_SYCL_FILL);
    if (queue)
        queue->references++;
    if (queue && action != FERRY_SYCL_CALL)
        made->place = queue->stream->core->device;
    made->is_interop = action == FERRY_SYCL_INTEROP_CALL || action == FERRY_SYCL_NATIVE;
    if (action == FERRY_SYCL_INTEROP_CALL)
        made->action = FERRY_SYCL_CALL;
    if (queue && queue->flags & FERRY_SYCL_PROFILING)
        made->seconds[0] = seconds_now();
    return made;
}

task *task_retain(task *kept) {
    kept->references++;
    return kept;
}

void task_release(task *unused) {
    if (!unused || --unused->references)
        return;
    event_free(unused->start);
    event_free(unused->end);
    task_release(unused->command);
    free(unused->mutexes);
    if (unused->queue)
        sycl_queue_release(unused->queue);
    free(unused);
}

void sycl_queue_release(ferry_sycl_queue *queue) {
    if (--queue->references)
        return;
    device *owner = queue->awaited_count ? queue->stream->core->device : NULL;
    if (owner && owner->back_end->retain_native)
        DRIVER_DO(owner, destroy_event, owner, queue->first_awaited);
    event_free(queue->epoch);
    free(queue);
}

bool task_is_finished(const task *any) {
    task_state state = any->state;
    return state == TASK_DONE ||
           (state == TASK_ISSUED && any->sequence <= any->queue->stream->finished);
}

// Returns whether `earlier` is sure to have ended once `later` has.
static bool is_implied(const task *earlier, const task *later) {
    if (task_is_finished(earlier))
        return true;
    return earlier->queue && earlier->queue == later->queue && earlier->state == TASK_ISSUED &&
           later->action != FERRY_SYCL_CALL;
}

bool task_is_callers(const task *any) {
    return any == running_host_task || (!any->queue && any->action != FERRY_SYCL_CALL &&
                                        pthread_equal(any->accessing_thread, pthread_self()));
}

// Lists

static bool resize(task_list *list, size_t capacity) {
    task **items = (task **)reallocarray((void *)list->items, capacity, sizeof(task *));
    if (items)
        *list = (task_list){items, list->count, capacity};
    return items != NULL;
}

static bool make_room(task_list *list) {
    return list->count < list->capacity || resize(list, larger(2 * list->count, FIRST_CAPACITY));
}

bool task_list_add(task_list *list, task *added) {
    if (!make_room(list))
        return false;
    list->items[list->count++] = task_retain(added);
    return true;
}

// Half of the list is free after each pruning, so that pruning costs a constant for each task.
bool task_list_add_pruning(task_list *list, task *added) {
    if (list->count && list->count == list->capacity) {
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++) {
            if (is_implied(list->items[i], added))
                task_release(list->items[i]);
            else
                list->items[kept++] = list->items[i];
        }
        list->count = kept;
        if (2 * kept > list->capacity)
            resize(list, 2 * kept);
    }
    return task_list_add(list, added);
}

void task_list_clear(task_list *list) {
    for (size_t i = 0; i < list->count; i++)
        task_release(list->items[i]);
    free((void *)list->items);
    *list = (task_list){0};
}

// The graph

void task_enter_graph(task *made) {
    made->serial = task_graph.latest_serial + 1;
    atomic_store_explicit(&task_graph.latest_serial, made->serial, memory_order_release);
    made->older = task_graph.newest;
    *(task_graph.newest ? &task_graph.newest->newer : &task_graph.oldest) = made;
    task_graph.newest = made;
    if (made->queue)
        made->queue->waiting_tasks++;
}

void task_stop_waiting(task *ready, task_state state) {
    *(ready->older ? &ready->older->newer : &task_graph.oldest) = ready->newer;
    *(ready->newer ? &ready->newer->older : &task_graph.newest) = ready->older;
    ready->state = state;
    if (ready->queue)
        ready->queue->waiting_tasks--;
}

task *tasks_find_waiting(uint64_t after, uint64_t last) {
    lock(LOCK_TASKS);
    task *next = after < last && task_graph.oldest && task_graph.oldest->serial <= last
                     ? task_graph.newest
                     : NULL;
    while (next && next->serial > after &&
           (next->serial > last || !next->queue || next == running_host_task))
        next = next->older;
    task *found = next && next->serial > after ? task_retain(next) : NULL;
    unlock(LOCK_TASKS);
    return found;
}

// The child has none of the threads that the tasks wait for, and must not repeat the parent's work.
// So it abandons the waiting tasks, and leaks their memory.
static void abandon_parents_tasks(void) {
    task_graph.changed = (condition_variable){0};
    for (task *next = task_graph.oldest; next; next = next->newer) {
        if (task_is_callers(next))
            continue;
        task_stop_waiting(next, TASK_DONE);
        next->blockers++;
        next->is_abandoned = next->queue != NULL;
        if (next->is_abandoned)
            queue_keep(
                next->queue->stream->core,
                fail(FERRY_ERROR_FAULT, "the process forked while this queue still had work"));
    }
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, abandon_parents_tasks);

void task_follow(task *later, const task *earlier) {
    if (later->follows_all || task_is_finished(earlier))
        return;
    for (unsigned i = 0; i < later->followed_count; i++)
        if (later->followed[i] == earlier->sequence)
            return;
    later->follows_all = later->followed_count == MAX_FOLLOWED;
    if (!later->follows_all)
        later->followed[later->followed_count++] = earlier->sequence;
}

bool task_depend_on(task *later, task *earlier) {
    if (!earlier || earlier == later)
        return true;
    if (is_implied(earlier, later)) {
        task_follow(later, earlier);
        return true;
    }
    bool blocks = earlier->state == TASK_WAITING;
    if ((blocks && !make_room(&earlier->dependents)) ||
        !task_list_add(&later->dependencies, earlier))
        return false;
    later->blockers += blocks && task_list_add(&earlier->dependents, later);
    return true;
}
