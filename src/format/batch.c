#include "format/batch.h"

#include <stdlib.h>
#include <string.h>

static const container_kind order_kind = {"FERRYREQ", 4}, reply_kind = {"FERRYREP", 2};

void order_write(const order *given, buffer *bytes) {
    container_begin(bytes, &order_kind);
    put_string(bytes, ferry_build_id);
    put_number(bytes, given->number);
    put_span(bytes, SPAN_OF(given->niceness));
    put_number(bytes, given->purpose);
    put_request_options(bytes, &given->wanted);
    put_string(bytes, given->wanted.name);
    put_number(bytes, given->wanted.module_count);
    for (size_t i = 0; i < given->wanted.module_count; i++)
        put_span(bytes, given->wanted.modules[i]);
    put_span(bytes, given->wanted.bindings);
    container_end(bytes);
}

const char *order_read(span *bytes, order *given) {
    *given = (order){0};
    reader from;
    const char *problem = container_open(bytes, &order_kind, &from);
    if (problem)
        return problem;
    if (strcmp(take_string(&from), ferry_build_id) != 0)
        return "libferry and the ferry executable come from different builds";
    given->number = take_number(&from);
    take_object(&from, &given->niceness, sizeof given->niceness);
    given->purpose = (order_purpose)take_number(&from);
    request *wanted = &given->wanted;
    *wanted = take_request_options(&from);
    wanted->name = take_string(&from);
    wanted->modules = take_array(&from, sizeof(span), &wanted->module_count);
    for (size_t i = 0; i < wanted->module_count; i++)
        wanted->modules[i] = take_span(&from);
    wanted->bindings = take_span(&from);
    return container_close(&from);
}

void order_free(order *given) {
    free(given->wanted.facts);
    free(given->wanted.modules);
}

void reply_write(const reply *answer, buffer *bytes) {
    container_begin(bytes, &reply_kind);
    put_number(bytes, answer->number);
    put_number(bytes, answer->has_failed);
    put_span(bytes, answer->contents);
    container_end(bytes);
}

const char *reply_read(span *bytes, reply *answer) {
    reader from;
    const char *problem = container_open(bytes, &reply_kind, &from);
    if (problem)
        return problem;
    answer->number = take_number(&from);
    answer->has_failed = take_number(&from) != 0;
    answer->contents = take_span(&from);
    return container_close(&from);
}
