// Makes neutral IR of what clang produced for the host or for NVPTX.
#include "compiler/ir/reach.h"
#include "compiler/ir/rebuild.h"
#include "compiler/libc/libc.h"
#include "frontend/common/extraction.h"
#include "support/words.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

// This is the hosts' data layout, which every front end has assumed, without their vector
// registers.
static const char neutral_layout[] = "e-i64:64-i128:128-f80:128-n8:16:32:64";

// glibc's headers define an inline putchar() that writes to `stdout`, which devices do not have.
static void drop_host_putchar(LLVMModuleRef module) {
    LLVMValueRef function = LLVMGetNamedFunction(module, "putchar");
    if (function && LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage) {
        ir_delete_body(function);
        LLVMGlobalClearMetadata(function);
        LLVMSetLinkage(function, LLVMExternalLinkage);
    }
}

extraction extraction_open(host_module *host, span bitcode) {
    ir code = ir_read(bitcode);
    EACH(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(code.module), LLVMGetNextGlobalAlias)
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    drop_host_putchar(code.module);
    ir_delete_global(&code, "llvm.used");
    ir_delete_global(&code, "llvm.compiler.used");
    ir_delete_global(&code, "llvm.global_dtors");
    return (extraction){code, .host = host};
}

void extraction_free(extraction *device) {
    list_free(&device->kernels);
    list_free(&device->variables);
    ir_close(&device->code);
}

static void set_public_linkage(LLVMValueRef symbol, LLVMLinkage linkage) {
    LLVMSetComdat(symbol, NULL);
    LLVMSetLinkage(symbol, linkage);
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
}

void extraction_add_kernel(extraction *device, LLVMValueRef function, const char *name,
                           const char *symbol) {
    ir *code = &device->code;
    ir_rename(function, arena_printf(&code->memory, KERNEL_PREFIX "%zu", device->kernels.count));
    set_public_linkage(function, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    ir_add_text_attribute(code, function, KERNEL_NAME_ATTRIBUTE, name);
    ir_add_text_attribute(code, function, KERNEL_SYMBOL_ATTRIBUTE, symbol);
    if (device->host->flags.has_debug_info)
        ir_add_text_attribute(code, function, KERNEL_LINES_ATTRIBUTE, "");
    list_add(&device->kernels, function);
}

void extraction_add_variable(extraction *device, LLVMValueRef variable, LLVMValueRef host_variable,
                             variable_kind kind) {
    export_variable(device, variable);
    variable_pair pair = {variable, host_variable, kind};
    list_add(&device->variables, arena_copy(&device->code.memory, SPAN_OF(pair)));
}

void export_symbol(LLVMValueRef symbol) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    if (linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage ||
        linkage == LLVMWeakODRLinkage)
        set_public_linkage(symbol, linkage);
    else
        ir_internalize(symbol);
}

void export_variable(extraction *device, LLVMValueRef variable) {
    bool is_static = ir_is_internal(variable);
    if (is_static)
        ir_rename(variable, arena_printf(&device->code.memory, "%s.%016" PRIx64, ir_name(variable),
                                         device->host->identity));
    bool is_strong = is_static || LLVMGetLinkage(variable) == LLVMExternalLinkage;
    set_public_linkage(variable, is_strong ? LLVMExternalLinkage : LLVMWeakAnyLinkage);
    LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr);
}

// Removes the calls that sanitizers, profiling and annotations add, which only the host can use.
static void strip_instrumentation(const ir *code, LLVMValueRef function) {
    static const char hooks[] = "__ubsan_handle_* llvm.ubsantrap* llvm.instrprof.* "
                                "llvm.var.annotation* llvm.fake.use* __asan_handle_no_return*";
    each_instruction(call, function)
        if (ir_callee(call) && match_word(ir_name(ir_callee(call)), hooks) &&
            !LLVMGetFirstUse(call))
            LLVMInstructionEraseFromParent(call);
    static const char kind[] = "func_sanitize";
    LLVMGlobalEraseMetadata(function,
                            LLVMGetMDKindIDInContext(code->context, kind, sizeof kind - 1));
}

