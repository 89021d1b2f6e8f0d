// Ferry's device code serves every vendor, so it is never compiled with __NVPTX__ or __AMDGCN__.
// This finds where a program seems to have code only for those, and would silently do less.
#include "compiler/ir/debug_types.h"
#include "frontend/clang/tokens.h"
#include "frontend/sycl/sycl.h"

#include <stdio.h>
#include <string.h>

#define ADVICE \
    "  Ferry's code is for all devices: it defines __SPIR__, but not __NVPTX__ or __AMDGCN__."

// A conditional runs from an `#if` to its `#endif`.
typedef struct conditional {
    unsigned line;
    bool has_vendor_branch, has_portable_branch;
} conditional;

static bool continues_line(const token *next) {
    const char *gap = next[-1].start + next[-1].length;
    return next->length &&
           (next->line == next[-1].line || memchr(gap, '\\', (size_t)(next->start - gap)));
}

// `#else`, and any other test that follows a vendor's, counts as a branch for all devices.
static void add_branch(conditional *open, const token *directive) {
    bool has_vendor = false, is_portable = token_is_among(directive, "ifndef elifndef");
    for (const token *next = directive + 1; continues_line(next); next++) {
        bool is_vendor = token_is_among(next, "__NVPTX__ __AMDGCN__");
        const token *before = next - 1;
        while (token_is_among(before, "( defined"))
            before--;
        has_vendor |= is_vendor;
        is_portable |= token_is(next, "__SPIR__") || (is_vendor && token_is(before, "!"));
    }
    open->has_portable_branch |= is_portable || (open->has_vendor_branch && !has_vendor);
    open->has_vendor_branch |= has_vendor;
}

// Returns the lines of the file's conditionals that have branches only for vendors.
static list find_vendor_lines(ir *code, const char *path) {
    SCOPED(tokens) all = tokens_split_source(arena_read_file(&code->memory, path));
    SCOPED(list) open = {0};
    list lines = {0};
    for (const token *next = all.at + 1; next + 1 < all.at + all.count; next++) {
        if (!token_is(next - 1, "#"))
            continue;
        if (token_is_among(next, "if ifdef ifndef"))
            list_add(&open, arena_copy(&all.memory, SPAN_OF((conditional){.line = next->line})));
        conditional *last = list_at(&open, open.count - 1);
        if (last && token_is_among(next, "if ifdef ifndef elif elifdef elifndef else"))
            add_branch(last, next);
        if (last && token_is(next, "endif") && list_pop(&open) && last->has_vendor_branch &&
            !last->has_portable_branch)
            list_add(&lines, (void *)(uintptr_t)last->line);
    }
    return arena_keep_list(&code->memory, lines);
}

static unsigned last_line_of(LLVMValueRef function) {
    unsigned last = 0;
    each_instruction(next, function)
        last = (unsigned)larger(last, LLVMGetDebugLocLine(next));
    return last;
}

// Each is a file that mentions a vendor's macro.
typedef struct vendor_file {
    const char *path;
    list lines;
} vendor_file;

// Returns the place of a conditional in this function of which device code takes no branch, or
// NULL.
static const char *find_conditional_in(ir *code, const list *files, LLVMValueRef function) {
    LLVMMetadataRef described = LLVMIsAFunction(function) ? LLVMGetSubprogram(function) : NULL;
    each_item(const vendor_file *, file, files) {
        if (!described || !file->lines.count ||
            strcmp(basename(debug_file_of(code, described)), basename(file->path)) != 0)
            continue;
        unsigned last = last_line_of(function);
        each_item(void *, line, &file->lines)
            if (LLVMGetDebugLocLine(function) < (uintptr_t)line && (uintptr_t)line < last)
                return arena_printf(&code->memory, "%s:%zu", file->path, (size_t)line);
    }
    return NULL;
}

static const char *find_conditional(ir *code, const list *files, const reach *found) {
    const char *place = NULL;
    each_item(LLVMValueRef, symbol, &found->symbols)
        place = place ? place : find_conditional_in(code, files, symbol);
    return place;
}

// The callee of a direct call is judged by itself.
static bool has_effect(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction))
        return !LLVMIsAAllocaInst(ir_base_of(ir_address_of(instruction)));
    if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
        return LLVMIsAtomic(instruction);
    LLVMValueRef callee = ir_callee(instruction);
    return !callee || (LLVMIsDeclaration(callee) && !ir_calls(instruction, "llvm.lifetime"));
}

