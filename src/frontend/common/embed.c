// Puts a unit into the host module, with the structures of format/abi.h around it.
#include "compiler/libc/libc.h"
#include "format/abi.h"
#include "frontend/common/extraction.h"

#include <stdlib.h>
#include <string.h>

// Registration runs before the user's constructors, which start at 101, and after a sanitizer's.
enum { REGISTRATION_PRIORITY = 50 };

void append_to_array(const ir *code, const char *name, LLVMValueRef entry) {
    SCOPED(list) entries = {0};
    LLVMValueRef old = LLVMGetNamedGlobal(code->module, name);
    if (old) {
        each_operand(earlier, LLVMGetInitializer(old))
            list_add(&entries, earlier);
        LLVMDeleteGlobal(old);
    }
    list_add(&entries, entry);
    LLVMValueRef global = ir_add_global(code, name, ir_array(LLVMTypeOf(entry), &entries), false);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
    if (ends_with(name, "used"))
        LLVMSetSection(global, "llvm.metadata");
}

static void call_from_list(const ir *code, const char *list_name, const char *callee,
                           LLVMValueRef descriptor) {
    LLVMValueRef function =
        ir_add_function(code, GENERATED_PREFIX "registration", code->void_type, NULL, 0);
    ir_internalize(function);
    ir_at_end(code, ir_add_block(code, function));
    ir_call_named(code, callee, code->void_type, &descriptor, 1);
    LLVMBuildRetVoid(code->builder);
    LLVMValueRef fields[] = {ir_i32(code, REGISTRATION_PRIORITY), function,
                             LLVMConstNull(code->pointer)};
    append_to_array(code, list_name, ir_struct(code, fields, LENGTH(fields)));
}

void call_at_start(const ir *code, const char *callee, LLVMValueRef argument) {
    call_from_list(code, "llvm.global_ctors", callee, argument);
}

void register_with_runtime(const ir *code, const char *at_start, const char *at_end,
                           LLVMValueRef descriptor) {
    call_at_start(code, at_start, descriptor);
    call_from_list(code, "llvm.global_dtors", at_end, descriptor);
}

static LLVMValueRef embed_bytes(const ir *code, span bytes) {
    LLVMValueRef data =
        LLVMConstStringInContext2(code->context, (const char *)bytes.data, bytes.size, true);
    LLVMValueRef global = ir_add_global(code, GENERATED_PREFIX "unit", data, true);
    LLVMSetSection(global, UNIT_SECTION);
    LLVMSetAlignment(global, sizeof(uint64_t));
    return global;
}

static LLVMValueRef embed_handles(const ir *code, size_t count, LLVMValueRef descriptor) {
    SCOPED(list) handles = {0};
    LLVMValueRef fields[] = {LLVMConstNull(code->pointer), descriptor};
    LLVMValueRef handle = ir_struct(code, fields, LENGTH(fields));
    while (handles.count < count)
        list_add(&handles, handle);
    return ir_add_global(code, GENERATED_PREFIX "kernels", ir_array(LLVMTypeOf(handle), &handles),
                         false);
}

static LLVMValueRef embed_variables(const ir *code, const list *variables) {
    SCOPED(list) records = {0};
    each_item(const variable_pair *, pair, variables) {
        LLVMValueRef fields[] = {
            pair->host, ir_i64(code, ir_size_of(code, LLVMGlobalGetValueType(pair->host)))};
        list_add(&records, ir_struct(code, fields, LENGTH(fields)));
    }
    LLVMTypeRef type =
        LLVMStructTypeInContext(code->context, (LLVMTypeRef[]){code->pointer, code->i64}, 2, false);
    return ir_add_global(code, GENERATED_PREFIX "variables", ir_array(type, &records), true);
}

static LLVMValueRef library_handle(const ir *code) {
    LLVMValueRef handle = LLVMGetNamedGlobal(code->module, "__dso_handle");
    if (!handle) {
        handle = LLVMAddGlobal(code->module, code->i8, "__dso_handle");
        LLVMSetVisibility(handle, LLVMHiddenVisibility);
    }
    return handle;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Returns the names that other files must define, once each. Those with a dot are static variables,
// which later parts need from the first.
static list list_needed_symbols(const unit *packaged) {
    SCOPED(list) all = {0};
    for (size_t i = 0; i < packaged->part_count; i++) {
        const unit_part *part = &packaged->parts[i];
        for (size_t j = 0; j < part->symbol_count; j++) {
            const char *name = part->symbols[j].name;
            if (part->symbols[j].role == SYMBOL_NEEDED && !strpbrk(name, ".\"\\\n") &&
                !library_defines(name))
                list_add(&all, name);
        }
    }
    list distinct = {0};
    if (all.count)
        qsort((void *)all.items, all.count, sizeof *all.items, compare_texts);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || strcmp(all.items[i - 1], all.items[i]) != 0)
            list_add(&distinct, all.items[i]);
    return distinct;
}

