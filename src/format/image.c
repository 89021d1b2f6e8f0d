#include "format/image.h"

#include <stdlib.h>

static const container_kind kind = {{'F', 'E', 'R', 'R', 'Y', 'I', 'M', 'G'}, 1};

// Every member of image_traits.
#define TRAITS(X) X(group.size[0]) X(group.size[1]) X(group.size[2]) SCALAR_TRAITS(X)

void image_write(const image *compiled, buffer *bytes) {
    container_begin(bytes, &kind);
    put_string(bytes, compiled->entry);
#define PUT(trait) put_number(bytes, compiled->traits.trait);
    TRAITS(PUT)
    put_facts(bytes, compiled->facts, compiled->fact_count);
    put_string(bytes, compiled->remark ? compiled->remark : "");
    put_number(bytes, compiled->variable_count);
    for (size_t i = 0; i < compiled->variable_count; i++)
        put_string(bytes, compiled->variables[i]);
    put_span(bytes, compiled->code);
    put_span(bytes, compiled->machine_code);
    put_number(bytes, compiled->data.bytes);
    put_number(bytes, compiled->data.alignment);
    put_span(bytes, compiled->data.start);
    put_span(bytes, compiled->data.pointers);
    container_end(bytes);
}

const char *image_read(span bytes, image *compiled) {
    *compiled = (image){0};
    reader from;
    const char *problem = container_open(&bytes, &kind, &from);
    if (problem)
        return problem;
    compiled->entry = take_string(&from);
#define TAKE(trait) compiled->traits.trait = (__typeof__(compiled->traits.trait))take_number(&from);
    TRAITS(TAKE)
    from.failed |= compiled->traits.mode > MODE_GENERIC;
    compiled->facts = take_facts(&from, &compiled->fact_count);
    compiled->remark = take_string(&from);
    compiled->variables =
        (const char **)take_array(&from, sizeof *compiled->variables, &compiled->variable_count);
    for (size_t i = 0; i < compiled->variable_count; i++)
        compiled->variables[i] = take_string(&from);
    compiled->code = take_span(&from);
    compiled->machine_code = take_span(&from);
    compiled->data.bytes = take_number(&from);
    compiled->data.alignment = take_number(&from);
    compiled->data.start = take_span(&from);
    compiled->data.pointers = take_span(&from);
    return container_close(&from);
}

void image_free(image *compiled) {
    free((void *)compiled->variables);
    free(compiled->facts);
    *compiled = (image){0};
}
