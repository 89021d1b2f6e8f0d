// An image is one kernel compiled for one target. `ferry compile` returns it and the cache keeps
// it.
#ifndef FERRY_FORMAT_IMAGE_H
#define FERRY_FORMAT_IMAGE_H

#include "format/launch.h"
#include "format/names.h"
#include "format/request.h"

typedef struct image_traits {
    group_bounds group; // for OpenMP, this may differ from the request's
    bool cooperative;   // uses barriers, local memory or group functions, so needs whole groups
    bool on_fibers;     // its entry is a fiber_entry
    bool notices_lanes; // on the CPU: its width is that of its sub-groups, whatever is requested
    bool is_openmp;
    execution_mode mode;
    bool has_one_iteration; // OpenMP: it needs one thread for each loop iteration
    bool may_miscount;      // OpenMP: its loop bound is in memory, and may differ from the host's
    bool takes_small_teams; // OpenMP: given enough teams, each may be a single sub-group
    bool is_paired;         // each hardware group holds two groups, along dimension 1
    bool has_dynamic_stack; // it recurses, or has arrays of variable length
    bool may_poll;          // NVIDIA: it may run until the host or another kernel has acted
    bool has_lines;         // it has source line numbers, for debuggers and profilers
    bool spills_heavily;    // NVIDIA: its machine code keeps most of its values in memory
    bool is_processor_specific;      // later generations of its target cannot run it
    bool lacks_fma, has_vendor_math; // variants that differ in these round differently
    bool takes_local_memory;         // SPIR-V: dynamic local memory is a kernel parameter
    uint32_t lanes;                  // the sub-group size
    uint32_t services;               // the SERVICE_ bits that its C library needs
    uint64_t local_bytes;            // the size of each group's local variables
    uint64_t item_bytes;        // CPU: what a group keeps across barriers; SPIR-V: one item's stack
    uint64_t reduction_bytes;   // OpenMP: the scratch memory that each group needs
    uint64_t result_parameters; // OpenMP: a bit for each parameter that is a reduction's result
    uint64_t atomic_words;      // AMD: a bit for each argument word that atomics seem to use
    uint32_t width;             // the vectorization factor, or 0
    uint32_t items_per_thread;  // the coarsening factor; `group` counts hardware threads
    uint32_t rows_per_thread;   // the coarsening factor along dimension 1, or 0
    uint32_t items_per_fiber;   // on the CPU: if not 0, its loops or vectors may yield as they poll
    uint32_t relative_cost;     // the cost model's percentage of a plain work-item's time, or 0
    uint32_t best_dimension;    // if not 0, a variant with this `fastest_dimension` would be faster

    // On a GPU, without facts: if the first is true, it reaches memory that outlives the launch
    // only through the argument words that have a bit in one of the others.
    bool has_known_accesses;
    uint64_t read_words, written_words;

    // These are set only if the request has facts.
    uint32_t narrowest_access; // in bytes
    uint64_t pointer_words;    // a bit for each argument word that is a pointer
    bool may_regroup;          // its work-items cannot tell which of them run as one group
} image_traits;

// All but the group's size, in the order in which an image holds them.
// clang-format off
#define SCALAR_TRAITS(X)                                                                           \
    X(group.limit) X(cooperative) X(on_fibers) X(is_openmp) X(mode) X(has_one_iteration)           \
    X(may_miscount) X(takes_small_teams) X(is_paired) X(has_dynamic_stack) X(has_lines)            \
    X(lacks_fma) X(has_vendor_math) X(takes_local_memory) X(lanes) X(services) X(local_bytes)      \
    X(item_bytes) X(reduction_bytes) X(result_parameters) X(atomic_words) X(width)                 \
    X(items_per_thread) X(narrowest_access) X(pointer_words) X(best_dimension) X(relative_cost)    \
    X(notices_lanes) X(items_per_fiber) X(may_regroup) X(rows_per_thread) X(may_poll)              \
    X(has_known_accesses) X(read_words) X(written_words) X(is_processor_specific) X(spills_heavily)
// clang-format on

// A kernel may take an array of these as a second parameter. For each of its `atomic_words`, the
// array gives the device allocation that the word points into, or else zeros.
typedef struct known_allocation {
    uint64_t start, bytes;
} known_allocation;

enum { MAX_KNOWN_ALLOCATIONS = 4 };

// The loader places these variables of a SPIR-V image in device memory. VARIABLE_TABLE comes first.
typedef struct image_data {
    uint64_t bytes, alignment;
    span start;    // the rest is zeros
    span pointers; // 8-byte offsets of the pointers that the loader must relocate
} image_data;

typedef struct image {
    const char *entry; // the symbol to launch
    image_traits traits;
    const char **variables;
    size_t variable_count;
    span code;
    image_data data;
    fact *facts; // those of the request's facts that the code relies on
    size_t fact_count;
    const char *remark; // why vectorization failed, or ""

    // Machine code for `code`, if any: from the vendor's assembler, or from the driver in an
    // earlier run.
    span machine_code;
} image;

void image_write(const image *compiled, buffer *bytes);

// The image points into `bytes`. Returns NULL or an error message; call image_free() either way.
const char *image_read(span bytes, image *compiled);
void image_free(image *compiled);

#endif
