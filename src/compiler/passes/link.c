// Links the kernel, what it needs from other files, and the device library into one module.
#include "compiler/core/machine.h"
#include "compiler/libc/libc.h"
#include "compiler/passes/passes.h"
#include "format/fibers.h"
#include "format/symbols.h"

#include <inttypes.h>
#include <llvm-c/Linker.h>
#include <string.h>

// The linker never reads the body of an internal function that nothing uses.
static void hide_kernels(LLVMModuleRef module, const char *except) {
    each_function(function, module)
        if (starts_with(ir_name(function), KERNEL_PREFIX) && strcmp(ir_name(function), except) != 0)
            ir_internalize(function);
}

// Two programs may each have a function of one name, so its id also depends on its module.
static void name_for_pointers(ir *code, LLVMModuleRef module, span bitcode) {
    uint64_t identity = digest_of(bitcode).low;
    each_function(function, module) {
        if (LLVMIsDeclaration(function) || ir_is_internal(function) ||
            starts_with(ir_name(function), KERNEL_PREFIX))
            continue;
        bool is_strong = LLVMGetLinkage(function) == LLVMExternalLinkage;
        ir_add_text_attribute(code, function, POINTER_NAME_ATTRIBUTE,
                              arena_printf(&code->memory, "%s.%" PRIx64, ir_name(function),
                                           is_strong ? identity : 0));
    }
}

// Gives each symbol of another program a name that says which. That program's own state image runs
// its constructors.
static void apply_bindings(ir *code, LLVMModuleRef module, reader *bindings) {
    LLVMValueRef constructors = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    if (take_number(bindings) > 0 && constructors)
        LLVMDeleteGlobal(constructors);
    for (const char *name; *(name = take_string(bindings));) {
        uint64_t scope = take_number(bindings);
        LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
        symbol = symbol ? symbol : LLVMGetNamedGlobal(module, name);
        symbol = symbol ? symbol : LLVMGetNamedGlobalAlias(module, name, strlen(name));
        if (symbol && !(scope == NO_SCOPE && library_defines(name)))
            ir_rename(symbol,
                      arena_printf(&code->memory, "%s" SCOPE_SUFFIX "%" PRIu64, name, scope));
    }
}

static bool is_foreign_variable(LLVMValueRef symbol) {
    return is_device_variable(symbol) && strstr(ir_name(symbol), SCOPE_SUFFIX);
}

// A state image borrows the other programs' variables that its constructors and initial values
// use, and has nothing to do with the rest.
static void keep_borrowed_variables(ir *code) {
    each_symbol(symbol, code, code->module) {
        if (is_foreign_variable(symbol)) {
            LLVMSetInitializer(symbol, LLVMConstNull(LLVMGlobalGetValueType(symbol)));
            LLVMSetLinkage(symbol, LLVMLinkOnceAnyLinkage);
        } else if (!LLVMIsDeclaration(symbol) &&
                   (LLVMIsAFunction(symbol) || strstr(ir_name(symbol), SCOPE_SUFFIX))) {
            ir_internalize(symbol);
        }
    }
    ir_run_passes(code->module, "globaldce", NULL);
}

DEFINE_PASS(link_modules) {
    ir *code = &compile->code;
    const char *wanted =
        arena_printf(&code->memory, KERNEL_PREFIX "%" PRIu64, compile->request->kernel);
    code->module = LLVMModuleCreateWithNameInContext("kernel", code->context);
    retarget(compile, code->module);
    reader bindings = {.rest = compile->request->bindings};
    for (size_t i = 0; i < compile->request->module_count; i++) {
        LLVMModuleRef module = ir_parse_lazily(code, compile->request->modules[i]);
        compile->has_old_modules |= strcmp(LLVMGetTarget(module), NEUTRAL_TRIPLE) != 0;
        retarget(compile, module);
        hide_kernels(module, i == 0 ? wanted : "");
        name_for_pointers(code, module, compile->request->modules[i]);
        apply_bindings(code, module, &bindings);
        if (LLVMLinkModules2(code->module, module))
            die("cannot link device code");
    }
    if (compile->has_old_modules)
        upgrade_old_ir(code);
    if (compile->request->kernel == STATE_KERNEL && compile->request->bindings.size)
        keep_borrowed_variables(code);
    if (compile->request->kernel == STATE_KERNEL)
        return;
    compile->kernel = LLVMGetNamedFunction(code->module, wanted);
    if (!compile->kernel)
        die("the request names a kernel that its first module lacks");
    compile->name = ir_text_attribute(code, compile->kernel, KERNEL_NAME_ATTRIBUTE);
    REQUIRE(compile->name, "a kernel with the attribute " KERNEL_NAME_ATTRIBUTE);
    if (ir_has_text_attribute(compile->kernel, REFUSAL_ATTRIBUTE))
        die("%s", ir_text_attribute(code, compile->kernel, REFUSAL_ATTRIBUTE));
    compile->wants_lines |= ir_has_text_attribute(compile->kernel, KERNEL_LINES_ATTRIBUTE);
    compile->whole_groups |= ir_has_text_attribute(compile->kernel, KERNEL_GRID_ATTRIBUTE);
    ir_delete_global(code, "llvm.global_ctors");
    keep_address_taken_functions(compile);
    prune_module(compile, true);
    check_linked_ir(code);
}

