// Finds the programs of LLVM that Ferry runs: beside Ferry, on the PATH, or in /usr/bin.
#ifndef FERRY_SUPPORT_LLVM_TOOLS_H
#define FERRY_SUPPORT_LLVM_TOOLS_H

#include "support/tool.h"

// Returns the path of a program such as "ld.lld", or NULL. It prefers one whose name ends with the
// version of Ferry's LLVM, and otherwise takes any.
const char *find_llvm_tool(arena *memory, const char *name);

// Returns the path of "clang" or "flang", unless the setting names another. Ends the process if
// there is none of the version whose IR Ferry reads.
const char *require_llvm_compiler(const char *name, const char *setting_name);

#endif
