// The commands of a CPU stream, and how a thread runs a part of one.
#ifndef FERRY_RUNTIME_DEVICES_CPU_COMMAND_H
#define FERRY_RUNTIME_DEVICES_CPU_COMMAND_H

#include "runtime/devices/cpu/loader.h"

typedef enum command_kind {
    RUN_KERNEL,
    RUN_COPY,
    RUN_FILL,
    RUN_PARTS,
    PASS_EVENT,
    AWAIT_EVENT
} command_kind;

// Copies and fills are divided into units of this size; a kernel's units are its groups.
enum { TRANSFER_UNIT_BYTES = 64 << 10, PATTERN_BYTES = 16 };

typedef struct command command;

// A runner executes `count` of a kernel's units, from `first` on.
typedef ferry_status kernel_runner(const command *work, uint64_t first, uint64_t count);

// The program's own code for the host. Its faults are the program's, and it may call exit().
typedef struct host_parts {
    void (*run)(void *context, size_t part);
    void *context;
    uint64_t float_mode; // the submitter's
} host_parts;

struct command {
    command_kind kind;
    uint64_t units;
    _Atomic uint64_t *started; // counts the groups of a kernel whose runners claim them one by one
    union {
        struct {
            const cpu_module *module;
            successor_finder successor;
            kernel_runner *run;
            size_t local_bytes; // dynamic local memory
            uint32_t group_size[3];
            char name[KERNEL_NAME_BYTES];
        } kernel;
        struct {
            uint8_t *to;
            const uint8_t *from;
            size_t bytes;
            uint8_t pattern[PATTERN_BYTES];
        } transfer;
        host_parts parts;
        struct cpu_event *event;
    };
    argument_buffer args; // last, so that only its used part need be copied
};

// Turns faults inside commands into errors. Other faults go to the earlier signal handlers.
void commands_catch_faults(void);

// Prepares the calling thread. Returns false if it cannot run commands, as when its stack is small.
bool commands_adopt_thread(void);

// Runs `body` as part of a command, and turns a fault in it into an error.
ferry_status command_try(const command *work, ferry_status (*body)(void *), void *context);

// A group's workspace holds what cpu_entry describes. command_workspace() gives the one that the
// running thread keeps.
size_t command_workspace_bytes(const command *work, const cpu_module *module);
ferry_status command_workspace(const command *work, const cpu_module *module, uint8_t **workspace);

ferry_status command_divergent_barrier(const command *work);

ferry_status command_run(const command *work, uint64_t first, uint64_t count);

#endif
