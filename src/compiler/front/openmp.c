// The front end for OpenMP: joins clang's host pass and its device pass.
#include "compiler/front/extraction.h"
#include "compiler/ir/reach.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY_SECTION "llvm_offload_entries"
#define REGION_PREFIX "__omp_offloading_"
#define INFO_METADATA "omp_offload.info"

// The fields and flags of LLVM's offloading::EntryTy.
enum { ENTRY_FLAGS = 3, ENTRY_ADDRESS = 4, ENTRY_NAME = 5, ENTRY_DATA = 7 };
enum { ENTRY_IS_INDIRECT = 0x08, ENTRY_IS_REQUIRES = 0x10, ENTRY_IS_VTABLE = 0x20 };
enum { REQUIRES_UNIFIED_SHARED_MEMORY = 0x08 };

static uint64_t number_at(LLVMValueRef aggregate, unsigned index) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(aggregate, index));
}

static bool is_entry(LLVMValueRef global) {
    const char *section = LLVMGetSection(global);
    return section && strcmp(section, ENTRY_SECTION) == 0;
}

bool front_has_offload_entries(const host_module *host) {
    return LLVMGetNamedMetadataNumOperands(host->code.module, INFO_METADATA) > 0;
}

static _Noreturn void refuse(const ir *host, const char *construct) {
    size_t length;
    const char *file = LLVMGetSourceFileName(host->module, &length);
    die("%.*s uses %s, which Ferry does not support yet", (int)length, file, construct);
}

static void refuse_unsupported(const ir *host) {
    static const struct {
        const char *function, *construct;
    } traces[] = {
        {"__tgt_push_mapper_component", "OpenMP's 'declare mapper'"},
        {"__tgt_interop_init", "OpenMP's 'interop'"},
        {"__tgt_interop_use", "OpenMP's 'interop'"},
        {"__tgt_interop_destroy", "OpenMP's 'interop'"},
    };
    for (size_t i = 0; i < LENGTH(traces); i++)
        if (LLVMGetNamedFunction(host->module, traces[i].function))
            refuse(host, traces[i].construct);
    each_global(global, host->module) {
        if (!is_entry(global))
            continue;
        LLVMValueRef entry = LLVMGetInitializer(global);
        uint64_t flags = number_at(entry, ENTRY_FLAGS);
        if (flags & ENTRY_IS_INDIRECT)
            refuse(host, "OpenMP's 'declare target indirect'");
        if (flags & ENTRY_IS_REQUIRES &&
            number_at(entry, ENTRY_DATA) & REQUIRES_UNIFIED_SHARED_MEMORY)
            refuse(host, "OpenMP's 'requires unified_shared_memory'");
    }
}

// What follows the prefix and the source file's device and inode numbers.
static const char *after_file_numbers(const char *prefix) {
    const char *rest = prefix + strlen(REGION_PREFIX);
    for (int i = 0; i < 2 && strchr(rest, '_'); i++)
        rest = strchr(rest, '_') + 1;
    return rest;
}

// Debug information has the name twice: as the source's, and as the linker's.
static void rename_subprogram(const ir *code, LLVMValueRef function) {
    enum { NAME = 2, LINKAGE_NAME = 3 };
    LLVMMetadataRef subprogram = LLVMIsAFunction(function) ? LLVMGetSubprogram(function) : NULL;
    if (!subprogram)
        return;
    const char *name = ir_name(function);
    LLVMValueRef node = LLVMMetadataAsValue(code->context, subprogram);
    LLVMReplaceMDNodeOperandWith(node, NAME,
                                 LLVMMDStringInContext2(code->context, name, strlen(name)));
    LLVMReplaceMDNodeOperandWith(node, LINKAGE_NAME, NULL);
}

void drop_file_numbers(ir *code) {
    list symbols = ir_symbols(code, code->module);
    each_item(LLVMValueRef, symbol, &symbols) {
        const char *name = ir_name(symbol), *prefix = strstr(name, REGION_PREFIX);
        if (prefix && ir_is_internal(symbol))
            ir_rename(symbol, arena_printf(&code->memory, "%.*s" REGION_PREFIX "%s",
                                           (int)(prefix - name), name, after_file_numbers(prefix)));
        if (strstr(ir_name(symbol), REGION_PREFIX) || starts_with(ir_name(symbol), KERNEL_PREFIX))
            rename_subprogram(code, symbol);
    }
    unsigned count;
    LLVMValueRef *nodes = ir_named_metadata(code, INFO_METADATA, &count);
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 1; j <= 2 && ir_is_constant(LLVMGetOperand(nodes[i], 0), 0); j++)
            LLVMReplaceMDNodeOperandWith(nodes[i], j, LLVMValueAsMetadata(ir_i32(code, 0)));
}

// A region is named <function>_l<line>, and perhaps _<count> after that.
static void add_region(extraction *device, const char *entry_name) {
    ir *code = &device->code;
    char *parent = arena_printf(&code->memory, "%s", after_file_numbers(entry_name));
    char *suffix = NULL;
    for (char *next = parent; (next = strstr(next, "_l")); next++)
        suffix = next;
    unsigned long line = suffix ? strtoul(suffix + 2, NULL, 10) : 0;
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
    const char *symbol =
        arena_printf(&code->memory, "%.*s_%lu", (int)strcspn(readable, "("), readable, line);
    extraction_add_kernel(device, kernel, name, symbol);
}

