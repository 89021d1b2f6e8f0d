#include "runtime/core/programs.h"

#include "runtime/base/lifecycle.h"
#include "support/system.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static struct {
    program *first;     // under LOCK_PROGRAMS
    bool lacked_memory; // a unit could not be registered for lack of memory
    _Atomic uint64_t generation;
} programs;

uint64_t programs_generation(void) {
    return programs.generation;
}

// The C library provides this function of the C++ ABI, which runs the exit handlers of one
// executable or shared object.
void __cxa_finalize(const void *library);

static const void *take_unfinished_library(void) {
    lock(LOCK_PROGRAMS);
    program *next = programs.first;
    while (next && (next->is_closed || next->is_finishing))
        next = next->next;
    if (next)
        next->is_finishing = true;
    const void *library = next ? next->jit.library : NULL;
    unlock(LOCK_PROGRAMS);
    return library;
}

static void run_exit_handlers(void) {
    for (const void *library; (library = take_unfinished_library());)
        __cxa_finalize(library);
}
LIFECYCLE_HOOK(EXIT_PROGRAMS, run_exit_handlers);

static program *program_for(const void *library, object_range range) {
    for (program *known = programs.first; known; known = known->next)
        if (known->jit.library == library && !known->is_read && !known->is_closed)
            return known;
    program *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    *added = (program){
        .next = programs.first,
        .jit.library = library,
        .state_entry = {added, &added->jit, NULL, 0, sizeof(void *), .name = STATE_KERNEL_NAME},
        .range = range,
        .loader = pthread_self(),
        .last_unit = &added->units};
    return programs.first = added;
}

// Registering does not read the unit, so that programs start quickly.
static void register_unit(unit_descriptor *descriptor, program_import *imports, bool is_whole) {
    object_range range = object_around((uintptr_t)descriptor->library);
    lock(LOCK_PROGRAMS);
    program *owner = program_for(descriptor->library, range);
    program_unit *added = owner ? calloc(1, sizeof *added) : NULL;
    if (added) {
        added->descriptor = descriptor;
        descriptor->program = owner;
        *owner->last_unit = added;
        owner->last_unit = &added->next;
    }
    while (imports) {
        program_import *next = LIST_POP(imports, next);
        if (owner)
            LIST_PUSH(owner->imports, next, next);
        else
            free(next);
    }
    programs.lacked_memory |= !added || !is_whole;
    programs.generation++;
    unlock(LOCK_PROGRAMS);
}

EXPORT void ferry_register_(unit_descriptor *descriptor) {
    register_unit(descriptor, NULL, true);
}

// Only an executable at a fixed address has stubs whose addresses stand for the functions'.
static bool is_stub(uintptr_t address) {
    void *symbol = NULL;
    return !_r_debug.r_map->l_addr && is_in_executable(address) &&
           dladdr1((void *)address, &(Dl_info){0}, &symbol, RTLD_DL_SYMENT) && symbol &&
           ((const Elf64_Sym *)symbol)->st_shndx == SHN_UNDEF;
}

// The dynamic loader is asked now, since a launch may be on a thread that a constructor waits for.
// It keeps the object that it names for as long as the one that has asked.
EXPORT void ferry_register_importer_(const unit_importer *importer) {
    program_import *imports = NULL;
    bool is_whole = true;
    for (const char *name = importer->names; *name; name += strlen(name) + 1) {
        uintptr_t on_host = (uintptr_t)importer->look_up(name);
        program_import *added = on_host ? malloc(sizeof *added + strlen(name) + 1) : NULL;
        is_whole &= added || !on_host;
        if (!added)
            continue;
        *added = (program_import){imports, on_host, .is_stub = is_stub(on_host)};
        memcpy(added->name, name, strlen(name) + 1);
        imports = added;
    }
    (void)dlerror(); // so that the program does not find a failure that is not its own
    register_unit(importer->descriptor, imports, is_whole);
}

// Without one of its units, a program could silently bind to another's weak definitions.
static ferry_status check_registration(void) {
    return programs.lacked_memory
               ? fail(FERRY_ERROR_MEMORY, "the host had no memory to register a file's device code")
               : FERRY_OK;
}

