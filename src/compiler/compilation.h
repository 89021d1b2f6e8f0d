// The state of one compile, and the passes and targets that work on it.
#ifndef FERRY_COMPILER_COMPILATION_H
#define FERRY_COMPILER_COMPILATION_H

#include "compiler/ir/reach.h"
#include "compiler/library.h"
#include "format/image.h"

// Of the device library's OpenMP: a marker that may be left in any function, and the function that
// is inlined only when the markers go.
#define TURN_ENDS "__ferry_turn_ends"
#define NEXT_TURN "__ferry_next_turn"

#define ITEM_STATE "__ferry_item_state"

typedef struct target target;

typedef struct compilation {
    ir code;
    const request *job;
    const target *target;
    LLVMTargetMachineRef machine;
    image result;

    const char *name;    // the kernel's, for messages
    LLVMValueRef kernel; // until it is inlined
    LLVMValueRef entry;  // runs one work-item; its first parameter points to the launch header
    bool whole_groups;   // the launch never leaves a group partly filled
    bool is_all_fast, is_any_portable; // of the levels of its functions
    list variables;                    // the names of the device variables in `result`
    list missing;    // what was undefined before the optimizer had a chance to remove it
    list restricted; // the offsets in the launch's block of the arguments that stay `restrict`
    list separate;   // the same of those that each have an allocation to themselves
    list locals;     // for `check`: a checked_object for each local variable
} compilation;

struct target {
    const char *triple;
    library library;
    uint32_t
        paired_group_size; // that fills only half of a compute unit, unless groups come in pairs
    bool is_gpu;
    bool has_independent_lanes;   // a work-item that spins does not hold up the others of its group
    unsigned table_address_space; // of VARIABLE_TABLE
    LLVMCodeGenFileType code_kind;
    bool lacks_long_double;
    bool has_approximations;   // the primitives for fast maths
    const char *vendor_prefix; // of the functions in the vendor's maths library, if there is one
    bool keeps_lines;          // until it is lowered, for messages at run time
    const char *optimization;  // LLVM's pipeline, if not default<O3>

    // Sets up LLVM's back end and names its processor, or returns false if `name` is another
    // target's.
    bool (*select)(arena *memory, const char *name, const char **processor, const char **features);

    // Declares `entry`, and sets the symbol that the runtime launches.
    void (*declare_entry)(compilation *job, const char *symbol, uint64_t argument_bytes);

    // Optional: the last step before the device library is linked.
    void (*prepare)(compilation *job);

    // With a `vendor_prefix`: links what the module wants of the request's library.
    void (*link_vendor_math)(compilation *job);

    // Decides where these local variables live, and adds them to the image's `local_bytes`.
    void (*place_local_variables)(compilation *job, const list *variables);

    // The last step before the optimizer: everything that asks about the work-item is in `entry`.
    void (*lower)(compilation *job);

    // Optional: the last step before code is generated.
    void (*polish)(compilation *job);
};

extern const target cpu_target, fiber_target, check_target, nvptx_target;

// The passes, in the order of the pipeline. Each file under passes/, libc/ or openmp/ says what its
// own do.
void link_modules(compilation *job);
void build_state_kernel(compilation *job);
void choose_fibers(compilation *job);

void lower_libc_calls(compilation *job);
void lower_stops(compilation *job);
void apply_levels(compilation *job);
void plan_openmp(compilation *job);
void lower_tangles(compilation *job);
void lower_openmp(compilation *job);
void build_entry(compilation *job);
void link_library(compilation *job);
void apply_scopes(compilation *job);
void check_signatures(compilation *job);
void note_missing_symbols(compilation *job);
void bind_variables(compilation *job);
void bind_local_variables(compilation *job);
void strip_restrict(compilation *job);
void inline_work_item(compilation *job);
void expose_remainders(compilation *job);
// Enough to see which code is dead, before it is blamed for what it lacks.
void simplify(compilation *job);

void settle_nans(compilation *job);
void shield_roots(compilation *job);
void note_services(compilation *job);
void pass_contexts(compilation *job);
void place_exchange(compilation *job);
void guard_serial_code(compilation *job);
void separate_arguments(compilation *job);
void take_turns(compilation *job);
void refuse_missing_symbols(compilation *job);
void bind_math(compilation *job);

// Before the first sweep: keeps each function that the kernel may call through a pointer.
void keep_pointed_functions(compilation *job);

// Makes numbers of function pointers, and direct calls of their calls. Returns whether there were
// any.
bool number_functions(compilation *job);

// Makes internal all that the image does not export, and removes what nothing uses.
void sweep(compilation *job, bool keep_variables);

// Gives a value to a constant that the device library declares.
void define_constant(compilation *job, const char *name, LLVMValueRef value);

// A variable that exists once on each device, and so outside any one kernel's image.
bool is_device_variable(LLVMValueRef global);

// Like check_signatures(), for what is linked once the kernel has been inlined.
void check_bound_signatures(compilation *job);

// Adds the work-item's state to the entry, and returns it.
LLVMValueRef allocate_item_state(compilation *job);

// Whether a function that is not inlined may call this, of what the compiler supplies.
bool is_in_context(const char *name);

// Whether the kernel can tell that there are sub-groups.
bool reaches_groups(const compilation *job, const reach *found);

// Whether lower_openmp() replaces the calls of this function.
bool is_lowered_openmp(const char *name);

#endif
