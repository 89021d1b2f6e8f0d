#include "frontend/common/marks.h"

#include "compiler/ir/reach.h"
#include "compiler/libc/libc.h"

#include <string.h>

#define ANNOTATIONS "llvm.global.annotations"

const mark *find_mark(const mark_set *marks, LLVMValueRef symbol, const char *name) {
    const mark *found = map_get(&marks->first, symbol);
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    return found;
}

uint64_t mark_integer(const mark *marked, unsigned index) {
    LLVMValueRef number = LLVMIsAConstantInt(LLVMGetAggregateElement(marked->arguments, index));
    if (!number)
        die("the kernel attribute at %s:%u has an argument that is not an integer", marked->file,
            marked->line);
    return LLVMConstIntGetZExtValue(number);
}

// A mark without a role is an attribute, which may be repeated and may be on a declaration.
static void add_mark(extraction *device, const list *roles, mark_set *marks, mark found) {
    each_item(const role *, known, roles)
        if (known->apply && strcmp(known->name, found.name) == 0)
            found.role = known;
    if (found.role &&
        (LLVMIsDeclaration(found.symbol) || find_mark(marks, found.symbol, found.name)))
        return;
    mark *added = arena_copy(&device->code.memory, SPAN_OF(found));
    added->set = marks;
    added->is_static = ir_is_internal(found.symbol);
    added->on_host = ir_find_symbol(&device->host->code, ir_name(found.symbol));
    added->next = map_get(&marks->first, found.symbol);
    map_put(&marks->first, found.symbol, added);
    list_add(&marks->all, added);
}

// A class cannot annotate its objects, so such variables are recognized by their type's name.
static bool has_type(LLVMValueRef variable, const char *prefix) {
    const char *name = ir_class_name(LLVMGlobalGetValueType(variable));
    return name && starts_with(name, prefix);
}

bool has_annotations(const ir *code) {
    return LLVMGetNamedGlobal(code->module, ANNOTATIONS);
}

// Clang lists annotations as {symbol, text, file, line, arguments}.
list list_annotations(ir *code) {
    list all = {0};
    LLVMValueRef global = LLVMGetNamedGlobal(code->module, ANNOTATIONS);
    LLVMValueRef entries = global ? LLVMGetInitializer(global) : NULL;
    for (int i = entries ? LLVMGetNumOperands(entries) : 0; i-- > 0;) {
        LLVMValueRef entry = LLVMGetOperand(entries, (unsigned)i);
        LLVMValueRef symbol = LLVMGetOperand(entry, 0), arguments = LLVMGetOperand(entry, 4);
        const char *text = ir_string(LLVMGetOperand(entry, 1));
        if (!starts_with(text, GENERATED_PREFIX) || !LLVMIsAGlobalObject(symbol))
            continue;
        mark found = {
            .symbol = symbol,
            .name = arena_printf(&code->memory, "%s", text + strlen(GENERATED_PREFIX)),
            .file = arena_printf(&code->memory, "%s", ir_string(LLVMGetOperand(entry, 2))),
            .line = (unsigned)ir_int_at(entry, 3),
            .arguments = LLVMIsNull(arguments) ? NULL : LLVMGetInitializer(arguments),
        };
        list_add(&all, arena_copy(&code->memory, SPAN_OF(found)));
    }
    return arena_keep_list(&code->memory, all);
}

static void read_marks(extraction *device, const list *roles, mark_set *marks) {
    ir *code = &device->code;
    list annotations = list_annotations(code);
    each_item(const mark *, found, &annotations)
        add_mark(device, roles, marks, *found);
    each_item(const role *, known, roles)
        each_global(variable, code->module)
            if (known->implied_by_type && has_type(variable, known->implied_by_type))
                add_mark(device, roles, marks, (mark){.symbol = variable, .name = known->name});
}

const char *describe_mark(ir *code, const mark *marked) {
    const char *name = readable_name(code, ir_name(marked->symbol));
    return marked->file
               ? arena_printf(&code->memory, "'%s' (%s:%u)", name, marked->file, marked->line)
               : arena_printf(&code->memory, "'%s'", name);
}

static void mark_set_free(mark_set *marks) {
    list_free(&marks->all);
    map_free(&marks->first);
}

void replace_body_by_return(const ir *code, LLVMValueRef function, uint64_t number) {
    LLVMTypeRef result = ir_result_type(function);
    ir_delete_body(function);
    ir_at_end(code, ir_add_block(code, function));
    LLVMSetCurrentDebugLocation2(code->builder, NULL);
    if (result == code->void_type)
        LLVMBuildRetVoid(code->builder);
    else
        LLVMBuildRet(code->builder, number ? ir_i64(code, number) : LLVMConstNull(result));
}

