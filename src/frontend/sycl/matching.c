// Finds each of the host's kernels in the device pass. A mangled name will not do, since it tells
// lambdas apart by counting them, and one pass may have more. So a kernel is known by its mangled
// name without those numbers, and by where its lambdas stand in the source. The numbers only put
// lambdas in order that stand in one place, as those of one macro do.
#include "compiler/ir/debug_types.h"
#include "frontend/sycl/sycl.h"
#include "support/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// These are operand indexes of LLVM's debug information nodes.
enum { ARGUMENT_TYPE = 1, ARGUMENT_PACK = 2, CLASS_ARGUMENTS = 8, FUNCTION_ARGUMENTS = 9 };

// A kernel that has a name of its own may be another lambda in each pass.
typedef enum key_kind { BY_PLACES, BY_NAME, KEY_KINDS } key_kind;

typedef struct kernel {
    const mark *marked;
    const void *keys[KEY_KINDS];
    const char *numbers; // of its lambdas, padded so that they sort as text
    struct kernel *partner;
} kernel;

// Its methods return a hash of the places of the lambdas in a type, which is 0 if there are none.
typedef struct place_finder {
    ir *code;
    map held, named; // from a type to its hash plus 1
} place_finder;

static void place_finder_free(place_finder *finder) {
    map_free(&finder->held);
    map_free(&finder->named);
}

static uint64_t combine(uint64_t first, uint64_t second) {
    uint64_t both[] = {first, second};
    return first && second ? digest_of(SPAN_OF(both)).low : first | second;
}

static uint64_t remember(map *known, LLVMMetadataRef type, uint64_t places) {
    map_put(known, type, (void *)(uintptr_t)(places + 1));
    return places;
}

// Folders are left out, since the passes may reach a header by different paths.
static uint64_t place_of(ir *code, LLVMMetadataRef type) {
    return (uintptr_t)text_key(basename(debug_file_of(code, type))) + LLVMDITypeGetLine(type);
}

static uint64_t held_places(place_finder *finder, LLVMMetadataRef type) {
    ir *code = finder->code;
    if (tag_of(type) == TAG_ARRAY)
        return held_places(finder, base_of(code, type));
    if (!is_class(type))
        return 0;
    if (map_get(&finder->held, type))
        return (uintptr_t)map_get(&finder->held, type) - 1;
    uint64_t places = is_closure(type) ? place_of(code, type) : 0;
    list members = members_of(code, type);
    each_item(LLVMMetadataRef, member, &members)
        places = combine(places, held_places(finder, base_of(code, member)));
    return remember(&finder->held, type, places);
}

static uint64_t named_places(place_finder *finder, LLVMMetadataRef type);

static uint64_t argument_places(place_finder *finder, LLVMMetadataRef arguments) {
    enum { TAG_PACK = 0x4107 };
    ir *code = finder->code;
    uint64_t places = 0;
    list all = operands_of(code, arguments);
    each_item(LLVMValueRef, value, &all) {
        LLVMMetadataRef next = LLVMValueAsMetadata(value);
        places =
            combine(places, tag_of(next) == TAG_PACK
                                ? argument_places(finder, operand_of(code, next, ARGUMENT_PACK))
                                : named_places(finder, operand_of(code, next, ARGUMENT_TYPE)));
    }
    return places;
}

// This looks at template arguments too. Any class without a name is numbered as a lambda is.
static uint64_t named_places(place_finder *finder, LLVMMetadataRef type) {
    ir *code = finder->code;
    if (!type || map_get(&finder->named, type))
        return type ? (uintptr_t)map_get(&finder->named, type) - 1 : 0;
    if (LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind || tag_of(type) == TAG_ARRAY)
        return named_places(finder, operand_of(code, type, BASE_TYPE));
    if (LLVMGetMetadataKind(type) != LLVMDICompositeTypeMetadataKind)
        return 0;
    uint64_t own =
        combine(is_named(type, "") ? place_of(code, type) : 0, held_places(finder, type));
    return remember(&finder->named, type,
                    combine(own, argument_places(finder, operand_of(code, type, CLASS_ARGUMENTS))));
}

