// Declares the steps from flang's IR to the form that OpenMP's front end takes from clang.
#ifndef FERRY_FRONTEND_FORTRAN_FORTRAN_H
#define FERRY_FRONTEND_FORTRAN_FORTRAN_H

#include "compiler/ir/reach.h"
#include "frontend/openmp/openmp.h"

#define FIXED_FORM_SUFFIXES ".f .for .ftn .f77 .fpp .F .FOR .FTN .F77 .FPP"

enum { LAUNCH_ARGUMENTS = 5 }; // an operand of __tgt_target_kernel()

// Flang maps a descriptor as a parent, two parts around its address, the address, and the array.
enum { FIRST_PART = 1, SECOND_PART, ADDRESS_PART, ARRAY_PART, DESCRIPTOR_ITEMS };

// passes.c

pass_bitcode run_flang_passes(source *file);

// device_code.c

// Returns the device pass's bitcode with markers for its constructs, and adapts the launches.
span adapt_flang_device_code(host_module *host, span bitcode);

// host_code.c

// Returns whether each item of the launch has no mapper. If so, the launch gets no list of them.
bool drop_null_mappers(ir *host, LLVMValueRef launch);
void keep_output_in_order(ir *host, LLVMValueRef launch);
void adapt_flang_host_code(ir *host);

// names.c

void name_map_items(ir *host);
void locate_launch(ir *host, LLVMValueRef launch, LLVMValueRef kernel);
unsigned long line_of_region(LLVMValueRef kernel);

// reductions.c

// This needs the functions that flang has outlined, and the names of their blocks.
void state_reductions(ir *code);

// loops.c

#define LOOP_NOTE GENERATED_PREFIX "loop_note"
enum { NOTE_ITERATION, NOTE_COUNTER, NOTE_LAST, NOTE_COUNT, NOTE_IS_UNORDERED };

// The first leaves a note in each loop, which the second reads once the loop's body is inlined.
void expand_loops(ir *code);
void state_nests(ir *code);

// collapse.c

// This takes the parallel region of a `do concurrent` that still has its note, and marks its
// indices.
void collapse_indices(ir *code, LLVMValueRef region);

// parallel.c

void state_parallel_regions(ir *code);
void drop_unread_team_stores(ir *code);

// library_calls.c

void adapt_library_calls(ir *code);

// arguments.c

// `items` are those of the kernel's launch. The kernel is replaced.
void pass_arguments_by_value(ir *code, LLVMValueRef kernel, ir *host, const map_items *items);

// scalars.c. A kernel stores each parameter that is a value in a variable, its slot.

LLVMValueRef slot_of(LLVMValueRef parameter);

// Returns the host's load of a variable that it passes by value, or NULL.
LLVMValueRef load_of_item(const ir *host, const map_items *items, unsigned index);
bool is_truncated(const ir *host, const map_items *items, unsigned index);
void pass_by_reference(LLVMValueRef parameter, ir *host, const map_items *items, unsigned index,
                       uint64_t type);

// For an optional argument, flang loads the value even if it is absent.
void skip_absent_value(const ir *host, const map_items *items, unsigned index);

// This needs the kernel's variables in memory.
void pass_whole_scalars(LLVMValueRef kernel, ir *host, const map_items *items);

// tasks.c

// This comes before any inlining.
void adapt_tasks(ir *code);

// These two need the variables in registers. The first returns the value that a task's routine gets
// through this use, or NULL. The second returns the routine's value of the address, and passes it
// in if flang has not.
LLVMValueRef task_value_of_use(const ir *code, LLVMUseRef use);
LLVMValueRef share_with_task(const ir *code, LLVMValueRef allocation, LLVMValueRef address);

// common_blocks.c

// The slots must be kept from before any promotion until the addresses have been fixed, which needs
// the parallel regions as markers. The last function returns whether any slot was kept.
void keep_common_scalars(ir *code, LLVMValueRef kernel, ir *host, const map_items *items);
void fix_common_addresses(ir *code, LLVMValueRef kernel, ir *host, const map_items *items);
bool release_common_scalars(ir *code);

// components.c

// The hints must be there from before any inlining until the components have been described.
void add_type_hints(ir *code);
void drop_type_hints(ir *code);
void describe_components(ir *code, LLVMValueRef kernel, ir *host, const map_items *items);

// strings.c

// This tells from the host's bitcode whether the HLFIR is worth asking for.
bool may_privatize_strings(span bitcode);

