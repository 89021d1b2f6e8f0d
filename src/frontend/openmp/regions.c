// Makes a unit of the output of clang's device pass, and connects its kernels and variables to the
// offloading entries of the host pass.
#include "compiler/ir/reach.h"
#include "frontend/openmp/openmp.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY_SECTION "llvm_offload_entries"

// These are the fields and flags of LLVM's offloading::EntryTy.
enum { ENTRY_FLAGS = 3, ENTRY_ADDRESS = 4, ENTRY_NAME = 5, ENTRY_BYTES = 6, ENTRY_DATA = 7 };
enum { ENTRY_IS_INDIRECT = 0x08, ENTRY_IS_REQUIRES = 0x10, ENTRY_IS_VTABLE = 0x20 };
enum { REQUIRES_UNIFIED_SHARED_MEMORY = 0x08 };

static bool is_entry(LLVMValueRef global) {
    const char *section = LLVMGetSection(global);
    return section && strcmp(section, ENTRY_SECTION) == 0;
}

static bool requires_shared_memory(const ir *host) {
    each_global(global, host->module) {
        LLVMValueRef entry = is_entry(global) ? LLVMGetInitializer(global) : NULL;
        if (entry && ir_int_at(entry, ENTRY_FLAGS) & ENTRY_IS_REQUIRES &&
            ir_int_at(entry, ENTRY_DATA) & REQUIRES_UNIFIED_SHARED_MEMORY)
            return true;
    }
    return false;
}

// A region is named <function>_l<line>, and perhaps _<count> after that.
static void add_region(extraction *device, const char *host_name) {
    ir *code = &device->code, *host = &device->host->code;
    const char *entry_name = name_on_device(host, host_name);
    char *parent = arena_printf(&code->memory, "%s", after_file_numbers(entry_name));
    char *suffix = NULL;
    for (char *next = parent; (next = strstr(next, "_l")); next++)
        suffix = next;
    unsigned long line = suffix ? strtoul(suffix + 2, NULL, 10) % REGION_LINE_STEP : 0;
    if (suffix)
        *suffix = 0;
    const char *readable = readable_name(code, parent);
    const char *name =
        arena_printf(&code->memory, "the target region in '%s' (line %lu)", readable, line);
    LLVMValueRef kernel = LLVMGetNamedFunction(code->module, entry_name);
    if (!kernel || LLVMIsDeclaration(kernel))
        die("%s is missing when its file is compiled for the device\n"
            "  It must not depend on a macro that differs there.",
            name);
    if (has_ambiguous_name(host, host_name))
        die("%s is in a template that has several unnamed types for arguments\n"
            "  Give the struct, class or enum a name.",
            name);
    LLVMValueRef on_host = LLVMGetNamedFunction(host->module, host_name);
    if (on_host)
        kernel = take_host_captures(code, kernel, on_host, name);
    const char *symbol =
        arena_printf(&code->memory, "%.*s_%lu", (int)strcspn(readable, "("), readable, line);
    extraction_add_kernel(device, kernel, name, symbol);
}

// Clang lists each `indirect` function, and the virtual table of each class that a region gets from
// the host. On the device, the entry's name is that of a pointer to it.
static void take_host_symbol(extraction *device, LLVMValueRef entry, list *symbols) {
    LLVMValueRef pointer =
        LLVMGetNamedGlobal(device->code.module, ir_string(LLVMGetOperand(entry, ENTRY_NAME)));
    if (!pointer)
        return;
    host_symbol symbol = {LLVMGetInitializer(pointer), LLVMGetOperand(entry, ENTRY_ADDRESS),
                          ir_int_at(entry, ENTRY_BYTES)};
    list_add(symbols, arena_copy(&device->code.memory, SPAN_OF(symbol)));
    LLVMDeleteGlobal(pointer);
}