static void *duplicate(const void *bytes, size_t size) {
    void *copy = malloc(larger(size, 1));
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

static const char *read_unit(program *owner, program_unit *entry) {
    const unit_descriptor *descriptor = entry->descriptor;
    entry->bytes = duplicate(descriptor->bytes, descriptor->size);
    if (!entry->bytes)
        return container_no_memory;
    const char *problem = unit_read(&(span){entry->bytes, descriptor->size}, &entry->code);
    if (problem)
        return problem;
    const unit *code = &entry->code;
    entry->variables =
        duplicate(descriptor->variables, code->variable_count * sizeof(host_variable));
    entry->kernels = calloc(larger(code->kernel_count, 1), sizeof(kernel));
    if (!entry->variables || !entry->kernels || !symbols_add(&owner->jit.symbols, code))
        return container_no_memory;
    owner->kernel_count += code->kernel_count;
    for (size_t i = 0; i < code->kernel_count; i++) {
        kernel *added = &entry->kernels[i];
        *added = (kernel){owner, &owner->jit, code, i, code->kernels[i].argument_bytes, .name = ""};
        snprintf(added->name, sizeof added->name, "%s", code->kernels[i].name);
    }
    return NULL;
}

static bool holds(const program *owner, uintptr_t address) {
    return !owner->is_closed && object_holds(owner->range, address);
}

static bool is_registering(const program *owner);
static void read_and_bind(program *owner);

static bool defines(program *other, const char *name) {
    if (other->is_closed || is_registering(other))
        return false;
    read_and_bind(other);
    return !other->problem && symbols_find(&other->jit.symbols, name);
}

static bool has_variable_at(const program *owner, uintptr_t address) {
    for (const program_unit *entry = owner->units; entry; entry = entry->next)
        for (size_t i = 0; i < entry->code.variable_count; i++)
            if ((uintptr_t)entry->variables[i].address == address)
                return true;
    return false;
}

// The loader names the executable also where that has a copy of a library's variable, or a stub for
// a library's function. The oldest program with that variable lives longest. The library behind a
// stub is known only if no other has the function.
static program *find_behind_executable(const program_import *wanted) {
    program *found = NULL;
    for (program *other = programs.first; other; other = other->next) {
        if (!defines(other, wanted->name))
            continue;
        if (wanted->is_stub && found)
            return NULL;
        if (wanted->is_stub || has_variable_at(other, wanted->on_host))
            found = other;
    }
    return found;
}

static program *find_definer(program *user, const program_import *wanted) {
    for (program *other = programs.first; other; other = other->next) {
        if (!holds(other, wanted->on_host))
            continue;
        if (defines(other, wanted->name))
            return other;
        if (other->problem)
            user->problem = other->problem;
    }
    return is_in_executable(wanted->on_host) ? find_behind_executable(wanted) : NULL;
}

// A program's own definitions come first. Programs may import from each other.
static void read_and_bind(program *owner) {
    if (owner->is_read)
        return;
    for (program_unit *entry = owner->units; entry && !owner->problem; entry = entry->next)
        owner->problem = read_unit(owner, entry);
    owner->is_read = true;
    symbol_table *own = &owner->jit.symbols;
    for (program_import *next = owner->imports; next && !owner->problem; next = next->next) {
        next->definer = symbols_definer(own, next->name) ? NULL : find_definer(owner, next);
        if (next->definer && !symbols_import(own, next->name, &next->definer->jit.symbols))
            owner->problem = container_no_memory;
    }
}

static ferry_status read_program(program *owner) {
    read_and_bind(owner);
    if (owner->problem)
        return fail(owner->problem == container_no_memory ? FERRY_ERROR_MEMORY
                                                          : FERRY_ERROR_COMPILE,
                    "cannot read the program's device code: %s", owner->problem);
    return FERRY_OK;
}

// The executable registers last, after a library's constructor may have opened a device.
static bool awaits_executable(void) {
    bool is_needed = false;
    for (const program *next = programs.first; next; next = next->next) {
        if (is_in_executable(next->range.begin))
            return is_registering(next);
        for (const program_import *each = next->imports; each && !next->is_read; each = each->next)
            is_needed |= is_in_executable(each->on_host);
    }
    return is_needed;
}

bool programs_read(program *owner) {
    lock(LOCK_PROGRAMS);
    bool may_read =
        owner->is_read || !(owner->is_closed || (owner->imports && awaits_executable()));
    bool is_read = may_read && read_program(owner) == FERRY_OK;
    unlock(LOCK_PROGRAMS);
    return is_read;
}

program *programs_in_scope(const program *user, uint64_t scope) {
    uintptr_t table = (uintptr_t)symbols_scope(&user->jit.symbols, scope);
    return table ? (program *)(table - offsetof(program, jit.symbols)) : NULL;
}

static void publish_kernels(const program_unit *entry, bool is_open) {
    for (size_t i = 0; entry->kernels && i < entry->code.kernel_count; i++)
        entry->descriptor->kernels[i].resolved = is_open ? &entry->kernels[i] : NULL;
}

// The first of a program's destructors closes all its units, while they are all still in memory.
EXPORT void ferry_unregister_(unit_descriptor *descriptor) {
    lock(LOCK_PROGRAMS);
    program *owner = descriptor->program;
    // At exit, programs stay usable, since other threads may still launch. But the caller may still
    // be dlclose(), which unmaps the descriptors, so they are copied now.
    if (owner && lifecycle_is_exiting()) {
        (void)read_program(owner);
    } else if (owner) {
        for (program_unit *entry = owner->units; entry; entry = entry->next) {
            publish_kernels(entry, false);
            entry->descriptor->program = NULL;
        }
        owner->is_closed = true;
        programs.generation++;
    }
    unlock(LOCK_PROGRAMS);
}

ferry_status programs_resolve(kernel_handle *handle, kernel **found) {
    lock(LOCK_PROGRAMS);
    program *owner = handle->owner->program;
    ferry_status status = check_registration();
    if (status == FERRY_OK)
        status = owner
                     ? read_program(owner)
                     : fail(FERRY_ERROR_ARGUMENT, "a kernel was launched before its file's "
                                                  "constructors had run, or after its destructors");
    if (status == FERRY_OK && !handle->resolved)
        for (const program_unit *entry = owner->units; entry; entry = entry->next)
            publish_kernels(entry, true);
    *found = handle->resolved;
    unlock(LOCK_PROGRAMS);
    return status;
}

// Another thread's dlopen() may have registered only some of a program's units. Units are adjacent
// in memory, padded with zeros, so this looks for one after the latest. That address may be
// unmapped, so a system call reads it.
static bool is_registering(const program *owner) {
    const program_unit *latest = owner->units;
    if (owner->is_read || !latest || pthread_equal(owner->loader, pthread_self()))
        return !latest;
    while (latest->next)
        latest = latest->next;
    char after[64] = {0};
    uintptr_t end = (uintptr_t)latest->descriptor->bytes + latest->descriptor->size;
    process_vm_readv(thread_id(), &(struct iovec){after, sizeof after}, 1,
                     &(struct iovec){(void *)end, sizeof after}, 1, 0);
    const char *next = memmem(after, sizeof after, UNIT_MAGIC, strlen(UNIT_MAGIC));
    for (const program_unit *entry = owner->units; entry && next; entry = entry->next)
        if ((uintptr_t)entry->descriptor->bytes == end + (size_t)(next - after))
            return false;
    return next != NULL;
}

size_t programs_hold_newest(program **found, size_t room) {
    size_t count = 0;
    lock(LOCK_PROGRAMS);
    for (program *next = programs.first; next && count < room; next = next->next) {
        if (next->is_closed || is_registering(next))
            continue;
        next->jit.users++;
        found[count++] = next;
    }
    unlock(LOCK_PROGRAMS);
    return count;
}

static ferry_status visit_units(program *owner, unit_visitor *visit, void *context) {
    for (const program_unit *entry = owner->units; entry; entry = entry->next)
        TRY(visit(owner, entry, context));
    return FERRY_OK;
}

ferry_status programs_visit(unit_visitor *visit, void *context) {
    lock(LOCK_PROGRAMS);
    ferry_status status = check_registration();
    for (program *next = programs.first; next && status == FERRY_OK; next = next->next) {
        if (next->is_closed || is_registering(next) || (status = read_program(next)) != FERRY_OK)
            continue;
        next->jit.users++;
        unlock(LOCK_PROGRAMS);
        status = visit_units(next, visit, context);
        lock(LOCK_PROGRAMS);
        next->jit.users--;
        // A failure is ignored if the program and its host variables have gone meanwhile.
        status = next->is_closed ? FERRY_OK : status;
    }
    unlock(LOCK_PROGRAMS);
    return status;
}

// The dynamic loader keeps the object that holds a variable for as long as any other refers to it.
const program *programs_owner_of(const void *variable, const program *user) {
    if (is_in_executable((uintptr_t)variable))
        return NULL;
    lock(LOCK_PROGRAMS);
    const program *next = programs.first;
    while (next && !holds(next, (uintptr_t)variable))
        next = next->next;
    unlock(LOCK_PROGRAMS);
    return next ? next : user;
}

static void mark_wanted(program *owner) {
    if (owner->is_wanted)
        return;
    owner->is_wanted = true;
    for (const program_import *next = owner->imports; next && !owner->is_abandoned;
         next = next->next)
        if (next->definer)
            mark_wanted(next->definer);
}

// Counts of references would never free programs that import from each other.
static void find_wanted(bool (*is_unused)(const program *closed)) {
    for (program *next = programs.first; next; next = next->next)
        next->is_wanted = false;
    for (program *next = programs.first; next; next = next->next)
        if (!next->is_closed || !is_unused(next) || next->jit.users)
            mark_wanted(next);
    for (program *next = programs.first; next; next = next->next)
        next->is_abandoned |= !next->is_wanted;
}

static bool has_closed_programs(void) {
    const program *next = programs.first;
    while (next && !next->is_closed)
        next = next->next;
    return next != NULL;
}

program *programs_take_closed(bool (*is_unused)(const program *closed)) {
    lock(LOCK_PROGRAMS);
    if (has_closed_programs())
        find_wanted(is_unused);
    program **link = &programs.first;
    while (*link && (!(*link)->is_closed || (*link)->is_wanted))
        link = &(*link)->next;
    program *closed = LIST_POP(*link, next);
    unlock(LOCK_PROGRAMS);
    return closed;
}

void program_free(program *closed) {
    symbols_free(&closed->jit.symbols);
    buffer_free(&closed->jit.aot_bytes);
    free(closed->jit.aot.images);
    while (closed->imports)
        free(LIST_POP(closed->imports, next));
    while (closed->units) {
        program_unit *entry = LIST_POP(closed->units, next);
        unit_free(&entry->code);
        free(entry->variables);
        free(entry->kernels);
        free(entry->bytes);
        free(entry);
    }
    free(closed);
}