// Adds notes for rewrite_fortran_directives(). The HLFIR must have its locations in line.
void note_private_strings(const char *hlfir, buffer *notes);

// concurrent.c

unsigned long line_of_item(const map_items *items, unsigned index);
bool is_concurrent(LLVMValueRef kernel, const map_items *items);

// `inlined` is the result of copy_with_procedures_inlined().
void fix_concurrent_variables(ir *code, LLVMValueRef kernel, LLVMModuleRef inlined, ir *host,
                              const map_items *items);
void allow_use_in_place(ir *host, const map_items *items);

// sharing.c

typedef enum sharing {
    SHARING_SAFE,             // the loop does not read what several iterations assign
    SHARING_REDUCED,          // `reduce` names it
    SHARING_SCRATCH,          // iterations assign the same elements, and then read them
    SHARING_INDIRECT_SCRATCH, // the same, behind a descriptor
    SHARING_CARRIED,          // they read those elements first
} sharing;

// This metadata is on a value for each index that differs between threads.
#define INDEX_MARK GENERATED_PREFIX "index"

bool depends_on(const ir *code, LLVMValueRef value, LLVMValueRef index);

// The parallel region must have its procedures inlined.
sharing sharing_of(ir *code, LLVMValueRef region, LLVMValueRef variable);

// privatize.c. `shared` is a variable's address in a parallel region, and `inlined` is the same in
// a copy whose procedures are inlined. A result of false means that one thread must run the loop.

typedef struct usage {
    bool is_assigned, is_reduced;
    bool is_optional; // `present` tests its address
} usage;

usage usage_of(LLVMValueRef variable);
bool privatize_scalar(ir *code, LLVMValueRef shared, LLVMValueRef inlined, uint64_t bytes);
bool privatize_array(const ir *code, LLVMValueRef shared, LLVMValueRef inlined, uint64_t bytes);

// host_loops.c

#define HOST_LOOPS_FLAG "-fdo-concurrent-to-openmp=host"
#define HOST_FORK "__kmpc_fork_call"

void fork_one_thread(const ir *host, LLVMValueRef fork);
void fix_host_loops(ir *host);

// other_files.c

void publish_read_arguments(ir *host);

// `inlined` is the fork's region with its procedures inlined, and `private` has the addresses in it
// of the variables that each thread has a copy of.
void guard_calls_of_other_files(ir *host, LLVMValueRef fork, LLVMValueRef inlined,
                                const map *private);

// scratch_arrays.c

// This inlines the chosen procedures, or all if that is NULL.
LLVMModuleRef copy_with_procedures_inlined(const ir *code, const reach *chosen);
bool calls_other_file(LLVMValueRef region);
void examine_when_linked(ir *code, LLVMValueRef variable, const char *message);
void refuse_linked_scratch_arrays(ir *code);

// editing.c

bool is_in_block_named(LLVMValueRef instruction, const char *prefix);
LLVMValueRef user_with_opcode(LLVMValueRef value, LLVMOpcode opcode); // or NULL

// Returns the store to this byte offset in a variable, or NULL.
LLVMValueRef store_to(const ir *code, LLVMValueRef variable, uint64_t offset);

// Returns what the host stores for an item in the array at this offset in kernel_arguments, or NULL
// if the launch is in a task.
LLVMValueRef address_of_item(const ir *host, const map_items *items, size_t array, unsigned index);

// Returns what the host passes to its own copy of the region for a kernel's parameter, or NULL.
LLVMValueRef host_argument(LLVMValueRef kernel, unsigned parameter, const ir *host);

// Like ir_before(), but it gives the function's own line if the instruction has none.
void place_before(const ir *code, LLVMValueRef instruction);

// Calls a function that the device library defines, or the compiler replaces.
LLVMValueRef call_convergent(const ir *code, const char *name, LLVMTypeRef result,
                             LLVMValueRef *arguments, unsigned count);
LLVMValueRef call_variadic(ir *code, const char *name, LLVMTypeRef result, const list *arguments,
                           unsigned fixed);

// Moves the body and the name to a function with these parameter types, and places the builder at
// its start. The caller replaces the old parameters, and deletes the old function.
LLVMValueRef move_body(ir *code, LLVMValueRef old, const list *types);

// Returns the parameter that a call or a parallel region gets through this use, or NULL.
LLVMValueRef parameter_of_use(LLVMUseRef use);

#endif
