#include "format/request.h"

#include <string.h>

static const container_kind kind = {{'F', 'E', 'R', 'R', 'Y', 'R', 'E', 'Q'}, 1};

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

unsigned x86_level_named(const char *target) {
    static const char *const names[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    for (unsigned i = 0; i < LENGTH(names); i++)
        if (strcmp(target, names[i]) == 0)
            return i + 1;
    return 0;
}

void put_group_bounds(buffer *bytes, group_bounds group) {
    for (int d = 0; d < 3; d++)
        put_number(bytes, group.size[d]);
    put_number(bytes, group.limit);
}

group_bounds take_group_bounds(reader *from) {
    group_bounds group;
    for (int d = 0; d < 3; d++)
        group.size[d] = (uint32_t)take_number(from);
    group.limit = (uint32_t)take_number(from);
    return group;
}

void put_known_values(buffer *bytes, known_values known) {
    put_group_bounds(bytes, known.group);
    put_number(bytes, known.loop);
    put_number(bytes, known.has_whole_groups);
    put_number(bytes, known.has_open_limit);
    put_number(bytes, known.separate);
    put_number(bytes, known.width);
    put_number(bytes, known.bulk);
    put_number(bytes, known.spends_registers);
}

known_values take_known_values(reader *from) {
    known_values known;
    known.group = take_group_bounds(from);
    known.loop = (loop_knowledge)smaller(take_number(from), LOOP_MAY_FILL_GRID);
    known.has_whole_groups = take_number(from) != 0;
    known.has_open_limit = take_number(from) != 0;
    known.separate = take_number(from);
    known.width = (uint32_t)take_number(from);
    known.bulk = (uint16_t)smaller(take_number(from), BULK_HUGE);
    known.spends_registers = take_number(from) != 0;
    return known;
}

void put_facts(buffer *bytes, const fact *facts, size_t count) {
    put_number(bytes, count);
    for (size_t i = 0; i < count; i++) {
        put_number(bytes, facts[i].word);
        put_number(bytes, facts[i].mask);
        put_number(bytes, facts[i].bits);
    }
}

fact *take_facts(reader *from, size_t *count) {
    fact *facts = take_array(from, sizeof *facts, count);
    for (size_t i = 0; i < *count; i++) {
        facts[i].word = take_number(from);
        facts[i].mask = take_number(from);
        facts[i].bits = take_number(from);
    }
    return facts;
}

void request_write(const request *job, buffer *bytes) {
    container_begin(bytes, &kind);
    put_string(bytes, ferry_build_id);
    put_string(bytes, job->target);
    put_number(bytes, job->kernel);
    put_known_values(bytes, job->known);
    put_facts(bytes, job->facts, job->fact_count);
    put_number(bytes, job->wants_only_facts);
    put_number(bytes, job->lanes);
    put_number(bytes, job->lane_choices);
    put_number(bytes, job->lacking);
    put_number(bytes, job->clock_kilohertz);
    put_number(bytes, job->math);
    put_string(bytes, job->vendor_math);
    put_number(bytes, job->module_count);
    for (size_t i = 0; i < job->module_count; i++)
        put_span(bytes, job->modules[i]);
    container_end(bytes);
}

const char *request_read(span bytes, request *job) {
    *job = (request){0};
    reader from;
    const char *problem = container_open(&bytes, &kind, &from);
    if (problem)
        return problem;
    if (strcmp(take_string(&from), ferry_build_id) != 0)
        return "libferry and the ferry executable come from different builds";
    job->target = take_string(&from);
    job->kernel = take_number(&from);
    job->known = take_known_values(&from);
    job->facts = take_facts(&from, &job->fact_count);
    job->wants_only_facts = take_number(&from) != 0;
    job->lanes = (uint32_t)take_number(&from);
    job->lane_choices = (uint32_t)take_number(&from);
    job->lacking = (uint32_t)take_number(&from);
    job->clock_kilohertz = (uint32_t)take_number(&from);
    job->math = (math_level)smaller(take_number(&from), MATH_PORTABLE);
    job->vendor_math = take_string(&from);
    job->modules = take_array(&from, sizeof *job->modules, &job->module_count);
    for (size_t i = 0; i < job->module_count; i++)
        job->modules[i] = take_span(&from);
    return container_close(&from);
}
