// The `check` device: a kernel as it is compiled for a GPU, but on fibers, with its accesses
// reported to libferry. The image describes its objects, and keeps them far enough apart for an
// overrun to show.
#include "compiler/targets/cpu/fibers.h"

#include <stdlib.h>
#include <string.h>

// The attribute keeps the optimizer from reading memory that the source does not read.
static void prepare(compilation *compile) {
    prepare_fibers(compile);
    each_definition(function, compile->code.module)
        ir_add_attribute(&compile->code, function, IR_FUNCTION, "sanitize_thread", 0);
    mark_source_loads(&compile->code);
}

// Clang names a C static variable `function.name`. Numbers or Ferry's own suffixes may follow.
static const char *variable_name(ir *code, LLVMValueRef variable) {
    const char *symbol = ir_name(variable), *dot = strchr(symbol, '.');
    if (!*symbol || dot == symbol)
        return "";
    size_t length = dot ? strcspn(dot + 1, ".") : 0;
    bool is_suffix = !dot || strspn(dot + 1, "0123456789") == length ||
                     strspn(dot + 1, "0123456789abcdef") == 2 * sizeof(uint64_t) ||
                     strcmp(dot, ".local") == 0 || starts_with(symbol, "_Z");
    return readable_name(code, is_suffix ? symbol : dot + 1);
}

// Returns a constant with the layout of checked_object.
static LLVMValueRef describe_object(const ir *code, const char *name, LLVMValueRef start,
                                    uint64_t bytes, bool is_constant) {
    LLVMValueRef fields[] = {ir_add_text(code, name), start, ir_i64(code, bytes),
                             ir_i64(code, is_constant)};
    return ir_struct(code, fields, LENGTH(fields));
}

static uint64_t next_local_offset(const compilation *compile) {
    return (compile->locals.count + 1) * LOCAL_SPACING;
}

static void space_local_variables(compilation *compile, const list *variables) {
    ir *code = &compile->code;
    uint64_t *offsets = arena_allocate(&code->memory, variables->count, sizeof *offsets);
    for (size_t i = 0; i < variables->count; i++) {
        LLVMValueRef variable = variables->items[i];
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        size_t bytes = ir_size_of(code, type);
        offsets[i] =
            round_up(next_local_offset(compile), checked_alignment(compile, variable, type));
        list_add(&compile->locals,
                 arena_printf(&code->memory, "%zu %s", bytes, variable_name(code, variable)));
        compile->result.traits.local_bytes += bytes;
    }
    move_to_local_memory(code, variables, offsets);
}

// Replaces a global by one with a margin on each side, and describes it.
static LLVMValueRef add_margins(ir *code, LLVMValueRef global) {
    unsigned alignment = ir_alignment_of(code, global, LLVMGlobalGetValueType(global));
    LLVMValueRef width = ir_i64(code, larger(OBJECT_MARGIN, alignment));
    LLVMValueRef margin = LLVMConstNull(LLVMArrayType2(code->i8, LLVMConstIntGetZExtValue(width)));
    LLVMValueRef parts[] = {margin, LLVMGetInitializer(global), margin};
    LLVMValueRef wide =
        ir_add_global(code, "", LLVMConstStructInContext(code->context, parts, LENGTH(parts), true),
                      LLVMIsGlobalConstant(global));
    LLVMSetAlignment(wide, alignment);
    LLVMValueRef start = LLVMConstInBoundsGEP2(code->i8, wide, &width, 1);
    LLVMValueRef description = describe_object(code, variable_name(code, global), start,
                                               ir_size_of(code, LLVMGlobalGetValueType(global)),
                                               LLVMIsGlobalConstant(global));
    LLVMReplaceAllUsesWith(global, start);
    LLVMDeleteGlobal(global);
    return description;
}

static list find_objects(const ir *code) {
    list globals = {0};
    each_global(global, code->module)
        if (ir_is_internal(global) && LLVMGetFirstUse(global) && ir_space_of(global) == 0)
            list_add(&globals, global);
    return globals;
}

static LLVMValueRef add_array(const ir *code, const list *elements) {
    if (!elements->count)
        return LLVMConstNull(code->pointer);
    return ir_add_global(code, "", ir_array(LLVMTypeOf(elements->items[0]), elements), true);
}

static void describe_image(compilation *compile, const list *globals, site_table *sites) {
    ir *code = &compile->code;
    SCOPED(list) objects = {0}, locals = {0};
    each_item(LLVMValueRef, global, globals)
        list_add(&objects, add_margins(code, global));
    each_item(const char *, local, &compile->locals) {
        char *name;
        uint64_t bytes = strtoull(local, &name, 10);
        list_add(&locals, describe_object(code, name + strspn(name, " "),
                                          LLVMConstNull(code->pointer), bytes, false));
    }
    LLVMValueRef site_count = ir_i64(code, sites->entries.count);
    sites_finish(sites);
    LLVMValueRef fields[] = {sites->array,
                             site_count,
                             add_array(code, &objects),
                             ir_i64(code, objects.count),
                             add_array(code, &locals),
                             ir_i64(code, locals.count)};
    define_constant(compile, CHECK_DESCRIPTION, ir_struct(code, fields, LENGTH(fields)));
}

static void lower(compilation *compile) {
    SCOPED(list) globals = find_objects(&compile->code);
    site_table sites = sites_begin(&compile->code);
    check_accesses(compile, &sites);
    describe_image(compile, &globals, &sites);
    finish_fibers(compile, next_local_offset(compile));
}

const target check_target = {
    .info = &check_target_info,
    .optimization = "default<O1>", // higher levels gain little on instrumented code
    .comment = "#",
    .lines = LINES_IN_REPORTS,
    .initialize = use_host_machine,
    .declare_entry = declare_fiber_entry,
    .prepare = prepare,
    .place_local_variables = space_local_variables,
    .lower = lower,
    .finalize = finalize_for_host,
    .emit = generate_code,
};
