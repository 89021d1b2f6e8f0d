// A unit is the device code that one front end found in one source file, as objects embed it.
//
// Its neutral IR comes in parts, so that compiling one kernel of a large file does not read all the
// others. The first part holds all that the unit exports to other files. Each part has a table of
// its symbols, so that libferry can link without LLVM.
#ifndef FERRY_FORMAT_UNIT_H
#define FERRY_FORMAT_UNIT_H

#include "format/container.h"

#define UNIT_MAGIC "FERRYUNT"

// Ferry writes this format. It still reads format 1, which differs only in having clang's calls in
// place of the markers of openmp_markers.h. A part's triple tells the two apart.
enum { UNIT_FORMAT = 2 };
#define NEUTRAL_TRIPLE "unknown-unknown-ferry2"

enum { MAX_UNIT_BYTES = 256 << 20 };

typedef struct unit_kernel {
    const char *name; // for people: 'advance' (heat.c:41)
    uint64_t part;
    uint64_t argument_bytes;
} unit_kernel;

typedef enum symbol_role { SYMBOL_NEEDED, SYMBOL_WEAK, SYMBOL_STRONG } symbol_role;

typedef struct unit_symbol {
    const char *name;
    symbol_role role;
} unit_symbol;

typedef struct unit_part {
    span bitcode;
    bool has_state;       // defines a device variable or a constructor
    bool calls_pointers;  // makes indirect calls, so it needs each part that takes addresses
    bool takes_addresses; // takes the address of a function
    unit_symbol *symbols;
    size_t symbol_count;
} unit_part;

// This says how a device variable relates to its counterpart on the host.
typedef enum variable_kind {
    VARIABLE_PLAIN,
    VARIABLE_MAPPED, // OpenMP's `declare target`: present in every device data environment
    VARIABLE_COPIED, // starts with the host's bytes
    VARIABLE_SHARED, // starts with them too, and lies in shared memory, once for all devices
} variable_kind;

typedef struct unit_variable {
    const char *symbol;
    variable_kind kind;
} unit_variable;

typedef struct unit {
    unit_kernel *kernels;
    unit_variable *variables;
    unit_part *parts;
    size_t kernel_count, variable_count, part_count;
    bool wants_shared_memory; // OpenMP's `requires unified_shared_memory`
} unit;

void unit_write(const unit *code, buffer *bytes);

// Consumes one unit from the front of `bytes`, into which the unit then points. Returns NULL or an
// error message; call unit_free() either way.
const char *unit_read(span *bytes, unit *code);
void unit_free(unit *code);

#endif