// A lambda's mangled type ends in `E_`, `E0_`, `E1_` and so on. This may also take digits from
// other parts of the name, but the key has those in the kernel's readable name.
static const char *take_numbers(ir *code, const char *name, buffer *key) {
    buffer numbers = {0};
    bool follows_lambda = false;
    for (const char *next = name; *next; next++) {
        buffer_append(key, next, 1);
        follows_lambda |= starts_with(next, "Ul");
        size_t digits = follows_lambda && *next == 'E' ? strspn(next + 1, "0123456789") : 0;
        if (!follows_lambda || *next != 'E' || next[digits + 1] != '_')
            continue;
        buffer_printf(&numbers, "%12.*s", (int)digits, next + 1);
        next += digits;
    }
    buffer_printf(&numbers, ".");
    return (const char *)arena_keep_buffer(&code->memory, &numbers).data;
}

// Returns the colon of the next `:COLUMN)`, or NULL.
static const char *find_column(const char *text) {
    while ((text = strchr(text + 1, ':')))
        if (isdigit((unsigned char)text[1]) && text[1 + strspn(text + 1, "0123456789")] == ')')
            break;
    return text;
}

// Clang writes a lambda as `(lambda at PATH:LINE:COLUMN)`. Only such a name has its column.
static void add_readable_name(const char *name, bool with_columns, buffer *key) {
    for (const char *place, *column;
         (place = strstr(name, " at ")) && (column = find_column(place));) {
        buffer_append(key, name, (size_t)(place - name));
        name = with_columns ? column : strchr(column, ')');
    }
    buffer_printf(key, "%s", name);
}

// A SYCL kernel is named<Name>::run<Closure>(). A C kernel has only its own template arguments.
static void make_keys(place_finder *finder, kernel *found, bool have_columns) {
    ir *code = finder->code;
    LLVMMetadataRef function = LLVMGetSubprogram(found->marked->symbol);
    bool is_sycl = strcmp(found->marked->name, "closure") == 0;
    LLVMMetadataRef scope = is_sycl ? operand_of(code, function, SCOPE) : NULL;
    SCOPED(buffer) key = {0};
    found->numbers = take_numbers(code, ir_name(found->marked->symbol), &key);
    add_readable_name(debug_name_of(code, scope), false, &key);
    buffer_printf(&key, " %" PRIx64, named_places(finder, scope));
    found->keys[BY_NAME] = is_sycl ? text_key(buffer_text(&key)) : found;
    add_readable_name(debug_name_of(code, function), have_columns, &key);
    buffer_printf(&key, " %" PRIx64,
                  argument_places(finder, operand_of(code, function, FUNCTION_ARGUMENTS)));
    found->keys[BY_PLACES] = text_key(buffer_text(&key));
}

list list_kernels(ir *code) {
    SCOPED(map) seen = {0};
    list all = list_annotations(code), kernels = {0};
    each_item(const mark *, marked, &all)
        if (match_word(marked->name, "closure kernel") && LLVMIsAFunction(marked->symbol) &&
            !LLVMIsDeclaration(marked->symbol) && map_add(&seen, marked->symbol))
            list_add(&kernels, marked);
    return arena_keep_list(&code->memory, kernels);
}

const char *describe_kernel(ir *code, const mark *marked) {
    if (strcmp(marked->name, "closure") != 0)
        return arena_printf(&code->memory, "kernel %s", describe_mark(code, marked));
    SCOPED(reach) found = reach_of(marked->symbol);
    return describe_closure(code, marked->symbol, find_body(&found));
}

static int compare_numbers(const void *one, const void *other) {
    return strcmp((*(kernel *const *)one)->numbers, (*(kernel *const *)other)->numbers);
}

static list read_kernels(ir *code, bool have_columns) {
    SCOPED(place_finder) finder = {.code = code};
    list marks = list_kernels(code), kernels = {0};
    each_item(const mark *, marked, &marks) {
        kernel *found = arena_allocate(&code->memory, 1, sizeof *found);
        found->marked = marked;
        make_keys(&finder, found, have_columns);
        list_add(&kernels, found);
    }
    if (kernels.count)
        qsort((void *)kernels.items, kernels.count, sizeof *kernels.items, compare_numbers);
    return arena_keep_list(&code->memory, kernels);
}

static bool is_submitted(const kernel *found) {
    each_user(user, found->marked->symbol)
        if (LLVMIsAInstruction(user))
            return true;
    return false;
}