// String attributes describe a processor or the host's code generation. Fast-math settings are on
// the instructions as well, so nothing of them is lost.
static void strip_string_attributes(LLVMValueRef function) {
    unsigned count = LLVMGetAttributeCountAtIndex(function, IR_FUNCTION);
    LLVMAttributeRef *attributes = (LLVMAttributeRef *)allocate(count, sizeof(LLVMAttributeRef));
    LLVMGetAttributesAtIndex(function, IR_FUNCTION, attributes);
    for (unsigned i = 0; i < count; i++) {
        if (!LLVMIsStringAttribute(attributes[i]))
            continue;
        unsigned length;
        const char *name = LLVMGetStringAttributeKind(attributes[i], &length);
        if (!starts_with(name, ATTRIBUTE_PREFIX))
            LLVMRemoveStringAttributeAtIndex(function, IR_FUNCTION, name, length);
    }
    free((void *)attributes);
}

static void neutralize_function(const ir *code, LLVMValueRef function) {
    static const char *const host_attributes[] = {
        "optnone",
        "optsize",
        "minsize",
        "uwtable",
        "ssp",
        "sspstrong",
        "sspreq",
        "safestack",
        "shadowcallstack",
        "sanitize_address",
        "sanitize_thread",
        "sanitize_memory",
        "sanitize_type",
        "nonlazybind",
        "noredzone",
    };
    // At -O0 clang marks every function with both; a `noinline` alone is the user's.
    if (ir_attribute(function, IR_FUNCTION, "optnone"))
        ir_remove_attribute(function, IR_FUNCTION, "noinline");
    for (size_t i = 0; i < LENGTH(host_attributes); i++)
        ir_remove_attribute(function, IR_FUNCTION, host_attributes[i]);
    strip_string_attributes(function);
    strip_instrumentation(code, function);
    LLVMSetPersonalityFn(function, NULL);
    LLVMSetSection(function, "");
    ir_add_attribute(code, function, IR_FUNCTION, "convergent", 0);
    ir_add_attribute(code, function, IR_FUNCTION, "nounwind", 0);
    each_instruction(call, function)
        if (LLVMIsACallInst(call) && !ir_callee(call))
            ir_add_call_attribute(code, call, "convergent");
}

// Module flags describe the host's build, and make modules refuse to link or run OpenMP's own
// optimizer. The C API cannot remove one, so each becomes a flag that means nothing.
static void blank_module_flags(ir *code) {
    enum { KEEP_MAXIMUM = 7 };
    unsigned count;
    LLVMValueRef *flags = ir_named_metadata(code, "llvm.module.flags", &count);
    for (unsigned i = 0; i < count; i++) {
        unsigned length;
        const char *key = LLVMGetMDString(LLVMGetOperand(flags[i], 1), &length);
        if (strncmp(key, "Debug Info Version", length) == 0)
            continue;
        const char *blank = arena_printf(&code->memory, "unused.%u", i);
        LLVMReplaceMDNodeOperandWith(flags[i], 1,
                                     LLVMMDStringInContext2(code->context, blank, strlen(blank)));
        LLVMReplaceMDNodeOperandWith(flags[i], 0, LLVMValueAsMetadata(ir_i32(code, KEEP_MAXIMUM)));
        LLVMReplaceMDNodeOperandWith(flags[i], 2, LLVMValueAsMetadata(ir_i32(code, 0)));
    }
}

static void promote_constant_users(extraction *device, LLVMValueRef address) {
    each_user(user, address) {
        if (LLVMIsAGlobalVariable(user) && LLVMIsGlobalConstant(user)) {
            LLVMSetGlobalConstant(user, false);
            export_variable(device, user);
            promote_constant_users(device, user);
        } else if (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user)) {
            promote_constant_users(device, user);
        }
    }
}

