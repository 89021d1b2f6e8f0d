// The device code of each executable and shared object in the process.
//
// A shared object may be closed at any time, under the dynamic loader's lock. So a program works on
// its own copy of its units, closing only marks it, and a later compile frees it. A program
// that imports symbols compiles the code of others too, which therefore stay as long as it does.
#ifndef FERRY_RUNTIME_CORE_PROGRAMS_H
#define FERRY_RUNTIME_CORE_PROGRAMS_H

#include "runtime/base/objects.h"
#include "runtime/compile/jit/kernel.h"
#include "runtime/core/device.h"

// A symbol that a unit needs, and for which the dynamic loader has a definition on the host.
typedef struct program_import {
    struct program_import *next;
    uintptr_t on_host;
    program *definer; // once the program is read: the other one that has its device code, or NULL
    bool is_stub;     // the address is that of an entry in the executable's PLT
    char name[];
} program_import;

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
    jit_program jit;
    kernel state_entry;
    object_range range; // of the executable or shared object
    pthread_t loader;   // the thread that registers its units
    size_t kernel_count;
    program_unit *units, **last_unit; // in the order of the link
    program_import *imports;
    bool is_read;
    const char *problem; // why it could not be read, or NULL
    _Atomic bool is_closed;
    _Atomic bool gives_groups; // its language has no launch that leaves the groups to Ferry
    bool is_wanted;            // it is open or in use, or such a program imports from it
    bool is_abandoned;         // it was once not wanted, so those that it imports from may be gone
    bool is_finishing;         // its exit handlers have been run
    struct program_state *_Atomic states[MAX_DEVICES];
};

// The result changes whenever a program is loaded or closed.
uint64_t programs_generation(void);

ferry_status programs_resolve(kernel_handle *handle, kernel **found);

// Lists the newest open programs, and counts the caller among the `jit.users` of each.
size_t programs_hold_newest(program **found, size_t room);

// Reads the program's units if need be, for work that can be left out. Returns false if that fails,
// or the program was closed before, or it is too early to bind its imports.
bool programs_read(program *owner);

// Returns the program that is this scope of `user`, or NULL if memory runs out.
program *programs_in_scope(const program *user, uint64_t scope);

typedef ferry_status unit_visitor(program *owner, const program_unit *entry, void *context);

// Visits the units of the open programs until a visit fails, with no lock held.
ferry_status programs_visit(unit_visitor *visit, void *context);

// Returns the program whose closing frees this host variable of `user`, or NULL if none does.
const program *programs_owner_of(const void *variable, const program *user);

// Takes a closed program off the list, for program_free(), or returns NULL.
program *programs_take_closed(bool (*is_unused)(const program *closed));
void program_free(program *closed);

#endif