// The host's linker must pull the files that device code needs out of archives. So the object lists
// the same names as undefined, with no relocation: if nothing defines one, the link goes on, and
// ferry-cc can then say who called it.
static void request_symbols(ir *code, const list *names) {
    buffer text = {0};
    each_item(const char *, name, names)
        if (!LLVMGetNamedGlobal(code->module, name))
            buffer_printf(&text, ".globl \"%s\"\n", name);
    span lines = arena_keep_buffer(&code->memory, &text);
    LLVMAppendModuleInlineAsm(code->module, (const char *)lines.data, lines.size);
}

// dlsym() tells its caller by the return address, so this must not end in a jump.
static LLVMValueRef add_look_up(ir *code) {
    LLVMValueRef function =
        ir_add_function(code, GENERATED_PREFIX "look_up", code->pointer, &code->pointer, 1);
    ir_internalize(function);
    ir_at_end(code, ir_add_block(code, function));
    LLVMValueRef arguments[] = {LLVMConstNull(code->pointer), LLVMGetParam(function, 0)};
    LLVMValueRef call = ir_call_named(code, "dlsym", code->pointer, arguments, LENGTH(arguments));
    LLVMSetTailCallKind(call, LLVMTailCallKindNoTail);
    LLVMBuildRet(code->builder, call);
    return function;
}

static LLVMValueRef embed_importer(ir *code, LLVMValueRef descriptor, const list *names) {
    buffer text = {0};
    each_item(const char *, name, names)
        buffer_append(&text, name, strlen(name) + 1);
    span all = arena_keep_buffer(&code->memory, &text);
    LLVMValueRef data =
        LLVMConstStringInContext2(code->context, (const char *)all.data, all.size, false);
    LLVMValueRef fields[] = {descriptor, ir_add_global(code, GENERATED_PREFIX "needs", data, true),
                             add_look_up(code)};
    return ir_add_global(code, GENERATED_PREFIX "importer", ir_struct(code, fields, LENGTH(fields)),
                         true);
}

static void register_unit(ir *code, const unit *packaged, LLVMValueRef descriptor) {
    SCOPED(list) needed = list_needed_symbols(packaged);
    call_from_list(code, "llvm.global_ctors",
                   needed.count ? RUNTIME_REGISTER_IMPORTER : RUNTIME_REGISTER,
                   needed.count ? embed_importer(code, descriptor, &needed) : descriptor);
    call_from_list(code, "llvm.global_dtors", RUNTIME_UNREGISTER, descriptor);
    request_symbols(code, &needed);
}

LLVMValueRef embed_unit(extraction *device) {
    ir *code = &device->host->code;
    unit packaged = package_unit(device);
    buffer written = {0};
    unit_write(&packaged, &written);
    span bytes = arena_keep_buffer(&code->memory, &written);
    if (bytes.size > MAX_UNIT_BYTES)
        die("this file has %zu MiB of device code and constants, and the limit is %d\n"
            "  Copy large tables to device memory instead.",
            bytes.size >> 20, MAX_UNIT_BYTES >> 20);

    LLVMTypeRef types[] = {code->pointer, code->i64,     code->pointer,
                           code->pointer, code->pointer, code->pointer};
    LLVMTypeRef type = LLVMStructTypeInContext(code->context, types, LENGTH(types), false);
    LLVMValueRef descriptor =
        ir_add_global(code, GENERATED_PREFIX "descriptor", LLVMConstNull(type), false);
    LLVMValueRef handles = embed_handles(code, packaged.kernel_count, descriptor);
    LLVMValueRef fields[] = {
        embed_bytes(code, bytes),
        ir_i64(code, bytes.size),
        library_handle(code),
        handles,
        embed_variables(code, &device->variables),
        LLVMConstNull(code->pointer),
    };
    LLVMSetInitializer(descriptor, ir_struct(code, fields, LENGTH(fields)));
    register_unit(code, &packaged, descriptor);
    return handles;
}

LLVMValueRef kernel_handle_at(const ir *host, LLVMValueRef handles, size_t index) {
    LLVMValueRef offset = ir_i64(host, index * sizeof(kernel_handle));
    return LLVMConstInBoundsGEP2(host->i8, handles, &offset, 1);
}
