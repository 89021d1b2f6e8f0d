// Defines the language of the C++ library's parallel algorithms. Its headers mark the entry of each
// kernel, and the host's code gets a description of it.
#include "compiler/ir/arguments.h"
#include "compiler/ir/reach.h"
#include "frontend/stdpar/stdpar.h"

#include <ctype.h>
#include <string.h>

// Returns the place of the nearest function that the program itself has written, or "".
static const char *find_user_code(ir *code, LLVMValueRef entry) {
    SCOPED(reach) found = reach_of(entry);
    each_item(LLVMValueRef, symbol, &found.symbols) {
        unsigned length = 0;
        const char *text =
            LLVMIsAFunction(symbol) ? LLVMGetDebugLocFilename(symbol, &length) : NULL;
        const char *file = arena_printf(&code->memory, "%.*s", (int)length, length ? text : "");
        if (length && !strstr(file, "include/stdpar/") && !strstr(file, "include/ferry/") &&
            !strstr(file, "/c++/"))
            return arena_printf(&code->memory, " (%s:%u)", basename(file),
                                LLVMGetDebugLocLine(symbol));
    }
    return "";
}

// The entry's template argument is a class such as reduce_kernel, whose mangled name follows its
// length.
static const char *name_kernel(ir *code, LLVMValueRef entry) {
    const char *full = ir_name(entry), *end = strstr(full, "_kernelI"), *start = end;
    while (start && start > full && !isdigit((unsigned char)start[-1]))
        start--;
    return arena_printf(&code->memory, "'%.*s'%s", (int)(end - start), end ? start : "",
                        find_user_code(code, entry));
}

// All of a file's algorithms are examined at once, since that needs a copy of the module. A mark's
// arguments are the size and the alignment of its entry's parameter.
static void examine_algorithms(extraction *device, const mark *first) {
    ir *code = &device->code;
    SCOPED(list) all = {0};
    each_item(mark *, marked, &first->set->all) {
        if (marked->role != first->role)
            continue;
        algorithm *found = marked->kernel = arena_allocate(&code->memory, 1, sizeof *found);
        found->entry = marked->symbol;
        if (LLVMCountParams(found->entry) && is_passed_by_pointer(found->entry, 0))
            pass_by_value(code, found->entry, 0, mark_integer(marked, 0), mark_integer(marked, 1));
        found->name = name_kernel(code, marked->symbol);
        found->obstacle = find_host_code(device, marked->symbol);
        list_add(&all, found);
    }
    trace_pointers(code, &all);
}

static void mark_algorithm(extraction *device, mark *marked) {
    ir *code = &device->code;
    if (!marked->kernel)
        examine_algorithms(device, marked);
    const algorithm *found = marked->kernel;
    if (found->obstacle)
        replace_body_by_return(code, marked->symbol, 0);
    extraction_add_kernel(device, marked->symbol,
                          arena_printf(&code->memory, "kernel %s", found->name),
                          readable_name(code, ir_name(marked->symbol)));
}

static LLVMValueRef embed_description(ir *host, const algorithm *found, LLVMValueRef handle) {
    LLVMValueRef bytes = LLVMConstStringInContext2(host->context, (const char *)found->paths,
                                                   found->path_count * sizeof(pointer_path), true);
    LLVMValueRef paths = ir_add_global(host, GENERATED_PREFIX "paths", bytes, true);
    LLVMSetAlignment(paths, _Alignof(pointer_path));
    LLVMValueRef fields[] = {
        handle,
        ir_add_text(host, found->name),
        found->obstacle ? ir_add_text(host, found->obstacle) : LLVMConstNull(host->pointer),
        paths,
        ir_i32(host, found->path_count),
        ir_i32(host, found->has_other_pointers),
        ir_i32(host, 0),
    };
    return ir_add_global(host, GENERATED_PREFIX "algorithm",
                         ir_struct(host, fields, LENGTH(fields)), false);
}

// The header's variable holds the entry and a place for the description. It stays within the file,
// since another file's kernel of the same name may be unloaded sooner.
static void fill_launchers(extraction *device, const list *kernels, LLVMValueRef first_handle) {
    ir *host = &device->host->code;
    SCOPED(map) descriptions = {0};
    for (size_t i = 0; i < kernels->count; i++) {
        const mark *marked = kernels->items[i];
        map_put(&descriptions, marked->on_host,
                embed_description(host, marked->kernel, kernel_handle_at(host, first_handle, i)));
        replace_body_by_return(host, marked->on_host, 0);
    }
    each_global(variable, host->module) {
        LLVMValueRef old = LLVMGetInitializer(variable);
        if (!old || !LLVMIsAConstantStruct(old) || !map_get(&descriptions, LLVMGetOperand(old, 0)))
            continue;
        LLVMValueRef fields[] = {LLVMConstNull(host->pointer),
                                 map_get(&descriptions, LLVMGetOperand(old, 0))};
        LLVMSetInitializer(variable, LLVMConstNamedStruct(LLVMTypeOf(old), fields, LENGTH(fields)));
        ir_internalize(variable);
    }
}

// This language is the last in the table, so the others have finished with the host's code.
static void embed_algorithms(extraction *device, const list *kernels, LLVMValueRef first_handle) {
    fill_launchers(device, kernels, first_handle);
    if (device->host->given->optimizes)
        defer_algorithm_waits(&device->host->code);
}

static void extract(host_module *host, span no_device_pass) {
    (void)no_device_pass;
    redirect_allocations(&host->code);
}

static const role roles[] = {
    {"algorithm", "as an algorithm's entry", true, true, .apply = mark_algorithm,
     .embed = embed_algorithms},
    {0},
};

static const argument added_flags[] = {
    {"-D__FERRY_STDPAR__", .uses = FOR_ALL},
    // The algorithms that Ferry leaves to libstdc++ would otherwise need TBB if it is installed.
    {"-D_GLIBCXX_USE_TBB_PAR_BACKEND=0", .uses = FOR_ALL},
    {"-Wl,--push-state,--no-as-needed,-Bdynamic,-lferry-heap,--pop-state", .uses = FOR_LINK},
    {0},
};

const language stdpar_language = {
    .enabled_by = "-stdpar -stdpar=gpu",
    .disabled_by = "-nostdpar",
    .added_flags = added_flags,
    .extract = extract,
    .adapts_all_code = true,
    .roles = roles,
};
