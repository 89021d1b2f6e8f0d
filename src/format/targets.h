// What Ferry knows of each target and each back end. The rows are in format/targets.def.
//
// Code outside a vendor's own folders reads these capabilities, and never asks which row it has.
#ifndef FERRY_FORMAT_TARGETS_H
#define FERRY_FORMAT_TARGETS_H

#include "format/hosts.h"

#include <limits.h>
#include <stdbool.h>
#include <sycl/detail/runtime.h>

enum { MAX_EXAMPLES = 3, MAX_PROCESSOR_KINDS = 4, MAX_TOOLKIT_FOLDERS = 6, MAX_MATH_LIBRARIES = 2 };

// Processors of one target that differ only in their names.
typedef struct processor_info {
    const char *names;     // patterns as for fnmatch(), with '|' between them
    uint32_t lanes;        // the default sub-group size
    uint32_t lane_choices; // a mask of the possible sub-group sizes, or 0 if any will do
    const char *math_libraries[MAX_MATH_LIBRARIES]; // where in the toolkit the bitcode may be
    bool is_local;           // the name means whichever processor this machine has
    bool needs_barrier_loop; // its driver miscompiles barriers unless one plain loop has them all
} processor_info;

// Each array in this struct ends at its first empty element.
typedef struct target_info {
    const char *help;                   // follows "Ferry compiles for"
    const char *examples[MAX_EXAMPLES]; // the targets that the explorer lists
    processor_info processors[MAX_PROCESSOR_KINDS];

    // Optional: code for one processor also runs on those for which it gives a higher number.
    unsigned (*generation)(const char *name);

    const char *toolkit[MAX_TOOLKIT_FOLDERS]; // where the SDK may be: a path or a $VARIABLE
    const char *math_prefix;                  // of the functions in the vendor's maths library
    const char *openmp_traits; // its `arch` and `vendor` in a context selector, each between spaces
    uint32_t lacking;          // the ferry_features that none of its devices has

    // A group of this size fills only half of a compute unit, unless groups are launched in pairs.
    uint32_t paired_group_size;

    // These say how work-items run. With neither of the first two, they are fibers on one thread.
    bool is_simt;               // they are GPU threads, so large groups pay off
    bool runs_as_loops;         // they are loop iterations, which end at the edge of the range
    bool has_independent_lanes; // a lane that spins does not hold up the others of its sub-group
    bool has_fixed_lanes;       // FERRY_SUBGROUP_SIZE is ignored
    bool splits_subgroups;      // narrower sub-groups than the default are parts of the hardware's
    bool has_register_budget;   // a kernel may take more registers at the cost of occupancy
    bool is_instrumented;       // accesses and the heap go through libferry, so speed means nothing
    bool faults_after_local_memory; // a read beyond a group's local memory may end the kernel
    bool prefers_single_iterations; // each thread should run one iteration of an OpenMP loop

    // These describe the target's instructions.
    bool has_approximations;   // it has approximate instructions for fast maths
    bool runs_ptx;             // inline PTX needs no translation
    bool splits_wide_accesses; // it loads and stores 16 bytes in several steps
    bool clamps_shifts;        // it clamps a shift amount, which others take modulo the width
    bool division_traps;       // integer division by zero traps
    bool converts_as_host;     // float-to-integer conversions overflow as the host's do
    bool lacks_half_fma;       // halves are computed as floats, so a fused result would round twice
    bool lacks_traps;          // the host cannot survive a trap, so a work-item reports and returns

    // The target's GPUs do not promise that a running kernel and the host see each other's stores.
    bool lacks_host_coherence;

    // The driver miscompiles a shuffle after a coroutine's loop: each lane gets its own value back.
    bool breaks_shuffles_in_coroutines;
} target_info;

// OpenMP's `interop` reports these. The values are from OpenMP's "Additional Definitions".
typedef struct interop_info {
    int id, vendor;
    const char *name, *vendor_name;
} interop_info;

typedef struct back_end_info {
    const char *name;
    ferry_sycl_platform sycl; // its number is a value of sycl::backend, and must never change
    interop_info interop;     // all zeros where OpenMP defines none
    const char *thread_names; // patterns for the threads that the driver starts and renames

    // The back end's only device is the host, whose memory and atomics kernels share. It always
    // exists, and is the default when there is no GPU.
    bool is_host;
} back_end_info;

#define TARGET(id, ...) extern const target_info id##_target_info;
#define BACK_END(id, ...) extern const back_end_info id##_back_end_info;
#include "format/targets.def"

// These list the rows of the table in order, and end with NULL.
extern const target_info *const target_infos[];
extern const back_end_info *const back_end_infos[];

// Returns whether the name matches one of the patterns, which may be NULL.
bool matches_patterns(const char *name, const char *patterns);

// These take a name such as "sm_90", and return NULL if Ferry does not compile for it.
const target_info *target_named(const char *name);
const processor_info *processor_named(const char *name);

// Returns 0 if the device cannot run code that was compiled for `compiled_for`, and otherwise a
// number that is higher for a closer match.
unsigned target_closeness(const char *compiled_for, const char *device);

// Looks for a file in the vendor's SDK. If none has it, `path` is the first place that was tried.
bool find_in_toolkit(const target_info *target, const char *file, char path[PATH_MAX]);

#endif