// Deletes clang's entries, and returns the host's id for each kernel.
static list take_regions(extraction *device, list *host_symbols) {
    list ids = {0};
    SCOPED(list) names = {0};
    each_global(global, device->host->code.module) {
        if (!is_entry(global))
            continue;
        LLVMValueRef entry = LLVMGetInitializer(global);
        LLVMValueRef name = LLVMGetOperand(entry, ENTRY_NAME);
        if (ir_int_at(entry, ENTRY_FLAGS) & (ENTRY_IS_INDIRECT | ENTRY_IS_VTABLE)) {
            take_host_symbol(device, entry, host_symbols);
        } else if (starts_with(ir_string(name), REGION_PREFIX)) {
            add_region(device, ir_string(name));
            list_add(&ids, LLVMGetOperand(entry, ENTRY_ADDRESS));
        }
        list_add(&names, name);
        LLVMDeleteGlobal(global);
    }
    each_item(LLVMValueRef, name, &names)
        LLVMDeleteGlobal(name);
    return ids;
}

// The metadata lists static variables too, which have no entry. Its nodes are {1, name, ...}.
// With shared memory, each is a pointer to the host's variable.
static void pair_variables(extraction *device) {
    ir *code = &device->code;
    unsigned count;
    LLVMValueRef *nodes = ir_named_metadata(code, INFO_METADATA, &count);
    for (unsigned i = 0; i < count; i++) {
        if (!ir_is_constant(LLVMGetOperand(nodes[i], 0), 1))
            continue;
        unsigned length;
        const char *name = LLVMGetMDString(LLVMGetOperand(nodes[i], 1), &length);
        LLVMValueRef variable = LLVMGetNamedGlobalWithLength(code->module, name, length);
        LLVMValueRef on_host =
            LLVMGetNamedGlobalWithLength(device->host->code.module, name, length);
        if (variable && on_host && !LLVMIsDeclaration(variable) && !LLVMIsDeclaration(on_host) &&
            !ir_is_local_variable(variable))
            extraction_add_variable(device, variable, on_host,
                                    device->wants_shared_memory ? VARIABLE_COPIED
                                                                : VARIABLE_MAPPED);
    }
}

static void choose_linkage(extraction *device) {
    static const char llvm_runtime[] = REGION_PREFIX "* __omp_rtl_* __openmp_nvptx_*";
    ir *code = &device->code;
    SCOPED(map) paired = {0};
    each_item(const variable_pair *, pair, &device->variables)
        map_add(&paired, pair->device);
    each_symbol(symbol, code, code->module) {
        if (LLVMIsDeclaration(symbol) || starts_with(ir_name(symbol), "llvm.") ||
            map_get(&paired, symbol))
            continue;
        if (match_word(ir_name(symbol), llvm_runtime) &&
            (LLVMIsAFunction(symbol) || !ir_is_internal(symbol)))
            ir_internalize(symbol);
        else if (LLVMIsAGlobalVariable(symbol) && !LLVMIsGlobalConstant(symbol) &&
                 !ir_is_local_variable(symbol))
            export_variable(device, symbol);
        else
            export_symbol(symbol);
    }
}

static bool defines_anything(ir *code) {
    each_symbol(symbol, code, code->module)
        if (!LLVMIsDeclaration(symbol))
            return true;
    return false;
}

void embed_target_regions(host_module *host, span device_bitcode) {
    SCOPED(extraction) device = extraction_open(host, device_bitcode);
    device.wants_shared_memory = requires_shared_memory(&host->code);
    fix_globalization(&device.code, &host->code);
    join_reduction_parts(&device.code, NULL);
    define_constant_instances(&device.code, &host->code);
    adapt_device_code(&device.code, device.wants_shared_memory);
    SCOPED(list) host_symbols = {0}, ids = take_regions(&device, &host_symbols);
    each_item(LLVMValueRef, id, &ids)
        ir_internalize(id);
    drop_file_numbers(&host->code);
    host->identity = digest_of(ir_bitcode(&host->code.memory, host->code.module)).low;
    pair_variables(&device);
    each_item(const host_symbol *, symbol, &host_symbols)
        pair_with_host_symbol(&device, symbol);

    choose_linkage(&device);
    make_neutral(&device);

    if (!defines_anything(&device.code))
        return;
    LLVMValueRef handles = embed_unit(&device);
    for (size_t i = 0; i < ids.count; i++) {
        LLVMReplaceAllUsesWith(ids.items[i], kernel_handle_at(&host->code, handles, i));
        LLVMDeleteGlobal(ids.items[i]);
    }
}
