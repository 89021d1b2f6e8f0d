#include "format/request.h"

#include <string.h>

bool math_level_named(const char *name, math_level *level) {
    static const char *const names[] = {
        [MATH_DEFAULT] = "default", [MATH_FAST] = "fast", [MATH_PORTABLE] = "portable"};
    for (math_level next = MATH_DEFAULT; next < LENGTH(names); next++) {
        if (strcasecmp(name, names[next]) == 0) {
            *level = next;
            return true;
        }
    }
    return false;
}

void put_facts(buffer *bytes, const fact *facts, size_t count) {
    put_number(bytes, count);
    put_span(bytes, (span){(const uint8_t *)facts, count * sizeof *facts});
}

fact *take_facts(reader *from, size_t *count) {
    fact *facts = take_array(from, sizeof *facts, count);
    take_object(from, facts, *count * sizeof *facts);
    return facts;
}

void put_request_options(buffer *bytes, const request *wanted) {
    put_string(bytes, wanted->target);
    put_number(bytes, wanted->kernel);
    put_span(bytes, SPAN_OF(wanted->known));
    put_facts(bytes, wanted->facts, wanted->fact_count);
    put_number(bytes, wanted->wants_only_facts);
    put_number(bytes, wanted->lanes);
    put_number(bytes, wanted->lane_choices);
    put_number(bytes, wanted->lacking);
    put_number(bytes, wanted->clock_kilohertz);
    put_number(bytes, wanted->math);
    put_string(bytes, wanted->vendor_math);
    put_string(bytes, wanted->assembler ? wanted->assembler : "");
    put_number(bytes, wanted->host);
}

request take_request_options(reader *from) {
    request wanted = {.target = take_string(from)};
    wanted.kernel = take_number(from);
    take_object(from, &wanted.known, sizeof wanted.known);
    wanted.facts = take_facts(from, &wanted.fact_count);
    wanted.wants_only_facts = take_number(from) != 0;
    wanted.lanes = (uint32_t)take_number(from);
    wanted.lane_choices = (uint32_t)take_number(from);
    wanted.lacking = (uint32_t)take_number(from);
    wanted.clock_kilohertz = (uint32_t)take_number(from);
    wanted.math = (math_level)smaller(take_number(from), MATH_PORTABLE);
    wanted.vendor_math = take_string(from);
    const char *assembler = take_string(from);
    wanted.assembler = *assembler ? assembler : NULL;
    wanted.host = (host_kind)smaller(take_number(from), HOST_KIND_COUNT - 1);
    return wanted;
}

digest request_source(const request *wanted) {
    digest source = {wanted->kernel, wanted->module_count};
    for (size_t i = 0; i < wanted->module_count; i++)
        source = digest_chain(source, wanted->modules[i]);
    return wanted->bindings.size ? digest_chain(source, wanted->bindings) : source;
}

bool request_digest(const request *wanted, digest *key) {
    buffer options = {0};
    put_string(&options, ferry_build_id);
    put_request_options(&options, wanted);
    bool is_complete = !options.failed;
    *key = digest_chain(request_source(wanted), buffer_span(&options));
    buffer_free(&options);
    return is_complete;
}
