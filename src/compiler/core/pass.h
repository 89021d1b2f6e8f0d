// The helpers that every pass uses. compiler/pipeline.def lists the passes.
#ifndef FERRY_COMPILER_CORE_PASS_H
#define FERRY_COMPILER_CORE_PASS_H

#include "compiler/core/compilation.h"
#include "compiler/ir/build.h"
#include "compiler/ir/reach.h"

// Begins the body of a pass, whose parameter is `compile`. Only the pass runner declares passes.
#define DEFINE_PASS(name)            \
    void name(compilation *compile); \
    void name(compilation *compile)

// Two LLVM pipelines. The first is O3 without vectorizing and unrolling. The second inlines just
// enough for the loads of the arguments to end up in the entry.
#define SIMPLIFY_FULLY "thinlto-pre-link<O3>"
#define INLINE_INTO_ENTRY "cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>))"

// This pipeline scalarizes classes such as small vectors, and leaves the arithmetic unchanged.
#define INLINE_AND_UNROLL                                                                  \
    "cgscc(inline,function(sroa,early-cse,simplifycfg,loop(loop-rotate,loop-unroll-full)," \
    "simplifycfg,sroa,early-cse))"

// Upgrades IR that is wholly or partly in an older unit format. Only the front ends know those
// formats, and the compiler may not depend on them, so main() sets this pointer.
extern void (*upgrade_old_ir)(ir *code);

// Reports the errors of a language that show only once a kernel is linked. main() sets this too.
extern void (*check_linked_ir)(ir *code);

// Folds constants and removes dead code, but inlines nothing.
void simplify_module(compilation *compile);

// Internalizes all that the image does not export, and removes what nothing uses.
void prune_module(compilation *compile, bool keep_variables);

// Gives a value to a constant that the device library declares.
void define_constant(compilation *compile, const char *name, LLVMValueRef value);

// A device variable exists once on each device, and so lives outside every kernel's image.
bool is_device_variable(LLVMValueRef global);

// Stores an error message while call chains and lines are still known. A later pass reports it
// unless its cause has been optimized away. Only the first message for each cause is used.
void defer_error(compilation *compile, const char *cause, const char *message);
const char *deferred_error(const compilation *compile, const char *cause);

#endif
