#include "format/symbols.h"

#include "format/names.h"
#include "support/system.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct definition {
    unit_symbol symbol;
    const unit_part *part;     // of the table's own definition
    const symbol_table *table; // of an import
} definition;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const definition *)a)->symbol.name, ((const definition *)b)->symbol.name);
}

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static bool define(void **tree, definition wanted) {
    definition *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = wanted;
    definition **found = (definition **)tsearch(entry, tree, compare_names);
    if (found && *found == entry)
        return true;
    if (found && (*found)->symbol.role < wanted.symbol.role)
        **found = wanted;
    free(entry);
    return found != NULL;
}

// Works on any array of pointers.
#define append(array, count, item) append_pointer((const void ***)(array), count, item)
static bool append_pointer(const void ***array, size_t *count, const void *item) {
    // The array doubles whenever its count is a power of two.
    if ((*count & (*count - 1)) == 0) {
        void *grown = reallocarray((void *)*array, larger(1, 2 * *count), sizeof **array);
        if (!grown)
            return false;
        *array = (const void **)grown;
    }
    (*array)[(*count)++] = item;
    return true;
}

bool symbols_add(symbol_table *table, const unit *code) {
    for (const unit_part *part = code->parts; part < code->parts + code->part_count; part++) {
        if (part->has_state && !append(&table->stateful, &table->stateful_count, part))
            return false;
        if (part->takes_addresses && !append(&table->takers, &table->taker_count, part))
            return false;
        for (size_t i = 0; i < part->symbol_count; i++)
            if (part->symbols[i].role != SYMBOL_NEEDED &&
                !define(&table->definitions, (definition){part->symbols[i], .part = part}))
                return false;
    }
    return true;
}

static const definition *look_up(void *const *tree, const char *name) {
    definition key = {.symbol.name = name};
    definition **found = (definition **)tfind(&key, tree, compare_names);
    return found ? *found : NULL;
}

const unit_part *symbols_find(const symbol_table *table, const char *name) {
    const definition *found = look_up(&table->definitions, name);
    return found ? found->part : NULL;
}

void symbols_free(symbol_table *table) {
    tdestroy(table->definitions, free);
    tdestroy(table->imports, free);
    free((void *)table->stateful);
    free((void *)table->takers);
    *table = (symbol_table){0};
}

bool symbols_import(symbol_table *table, const char *name, const symbol_table *definer) {
    return define(&table->imports, (definition){.symbol.name = name, .table = definer});
}

const symbol_table *symbols_definer(const symbol_table *table, const char *name) {
    if (symbols_find(table, name))
        return table;
    const definition *imported = look_up(&table->imports, name);
    return imported ? imported->table : NULL;
}

// Their numbers depend only on the programs' symbols, so they are the same in every process.
typedef struct scopes {
    const symbol_table **tables;
    size_t count;
    bool failed;
} scopes;

static size_t number_of(const scopes *all, const symbol_table *table) {
    size_t number = 0;
    while (number < all->count && all->tables[number] != table)
        number++;
    return number;
}

static void add_scope(scopes *all, const symbol_table *table) {
    if (number_of(all, table) == all->count)
        all->failed |= !append(&all->tables, &all->count, table);
}

static void add_definer(void *import, void *all) {
    add_scope(all, ((const definition *)import)->table);
}

static scopes list_scopes(const symbol_table *table) {
    scopes all = {0};
    add_scope(&all, table);
    for (size_t i = 0; i < all.count; i++)
        tree_visit(all.tables[i]->imports, add_definer, &all);
    return all;
}

const symbol_table *symbols_scope(const symbol_table *table, uint64_t number) {
    scopes all = list_scopes(table);
    const symbol_table *found = !all.failed && number < all.count ? all.tables[number] : NULL;
    free((void *)all.tables);
    return found;
}

typedef struct chosen_part {
    const unit_part *part;
    size_t scope;
} chosen_part;

typedef struct selection {
    scopes all;
    buffer parts; // of chosen_part
    buffer bindings;
    void *seen;
    bool has_takers, has_other_scopes, failed;
} selection;

static void select_part(selection *chosen, const unit_part *part, size_t scope) {
    if (tfind(part, &chosen->seen, compare_addresses))
        return;
    chosen->failed |= !tsearch(part, &chosen->seen, compare_addresses);
    chosen->has_other_scopes |= scope > 0;
    buffer_append(&chosen->parts, &(chosen_part){part, scope}, sizeof(chosen_part));
}

