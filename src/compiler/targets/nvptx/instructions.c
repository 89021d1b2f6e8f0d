// Replaces portable operations by those of device/instructions/nvptx.c, or by libdevice's.
#include "compiler/targets/nvptx/nvptx.h"

#include <string.h>

EMBED(instructions_nvptx_c_32, ".bc")

static LLVMModuleRef open_instructions(const ir *code) {
    const uint8_t *start = instructions_nvptx_c_32_start;
    return ir_parse_lazily(
        code, (span){start, (uintptr_t)instructions_nvptx_c_32_end - (uintptr_t)start});
}

// Linking adds a number to the name of a header's function if several files have a copy.
static const char *source_name(ir *code, LLVMValueRef function) {
    const char *name = ir_name(function);
    return arena_printf(&code->memory, "%.*s", (int)strcspn(name, "."), name);
}

static void redirect(const ir *code, LLVMValueRef function, const char *name) {
    ir_rename(function, "");
    ir_internalize(function);
    LLVMValueRef declared = LLVMGetNamedFunction(code->module, name);
    if (!declared)
        declared = LLVMAddFunction(code->module, name, LLVMGlobalGetValueType(function));
    LLVMReplaceAllUsesWith(function, declared);
}

static bool is_operation(LLVMValueRef function) {
    return starts_with(ir_name(function), OPERATION_PREFIX) ||
           starts_with(ir_name(function), WARP_PREFIX);
}

// The hardware's approximations differ from those of other devices.
static bool may_replace(const compilation *compile, const char *name) {
    return !compile->is_any_portable || !starts_with(name, APPROXIMATE_PREFIX);
}

static void link_instructions(compilation *compile) {
    ir *code = &compile->code;
    LLVMModuleRef instructions = NULL;
    each_function(function, code->module) {
        if (!is_operation(function))
            continue;
        instructions = instructions ? instructions : open_instructions(code);
        const char *name = source_name(code, function);
        if (!LLVMIsDeclaration(function) && LLVMGetNamedFunction(instructions, name) &&
            may_replace(compile, name))
            redirect(code, function, name);
    }
    if (!instructions)
        return;
    define_constant(compile, INTERNAL_PREFIX "flushes",
                    LLVMConstInt(code->i8, compile->is_all_fast, false));
    library_link_module(code, instructions, true);
}

// The headers have stand-ins only for functions that libdevice has.
static void use_libdevice(compilation *compile) {
    ir *code = &compile->code;
    if (compile->is_any_portable || !*compile->request->vendor_math)
        return;
    each_definition(function, code->module)
        if (starts_with(ir_name(function), STAND_IN_PREFIX))
            redirect(code, function,
                     arena_printf(&code->memory, "%s%s", compile->target->info->math_prefix,
                                  source_name(code, function) + strlen(STAND_IN_PREFIX)));
}

// As with nvcc, the address must be in global memory, even if it has come from an integer.
static void load_read_only(const ir *code, LLVMValueRef load) {
    ir_before(code, load);
    LLVMSetOperand(load, 0, ir_to_space(code, ir_address_of(load), GLOBAL_ADDRESS_SPACE));
    ir_set_node(code, load, "invariant.load", NULL, 0);
}

// The functions are templates, whose mangled names contain these.
static void mark_accesses(const ir *code, LLVMValueRef function) {
    bool is_read_only = strstr(ir_name(function), MARK_READ_ONLY),
         may_flush = strstr(ir_name(function), MARK_MAY_FLUSH);
    if (!is_read_only && !may_flush)
        return;
    each_instruction(next, function) {
        if (is_read_only && LLVMIsALoadInst(next) &&
            !LLVMIsAAllocaInst(ir_base_of(ir_address_of(next))))
            load_read_only(code, next);
        else if (may_flush && LLVMIsAAtomicRMWInst(next))
            ir_set_node(code, next, MARK_MAY_FLUSH, NULL, 0);
    }
}

void use_instructions(compilation *compile) {
    each_definition(function, compile->code.module)
        mark_accesses(&compile->code, function);
    use_libdevice(compile);
    link_instructions(compile);
}
