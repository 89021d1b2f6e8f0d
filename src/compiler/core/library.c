#include "compiler/core/library.h"

#include <llvm-c/Linker.h>
#include <string.h>

#define BOUNDS(name, suffix) {name##_start, name##_end},

// src/device/CMakeLists.txt says what each tier holds. The last is the whole library.
#define EACH_TIER(X, name, suffix) \
    X(name##_0, suffix)            \
    X(name##_1, suffix) X(name##_2, suffix) X(name##_3, suffix) X(name##_4, suffix)

EMBED(library_math, ".bc")
EACH_TIER(EMBED, symbols, ".txt")
#define TARGET(id, primitives, ...) EACH_TIER(EMBED, library_##primitives, ".bc")
#include "format/targets.def"

typedef struct embedded_file {
    const uint8_t *start, *end;
} embedded_file;

// Each lists the symbols that its tier adds, one on each line.
static const embedded_file symbol_lists[] = {EACH_TIER(BOUNDS, symbols, )};

static const struct library {
    const target_info *target;
    embedded_file tiers[LENGTH(symbol_lists)];
} libraries[] = {
#define TARGET(id, primitives, ...) \
    {&id##_target_info, {EACH_TIER(BOUNDS, library_##primitives, )}},
#include "format/targets.def"
};

static span contents_of(embedded_file file) {
    return (span){file.start, (uintptr_t)file.end - (uintptr_t)file.start};
}

static bool tier_adds(size_t tier, const char *name) {
    span lines = contents_of(symbol_lists[tier]);
    const uint8_t *found = lines.data, *end = lines.data + lines.size;
    size_t length = strlen(name);
    for (; length && (found = memmem(found, (size_t)(end - found), name, length)); found++)
        if ((found == lines.data || found[-1] == '\n') && found + length < end &&
            found[length] == '\n')
            return true;
    return false;
}

bool library_has_symbol(const char *name) {
    for (size_t tier = 0; tier < LENGTH(symbol_lists); tier++)
        if (tier_adds(tier, name))
            return true;
    return false;
}

static size_t smallest_tier_for(ir *code) {
    size_t smallest = 0;
    each_symbol(symbol, code, code->module)
        for (size_t tier = smallest + 1; tier < LENGTH(symbol_lists); tier++)
            if (!ir_is_internal(symbol) && tier_adds(tier, ir_name(symbol)))
                smallest = tier;
    return smallest;
}

static bool is_out_of_line(LLVMValueRef function) {
    return ir_attribute(function, IR_FUNCTION, "noinline") &&
           ir_attribute(function, IR_FUNCTION, "cold");
}

static void adopt(const ir *code, LLVMValueRef function, bool inlines) {
    ir_add_text_attribute(code, function, LIBRARY_ATTRIBUTE, "");
    if (inlines && !LLVMIsDeclaration(function) && !is_out_of_line(function))
        ir_force_inline(code, function);
}

static void forget_processor(LLVMValueRef function) {
    static const char *const processor[] = {"target-cpu", "target-features", "frame-pointer"};
    for (size_t i = 0; i < LENGTH(processor); i++)
        LLVMRemoveStringAttributeAtIndex(function, IR_FUNCTION, processor[i],
                                         (unsigned)strlen(processor[i]));
}

void library_link_module(ir *code, LLVMModuleRef module, bool inlines) {
    LLVMSetTarget(module, LLVMGetTarget(code->module));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(code->module));
    each_symbol(symbol, code, module) {
        if (LLVMIsAFunction(symbol))
            adopt(code, symbol, inlines);
        // The linker takes a linkonce definition only if it is used, and never over the user's.
        if (!LLVMIsDeclaration(symbol) && !ir_is_internal(symbol))
            LLVMSetLinkage(symbol, LLVMLinkOnceODRLinkage);
    }
    if (LLVMLinkModules2(code->module, module))
        die("cannot link the device library");
    each_function(function, code->module)
        if (ir_has_text_attribute(function, LIBRARY_ATTRIBUTE))
            forget_processor(function);
}

void library_link(ir *code, const target_info *target) {
    const struct library *own = libraries;
    while (own->target != target)
        own++;
    library_link_module(
        code, ir_parse_lazily(code, contents_of(own->tiers[smallest_tier_for(code)])), true);
}

void library_link_math(ir *code, LLVMModuleRef math) {
    span own = contents_of((embedded_file){library_math_start, library_math_end});
    library_link_module(code, math ? math : ir_parse_lazily(code, own), false);
}
