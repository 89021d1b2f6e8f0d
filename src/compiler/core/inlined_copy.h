// A copy of the module in SSA form, with as much inlined as LLVM sees fit. An early pass analyzes
// that, since the module itself must stay as the front end left it.
#ifndef FERRY_COMPILER_CORE_INLINED_COPY_H
#define FERRY_COMPILER_CORE_INLINED_COPY_H

#include "compiler/core/pass.h"

typedef struct inlined_copy {
    ir code;           // has the context and the builder of the original
    LLVMValueRef root; // the entry, or the kernel if there is none yet
} inlined_copy;

inlined_copy inlined_copy_of(const compilation *compile);

// This leaves the inlining to its caller.
inlined_copy plain_copy_of(const compilation *compile);
void inlined_copy_free(inlined_copy *copy);

#endif
