// Defines the language of C and C++ kernels, which the macros of <ferry.h> mark. On the host, a
// kernel's body becomes a stub that hands the arguments to libferry.
#include "frontend/common/language.h"
#include "compiler/ir/arguments.h"
#include "compiler/ir/reach.h"
#include "frontend/c/structs.h"

// References, and classes that are not trivially copyable, reach the IR as plain pointers to the
// caller's memory. Only their attributes, or an alloca that a launch passes, identify them.
static bool takes_host_address(const host_module *host, LLVMValueRef kernel, unsigned index) {
    if (ir_attribute(kernel, index + 1, "byval"))
        return false;
    if (is_passed_by_pointer(kernel, index) ||
        (host->flags.is_cplusplus && ir_attribute(kernel, index + 1, "dereferenceable")))
        return true;
    each_user(call, kernel) {
        // Kernels may call each other as plain functions, with pointers to their own variables.
        if (ir_callee(call) == kernel && index < LLVMGetNumArgOperands(call) &&
            LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(call, index))))
            each_instruction(other, ir_function_of(call))
                if (ir_calls(other, RUNTIME_SUBMIT))
                    return true;
    }
    return false;
}

static void check_signature(const host_module *host, LLVMValueRef kernel, const char *name) {
    LLVMTypeRef type = LLVMGlobalGetValueType(kernel);
    if (LLVMGetReturnType(type) != host->code.void_type || ir_attribute(kernel, 1, "sret"))
        die("%s returns a value\n  Make it void, and store its results through a pointer.", name);
    if (LLVMIsFunctionVarArg(type))
        die("%s takes a variable argument list\n  Declare all its parameters.", name);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (takes_host_address(host, kernel, i))
            die("%s is given an address in the host's memory: a local variable's, a reference, or "
                "a class that is not trivially copyable\n"
                "  Pass plain values, and pointers from ferry_alloc().",
                name);
}

static void build_stub(host_module *host, LLVMValueRef kernel, LLVMValueRef handle,
                       const char *name) {
    ir *code = &host->code;
    check_signature(host, kernel, name);
    ir_delete_body(kernel);
    if (LLVMGetLinkage(kernel) == LLVMAvailableExternallyLinkage)
        ir_internalize(kernel);
    ir_at_end(code, ir_add_block(code, kernel));
    LLVMValueRef area = ir_call_named(code, RUNTIME_ARGUMENTS, code->pointer, &handle, 1);
    argument_layout layout = lay_out_arguments(code, kernel);
    for (unsigned i = 0; i < layout.count; i++) {
        const argument_slot *slot = &layout.slots[i];
        LLVMValueRef place = ir_at(code, area, slot->offset);
        LLVMValueRef value = LLVMGetParam(kernel, i);
        if (slot->by_value)
            LLVMBuildMemCpy(code->builder, place, slot->alignment, value, 1,
                            ir_i64(code, slot->size));
        else
            ir_store(code, value, place, slot->alignment);
    }
    LLVMBuildRetVoid(code->builder);
    drop_struct_sizes(kernel);
}

static void build_stubs(extraction *device, const list *kernels, LLVMValueRef first_handle) {
    for (size_t i = 0; i < kernels->count; i++) {
        const mark *marked = kernels->items[i];
        build_stub(device->host, marked->on_host,
                   kernel_handle_at(&device->host->code, first_handle, i), marked->kernel);
    }
}

static bool is_initialized_by_code(LLVMValueRef address) {
    each_user(user, address)
        if (LLVMIsAInstruction(user)
                ? starts_with(ir_name(ir_function_of(user)), "__cxx_global_var_init")
                : LLVMIsAConstantExpr(user) && is_initialized_by_code(user))
            return true;
    return false;
}

static void mark_kernel(extraction *device, mark *marked) {
    ir *code = &device->code;
    marked->kernel = arena_printf(&code->memory, "kernel %s", describe_mark(code, marked));
    copy_struct_sizes(code, marked->symbol, &device->host->code, marked->on_host);
    extraction_add_kernel(device, marked->symbol, marked->kernel,
                          readable_name(code, ir_name(marked->symbol)));
}

static void mark_external(extraction *device, mark *marked) {
    (void)device;
    export_symbol(marked->symbol);
}

static void mark_global(extraction *device, mark *marked) {
    if (LLVMIsThreadLocal(marked->symbol))
        die("FERRY_GLOBAL variable %s is thread-local", describe_mark(&device->code, marked));
    if (is_initialized_by_code(marked->symbol))
        die("FERRY_GLOBAL variable %s is used by a constructor, which runs only on the host\n"
            "  Give it a constant value, or copy one to ferry_device_address().",
            describe_mark(&device->code, marked));
    if (marked->on_host && !LLVMIsDeclaration(marked->on_host) &&
        ir_size_of(&device->host->code, LLVMGlobalGetValueType(marked->on_host)) !=
            ir_size_of(&device->code, LLVMGlobalGetValueType(marked->symbol)))
        die("the device variable %s has another size in the device pass than on the host",
            describe_mark(&device->code, marked));
    if (marked->on_host)
        extraction_add_variable(device, marked->symbol, marked->on_host, VARIABLE_PLAIN);
    else
        export_variable(device, marked->symbol);
}

static void mark_local(extraction *device, mark *marked) {
    ir *code = &device->code;
    LLVMValueRef old = marked->symbol;
    if (!LLVMIsNull(LLVMGetInitializer(old)))
        die("FERRY_LOCAL variable %s has an initial value, which local memory cannot have\n"
            "  Assign to it in the kernel, before a ferry_barrier().",
            describe_mark(code, marked));
    replace_by_local_variable(code, old, old, ir_name(old));
    ir_internalize(old);
}

static const role roles[] = {
    {"kernel", "FERRY_KERNEL", true, true, .apply = mark_kernel, .embed = build_stubs},
    {"external", "FERRY_EXTERNAL", true, true, .apply = mark_external},
    {"global", "FERRY_GLOBAL", false, true, .apply = mark_global},
    {"local", "FERRY_LOCAL", false, true, .apply = mark_local},
    {0},
};

static const source_type types[] = {
    {"c", .suffixes = ".c"},
    {"cpp-output", ".i", .is_preprocessed = true},
    {"c-header*", ".h", .is_header = true},
    {"c++ c++-module", ".cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ccm .cppm .cxxm .c++m",
     .is_cplusplus = true},
    {"c++-cpp-output c++-module-cpp-output", ".ii", .is_cplusplus = true, .is_preprocessed = true},
    {"c++-header* c++-user-header c++-system-header", ".hh .hpp .hxx .H", .is_cplusplus = true,
     .is_header = true},
    {0},
};

const language c_language = {.types = types, .roles = roles};