static void define_triple(compilation *compile, const char *name, const uint32_t numbers[3]) {
    const ir *code = &compile->code;
    LLVMValueRef values[] = {ir_i32(code, numbers[0]), ir_i32(code, numbers[1]),
                             ir_i32(code, numbers[2])};
    define_constant(compile, name, LLVMConstArray2(code->i32, values, LENGTH(values)));
}

// Returns how many work-items each thread has.
static uint32_t define_groups(compilation *compile) {
    const ir *code = &compile->code;
    const image_traits *traits = &compile->result.traits;
    bool is_regrouped = compile->program_group[0];
    const uint32_t *own = is_regrouped ? compile->program_group : traits->group.size;
    uint32_t width = (uint32_t)larger(traits->items_per_thread, 1),
             height = (uint32_t)larger(traits->rows_per_thread, 1);
    uint64_t most_threads = larger(traits->group.limit, (uint64_t)own[0] * own[1] * own[2]);
    define_triple(compile, CONSTANT_KNOWN_GROUP,
                  (uint32_t[]){own[0] * width, own[1] * height, own[2]});
    define_triple(compile, CONSTANT_REGROUPED,
                  is_regrouped ? traits->group.size : (uint32_t[3]){0});
    define_triple(compile, CONSTANT_MOST_GROUPS, compile->most_groups);
    define_constant(compile, CONSTANT_ITEMS_PER_THREAD, ir_i32(code, width));
    define_constant(compile, CONSTANT_ROWS_PER_THREAD, ir_i32(code, height));
    define_constant(compile, CONSTANT_GROUP_LIMIT, ir_i32(code, most_threads * width * height));
    return width * height;
}

// All the targets that run on the host have one name.
static uint64_t processor_word(const compilation *compile) {
    const target_info *info = compile->target->info;
    const char *name =
        info->is_simt && !info->is_instrumented ? compile->request->target : compile->host->name;
    uint64_t word = 0;
    memcpy(&word, name, strnlen(name, sizeof word));
    return word;
}

DEFINE_PASS(link_device_library) {
    ir *code = &compile->code;
    bool is_coarsened = define_groups(compile) > 1;
    define_constant(compile, CONSTANT_VECTOR_LANES,
                    ir_i32(code, compile->has_vector_subgroups ? compile->lanes : 1));
    define_constant(compile, CONSTANT_HEAP_IS_HOOKED,
                    LLVMConstInt(code->i8, compile->target->info->is_instrumented, false));
    define_constant(compile, CONSTANT_WHOLE_GROUPS,
                    LLVMConstInt(code->i8, compile->whole_groups, false));
    define_constant(compile, CONSTANT_LANE_COUNT, ir_i32(code, compile->lanes));
    define_constant(compile, CONSTANT_PROCESSOR, ir_i64(code, processor_word(compile)));
    // The library's waits for locks need to yield only if the kernel's own polls do.
    bool yields = ir_calls_of(code, HOOK_POLL).count;
    library_link(code, compile->target->info);
    compile->has_library = true;
    if (!yields)
        ir_replace_calls(code, HOOK_POLL, NULL);
    if (compile->result.traits.items_per_thread <= 1)
        ir_replace_calls(code, BUILTIN_ITEM_IN_THREAD, ir_i32(code, 0));
    if (compile->result.traits.rows_per_thread <= 1)
        ir_replace_calls(code, BUILTIN_ROW_IN_THREAD, ir_i32(code, 0));
    // Thread coarsening must still recognize a barrier.
    LLVMValueRef barrier = LLVMGetNamedFunction(code->module, LIB_BARRIER);
    if (is_coarsened && barrier) {
        ir_remove_attribute(barrier, IR_FUNCTION, "alwaysinline");
        ir_add_attribute(code, barrier, IR_FUNCTION, "noinline", 0);
    }
    prune_module(compile, true);
}