void replace_by_local_variable(ir *code, LLVMValueRef variable, LLVMValueRef owner,
                               const char *name) {
    LLVMTypeRef type =
        variable == owner ? LLVMGlobalGetValueType(variable) : LLVMGetAllocatedType(variable);
    LLVMValueRef local = ir_add_local_variable(code, arena_printf(&code->memory, "%s.local", name),
                                               type, LLVMGetAlignment(variable));
    if (!ir_is_internal(owner))
        LLVMSetLinkage(local, LLVMLinkOnceODRLinkage);
    LLVMReplaceAllUsesWith(variable, LLVMConstAddrSpaceCast(local, code->pointer));
}

// Each call gets its own local-memory variable. It may be an `invoke`, so the optimizer removes it.
static void create_local_variables(ir *code) {
    LLVMValueRef function = LLVMGetNamedFunction(code->module, MARK_FRESH_LOCAL);
    if (!function)
        return;
    each_call(call, code, MARK_FRESH_LOCAL) {
        LLVMValueRef bytes = LLVMGetOperand(call, 0), alignment = LLVMGetOperand(call, 1);
        if (!LLVMIsAConstantInt(bytes) || !LLVMIsAConstantInt(alignment))
            die("the arguments of " MARK_FRESH_LOCAL "() must be constants");
        LLVMValueRef variable = ir_add_local_variable(
            code, "group_local_memory", LLVMArrayType2(code->i8, LLVMConstIntGetZExtValue(bytes)),
            (unsigned)LLVMConstIntGetZExtValue(alignment));
        LLVMReplaceAllUsesWith(call, LLVMConstAddrSpaceCast(variable, code->pointer));
    }
    ir_internalize(function);
    LLVMGlobalClearMetadata(function);
    replace_body_by_return(code, function, 0);
}

static bool is_device_code(const mark *marked) {
    return marked->role && marked->role->is_device_code;
}

static void apply_mark(extraction *device, mark *marked) {
    if (marked->role->of_function != (LLVMIsAFunction(marked->symbol) != NULL))
        die("%s is marked %s, which is for %s", describe_mark(&device->code, marked),
            marked->role->spelling, marked->role->of_function ? "functions" : "variables");
    marked->role->apply(device, marked);
}

static void hide_unmarked_symbols(ir *code, const mark_set *marks) {
    SCOPED(map) marked_symbols = {0};
    each_item(const mark *, marked, &marks->all)
        if (is_device_code(marked))
            map_add(&marked_symbols, marked->symbol);
    each_symbol(symbol, code, code->module)
        if (!LLVMIsDeclaration(symbol) && !map_get(&marked_symbols, symbol) &&
            !ir_is_local_variable(symbol))
            ir_internalize(symbol);
}

// Returns the marks of the kernels of this role, which the extraction's arena owns.
static list add_kernels(extraction *device, const mark_set *marks, const role *kind) {
    list kernels = {0};
    each_item(mark *, marked, &marks->all) {
        if (marked->role != kind || !kind->embed)
            continue;
        // A second parse can see the body of an inline kernel that the host leaves to another file.
        if (!marked->on_host || LLVMIsDeclaration(marked->on_host)) {
            ir_internalize(marked->symbol);
            continue;
        }
        apply_mark(device, marked);
        list_add(&kernels, marked);
    }
    return arena_keep_list(&device->code.memory, kernels);
}

static bool lacks_bodies(const ir *code) {
    each_function(function, code->module)
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
            !library_defines(ir_name(function)))
            return true;
    return false;
}

static bool embed_marked_code(extraction *device, const list *roles, const mark_set *marks,
                              bool final) {
    ir *code = &device->code;
    list *kernels = arena_allocate(&code->memory, roles->count, sizeof *kernels);
    for (size_t i = 0; i < roles->count; i++)
        kernels[i] = add_kernels(device, marks, roles->items[i]);
    create_local_variables(code);
    make_neutral(device);
    if (!final && lacks_bodies(code))
        return false;
    LLVMValueRef handles = embed_unit(device);
    for (size_t i = 0, first = 0; i < roles->count; first += kernels[i++].count) {
        const role *kind = roles->items[i];
        if (kernels[i].count)
            kind->embed(device, &kernels[i], kernel_handle_at(&device->host->code, handles, first));
    }
    return true;
}

bool extract_marked_code(host_module *host, const list *roles, span bitcode, bool final) {
    SCOPED(extraction) device = extraction_open(host, bitcode);
    SCOPED(mark_set) marks = {0};
    read_marks(&device, roles, &marks);
    ir_delete_global(&device.code, ANNOTATIONS);
    ir_delete_global(&device.code, "llvm.global_ctors");
    // Kernels are applied last, since what they reach depends on the other marks.
    bool has_device_code = false;
    each_item(mark *, marked, &marks.all) {
        has_device_code |= is_device_code(marked);
        if (marked->role && !marked->role->embed)
            apply_mark(&device, marked);
    }
    hide_unmarked_symbols(&device.code, &marks);
    return !has_device_code || embed_marked_code(&device, roles, &marks, final);
}
