// Makes kernels of the functions that SYCL's headers mark, whose one parameter is the closure.
#include "compiler/ir/arguments.h"
#include "compiler/ir/reach.h"
#include "frontend/sycl/sycl.h"

#include <stdio.h>
#include <string.h>

// These names come from sycl/detail/kernel.hpp. A kernel is named<Name>::run(), and calls the
// user's function through invoke().
#define NAME_BEFORE "named<"
#define NAME_AFTER ">::run<"
#define INVOKE_SYMBOL "_ZN4sycl6detail6invoke"
#define KEY_SYMBOL "_ZN4sycl6detail6key_of"

typedef struct closure {
    LLVMValueRef key, constants;
    const char *name;
    uint64_t dimensions, group[3], lanes, aspects;
} closure;

static unsigned count_arguments(const mark *marked) {
    return marked && marked->arguments ? LLVMCountStructElementTypes(LLVMTypeOf(marked->arguments))
                                       : 0;
}

static bool is_destructor(LLVMValueRef function) {
    return ends_with(ir_name(function), "D1Ev") || ends_with(ir_name(function), "D2Ev");
}

// The user's function is the last call in invoke(), but for the destructors of its arguments.
LLVMValueRef find_body(const reach *found) {
    LLVMValueRef body = NULL;
    each_item(LLVMValueRef, symbol, &found->symbols) {
        if (body || !LLVMIsAFunction(symbol) || !starts_with(ir_name(symbol), INVOKE_SYMBOL))
            continue;
        each_instruction(next, symbol)
            if (ir_callee(next) && !ir_calls(next, "llvm.") && !is_destructor(ir_callee(next)))
                body = ir_callee(next);
    }
    return body ? body : found->symbols.items[0];
}

static uint64_t key_for(const host_module *host, LLVMValueRef function, bool is_static) {
    uint64_t key = digest_of(text_span(ir_name(function))).low;
    return (is_static ? key ^ host->identity : key) | 1;
}

static uint64_t key_of(const extraction *device, const mark *marked) {
    return key_for(device->host, marked->symbol, marked->is_static);
}

static LLVMValueRef list_constants(extraction *device, const mark_set *marks, const reach *found) {
    ir *host = &device->host->code;
    SCOPED(list) keys = {0};
    each_item(LLVMValueRef, symbol, &found->symbols)
        if (find_mark(marks, symbol, "key"))
            list_add(&keys, ir_i64(host, key_of(device, find_mark(marks, symbol, "key"))));
    if (!keys.count)
        return LLVMConstNull(host->pointer);
    list_add(&keys, ir_i64(host, 0));
    return ir_add_global(host, GENERATED_PREFIX "constants", ir_array(host->i64, &keys), true);
}

// Returns the name of the kernel's type without its scopes, or "lambda".
static const char *short_name(ir *code, LLVMValueRef kernel) {
    const char *whole = readable_name(code, ir_name(kernel));
    const char *start = strstr(whole, NAME_BEFORE), *end = strstr(whole, NAME_AFTER);
    if (!start || !end)
        return "lambda";
    int depth = 0;
    start += strlen(NAME_BEFORE);
    for (const char *next = start; next < end; next++) {
        depth += (strchr("<({", *next) != NULL) - (strchr(">)}", *next) != NULL);
        if (depth == 0 && *next == ':')
            start = next + 1;
    }
    while (end[-1] == ' ')
        end--;
    return strchr("${'", *start) ? "lambda"
                                 : arena_printf(&code->memory, "%.*s", (int)(end - start), start);
}

const char *describe_closure(ir *code, LLVMValueRef kernel, LLVMValueRef body) {
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(body, &length);
    const char *place = length ? arena_printf(&code->memory, " (%.*s:%u)", (int)length, file,
                                              LLVMGetDebugLocLine(body))
                               : "";
    return arena_printf(&code->memory, "kernel '%s'%s", short_name(code, kernel), place);
}

static void read_attributes(closure *kernel, const mark_set *marks, LLVMValueRef body) {
    const mark *group = find_mark(marks, body, "reqd_work_group_size"),
               *lanes = find_mark(marks, body, "reqd_sub_group_size"),
               *aspects = find_mark(marks, body, "device_has");
    kernel->dimensions = count_arguments(group);
    if (group && kernel->dimensions - 1 >= LENGTH(kernel->group))
        die("reqd_work_group_size at %s:%u takes 1 to 3 sizes", group->file, group->line);
    if (lanes && count_arguments(lanes) != 1)
        die("reqd_sub_group_size at %s:%u takes one size", lanes->file, lanes->line);
    for (unsigned d = 0; d < kernel->dimensions; d++)
        kernel->group[d] = mark_integer(group, d);
    kernel->lanes = lanes ? mark_integer(lanes, 0) : 0;
    for (unsigned i = 0; i < count_arguments(aspects); i++)
        kernel->aspects |= UINT64_C(1) << smaller(mark_integer(aspects, i), 63);
}

static void add_demand(const closure *kernel, uint64_t *known, uint64_t wanted) {
    if (*known && wanted && *known != wanted)
        die("kernel '%s' requires two different sizes of its work-groups or sub-groups",
            kernel->name);
    *known |= wanted;
}

// The arguments of such a mark are the fields of sycl::detail::demands.
static void read_properties(closure *kernel, const mark_set *marks, LLVMValueRef function) {
    uint64_t *sizes[] = {&kernel->dimensions, &kernel->group[0], &kernel->group[1],
                         &kernel->group[2], &kernel->lanes};
    for (const mark *next = find_mark(marks, function, "properties"); next; next = next->next) {
        if (strcmp(next->name, "properties") != 0)
            continue;
        for (unsigned i = 0; i < LENGTH(sizes); i++)
            add_demand(kernel, sizes[i], mark_integer(next, i));
        kernel->aspects |= mark_integer(next, LENGTH(sizes));
    }
}

