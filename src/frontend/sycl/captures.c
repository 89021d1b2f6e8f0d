// A `[=]` lambda captures what its body uses, in the order of first use, so a body that tests
// __SYCL_DEVICE_ONLY__ may give each pass another closure. This starts the body, in both passes,
// with a use of all that either captures. The passes then run again, and are compared as before.
#include "compiler/ir/debug_types.h"
#include "frontend/clang/tokens.h"
#include "frontend/sycl/sycl.h"

#include <string.h>

// A site is a line with lambdas that kernels hold, in any number of instantiations.
typedef struct site {
    const void *key;
    list names;               // all that they capture in either pass
    list forms[PASS_COUNT];   // the keys of their lists of captures
    list lambdas[PASS_COUNT]; // the token indexes of the bodies of the line's `[=]` lambdas
} site;

typedef struct site_set {
    list all;
    map by_key;
    map facts; // the types that were visited, and the names and forms of each site
    arena memory;
} site_set;

static void site_set_free(site_set *sites) {
    each_item(site *, next, &sites->all) {
        list_free(&next->names);
        for (int pass = 0; pass < PASS_COUNT; pass++) {
            list_free(&next->forms[pass]);
            list_free(&next->lambdas[pass]);
        }
    }
    list_free(&sites->all);
    map_free(&sites->by_key);
    map_free(&sites->facts);
    arena_free(&sites->memory);
}

// Line markers write a byte outside ASCII in octal, so the key has it that way.
static const void *site_key(const char *path, unsigned line) {
    SCOPED(buffer) text = {0};
    for (const char *next = basename(path); *next; next++)
        buffer_printf(&text, *next & 0x80 ? "\\%o" : "%c", (unsigned char)*next);
    buffer_printf(&text, ":%u", line);
    return text_key(buffer_text(&text));
}

static site *site_of(site_set *sites, ir *code, LLVMMetadataRef closure) {
    const void *key = site_key(debug_file_of(code, closure), LLVMDITypeGetLine(closure));
    site *found = map_get(&sites->by_key, key);
    if (!found) {
        found = arena_copy(&sites->memory, SPAN_OF((site){.key = key}));
        map_put(&sites->by_key, key, found);
        list_add(&sites->all, found);
    }
    return found;
}

static const void *form_key(site_set *sites, const site *place, int pass, const char *form) {
    return text_key(arena_printf(&sites->memory, "%p %d %s", place->key, pass, form));
}

static void add_closure(site_set *sites, ir *code, int pass, LLVMMetadataRef closure) {
    site *place = site_of(sites, code, closure);
    const char *form = "";
    list captures = members_of(code, closure);
    each_item(LLVMMetadataRef, capture, &captures) {
        const char *name = debug_name_of(code, capture);
        form = arena_printf(&sites->memory, "%s %s", form, name);
        if (map_add(&sites->facts, form_key(sites, place, PASS_COUNT, name)))
            list_add(&place->names, name);
    }
    if (map_add(&sites->facts, form_key(sites, place, pass, form)))
        list_add(&place->forms[pass], form);
}

static void add_closures(site_set *sites, ir *code, int pass, LLVMMetadataRef type) {
    if (!type || !map_add(&sites->facts, type))
        return;
    if (is_closure(type))
        add_closure(sites, code, pass, type);
    if (tag_of(type) == TAG_ARRAY)
        add_closures(sites, code, pass, base_of(code, type));
    if (!is_class(type))
        return;
    list members = members_of(code, type);
    each_item(LLVMMetadataRef, member, &members)
        add_closures(sites, code, pass, base_of(code, member));
}

static void find_sites(site_set *sites, ir *code, int pass) {
    list kernels = list_kernels(code);
    each_item(const mark *, kernel, &kernels) {
        list parameters = parameters_of(code, kernel->symbol);
        each_item(LLVMValueRef, parameter, &parameters)
            add_closures(sites, code, pass, argument_type(code, parameter));
    }
}

static void find_bodies(site_set *sites, tokens *all, int pass) {
    for (size_t i = 1; i + 2 < all->count; i++) {
        const token *first = &all->at[i];
        if (!token_is(first, "[") || !token_is(first + 1, "=") || first->file_length < 2)
            continue;
        const char *path =
            arena_printf(&all->memory, "%.*s", (int)first->file_length - 2, first->file + 1);
        site *place = map_get(&sites->by_key, site_key(path, first->line));
        size_t body = place ? tokens_find(all, (token_range){i, all->count - 1}, "{") : 0;
        if (place)
            list_add(&place->lambdas[pass], (void *)(uintptr_t)body);
    }
}

static bool has_token(const tokens *all, size_t body, const char *text) {
    for (size_t i = body; i < all->at[body].partner; i++)
        if (token_is(&all->at[i], text))
            return true;
    return false;
}

// Of several lambdas on a line, each gets the names that it has in either pass. A constant is
// captured only if its address is taken.
static void add_uses(const site *place, size_t index, tokens texts[PASS_COUNT]) {
    size_t bodies[] = {(uintptr_t)place->lambdas[HOST_PASS].items[index],
                       (uintptr_t)place->lambdas[DEVICE_PASS].items[index]};
    each_item(const char *, name, &place->names) {
        bool is_this = strcmp(name, "this") == 0;
        if (is_this || has_token(&texts[HOST_PASS], bodies[HOST_PASS], name) ||
            has_token(&texts[DEVICE_PASS], bodies[DEVICE_PASS], name))
            for (int pass = 0; pass < PASS_COUNT; pass++)
                tokens_add_after(&texts[pass], bodies[pass], "(void)%s(%s);",
                                 is_this ? "" : "__builtin_addressof", name);
    }
}

// Lambdas on one line could have swapped their forms, so several forms are aligned in any case.
static bool needs_aligning(site_set *sites, const site *place) {
    const list *forms = place->forms;
    size_t count = place->lambdas[HOST_PASS].count;
    if (!forms[DEVICE_PASS].count || count != place->lambdas[DEVICE_PASS].count)
        return false;
    each_item(const char *, form, &forms[HOST_PASS])
        if (!map_get(&sites->facts, form_key(sites, place, DEVICE_PASS, form)))
            return true;
    return count > 1 && forms[HOST_PASS].count > 1;
}

bool align_captures(ir passes[PASS_COUNT], source *files[PASS_COUNT], map *edited) {
    SCOPED(site_set) sites = {0};
    tokens texts[PASS_COUNT];
    for (int pass = 0; pass < PASS_COUNT; pass++)
        find_sites(&sites, &passes[pass], pass);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        texts[pass] = tokens_split(files[pass]->text);
        find_bodies(&sites, &texts[pass], pass);
    }
    each_item(const site *, place, &sites.all)
        if (needs_aligning(&sites, place) && map_add(edited, place->key))
            for (size_t i = 0; i < place->lambdas[HOST_PASS].count; i++)
                add_uses(place, i, texts);
    bool has_edits = texts[HOST_PASS].is_edited;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        buffer text = {0};
        if (tokens_write(&texts[pass], &text))
            files[pass]->text = arena_keep_buffer(&files[pass]->given->memory, &text);
        tokens_free(&texts[pass]);
    }
    return has_edits;
}