// The device pass keeps the kernels of dead code too, which the host has dropped.
static void drop_dead_kernels(list *kernels) {
    list live = {0};
    each_item(kernel *, next, kernels)
        if (is_submitted(next))
            list_add(&live, next);
    list_free(kernels);
    *kernels = live;
}

static void pair_group(list group[PASS_COUNT], key_kind kind) {
    size_t count = group[HOST_PASS].count;
    if (count < group[DEVICE_PASS].count && kind == BY_PLACES)
        drop_dead_kernels(&group[DEVICE_PASS]);
    if (count != group[DEVICE_PASS].count || (kind == BY_NAME && count > 1))
        return;
    for (size_t i = 0; i < count; i++) {
        kernel *own = group[HOST_PASS].items[i], *other = group[DEVICE_PASS].items[i];
        if (!own->partner && !other->partner) {
            own->partner = other;
            other->partner = own;
        }
    }
}

static void pair_by_key(arena *memory, const list kernels[PASS_COUNT], key_kind kind) {
    SCOPED(map) by_key = {0};
    SCOPED(list) groups = {0};
    for (int pass = 0; pass < PASS_COUNT; pass++)
        each_item(kernel *, next, &kernels[pass]) {
            list *group = map_get(&by_key, next->keys[kind]);
            if (!group) {
                group = arena_allocate(memory, PASS_COUNT, sizeof *group);
                map_put(&by_key, next->keys[kind], group);
                list_add(&groups, group);
            }
            list_add(&group[pass], next);
        }
    each_item(list *, group, &groups) {
        pair_group(group, kind);
        list_free(&group[HOST_PASS]);
        list_free(&group[DEVICE_PASS]);
    }
}

static const char *check_partner(ir passes[PASS_COUNT], const kernel *own, map *alike) {
    ir *host = &passes[HOST_PASS];
    if (!own->partner)
        return arena_printf(
            &host->memory,
            "%s has no counterpart in the device pass, which defines __SYCL_DEVICE_ONLY__\n"
            "  Both passes must see it submitted, with the same types. Test the macro inside the "
            "kernel,\n  and give a kernel that only one pass has a line of its own.",
            describe_kernel(host, own->marked));
    const char *difference = compare_arguments(
        passes, (LLVMValueRef[]){own->marked->symbol, own->partner->marked->symbol}, alike);
    if (!difference)
        return NULL;
    return arena_printf(&host->memory,
                        "the arguments of %s depend on __SYCL_DEVICE_ONLY__: %s\n"
                        "  The host copies them to the device, so both passes must see the same.",
                        describe_kernel(host, own->marked), difference);
}

// A closure's mark names the variable that stands for its kernel's name.
static LLVMValueRef name_variable(const kernel *found) {
    LLVMValueRef arguments = found->marked->arguments;
    return arguments ? LLVMIsAGlobalVariable(LLVMGetAggregateElement(arguments, 0)) : NULL;
}

// All the old names must be gone first, since one may be that of another kernel on the host.
static void take_host_names(const list *kernels) {
    each_item(const kernel *, next, kernels) {
        ir_rename(next->marked->symbol, GENERATED_PREFIX "device_only");
        if (name_variable(next))
            ir_rename(name_variable(next), GENERATED_PREFIX "device_only");
    }
    each_item(const kernel *, next, kernels) {
        if (next->partner)
            ir_rename(next->marked->symbol, ir_name(next->partner->marked->symbol));
        if (next->partner && name_variable(next))
            ir_rename(name_variable(next), ir_name(name_variable(next->partner)));
    }
}

const char *match_kernels(ir passes[PASS_COUNT], bool have_columns) {
    list kernels[] = {read_kernels(&passes[HOST_PASS], have_columns),
                      read_kernels(&passes[DEVICE_PASS], have_columns)};
    for (key_kind kind = 0; kind < KEY_KINDS; kind++)
        pair_by_key(&passes[HOST_PASS].memory, kernels, kind);
    SCOPED(map) alike = {0};
    each_item(const kernel *, own, &kernels[HOST_PASS]) {
        const char *mismatch = check_partner(passes, own, &alike);
        if (mismatch)
            return mismatch;
    }
    take_host_names(&kernels[DEVICE_PASS]);
    return NULL;
}