// The closure is copied as bytes, and the original may be destroyed before the kernel starts.
static void warn_of_owned_memory(const mark *marked, const char *name) {
    SCOPED(reach) found = reach_of(LLVMGetAggregateElement(marked->arguments, 3));
    if (reach_has_prefix(&found, "_ZdlPv") || reach_has_prefix(&found, "_ZdaPv"))
        fprintf(stderr,
                "ferry: warning: %s captures an object that owns memory of the host, such as a "
                "std::vector\n"
                "  It cannot read that memory. Use a buffer, or unified shared memory.\n",
                name);
}

// The mark's arguments are the key, and the closure's size, alignment and destructor.
static void add_closure(extraction *device, mark *marked) {
    ir *code = &device->code;
    SCOPED(reach) found = reach_of(marked->symbol);
    LLVMValueRef function = marked->symbol, body = find_body(&found);
    LLVMValueRef key = LLVMGetAggregateElement(marked->arguments, 0);
    closure *kernel = arena_allocate(&code->memory, 1, sizeof *kernel);
    marked->kernel = kernel;
    kernel->key = LLVMIsNull(key) ? LLVMConstNull(device->host->code.pointer)
                                  : ir_find_symbol(&device->host->code, ir_name(key));
    kernel->name = short_name(code, function);
    kernel->constants = list_constants(device, marked->set, &found);
    read_attributes(kernel, marked->set, body);
    read_properties(kernel, marked->set, body);
    each_instruction(next, function)
        if (ir_callee(next))
            read_properties(kernel, marked->set, ir_callee(next));

    pass_by_value(code, function, 0, mark_integer(marked, 1), mark_integer(marked, 2));
    if (kernel->lanes) {
        LLVMValueRef lanes = ir_i32(code, kernel->lanes);
        ir_before(code, ir_first_instruction(function));
        ir_call_named(code, LIB_REQUIRE_SUBGROUP_SIZE, code->void_type, &lanes, 1);
    }
    const char *name = describe_closure(code, function, body);
    warn_of_owned_memory(marked, name);
    extraction_add_kernel(device, function, name, kernel->name);
}

// Replaces each kernel's function on the host by a ferry_sycl_kernel.
static void embed_closures(extraction *device, const list *closures, LLVMValueRef handles) {
    ir *code = &device->host->code;
    SCOPED(list) records = {0};
    each_item(const mark *, marked, closures) {
        const closure *kernel = marked->kernel;
        LLVMValueRef fields[] = {
            kernel_handle_at(code, handles, records.count),
            ir_add_text(code, kernel->name),
            kernel->key,
            ir_i64(code, kernel->dimensions),
            ir_i64(code, kernel->group[0]),
            ir_i64(code, kernel->group[1]),
            ir_i64(code, kernel->group[2]),
            ir_i64(code, kernel->lanes),
            ir_i64(code, kernel->aspects),
            kernel->constants,
        };
        list_add(&records, ir_struct(code, fields, LENGTH(fields)));
    }
    LLVMTypeRef type = LLVMTypeOf(list_at(&records, 0));
    LLVMValueRef array =
        ir_add_global(code, GENERATED_PREFIX "closures", ir_array(type, &records), true);
    for (size_t i = 0; i < records.count; i++) {
        const mark *kernel = closures->items[i];
        LLVMValueRef index = ir_i64(code, i);
        LLVMReplaceAllUsesWith(kernel->on_host, LLVMConstInBoundsGEP2(type, array, &index, 1));
        LLVMDeleteFunction(kernel->on_host);
    }
    LLVMValueRef fields[] = {LLVMConstNull(code->pointer), ir_i64(code, records.count), array};
    register_with_runtime(code, RUNTIME_REGISTER_CLOSURES, RUNTIME_UNREGISTER_CLOSURES,
                          ir_add_global(code, GENERATED_PREFIX "closure_table",
                                        ir_struct(code, fields, LENGTH(fields)), false));
}

// Makes a function return a unique key, which is the same on the host and on the device.
static void give_key(extraction *device, mark *marked) {
    replace_body_by_return(&device->code, marked->symbol, key_of(device, marked));
    if (marked->on_host)
        replace_body_by_return(&device->host->code, marked->on_host, key_of(device, marked));
}

// The host may set a specialization constant in code that the device pass does not see.
void give_host_keys(host_module *host, span device_bitcode) {
    (void)device_bitcode;
    each_definition(function, host->code.module)
        if (starts_with(ir_name(function), KEY_SYMBOL))
            replace_body_by_return(&host->code, function,
                                   key_for(host, function, ir_is_internal(function)));
}

static void empty_host_function(extraction *device, mark *marked) {
    replace_body_by_return(&device->code, marked->symbol, 0);
    ir_remove_attribute(marked->symbol, IR_FUNCTION, "noinline");
}

const role sycl_roles[] = {
    {"closure", "as a SYCL kernel", true, true, .apply = add_closure, .embed = embed_closures},
    {"key", "as a key", true, false, .apply = give_key},
    {"on_host", "FERRY_ON_HOST_", true, false, .apply = empty_host_function},
    {"work_group_static", "as a work_group_static", true, false, .apply = place_work_group_statics},
    {"global", .implied_by_type = "class.sycl::ext::oneapi::experimental::device_global"},
    {0},
};
