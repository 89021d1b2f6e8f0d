// Declares the steps, shared by all front ends, that lead from clang's IR to an embedded unit.
#ifndef FERRY_FRONTEND_COMMON_EXTRACTION_H
#define FERRY_FRONTEND_COMMON_EXTRACTION_H

#include "compiler/ir/build.h"
#include "format/unit.h"

// This holds the host's IR of one source file while the front ends edit it.
typedef struct host_module {
    ir code;
    struct {
        bool is_cplusplus, has_debug_info;
        const char *math_level; // or NULL
    } flags;
    const struct options *given;
    uint64_t identity; // a hash that tells this file's static variables from another's

    // A language may set this, to add its markers to all of the file's device code.
    void (*add_markers)(ir *code);
} host_module;

// This pairs a device variable with the host variable of the same declaration.
typedef struct variable_pair {
    LLVMValueRef device, host;
    variable_kind kind;
} variable_pair;

// An extraction holds the device code of one file, in an LLVM context of its own.
typedef struct extraction {
    ir code;
    host_module *host;
    list kernels;   // functions
    list variables; // variable_pair
    bool wants_shared_memory;
    bool has_ptx; // its inline assembly is PTX, which the compiler takes or translates
} extraction;

// host.c

// Tests whether the bitcode has annotations or calls a device function. It reads only the symbols.
bool host_uses_ferry(span bitcode);

// Gives a function of the host a body that reports that only kernels can call it.
void define_as_device_only(const ir *code, LLVMValueRef function);

// Closes the module, and returns its bitcode.
span host_finish(host_module *host, arena *memory);

// host_half.c

void inline_half_conversions(ir *code);

// neutral.c

extraction extraction_open(host_module *host, span bitcode);
void extraction_free(extraction *device);
void extraction_add_kernel(extraction *device, LLVMValueRef function, const char *name,
                           const char *symbol);
void extraction_add_variable(extraction *device, LLVMValueRef variable, LLVMValueRef host_variable,
                             variable_kind kind);

// Exports a definition to other files' device code. Inline functions and constants stay internal.
void export_symbol(LLVMValueRef symbol);

// Makes a variable exist once on each device, under a name that no other file's static one has.
void export_variable(extraction *device, LLVMValueRef variable);

// Turns the module into neutral IR, which keeps only what kernels and exported symbols reach.
void make_neutral(extraction *device);

// loop_ends.c

// This needs the names that clang gave to basic blocks, and removes them afterwards.
void mark_loop_ends(ir *code);

// host_only.c

// Names what only the host's processor could do of an instruction, or returns NULL.
const char *host_only_feature(const extraction *device, LLVMValueRef instruction);

// Fails the build if device code reaches something that only the host can run.
void refuse_host_only_code(extraction *device);

// address_taken.c

// This pairs the device's and the host's copy of a function or virtual table.
typedef struct host_symbol {
    LLVMValueRef own, on_host;
    uint64_t bytes;
} host_symbol;

void pair_with_host_symbol(extraction *device, const host_symbol *symbol);
void translate_virtual_tables(ir *code);
void list_address_taken(extraction *device);
void remove_listed_intrinsics(ir *code); // format 1 listed some of them by mistake

// parts.c

// The unit's arrays and bitcode live in the extraction's arena.
unit package_unit(extraction *device);

// embed.c

// Adds the unit and its registration to the host module. Returns the array of kernel handles.
LLVMValueRef embed_unit(extraction *device);
LLVMValueRef kernel_handle_at(const ir *host, LLVMValueRef handles, size_t index);

// Adds a constructor that passes the argument to this function of libferry.
void call_at_start(const ir *code, const char *callee, LLVMValueRef argument);

// Adds a constructor and a destructor, which pass the descriptor to these functions of libferry.
void register_with_runtime(const ir *code, const char *at_start, const char *at_end,
                           LLVMValueRef descriptor);

// Adds an entry to llvm.used or a list like it.
void append_to_array(const ir *code, const char *name, LLVMValueRef entry);

#endif
