// PoCL 7.1 gives each work-item its own copy of a private variable only if instructions on both
// sides of a barrier name the variable itself. Optimized code often keeps a pointer into it
// instead, and the work-items would then share one copy. So this edits the SPIR-V: each function
// reads its variables when it starts and when it returns.
#include "runtime/devices/opencl/opencl.h"

#include <string.h>

// These values are from sections 2.3 and 3 of the SPIR-V specification.
enum { BOUND_WORD = 3, HEADER_WORDS = 5, FUNCTION_STORAGE = 7, VOLATILE = 1 };
enum {
    OP_TYPE_INT = 21,
    OP_TYPE_POINTER = 32,
    OP_FUNCTION = 54,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_BITCAST = 124,
    OP_RETURN = 253,
    OP_RETURN_VALUE = 254,
};

typedef struct module_editor {
    buffer *output, variables;     // the ids of those of the current function
    uint32_t bound;                // the next free id
    uint32_t width, type, pointer; // of the narrowest integer
} module_editor;

static void add_instruction(buffer *output, uint32_t opcode, const uint32_t *operands,
                            uint32_t count) {
    buffer_append(output, &(uint32_t){(count + 1) << 16 | opcode}, sizeof opcode);
    buffer_append(output, operands, count * sizeof *operands);
}

static void read_variables(module_editor *own) {
    const uint32_t *variables = (const void *)own->variables.data;
    for (size_t i = 0; i < own->variables.size / sizeof *variables; i++) {
        uint32_t address = own->bound++, value = own->bound++;
        add_instruction(own->output, OP_BITCAST, (uint32_t[]){own->pointer, address, variables[i]},
                        3);
        add_instruction(own->output, OP_LOAD, (uint32_t[]){own->type, value, address, VOLATILE}, 4);
    }
}

// A function's variables come before its other instructions, and all types before the functions.
static void prepare_for(module_editor *own, const uint32_t *words, uint32_t previous) {
    uint32_t opcode = *words & UINT16_MAX;
    if (opcode == OP_TYPE_INT && words[2] < own->width) {
        own->type = words[1];
        own->width = words[2];
    } else if (opcode == OP_FUNCTION) {
        if (!own->pointer && own->type) {
            own->pointer = own->bound++;
            add_instruction(own->output, OP_TYPE_POINTER,
                            (uint32_t[]){own->pointer, FUNCTION_STORAGE, own->type}, 3);
        }
        own->variables.size = 0;
    } else if (opcode == OP_VARIABLE) {
        if (words[3] == FUNCTION_STORAGE && own->pointer)
            buffer_append(&own->variables, &words[2], sizeof *words);
    } else if (previous == OP_VARIABLE || opcode == OP_RETURN || opcode == OP_RETURN_VALUE) {
        read_variables(own);
    }
}

bool pocl_keep_variables_private(span code, buffer *output) {
    buffer aligned = {0};
    buffer_append(&aligned, code.data, code.size);
    if (aligned.failed)
        return false;
    const uint32_t *words = (const void *)aligned.data,
                   *end = (const void *)(aligned.data + code.size);
    module_editor own = {output, .bound = words[BOUND_WORD], .width = UINT32_MAX};
    buffer_append(output, words, HEADER_WORDS * sizeof *words);
    uint32_t previous = 0;
    for (words += HEADER_WORDS; words < end; words += *words >> 16) {
        prepare_for(&own, words, previous);
        buffer_append(output, words, (*words >> 16) * sizeof *words);
        previous = *words & UINT16_MAX;
    }
    bool is_whole = !output->failed && !own.variables.failed;
    if (is_whole)
        memcpy(output->data + BOUND_WORD * sizeof own.bound, &own.bound, sizeof own.bound);
    buffer_free(&own.variables);
    buffer_free(&aligned);
    return is_whole;
}
