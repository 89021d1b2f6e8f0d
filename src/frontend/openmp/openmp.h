// Declares the OpenMP front end's steps on the IR of the host pass and of the device pass.
#ifndef FERRY_FRONTEND_OPENMP_OPENMP_H
#define FERRY_FRONTEND_OPENMP_OPENMP_H

#include "compiler/ir/build.h"
#include "format/openmp_markers.h"
#include "frontend/common/language.h"
#include "frontend/openmp/rewrites/hints.h"

#define REGION_PREFIX "__omp_offloading_"
#define INFO_METADATA "omp_offload.info"

// The device pass calls this to allocate a globalized variable: one that other threads might see.
#define ALLOC_SHARED "__kmpc_alloc_shared"

// This allocates a task, and has these operands.
#define ALLOC_TASK "__kmpc_omp_task_alloc"
enum { TASK_FLAGS = 2, TASK_BYTES, TASK_SHARED_BYTES, TASK_ROUTINE };

extern const language openmp_language;

pass_bitcode run_openmp_passes(source *file);

typedef struct openmp_facts {
    bool has_entries; // a target region or a `declare target` variable
    bool needs_types; // of closures, for describe_closures()
} openmp_facts;

// Analyzes the output of the host pass, and adds to the hints.
openmp_facts analyze_host_ir(span bitcode, rewrite_hints *hints);

// Embeds the output of the device pass in the host's module, as a unit.
void embed_target_regions(host_module *host, span device_bitcode);

// Delays the host's wait for each target region, so that consecutive regions are queued together.
void sink_host_sync(ir *code);

// names.c

// Returns what follows REGION_PREFIX and the source file's device and inode numbers.
const char *after_file_numbers(const char *prefix);

// Clang names regions by their file's device and inode, which would make two builds differ.
void drop_file_numbers(ir *code);

// Each pass numbers unnamed types in its own order: $_0, $_1. So regions whose names differ only
// there cannot be matched.
bool has_ambiguous_name(const ir *host, const char *name);

// Returns the global that the host passes to launch the region, or NULL.
LLVMValueRef region_id(ir *host, const char *region);
const char *name_on_device(ir *host, const char *region);

// Returns a module with only the host's offloading metadata, which the device pass reads.
span list_regions(arena *memory, span bitcode);

// addresses.c

bool is_member_address(LLVMValueRef value);

// Tests whether two pointers are the same value, or were computed in the same way.
bool is_same_address(LLVMValueRef one, LLVMValueRef other);

// Sets `bytes` to the pointer's offset from `base`. Returns false if that is not a constant.
bool constant_offset(const ir *code, LLVMValueRef pointer, LLVMValueRef base, int64_t *bytes);

// closures.c

// `reached` has the instructions that the region can reach, here and below.
bool needs_closure_types(ir *code, LLVMValueRef region, const list *reached);

// Returns new host bitcode. `with_types` is the same source, compiled with full debug information.
span describe_closures(arena *memory, span bitcode, span with_types);

// constants.c

void define_constant_instances(ir *code, const ir *host);

// device_code.c

// This needs the names that clang gave to values.
void adapt_device_code(ir *code, bool shares_memory);

// markers.c

// This works on neutral IR, and leaves existing markers as they are.
void translate_runtime_calls(ir *code);

// A translation describes what one of clang's runtime calls is to become.
typedef struct translation {
    LLVMValueRef call;
    const char *marker; // or NULL for none
    list operands;
    unsigned fixed_operands; // if the marker is variadic
    LLVMValueRef result;     // in place of the call's, if the marker gives none
} translation;

// These are `adapt` functions for the table in markers.c. The builder is placed before the call.
void adapt_static_loop(ir *code, translation *to);
void adapt_dynamic_loop(ir *code, translation *to);
void adapt_shuffle(ir *code, translation *to);
void allocate_task(ir *code, translation *to);
void adapt_task(ir *code, translation *to);
void adapt_taskloop(ir *code, translation *to);

// loops.c

// Returns the store of `variable = variable + x`, or NULL.
LLVMValueRef find_increment(LLVMValueRef variable);

// Returns the loop counter, which is the variable that each chunk sets to the lower bound.
LLVMValueRef find_counter(LLVMValueRef lower);

// nests.c

// This must see clang's runtime calls, before they are translated.
void mark_nests(ir *code);

// dependent_loops.c

void fix_dependent_loops(const ir *code);

// captures.c

// Returns a kernel with the same parameters as the host's copy of the region.
LLVMValueRef take_host_captures(ir *code, LLVMValueRef kernel, LLVMValueRef on_host,
                                const char *name);

// items.c

void fix_map_items(ir *code);

// These constant arrays describe the map items of a construct. Either may be NULL.
typedef struct map_items {
    LLVMValueRef types, names;
    unsigned count;
    LLVMValueRef launch; // the host's call
} map_items;

map_items items_of_region(ir *code, const char *region);
const char *item_name(const map_items *items, unsigned index);

// Returns MAP_PARAMETER for an index past the last item.
uint64_t item_type(LLVMValueRef types, unsigned index);

// Returns 0 unless the size is a constant.
uint64_t item_size(LLVMValueRef types, unsigned index);
void set_item(ir *code, LLVMValueRef array, unsigned index, LLVMValueRef value);
void add_item_flag(ir *code, LLVMValueRef types, unsigned index, uint64_t flag);

// objects.c

void list_objects(ir *code, LLVMValueRef region, const list *reached, unsigned line,
                  rewrite_hints *hints);

// globalization.c

unsigned shared_alignment(LLVMValueRef shared);
void set_shared_alignment(const ir *code, LLVMValueRef shared, unsigned alignment);

// This needs the names that clang gave to values, in both modules.
void fix_globalization(ir *device, const ir *host);

// reductions.c

// This works on host and device IR. A failure becomes a hint, or is fatal if `hints` is NULL.
void join_reduction_parts(ir *code, rewrite_hints *hints);

#endif