// Clang lists the vtable of each class that a region gets from the host. Such an object still
// points to the host's table, so its data can be used but not its virtual functions.
static void refuse_virtual_calls(const extraction *device) {
    each_function(function, device->code.module)
        each_instruction(call, function)
            if (LLVMIsACallInst(call) && LLVMIsALoadInst(LLVMGetCalledValue(call)))
                refuse(&device->host->code,
                       "virtual calls in a target region that gets objects from the host");
}

// Deletes clang's entries, and returns the host's id for each kernel.
static list take_regions(extraction *device) {
    list ids = {0}, names = {0};
    bool has_vtables = false;
    each_global(global, device->host->code.module) {
        if (!is_entry(global))
            continue;
        LLVMValueRef entry = LLVMGetInitializer(global);
        LLVMValueRef name = LLVMGetOperand(entry, ENTRY_NAME);
        if (number_at(entry, ENTRY_FLAGS) & ENTRY_IS_VTABLE) {
            has_vtables = true;
        } else if (starts_with(ir_string(name), REGION_PREFIX)) {
            add_region(device, ir_string(name));
            list_add(&ids, LLVMGetOperand(entry, ENTRY_ADDRESS));
        }
        list_add(&names, name);
        LLVMDeleteGlobal(global);
    }
    each_item(LLVMValueRef, name, &names)
        LLVMDeleteGlobal(name);
    list_free(&names);
    if (has_vtables)
        refuse_virtual_calls(device);
    return ids;
}

// The metadata lists static variables too, which have no entry. Its nodes are {1, name, ...}.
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
            extraction_add_variable(device, variable, on_host, true);
    }
}

// Of a kernel's environment only the configuration, its first member, has meaning here.
static void trim_environments(ir *code) {
    list calls = ir_calls_of(code, "__kmpc_target_init");
    each_item(LLVMValueRef, call, &calls) {
        LLVMValueRef environment = LLVMGetInitializer(LLVMGetOperand(call, 0));
        LLVMValueRef configuration = LLVMGetAggregateElement(environment, 0);
        LLVMSetOperand(call, 0, ir_add_global(code, "configuration", configuration, true));
    }
}

static bool is_of_llvm_runtime(const char *name) {
    return starts_with(name, REGION_PREFIX) || starts_with(name, "__omp_rtl_") ||
           starts_with(name, "__openmp_nvptx_");
}

static void choose_linkage(extraction *device) {
    ir *code = &device->code;
    map settled = {0};
    each_item(const variable_pair *, pair, &device->variables)
        map_add(&settled, pair->device);
    list symbols = ir_symbols(code, code->module);
    each_item(LLVMValueRef, symbol, &symbols) {
        if (LLVMIsDeclaration(symbol) || starts_with(ir_name(symbol), "llvm.") ||
            map_get(&settled, symbol))
            continue;
        if (is_of_llvm_runtime(ir_name(symbol)) &&
            (LLVMIsAFunction(symbol) || !ir_is_internal(symbol)))
            ir_internalize(symbol);
        else if (LLVMIsAGlobalVariable(symbol) && !LLVMIsGlobalConstant(symbol) &&
                 !ir_is_local_variable(symbol))
            export_variable(device, symbol);
        else
            export_symbol(symbol);
    }
    map_free(&settled);
}

// OpenMP's atomics are among the threads of one device, which is cheaper than with the host too.
static void narrow_atomics(const ir *code) {
    unsigned device = ir_scope(code, DEVICE_SCOPE);
    each_function(function, code->module)
        each_instruction(instruction, function)
            if (LLVMIsAtomic(instruction))
                LLVMSetAtomicSyncScopeID(instruction, device);
}

static bool defines_anything(ir *code) {
    list symbols = ir_symbols(code, code->module);
    each_item(LLVMValueRef, symbol, &symbols)
        if (!LLVMIsDeclaration(symbol))
            return true;
    return false;
}

void front_add_openmp(host_module *host, span device_bitcode) {
    refuse_unsupported(&host->code);
    extraction device;
    extraction_open(&device, host, device_bitcode);
    list ids = take_regions(&device);
    each_item(LLVMValueRef, id, &ids)
        ir_internalize(id);
    drop_file_numbers(&host->code);
    host->identity = digest_of(ir_bitcode(&host->code, host->code.module)).low;
    pair_variables(&device);
    trim_environments(&device.code);
    choose_linkage(&device);
    make_neutral(&device);
    narrow_atomics(&device.code);
    if (defines_anything(&device.code)) {
        unit packaged = package_unit(&device);
        LLVMValueRef handles = embed_unit(&device, &packaged);
        for (size_t i = 0; i < ids.count; i++) {
            LLVMReplaceAllUsesWith(ids.items[i], kernel_handle_at(&host->code, handles, i));
            LLVMDeleteGlobal(ids.items[i]);
        }
    }
    list_free(&ids);
    extraction_close(&device);
}
