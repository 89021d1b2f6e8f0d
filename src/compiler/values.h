// The arguments that a kernel reads, and the values that people give them with `--known`.
#ifndef FERRY_COMPILER_VALUES_H
#define FERRY_COMPILER_VALUES_H

#include "compiler/compiler.h"

typedef enum argument_kind { ARGUMENT_INTEGER, ARGUMENT_FLOAT, ARGUMENT_POINTER } argument_kind;

// A number or a pointer that the kernel reads from its arguments.
typedef struct kernel_argument {
    const char *name;
    const char *place; // its parameter and offset, as in "closure+16", which also names it
    argument_kind kind;
    uint64_t offset, bytes; // in the argument buffer
    uint64_t value_bytes;   // fewer, if OpenMP has widened it
    bool may_be_real;       // its type in the source is unknown, and it has the size of a double
} kernel_argument;

// Lists the arguments in the order of their offsets. The arena owns the items.
list compile_arguments(const request *wanted, arena *memory);

// Adds a fact to the request for each NAME=VALUE text that names an argument or the range, and
// marks that text as used. A bad value ends the process.
void apply_values(const list *texts, const list *arguments, arena *memory, request *wanted,
                  bool *is_used);

const char *type_of_argument(const kernel_argument *argument);

// Parses one to three comma-separated positive numbers. Those that are missing become 1.
bool parse_sizes(const char *text, uint64_t sizes[3]);

#endif
