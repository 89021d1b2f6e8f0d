// The outside programs that finish some targets' code.
#ifndef FERRY_COMPILER_TARGETS_TOOLS_H
#define FERRY_COMPILER_TARGETS_TOOLS_H

#include "compiler/compilation.h"

// Gives a program `input` and appends what it writes. `arguments` ends with NULL. If it fails or
// crashes, so does this process, with its words and the kernel's name. Otherwise those go to
// `remarks`, unless that is NULL.
void run_tool(const compilation *job, const char *const *arguments, span input, buffer *output,
              buffer *remarks);

// Appends, after the prefix, the rest of the first line that holds each of the markers.
void copy_lines_with(const char *from, const char *const *markers, const char *prefix, buffer *to);

// Makes a shared object of a relocatable one.
void link_shared_object(const compilation *job, const char *linker, span object, buffer *output);

#endif