// A function's address may have come from any scope, through memory.
static void select_takers(selection *chosen) {
    for (size_t scope = 0; scope < chosen->all.count && !chosen->has_takers; scope++)
        for (size_t i = 0; i < chosen->all.tables[scope]->taker_count; i++)
            select_part(chosen, chosen->all.tables[scope]->takers[i], scope);
    chosen->has_takers = true;
}

// All of a kernel's code shares Ferry's own weak variables, such as the lock of wide atomics.
static const symbol_table *definer_for(const scopes *all, size_t scope, unit_symbol symbol) {
    if (symbol.role == SYMBOL_WEAK && starts_with(symbol.name, GENERATED_PREFIX))
        for (size_t earlier = 0; earlier < scope; earlier++)
            if (symbols_find(all->tables[earlier], symbol.name))
                return all->tables[earlier];
    return symbols_definer(all->tables[scope], symbol.name);
}

// A weak definition is looked up like an undefined symbol, since another part may override it.
static void bind_symbol(selection *chosen, size_t scope, unit_symbol symbol) {
    const symbol_table *definer = definer_for(&chosen->all, scope, symbol);
    uint64_t bound = definer ? number_of(&chosen->all, definer) : NO_SCOPE;
    if (definer && symbol.role != SYMBOL_STRONG)
        select_part(chosen, symbols_find(definer, symbol.name), bound);
    if (definer ? bound > 0 : scope > 0 && symbols_find(chosen->all.tables[0], symbol.name)) {
        put_string(&chosen->bindings, symbol.name);
        put_number(&chosen->bindings, bound);
    }
}

static void select_needs(selection *chosen, chosen_part next) {
    if (next.part->calls_pointers)
        select_takers(chosen);
    if (chosen->all.count > 1)
        put_number(&chosen->bindings, next.scope);
    for (size_t i = 0; i < next.part->symbol_count; i++)
        bind_symbol(chosen, next.scope, next.part->symbols[i]);
    if (chosen->all.count > 1)
        put_string(&chosen->bindings, "");
}

static chosen_part part_at(const selection *chosen, size_t index) {
    const chosen_part *parts = (const void *)chosen->parts.data;
    return parts[index];
}

static void fill_request(const selection *chosen, request *wanted) {
    size_t count = chosen->parts.size / sizeof(chosen_part),
           extra = chosen->has_other_scopes ? chosen->bindings.size : 0;
    bool failed =
        chosen->failed || chosen->all.failed || chosen->parts.failed || chosen->bindings.failed;
    wanted->modules = failed ? NULL : calloc(1, larger(count * sizeof(span) + extra, 1));
    wanted->module_count = wanted->modules ? count : 0;
    wanted->bindings = (span){0};
    for (size_t i = 0; i < wanted->module_count; i++)
        wanted->modules[i] = part_at(chosen, i).part->bitcode;
    if (wanted->modules && extra)
        wanted->bindings =
            (span){memcpy(wanted->modules + count, chosen->bindings.data, extra), extra};
}

static void keep(void *part) {
    (void)part;
}

static bool select_closure(const symbol_table *table, const unit_part *const *roots,
                           size_t root_count, request *wanted) {
    selection chosen = {.all = list_scopes(table)};
    for (size_t i = 0; i < root_count && !chosen.all.failed; i++)
        select_part(&chosen, roots[i], 0);
    for (size_t i = 0; i < chosen.parts.size / sizeof(chosen_part) && !chosen.failed; i++)
        select_needs(&chosen, part_at(&chosen, i));
    fill_request(&chosen, wanted);
    tdestroy(chosen.seen, keep);
    buffer_free(&chosen.parts);
    buffer_free(&chosen.bindings);
    free((void *)chosen.all.tables);
    return wanted->modules != NULL;
}

bool symbols_select_kernel(const symbol_table *table, const unit *code, size_t kernel,
                           request *wanted) {
    const unit_part *part = &code->parts[code->kernels[kernel].part];
    wanted->kernel = kernel;
    return select_closure(table, &part, 1, wanted);
}

bool symbols_select_state(const symbol_table *table, request *wanted) {
    wanted->kernel = STATE_KERNEL;
    return select_closure(table, table->stateful, table->stateful_count, wanted);
}
