#include "format/unit.h"

#include "format/abi.h"

#include <stdlib.h>

static void write_part(const unit_part *part, buffer *bytes) {
    put_span(bytes, part->bitcode);
    put_number(bytes, part->has_state);
    put_number(bytes, part->calls_pointers);
    put_number(bytes, part->takes_addresses);
    put_number(bytes, part->symbol_count);
    for (size_t i = 0; i < part->symbol_count; i++) {
        put_string(bytes, part->symbols[i].name);
        put_number(bytes, part->symbols[i].role);
    }
}

void unit_write(const unit *code, buffer *bytes) {
    container_begin(bytes, &(container_kind){UNIT_MAGIC, UNIT_FORMAT});
    put_number(bytes, code->part_count);
    for (size_t i = 0; i < code->part_count; i++)
        write_part(&code->parts[i], bytes);
    put_number(bytes, code->kernel_count);
    for (size_t i = 0; i < code->kernel_count; i++) {
        put_string(bytes, code->kernels[i].name);
        put_number(bytes, code->kernels[i].part);
        put_number(bytes, code->kernels[i].argument_bytes);
    }
    put_number(bytes, code->variable_count);
    for (size_t i = 0; i < code->variable_count; i++) {
        put_string(bytes, code->variables[i].symbol);
        put_number(bytes, code->variables[i].kind);
    }
    put_number(bytes, code->wants_shared_memory);
    container_end(bytes);
}

static void read_part(reader *from, unit_part *part) {
    part->bitcode = take_span(from);
    part->has_state = take_number(from);
    part->calls_pointers = take_number(from);
    part->takes_addresses = take_number(from);
    part->symbols = take_array(from, sizeof *part->symbols, &part->symbol_count);
    for (size_t i = 0; i < part->symbol_count; i++) {
        part->symbols[i].name = take_string(from);
        uint64_t role = take_number(from);
        from->failed |= role > SYMBOL_STRONG;
        part->symbols[i].role = (symbol_role)smaller(role, SYMBOL_STRONG);
    }
}

const char *unit_read(span *bytes, unit *code) {
    *code = (unit){0};
    reader from;
    const char *problem = container_other_version;
    for (uint64_t format = UNIT_FORMAT; format > 0 && problem == container_other_version; format--)
        problem = container_open(bytes, &(container_kind){UNIT_MAGIC, format}, &from);
    if (problem)
        return problem;
    code->parts = take_array(&from, sizeof *code->parts, &code->part_count);
    for (size_t i = 0; i < code->part_count; i++)
        read_part(&from, &code->parts[i]);
    code->kernels = take_array(&from, sizeof *code->kernels, &code->kernel_count);
    for (size_t i = 0; i < code->kernel_count; i++) {
        unit_kernel *kernel = &code->kernels[i];
        kernel->name = take_string(&from);
        kernel->part = take_number(&from);
        kernel->argument_bytes = take_number(&from);
        from.failed |= kernel->part >= code->part_count;
        from.failed |= kernel->argument_bytes > MAX_ARGUMENT_BYTES;
    }
    code->variables = take_array(&from, sizeof *code->variables, &code->variable_count);
    for (size_t i = 0; i < code->variable_count; i++) {
        code->variables[i].symbol = take_string(&from);
        uint64_t relation = take_number(&from);
        from.failed |= relation > VARIABLE_SHARED;
        code->variables[i].kind = (variable_kind)smaller(relation, VARIABLE_SHARED);
    }
    code->wants_shared_memory = take_number(&from);
    return container_close(&from);
}

void unit_free(unit *code) {
    for (size_t i = 0; i < code->part_count; i++)
        free(code->parts[i].symbols);
    free(code->parts);
    free(code->kernels);
    free(code->variables);
    *code = (unit){0};
}
