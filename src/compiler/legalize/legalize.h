// Legalization rewrites the operations that a code generator lacks or miscompiles. Each target
// calls the steps that it needs, and each step works on the whole module.
#ifndef FERRY_COMPILER_LEGALIZE_LEGALIZE_H
#define FERRY_COMPILER_LEGALIZE_LEGALIZE_H

#include "compiler/core/pass.h"

// The code generators for GPUs all use these numbers.
enum { GLOBAL_ADDRESS_SPACE = 1, PRIVATE_ADDRESS_SPACE = 5 };

// subset.c

// A GPU's threads are its SIMD lanes, so vectorizing a loop within one thread only costs registers.
void disable_loop_vectorizer(void);

// Runs before the optimizer, for the targets that will call legalize_to_subset().
void prepare_for_subset(compilation *compile);

// Runs the steps below that a simple code generator needs, on an optimized module that is still
// neutral. Intrinsics that start with `vendor_prefix`, which may be NULL, are left alone.
void legalize_to_subset(compilation *compile, const char *vendor_prefix);

// Removes names, metadata and attributes, except `convergent` and the function attribute `kept`.
void drop_hints(compilation *compile, const char *kept);

// calls.c

// Turns each `byval` parameter into a plain pointer, from which the callee makes its own copy.
void lower_byval(compilation *compile);

// Inlines the functions that can trap, or that take or return anything but scalars. A trap then
// becomes a return from the entry.
void legalize_calls(compilation *compile);

// Inlines these functions, unless they are only declared, and all that call them. Frees the list.
void inline_into_entry(compilation *compile, worklist functions);

// aborts.c: once a work-item has aborted, those that wait for another end too. A target without
// traps calls this before the optimizer.
typedef struct abort_options {
    const char *barrier; // the barrier intrinsic, if ended work-items do not block it; or NULL
    bool only_returns;   // do not trap after a poll, since that would end other lanes too
} abort_options;
void insert_abort_polls(compilation *compile, abort_options options);

// addresses.c

// Builds a `getelementptr`'s offset at the builder's position. It is a constant if the indices are.
LLVMValueRef offset_in_bytes(const ir *code, LLVMValueRef address);

// Rewrites addresses and allocas in bytes, which makes them independent of the data layout.
void lower_to_byte_offsets(compilation *compile);

// Uses keep a flat pointer, through a cast. For the first, the data layout must have "-A5".
void move_allocas_to_private_space(compilation *compile);
void move_globals_to_global_space(compilation *compile);

// Marks the entry's pointer arguments as global memory, and propagates that to their uses.
void infer_address_spaces(compilation *compile);

// aggregates.c
void split_aggregates(compilation *compile);

// vectors.c
void scalarize_vectors(compilation *compile);

// intrinsics.c: leaves only the intrinsics that every code generator has, and the vendor's own.
void expand_intrinsics(compilation *compile, const char *vendor_prefix);

// Expands only `llvm.ptrmask`, with which LLVM 22.1's address space inference can make invalid IR.
void expand_pointer_masks(compilation *compile);

// copies.c: expands memcpy(), memmove() and memset(), except for constant sizes below the limit.
void expand_memory_intrinsics(compilation *compile, uint64_t fewest_bytes);

// integers.c: leaves only integers of 1, 8, 16, 32 and 64 bits. Call it after expand_intrinsics().
void legalize_integers(compilation *compile);

// atomics.c: leaves only OpenCL's atomics on 32-bit and 64-bit integers.
void expand_atomics(compilation *compile);

// Like a bitcast, but either type may be a pointer.
LLVMValueRef reinterpret(const ir *code, LLVMValueRef value, LLVMTypeRef type);

// Turns an atomic subtraction into an addition, at the builder's position.
void negate_subtraction(const ir *code, LLVMValueRef atomic);

// Skips an instruction if the condition is true, and uses `other` as its result. `other` is
// inserted if it is in no block yet.
void branch_around(const ir *code, LLVMValueRef original, LLVMValueRef condition,
                   LLVMValueRef other);

// Returns a copy of the atomic, which runs in its place where the condition holds.
LLVMValueRef add_atomic_path(const ir *code, LLVMValueRef atomic, LLVMValueRef condition);

// Builds a test that an atomic float addition is exact even if the hardware flushes subnormals.
LLVMValueRef is_safe_addend(const ir *code, LLVMValueRef addend);

// Expands an atomic to a compare-and-swap loop. A relaxed one that would change nothing only loads.
void expand_rare_atomic(const compilation *compile, LLVMValueRef atomic);

// Builds the value that the atomic would store over `old`.
LLVMValueRef atomic_update(const compilation *compile, LLVMValueRef atomic, LLVMValueRef old);

// Returns any atomic's ordering. For a compare-and-swap, that covers both success and failure.
LLVMAtomicOrdering atomic_order(LLVMValueRef atomic);

#endif
