// The outside programs that finish some targets' code.
#ifndef FERRY_COMPILER_TARGETS_TOOLS_H
#define FERRY_COMPILER_TARGETS_TOOLS_H

#include "compiler/compilation.h"

// Gives a program `input` and appends what it writes. `arguments` ends with NULL. If it fails or
// crashes, so does this process, with its words and the kernel's name.
void run_tool(const compilation *job, const char *const *arguments, span input, buffer *output);

// Makes a shared object of a relocatable one.
void link_shared_object(const compilation *job, const char *linker, span object, buffer *output);

#endif