// A device variable's address is unknown when a kernel is compiled, so a constant that contains one
// must become a device variable too. C++ type information only looks like a variable.
static void promote_constants(extraction *device) {
    each_global(global, device->code.module)
        if (!LLVMIsGlobalConstant(global) && !starts_with(ir_name(global), "_ZT"))
            promote_constant_users(device, global);
}

// Clang calls libatomic for what is too wide for an instruction. All kernels must share one lock.
static void lock_wide_atomics(extraction *device) {
    static const char *const operations[] = {"load", "store", "exchange", "compare_exchange"};
    static const char lock_name[] = GENERATED_PREFIX "atomics_lock";
    ir *code = &device->code;
    for (size_t i = 0; i < LENGTH(operations); i++) {
        const char *name = arena_printf(&code->memory, "__atomic_%s", operations[i]);
        LLVMValueRef function = LLVMGetNamedFunction(code->module, name);
        if (!function || !LLVMIsDeclaration(function))
            continue;
        LLVMValueRef lock = LLVMGetNamedGlobal(code->module, lock_name);
        lock = lock ? lock : ir_add_global(code, lock_name, ir_i32(code, 0), false);
        LLVMSetLinkage(lock, LLVMWeakAnyLinkage);
        list calls = ir_calls_of(code, name);
        ir_rename(add_parameter(code, function),
                  arena_printf(&code->memory, LOCKED_PREFIX "%s", operations[i]));
        each_item(LLVMValueRef, call, &calls)
            add_argument(code, call, lock);
    }
}

// Clang makes a constructor or destructor for complete objects an alias of the one for bases. A
// unit has no aliases, so each further name of an exported function becomes a wrapper.
static void replace_aliases(ir *code) {
    EACH(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(code->module), LLVMGetNextGlobalAlias) {
        LLVMValueRef function = LLVMIsAFunction(LLVMAliasGetAliasee(alias));
        if (function && !ir_is_internal(function) && !ir_is_internal(alias) &&
            !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function))) {
            const char *name = arena_printf(&code->memory, "%s", ir_name(alias));
            LLVMValueRef wrapper = add_wrapper(code, function);
            ir_rename(alias, "");
            ir_rename(wrapper, name);
            LLVMSetLinkage(wrapper, LLVMGetLinkage(alias));
            export_symbol(wrapper);
        }
        ir_internalize(alias);
    }
}

void make_neutral(extraction *device) {
    ir *code = &device->code;
    LLVMModuleRef module = code->module;
    LLVMSetModuleInlineAsm2(module, "", 0);
    replace_aliases(code);
    for (LLVMValueRef chosen = LLVMGetFirstGlobalIFunc(module); chosen;
         chosen = LLVMGetNextGlobalIFunc(chosen))
        ir_internalize(chosen);
    ir_run_passes(module, "globaldce", NULL);
    // The passes below would skip a function that is still marked `optnone`.
    each_function(function, module)
        if (!LLVMGetIntrinsicID(function))
            neutralize_function(code, function);
    each_definition(function, module)
        if (device->host->flags.math_level)
            ir_add_text_attribute(code, function, LEVEL_ATTRIBUTE, device->host->flags.math_level);
    ir_run_passes(module, "function(lower-invoke,unreachableblockelim),globaldce", NULL);

    mark_loop_ends(code);
    if (device->host->add_markers)
        device->host->add_markers(code);
    lock_wide_atomics(device);
    refuse_host_only_code(device);
    promote_constants(device);
    each_global(global, module)
        if (!starts_with(ir_name(global), "llvm."))
            LLVMSetSection(global, "");
    list_address_taken(device);
    blank_module_flags(code);
    LLVMSetTarget(module, NEUTRAL_TRIPLE);
    LLVMSetDataLayout(module, neutral_layout);
}
