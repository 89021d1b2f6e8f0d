#include "runtime/devices/cpu/command.h"

#include "runtime/base/lifecycle.h"
#include "runtime/base/processor.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_STACK_BYTES = 7 << 20, // nearly a worker's, so that a kernel fits whichever thread runs it
    SIGNAL_STACK_BYTES = 64 << 10,
};

typedef struct thread_state {
    uint8_t *workspace;
    size_t workspace_bytes;
    sigjmp_buf *volatile escape; // set while a command runs
    const char *volatile fault;
    void *volatile fault_address;
    bool owns_signal_stack;
    uint8_t signal_stack[SIGNAL_STACK_BYTES];
} thread_state;

static struct {
    struct sigaction earlier[FAULT_SIGNAL_COUNT];
    pthread_key_t state_key;
} handling;

static void pass_on(const struct sigaction *earlier, int number, siginfo_t *info, void *context) {
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else if (earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN) {
        earlier->sa_handler(number);
    } else {
        // A real fault repeats on return, where a debugger or a core file then shows it.
        sigaction(number, earlier, NULL);
        if (info->si_code <= 0)
            raise(number);
    }
}

static const char *cause_of(const siginfo_t *fault) {
    if (fault->si_signo == SIGSEGV || fault->si_signo == SIGBUS)
        return "an invalid memory access";
    return processor_is_division_fault(fault)
               ? "an integer division by zero, or one that overflowed,"
               : "a trap";
}

static void on_fault(int number, siginfo_t *info, void *context) {
    int which = 0;
    while (processor_fault_signals[which] != number)
        which++;
    thread_state *state = pthread_getspecific(handling.state_key);
    if (!state || !state->escape || info->si_code <= 0) {
        pass_on(&handling.earlier[which], number, info, context);
        return;
    }
    state->fault = cause_of(info);
    state->fault_address = info->si_addr;
    // Another handler may have called this one, with signals blocked. Undoing that here spares each
    // command the system call that would save the mask.
    pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
    siglongjmp(*state->escape, 1);
}

static void free_state(void *pointer) {
    thread_state *state = pointer;
    if (state->owns_signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(state->workspace);
    free(state);
}

static void create_state_key(void) {
    pthread_key_create(&handling.state_key, free_state);
}
LIFECYCLE_HOOK(AT_LOAD, create_state_key);

void commands_catch_faults(void) {
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    for (size_t i = 0; i < FAULT_SIGNAL_COUNT; i++)
        sigaction(processor_fault_signals[i], &action, &handling.earlier[i]);
}

static bool has_room_on_stack(void) {
    static _Thread_local uintptr_t bottom;
    pthread_attr_t attributes;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest;
        size_t bytes;
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
        bottom = (uintptr_t)lowest;
    }
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return bottom && here > bottom && here - bottom >= MIN_STACK_BYTES;
}

bool commands_adopt_thread(void) {
    if (!has_room_on_stack())
        return false;
    if (pthread_getspecific(handling.state_key))
        return true;
    thread_state *state = calloc(1, sizeof *state);
    if (!state || pthread_setspecific(handling.state_key, state) != 0) {
        free(state);
        return false;
    }
    // The handler needs a stack of its own to report that the thread's has overflowed.
    stack_t current, own = {.ss_sp = state->signal_stack, .ss_size = sizeof state->signal_stack};
    state->owns_signal_stack = sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE &&
                               sigaltstack(&own, NULL) == 0;
    return true;
}

// An image may read the page in which a launch's local memory starts, even if it has none.
size_t command_workspace_bytes(const command *work, const cpu_module *module) {
    const image_traits *traits = &module->traits;
    return round_up(traits->item_bytes + traits->local_bytes + work->kernel.local_bytes + 1,
                    WORKSPACE_ALIGNMENT);
}

ferry_status command_workspace(const command *work, const cpu_module *module, uint8_t **workspace) {
    thread_state *state = pthread_getspecific(handling.state_key);
    size_t bytes = command_workspace_bytes(work, module);
    if (bytes > state->workspace_bytes || !state->workspace) {
        free(state->workspace);
        state->workspace = aligned_alloc(WORKSPACE_ALIGNMENT, bytes);
        state->workspace_bytes = bytes;
    }
    *workspace = state->workspace;
    if (!state->workspace)
        return fail(FERRY_ERROR_MEMORY,
                    "a group of %s needs %zu bytes, and the host is out of memory",
                    work->kernel.name, bytes);
    return FERRY_OK;
}

ferry_status command_divergent_barrier(const command *work) {
    return fail(FERRY_ERROR_FAULT, "%s faulted: only some work-items of a group reached a barrier",
                work->kernel.name);
}

static void run_transfer(const command *work, uint64_t first, uint64_t count) {
    size_t start = first * TRANSFER_UNIT_BYTES;
    size_t bytes = smaller(count * TRANSFER_UNIT_BYTES, work->transfer.bytes - start);
    uint8_t *to = work->transfer.to + start, pattern[PATTERN_BYTES];
    if (work->kind == RUN_COPY) {
        memcpy(to, work->transfer.from + start, bytes);
        return;
    }
    memcpy(pattern, work->transfer.pattern, sizeof pattern);
    for (; bytes >= sizeof pattern; bytes -= sizeof pattern, to += sizeof pattern)
        memcpy(to, pattern, sizeof pattern);
    memcpy(to, pattern, bytes);
}

ferry_status command_try(const command *work, ferry_status (*body)(void *), void *context) {
    thread_state *state = pthread_getspecific(handling.state_key);
    sigjmp_buf escape, *outer = state->escape;
    ferry_status status;
    if (sigsetjmp(escape, 0)) {
        status = fail(FERRY_ERROR_FAULT, "%s faulted: %s at %p",
                      work->kind == RUN_KERNEL ? work->kernel.name : "a copy or fill", state->fault,
                      state->fault_address);
    } else {
        state->escape = &escape;
        status = body(context);
    }
    state->escape = outer;
    return status;
}

typedef struct part {
    const command *work;
    uint64_t first, count;
} part;

static ferry_status run_part(void *context) {
    const part *own = context;
    const command *work = own->work;
    if (work->kind == RUN_KERNEL)
        return work->kernel.run(work, own->first, own->count);
    run_transfer(work, own->first, own->count);
    return FERRY_OK;
}

static ferry_status run_host_parts(const host_parts *parts, uint64_t first, uint64_t count) {
    for (uint64_t i = first; i < first + count; i++)
        parts->run(parts->context, i);
    return FERRY_OK;
}

ferry_status command_run(const command *work, uint64_t first, uint64_t count) {
    uint64_t mode = processor_float_mode();
    bool is_hosts = work->kind == RUN_PARTS;
    processor_set_float_mode(is_hosts ? work->parts.float_mode : processor_default_float_mode);
    ferry_status status = is_hosts ? run_host_parts(&work->parts, first, count)
                                   : command_try(work, run_part, &(part){work, first, count});
    processor_set_float_mode(mode);
    return status;
}
