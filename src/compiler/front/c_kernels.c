// The front end for kernels written against <ferry.h>, which it cuts out of the host's bitcode.
#include "compiler/front/extraction.h"
#include "compiler/ir/reach.h"
#include "compiler/library.h"

#include <string.h>

// One use of FERRY_KERNEL or its kin.
typedef struct mark {
    LLVMValueRef symbol;
    const char *role, *file;
    unsigned line;
    LLVMValueRef on_host;
} mark;

// Clang lists annotations as {symbol, text, file, line, arguments}. A symbol that is marked in its
// header too is listed twice.
static list read_marks(extraction *device) {
    ir *code = &device->code;
    list marks = {0};
    map seen = {0};
    LLVMValueRef global = LLVMGetNamedGlobal(code->module, "llvm.global.annotations");
    LLVMValueRef entries = global ? LLVMGetInitializer(global) : NULL;
    for (int i = entries ? LLVMGetNumOperands(entries) : 0; i-- > 0;) {
        LLVMValueRef entry = LLVMGetOperand(entries, (unsigned)i);
        LLVMValueRef symbol = LLVMGetOperand(entry, 0);
        const char *text = ir_string(LLVMGetOperand(entry, 1));
        if (!starts_with(text, "ferry.") || !LLVMIsAGlobalObject(symbol) ||
            LLVMIsDeclaration(symbol) || !map_add(&seen, symbol))
            continue;
        mark *found = arena_allocate(&code->memory, 1, sizeof *found);
        *found = (mark){
            .symbol = symbol,
            .role = arena_printf(&code->memory, "%s", text + strlen("ferry.")),
            .file = arena_printf(&code->memory, "%s", ir_string(LLVMGetOperand(entry, 2))),
            .line = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(entry, 3)),
            .on_host = ir_find_symbol(&device->host->code, ir_name(symbol)),
        };
        list_add(&marks, found);
    }
    map_free(&seen);
    return marks;
}

static const char *describe(ir *code, const mark *marked) {
    return arena_printf(&code->memory, "'%s' (%s:%u)", readable_name(code, ir_name(marked->symbol)),
                        marked->file, marked->line);
}

static bool is_initialized_by_code(LLVMValueRef address) {
    each_use(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user)
                ? starts_with(ir_name(ir_function_of(user)), "__cxx_global_var_init")
                : LLVMIsAConstantExpr(user) && is_initialized_by_code(user))
            return true;
    }
    return false;
}

static void mark_kernel(extraction *device, const mark *marked) {
    ir *code = &device->code;
    const char *name = arena_printf(&code->memory, "kernel %s", describe(code, marked));
    extraction_add_kernel(device, marked->symbol, name,
                          readable_name(code, ir_name(marked->symbol)));
}

static void mark_external(extraction *device, const mark *marked) {
    (void)device;
    export_symbol(marked->symbol);
}

static void mark_global(extraction *device, const mark *marked) {
    if (LLVMIsThreadLocal(marked->symbol))
        die("FERRY_GLOBAL variable %s is thread-local", describe(&device->code, marked));
    if (is_initialized_by_code(marked->symbol))
        die("FERRY_GLOBAL variable %s is used by a constructor, which runs only on the host\n"
            "  Give it a constant value, or copy one to ferry_device_address().",
            describe(&device->code, marked));
    if (marked->on_host)
        extraction_add_variable(device, marked->symbol, marked->on_host, VARIABLE_PLAIN);
    else
        export_variable(device, marked->symbol);
}

static void mark_local(extraction *device, const mark *marked) {
    ir *code = &device->code;
    LLVMValueRef old = marked->symbol;
    if (!LLVMIsNull(LLVMGetInitializer(old)))
        die("FERRY_LOCAL variable %s has an initial value, which local memory cannot have\n"
            "  Assign to it in the kernel, before a ferry_barrier().",
            describe(code, marked));
    LLVMValueRef local =
        ir_add_local_variable(code, arena_printf(&code->memory, "%s.local", ir_name(old)),
                              LLVMGlobalGetValueType(old), LLVMGetAlignment(old));
    LLVMReplaceAllUsesWith(old, LLVMConstAddrSpaceCast(local, code->pointer));
    ir_internalize(old);
}

static const struct role {
    const char *name, *macro;
    bool of_function;
    void (*apply)(extraction *device, const mark *marked);
} roles[] = {
    {"kernel", "FERRY_KERNEL", true, mark_kernel},
    {"external", "FERRY_EXTERNAL", true, mark_external},
    {"global", "FERRY_GLOBAL", false, mark_global},
    {"local", "FERRY_LOCAL", false, mark_local},
};

static void apply_mark(extraction *device, const mark *marked) {
    for (const struct role *role = roles; role < roles + LENGTH(roles); role++) {
        if (strcmp(role->name, marked->role) != 0)
            continue;
        if (role->of_function != (LLVMIsAFunction(marked->symbol) != NULL))
            die("%s is marked %s, which is for %s", describe(&device->code, marked), role->macro,
                role->of_function ? "functions" : "variables");
        role->apply(device, marked);
    }
}

// Returns the marks of the kernels, in their order.
static list cut_out(extraction *device, const list *marks) {
    ir *code = &device->code;
    ir_delete_global(code, "llvm.global.annotations");
    ir_delete_global(code, "llvm.global_ctors");
    map marked_symbols = {0};
    each_item(const mark *, marked, marks)
        map_add(&marked_symbols, marked->symbol);
    list symbols = ir_symbols(code, code->module);
    each_item(LLVMValueRef, symbol, &symbols)
        if (!LLVMIsDeclaration(symbol) && !map_get(&marked_symbols, symbol))
            ir_internalize(symbol);
    map_free(&marked_symbols);

    list kernels = {0};
    each_item(const mark *, marked, marks) {
        bool is_kernel = strcmp(marked->role, "kernel") == 0;
        // A second parse can see the body of an inline kernel that the host leaves to another file.
        if (is_kernel && (!marked->on_host || LLVMIsDeclaration(marked->on_host))) {
            ir_internalize(marked->symbol);
            continue;
        }
        apply_mark(device, marked);
        if (is_kernel)
            list_add(&kernels, marked);
    }
    make_neutral(device);
    return kernels;
}

static bool lacks_bodies(const ir *code) {
    library_index library = {0};
    bool lacks = false;
    each_function(function, code->module)
        lacks |= LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
                 !library_defines(&library, ir_name(function));
    library_index_free(&library);
    return lacks;
}

static void embed_with_stubs(extraction *device, const list *kernel_marks) {
    unit packaged = package_unit(device);
    LLVMValueRef handles = embed_unit(device, &packaged);
    for (size_t i = 0; i < kernel_marks->count; i++) {
        const mark *kernel = kernel_marks->items[i];
        build_stub(device->host, kernel->on_host, kernel_handle_at(&device->host->code, handles, i),
                   packaged.kernels[i].name);
    }
}

bool front_add_c_kernels(host_module *host, span bitcode, bool final) {
    if (!LLVMGetNamedGlobal(host->code.module, "llvm.global.annotations"))
        return true;
    extraction device;
    extraction_open(&device, host, bitcode);
    list marks = read_marks(&device);
    bool complete = true;
    if (marks.count) {
        list kernel_marks = cut_out(&device, &marks);
        complete = final || !lacks_bodies(&device.code);
        if (complete)
            embed_with_stubs(&device, &kernel_marks);
        list_free(&kernel_marks);
    }
    list_free(&marks);
    extraction_close(&device);
    return complete;
}
