// The state of one compile. Each field that a pass sets for a later one is also listed in state.c.
#ifndef FERRY_COMPILER_CORE_COMPILATION_H
#define FERRY_COMPILER_CORE_COMPILATION_H

#include "compiler/core/library.h"
#include "compiler/core/target.h"
#include "format/image.h"

typedef struct compilation {
    ir code;
    const request *request;
    const target *target;
    const host_info *host;
    LLVMTargetMachineRef machine; // NULL until the target has created it, which some do late
    image result;
    size_t passes_run;
    bool verifies; // the IR and the costly preconditions are checked for every pass

    const char *name;        // the kernel's, for messages
    const char *symbol;      // the kernel's name for profilers and debuggers
    LLVMValueRef kernel;     // until it is inlined
    LLVMValueRef entry;      // runs one work-item; its first parameter points to the launch header
    uint64_t block_bytes;    // size of the argument buffer: launch header, then arguments
    bool whole_groups;       // the launch never leaves a group partly filled
    uint32_t most_groups[3]; // the most groups in a launch, or 0 if unknown
    uint32_t program_group[3]; // in threads, if the hardware's groups differ; otherwise zeros
    uint32_t lanes;            // sub-group size
    bool is_one_sub_group;     // each group is, and its work-items cooperate only as that
    bool has_vector_subgroups; // the CPU runs sub-groups as SIMD vectors, not as fibers
    bool is_loop_free;         // on the CPU: the source has no loop
    bool wants_lines;          // the image gets source line information
    bool lists_lines;          // they are for text that people read
    uint32_t lane_choices;     // the device's sub-group sizes ORed together, or 0 for any size
    uint32_t lacking;          // ferry_feature bits that the device lacks
    bool is_all_fast, is_any_portable; // summary of the functions' math precision levels
    bool has_old_modules;              // some of the code comes from a unit of an older format
    bool has_library, has_math; // the device library is linked, and the math functions are bound
    list variables;             // the names of the device variables in `result`
    list deferred_errors;       // pairs of a cause and a message; see defer_error()
    list restricted;            // argument buffer offsets of the pointers that are still `restrict`
    list separate;              // the same for those that the launch has proved not to alias
    list locals;                // for `check`: "BYTES NAME" of each local variable
} compilation;

#endif
