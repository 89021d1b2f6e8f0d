// Tasks. Each runs at once on the thread that creates it, which satisfies every dependence.
//
// The compiler gives a task its memory on the stack, and passes its routine and flags to the
// function that runs it.
#include "device/openmp/thread.h"

// From libomp's kmp_tasking_flags_t.
enum { TASK_IS_FINAL = 0x2, TASK_HAS_DESTRUCTORS = 0x8 };

enum { BY_GRAINSIZE = 1, BY_NUMBER_OF_TASKS = 2 };

typedef struct task task;
typedef int32_t task_routine(int32_t id, task *running);
typedef void task_copier(task *copy, const task *pattern, int32_t is_last);

// The start of clang's kmp_task_t. Its private variables follow.
struct task {
    void *shared_variables;
    task_routine *unused;
    int32_t part;
    task_routine *destroy;
    uint64_t priority;
    uint64_t lower, upper; // of a `taskloop`, which counts in steps of 1
};

static inline void destroy(task *finished, int32_t flags) {
    if (flags & TASK_HAS_DESTRUCTORS)
        finished->destroy(0, finished);
}

void __ferry_run_task(task *ready, task_routine *routine, int32_t flags) {
    task_settings outer = self()->settings;
    self()->settings.is_explicit = true;
    self()->settings.is_final |= (flags & TASK_IS_FINAL) != 0;
    routine(0, ready);
    destroy(ready, flags);
    self()->settings = outer;
}

// `copy` has room for the pattern's `bytes`.
void __ferry_run_taskloop(task *pattern, task_routine *routine, int32_t flags, task *copy,
                          uint64_t bytes, int32_t division, uint64_t amount, int32_t is_strict,
                          task_copier *initialize) {
    uint64_t total = pattern->upper - pattern->lower + 1, count = 1;
    amount = amount == 0 ? 1 : amount < total ? amount : total;
    bool has_exact_size = division == BY_GRAINSIZE && is_strict;
    if (total == 0)
        count = 0;
    else if (division == BY_GRAINSIZE)
        count = is_strict ? (total + amount - 1) / amount : total / amount;
    else if (division == BY_NUMBER_OF_TASKS)
        count = amount;
    for (uint64_t i = 0, next = pattern->lower; i < count; i++) {
        __builtin_memcpy(copy, pattern, bytes);
        copy->lower = next;
        next += has_exact_size ? amount : total / count + (i < total % count);
        if (i + 1 < count)
            copy->upper = next - 1;
        if (initialize)
            initialize(copy, pattern, i + 1 == count);
        __ferry_run_task(copy, routine, flags);
    }
    destroy(pattern, flags);
}

int omp_in_final(void) {
    return self()->settings.is_final;
}

int omp_in_explicit_task(void) {
    return self()->settings.is_explicit;
}

int omp_get_max_task_priority(void) {
    return 0;
}

// There is never a task to wait for.

void __kmpc_taskgroup(source_location *where, int32_t id) {}
void __kmpc_end_taskgroup(source_location *where, int32_t id) {}

int32_t __kmpc_omp_taskwait(source_location *where, int32_t id) {
    return 0;
}

int32_t __kmpc_omp_taskyield(source_location *where, int32_t id, int32_t part) {
    return 0;
}

void __kmpc_omp_taskwait_deps_51(source_location *where, int32_t id, int32_t count, void *list,
                                 int32_t more_count, void *more, int32_t has_nowait) {}

int32_t __kmpc_omp_reg_task_with_affinity(source_location *where, int32_t id, void *hinted,
                                          int32_t count, void *list) {
    return 0;
}

// The tasks of a reduction run one after another on one thread, so they can all use its variable.

void *__kmpc_task_reduction_get_th_data(int32_t id, void *group, void *variable) {
    return variable;
}

void *__kmpc_taskred_init(int32_t id, int32_t count, void *items) {
    return NULL;
}

void *__kmpc_taskred_modifier_init(source_location *where, int32_t id, int32_t is_worksharing,
                                   int32_t count, void *items) {
    return NULL;
}

void __kmpc_task_reduction_modifier_fini(source_location *where, int32_t id,
                                         int32_t is_worksharing) {}
