// The device code of each executable and shared object in the process.
//
// A shared object may be closed at any time, under the dynamic loader's lock. So a program works on
// its own copy of its units, closing only marks it, and a later compile clears it away.
#ifndef FERRY_RUNTIME_PROGRAMS_H
#define FERRY_RUNTIME_PROGRAMS_H

#include "format/ahead.h"
#include "format/symbols.h"
#include "runtime/device.h"

typedef struct program program;

typedef struct kernel {
    program *program;
    const unit *code;
    size_t index; // in its unit
    size_t argument_bytes;
    char name[KERNEL_NAME_BYTES];
    struct variant *_Atomic variants;
} kernel;

typedef struct program_unit {
    struct program_unit *next;
    unit_descriptor *descriptor; // only until the program is read
    uint8_t *bytes;
    unit code;
    kernel *kernels;
    host_variable *variables;
} program_unit;

struct program {
    program *next;
    const void *library;
    program_unit *units, **last_unit; // in the order of the link
    bool is_read;
    const char *problem; // with reading it
    bool is_closed;
    bool is_finishing; // its exit handlers have been run
    symbol_table symbols;
    bool has_looked_ahead; // for the images in its file
    buffer ahead_bytes;
    ahead_set ahead;
    struct program_state *states[MAX_DEVICES];
};

// Changes whenever a program comes or goes.
uint64_t programs_generation(void);

// From then on, programs stay usable while the process exits, since other threads may still launch,
// and their exit handlers run before those that the device's driver has registered so far.
void programs_watch_for_exit(const device *started);

// The caller of the rest holds LOCK_KERNELS.

ferry_status programs_resolve(kernel_handle *handle, kernel **found);

// Moves on to the next open program, from NULL to NULL.
ferry_status programs_next(program **current);

// Takes a closed program off the list, for program_free(), or returns NULL.
program *programs_take_closed(bool (*is_unused)(const program *closed));
void program_free(program *closed);

#endif
