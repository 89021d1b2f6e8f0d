// The helpers that several targets share.
#ifndef FERRY_COMPILER_TARGETS_COMMON_COMMON_H
#define FERRY_COMPILER_TARGETS_COMMON_COMMON_H

#include "compiler/core/machine.h"
#include "compiler/core/pass.h"

// entry.c

// Declares the entry, whose first parameter points to the read-only argument buffer.
void add_entry(compilation *compile, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count);

// Says what a pointer among the entry's parameters points to, with `byval` or `byref`.
void describe_parameter(const compilation *compile, unsigned parameter, const char *attribute,
                        LLVMTypeRef type, unsigned alignment);

// Implements declare_entry() with an ordinary function, which wrap_entry() later wraps in a kernel.
void declare_inner_entry(compilation *compile);

// Adds that kernel and inlines the entry. `attribute` says how the argument buffer is passed.
void wrap_entry(compilation *compile, LLVMTypeRef *parameters, unsigned count,
                const char *attribute);

// Lets the loader of a shared object find the entry and the table of variables.
void export_entry(const compilation *compile);

// Implements place_local_variables() by adding up their sizes. The code generator places them.
void count_local_variables(compilation *compile, const list *variables);

// The number of threads in each group, or 0 if the launch decides that.
static inline uint32_t fixed_group_size(const compilation *compile) {
    const uint32_t *size = compile->result.traits.group.size;
    return size[0] * size[1] * size[2];
}

// polls.c

// Whether the kernel could wait for the host or for another kernel.
bool may_poll_memory(const compilation *compile);

// tools.c: the outside programs that finish some targets' code

enum { TOOL_NOT_STARTED = -2 };

// Gives a program `input`, appends what it writes, and returns its status as waitpid() does, or
// TOOL_NOT_STARTED with errno set. `arguments` ends with NULL.
int try_tool(const char *const *arguments, span input, buffer *output, buffer *remarks);

// If the program fails or crashes, this process ends with its messages and the kernel's name.
void run_tool(const compilation *compile, const char *const *arguments, span input, buffer *output);

// For each marker, appends `prefix` and the text from its first occurrence to the end of that line.
void copy_lines_with(const char *from, const char *const *markers, const char *prefix, buffer *to);

void link_shared_object(const compilation *compile, const char *linker, span object,
                        buffer *output);

#endif
