// A request holds everything that decides one image. libferry hashes it for the cache's key, and
// sends it to `ferry compile` in a batch.
#ifndef FERRY_FORMAT_REQUEST_H
#define FERRY_FORMAT_REQUEST_H

#include "format/container.h"
#include "format/hosts.h"

#include <ferry/runtime.h>

// This kernel number requests the state image, which holds all device variables. Its entry takes an
// array, stores the address of each variable there, and runs their constructors.
#define STATE_KERNEL UINT64_MAX
#define STATE_KERNEL_NAME "the initialization of device variables"

// A hash of Ferry's own sources and of the libraries built into it.
extern const char ferry_build_id[];

// The groups that an image is compiled for.
typedef struct group_bounds {
    uint32_t size[3]; // zeros if any size is allowed
    uint32_t limit;   // the most work-items in one group
} group_bounds;

// This says how much the host knows about an OpenMP kernel's `distribute` loop.
typedef enum loop_knowledge {
    LOOP_ANY,
    LOOP_SHORT,         // the launch header has its trip count
    LOOP_MAY_FILL_GRID, // in addition, there can be a thread for each iteration
} loop_knowledge;

// On a CPU, the larger a launch is, the less work each work-item needs for vector code to repay its
// compile. A medium one needs a loop.
typedef enum launch_size_class {
    LAUNCH_SMALL,
    LAUNCH_MEDIUM,
    LAUNCH_LARGE,
    LAUNCH_HUGE
} launch_size_class;

// More registers cost occupancy, and let a thread overlap more loads. The most are for a launch of
// few threads, whose loops are also unrolled further.
typedef enum register_budget { REGISTERS_USUAL, REGISTERS_MORE, REGISTERS_MOST } register_budget;

// An image may rely on these properties of a launch. Like a fact, this struct is compared and
// stored as bytes, so it must have no padding.
typedef struct known_values {
    group_bounds group;
    loop_knowledge loop;
    uint8_t has_whole_groups;  // the group size divides the range
    uint8_t fastest_dimension; // the launch has swapped it with dimension 0; see axis_of()
    uint8_t has_auto_size;     // the program left the group's size to Ferry
    uint8_t keeps_loops;       // one work-item must run each group of a hierarchical kernel
    uint64_t separate;         // a bit for each argument word that is a noalias pointer
    uint32_t width;      // the vectorization or coarsening factor, or 0 to let the compiler choose
    uint16_t size_class; // a launch_size_class
    uint8_t spends_registers; // a register_budget
    uint8_t is_draft;         // it is optimized less, so as to be ready sooner
    uint32_t regrouped[3];    // if not zeros, the threads of each of the hardware's groups
    uint32_t height;          // the coarsening factor along dimension 1, or 0
    uint64_t
        streamed_bytes; // if not 0, stores of elements of this size or more bypass a CPU's caches
} known_values;

// A fact gives the known bits of one 8-byte word of the argument buffer.
typedef struct fact {
    uint64_t word, mask, bits;
} fact;

typedef enum math_level { MATH_UNSET, MATH_DEFAULT, MATH_FAST, MATH_PORTABLE } math_level;

// The name is not case-sensitive.
bool math_level_named(const char *name, math_level *level);

typedef struct request {
    const char *target; // "sm_90", or "cpu" for this machine's processor
    uint64_t kernel;    // its number in the first module
    known_values known;
    fact *facts; // in the order of their words
    size_t fact_count;
    bool wants_only_facts;    // return only the useful facts, with the extent program as `code`
    uint32_t lanes;           // the sub-group size, for targets that let it be chosen
    uint32_t lane_choices;    // SPIR-V: a mask of the sub-group sizes, or 0 for the defaults
    uint32_t lacking;         // the ferry_feature bits that the device lacks
    uint32_t clock_kilohertz; // the rate of its constant-rate counter, or 0 for the default
    math_level math;          // overrides the level that the source files have asked for
    const char *vendor_math;  // the path of the vendor's library, or ""
    const char *assembler;    // the path of the vendor's tool that adds machine code, or NULL
    span *modules;
    size_t module_count;
    span bindings;    // empty unless a module is another program's; see symbols.h
    const char *name; // the kernel's name, for messages only
    host_kind host;   // the one that the modules were compiled for
} request;

// The caller frees the result of take_facts().
void put_facts(buffer *bytes, const fact *facts, size_t count);
fact *take_facts(reader *from, size_t *count);

// These serialize all but the name, the modules and their bindings.
// The caller frees the facts that are read.
void put_request_options(buffer *bytes, const request *wanted);
request take_request_options(reader *from);

// Hashes the kernel's number and the contents and bindings of its modules.
digest request_source(const request *wanted);

// Hashes the whole request and Ferry's build. Returns false if memory runs out.
bool request_digest(const request *wanted, digest *key);

#endif
