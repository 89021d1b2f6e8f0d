#include "runtime/core/variables.h"

// A search finds the variable at host address `only` or, if that is NULL, all mapped variables.
typedef struct search {
    device *target;
    const void *only;
    mapped_variable latest; // what was found last
    buffer *all;            // or NULL
} search;

static ferry_status search_unit(program *owner, const program_unit *entry, void *context) {
    search *query = context;
    for (size_t i = 0; i < entry->code.variable_count; i++) {
        const unit_variable *variable = &entry->code.variables[i];
        if (query->only ? query->latest.on_device || entry->variables[i].address != query->only
                        : variable->kind != VARIABLE_MAPPED)
            continue;
        query->latest.on_host = entry->variables[i];
        TRY(variables_address(owner, query->target, variable->symbol, &query->latest.on_device));
        if (query->all)
            buffer_append(query->all, &query->latest, sizeof query->latest);
    }
    return FERRY_OK;
}

ferry_status variables_list_mapped(device *target, buffer *variables) {
    TRY(programs_visit(search_unit, &(search){.target = target, .all = variables}));
    return variables->failed ? out_of_host_memory() : FERRY_OK;
}

ferry_status variables_describe(device *target, const void *on_host, mapped_variable *found) {
    search query = {.target = target, .only = on_host};
    *found = (mapped_variable){0};
    if (on_host)
        TRY(programs_visit(search_unit, &query));
    *found = query.latest;
    return found->on_device
               ? FERRY_OK
               : fail(FERRY_ERROR_ARGUMENT,
                      "%p is not the start of a variable that is marked FERRY_GLOBAL", on_host);
}

ferry_status variables_find(device *target, const void *on_host, void **on_device) {
    mapped_variable found;
    ferry_status status = variables_describe(target, on_host, &found);
    *on_device = found.on_device;
    return status;
}

static ferry_status note_requirement(program *owner, const program_unit *entry, void *are_shared) {
    (void)owner;
    *(bool *)are_shared |= entry->code.wants_shared_memory;
    return FERRY_OK;
}

ferry_status variables_are_shared(bool *are_shared) {
    *are_shared = false;
    return programs_visit(note_requirement, are_shared);
}