static bool does_nothing(const reach *found) {
    each_item(LLVMValueRef, symbol, &found->symbols)
        if (LLVMIsAFunction(symbol))
            each_instruction(next, symbol)
                if (has_effect(next))
                    return false;
    return !LLVMIsDeclaration(found->symbols.items[0]);
}

static bool ends_with_empty_braces(ir *code, LLVMValueRef body) {
    const char *path = debug_file_of(code, LLVMGetSubprogram(body));
    if (!is_regular_file(path))
        return false;
    SCOPED(tokens) all = tokens_split_source(arena_read_file(&code->memory, path));
    unsigned last = last_line_of(body);
    for (size_t i = 1; i < all.count; i++)
        if (all.at[i].line == last && token_is(&all.at[i], "}") && token_is(&all.at[i - 1], "{"))
            return true;
    return false;
}

// A kernel may be empty on purpose, to order or to warm up a queue. Then it captures nothing, or
// names what it captures, or has no statement. Otherwise a constant has made it return at once.
static bool is_cut_short(ir *code, LLVMValueRef body) {
    each_instruction(next, body)
        if ((LLVMIsAGetElementPtrInst(next) && !LLVMIsAAllocaInst(ir_base_of(next))) ||
            (ir_callee(next) && !ir_calls(next, "llvm.")))
            return false;
    return ir_attribute_number(body, 1, "dereferenceable", 0) > 1 &&
           !ends_with_empty_braces(code, body);
}

// Returns why a kernel that should do something does nothing, or NULL.
static const char *explain_emptiness(ir *code, const list *files, const mark *kernel) {
    if (strcmp(kernel->name, "closure") != 0)
        return NULL;
    SCOPED(reach) whole = reach_of(kernel->symbol);
    LLVMValueRef body = find_body(&whole);
    SCOPED(reach) found = reach_of(body);
    if (!does_nothing(&found))
        return NULL;
    const char *place = find_conditional(code, files, &found);
    if (place)
        return arena_printf(&code->memory, "it takes no branch of the conditional at %s", place);
    const vendor_file *first = list_at(files, 0);
    return is_cut_short(code, body)
               ? arena_printf(&code->memory, "it returns at once, and %s tests for vendors",
                              first->path)
               : NULL;
}

// Programs have kernels for devices that they never meet, so only the launch can be an error.
static bool refuse_empty_kernels(ir *code, const list *files, const list *kernels) {
    bool has_refused = false;
    each_item(const mark *, kernel, kernels) {
        const char *cause = explain_emptiness(code, files, kernel);
        if (!cause)
            continue;
        const char *message =
            arena_printf(&code->memory, "%s cannot be launched, since it does nothing: %s\n" ADVICE,
                         describe_kernel(code, kernel), cause);
        ir_add_text_attribute(code, kernel->symbol, REFUSAL_ATTRIBUTE, message);
        if (!has_refused)
            fprintf(stderr, "ferry: warning: %s\n", message);
        has_refused = true;
    }
    return has_refused;
}

static void warn_of_conditionals(ir *code, const list *files, const list *kernels) {
    SCOPED(reach) found = {0};
    each_item(const mark *, kernel, kernels)
        reach_from(&found, kernel->symbol);
    list marks = list_annotations(code);
    each_item(const mark *, marked, &marks)
        if (strcmp(marked->name, "external") == 0)
            reach_from(&found, marked->symbol);
    const char *place = find_conditional(code, files, &found);
    if (place)
        fprintf(stderr,
                "ferry: warning: device code takes no branch of the conditional at %s\n" ADVICE
                "\n",
                place);
}

bool check_vendor_code(ir *code, const list *paths) {
    if (!paths->count)
        return false;
    SCOPED(list) files = {0};
    each_item(const char *, path, paths) {
        vendor_file file = {path, find_vendor_lines(code, path)};
        list_add(&files, arena_copy(&code->memory, SPAN_OF(file)));
    }
    list kernels = list_kernels(code);
    if (refuse_empty_kernels(code, &files, &kernels))
        return true;
    warn_of_conditionals(code, &files, &kernels);
    return false;
}
