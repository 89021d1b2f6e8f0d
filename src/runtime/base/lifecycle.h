// What libferry does when it is loaded, around fork() and at exit. Only lifecycle.c registers
// handlers with the C library. Other modules name a function for a stage with LIFECYCLE_HOOK.
#ifndef FERRY_RUNTIME_BASE_LIFECYCLE_H
#define FERRY_RUNTIME_BASE_LIFECYCLE_H

#include <stdbool.h>

// The hooks of one stage run in no particular order, so they must not depend on each other.
typedef enum lifecycle_stage {
    AT_LOAD, // before the constructors of all objects that link libferry

    // These run with the locks of locks.h held, and must take none of them.
    BEFORE_FORK,
    AFTER_FORK_IN_PARENT,
    AFTER_FORK_IN_CHILD,

    // So do these, but no fork handler of the program's comes between them and the fork itself.
    LAST_BEFORE_FORK,
    FIRST_IN_PARENT,
    FIRST_IN_CHILD,

    // The stages of exit, in order: whatever can still submit work comes before what waits for
    // work, and that comes before the drivers shut down. A stage may run several times.
    EXIT_COMPILING,  // a driver that shuts down must not find a background thread in its compiler
    EXIT_HOST_TASKS, // they may use static objects; bounded, as one may await a destructor
    EXIT_PROGRAMS,   // their exit handlers may use a GPU, so they run early if one is open
    EXIT_OUTPUT,     // kernels' output and the profile are read from the driver's memory and events
    EXIT_DEVICES,    // some drivers crash if they shut down with work in flight
    EXIT_QUEUES,     // failures that nobody has waited for are known by now
    EXIT_DRIVERS,    // from here on, calls of a driver are refused
    EXIT_LAST,       // after the program's destructors, so a wait need not be bounded

    FATAL_ERROR, // in place of all stages of exit; it must not wait for a device
} lifecycle_stage;

typedef struct lifecycle_hook {
    lifecycle_stage stage;
    void (*run)(void);
} lifecycle_hook;

// Use this at file scope. The linker gathers the hooks into one table.
#define LIFECYCLE_HOOK(stage, function)                                                        \
    __attribute__((used, retain,                                                               \
                   section("ferry_hooks"))) static const lifecycle_hook function##_##stage = { \
        stage, function}

// The C library runs the newest handler first, and a vendor's driver registers its own whenever it
// likes. So the functions below register Ferry's handlers again, ahead of all existing ones.

// Call this once a driver has started. Its fork handlers may take locks that a thread waits for
// while it holds one of Ferry's.
void lifecycle_driver_started(void);

// Call these after a device has been opened, and after its driver has loaded a kernel. For that,
// the driver may have loaded a compiler that has exit handlers too.
void lifecycle_device_opened(bool has_driver);
void lifecycle_kernel_loaded(bool has_driver);

// Call this before each host task. Static objects that predate the first outlive EXIT_HOST_TASKS.
void lifecycle_host_task_started(void);

// Runs EXIT_LAST once more if it has run already, since libomp may then still finish its tasks.
void lifecycle_repeat_last(void);

// Ends the process with status 1. No exit handler runs, since one might use a failed device.
_Noreturn void lifecycle_die(void);

// Turns an exit status of 0 into 1.
void lifecycle_fail_at_exit(void);

// Returns whether exit() has come so far that only the loaded objects' destructors may be left.
bool lifecycle_is_exiting(void);

// Returns whether a thread other than the caller has run EXIT_DRIVERS.
bool lifecycle_drivers_stopped_elsewhere(void);

#endif
