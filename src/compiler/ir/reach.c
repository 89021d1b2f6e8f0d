#include "compiler/ir/reach.h"

#include <ctype.h>
#include <string.h>

// LLVM's C++ ABI library defines this.
char *__cxa_demangle(const char *name, char *into, size_t *length, int *status);

static void visit(reach *found, LLVMValueRef value, LLVMValueRef user) {
    if (!LLVMIsAConstant(value) || !map_add(&found->seen, value))
        return;
    if (LLVMIsAGlobalValue(value)) {
        list_add(&found->symbols, value);
        map_put(&found->users, value, user);
    } else {
        each_operand(operand, value)
            visit(found, operand, user);
    }
}

void reach_from(reach *found, LLVMValueRef root) {
    size_t next = found->symbols.count;
    visit(found, root, NULL);
    for (; next < found->symbols.count; next++) {
        LLVMValueRef symbol = found->symbols.items[next];
        each_instruction(instruction, symbol)
            each_operand(operand, instruction)
                visit(found, operand, instruction);
        if (!LLVMIsAFunction(symbol))
            each_operand(operand, symbol)
                visit(found, operand, symbol);
    }
}

reach reach_of(LLVMValueRef root) {
    reach found = {0};
    reach_from(&found, root);
    return found;
}

bool reach_has(const reach *found, const char *function) {
    LLVMValueRef symbol =
        LLVMGetNamedFunction(LLVMGetGlobalParent(list_at(&found->symbols, 0)), function);
    return symbol && map_get(&found->seen, symbol);
}

bool reach_has_prefix(const reach *found, const char *name_prefix) {
    each_item(LLVMValueRef, symbol, &found->symbols)
        if (starts_with(ir_name(symbol), name_prefix))
            return true;
    return false;
}

void reach_free(reach *found) {
    list_free(&found->symbols);
    map_free(&found->users);
    map_free(&found->seen);
}

void reach_include_callers(worklist *functions) {
    each_item(LLVMValueRef, function, &functions->items)
        each_user(user, function)
            if (LLVMIsAInstruction(user))
                worklist_add(functions, ir_function_of(user));
}

worklist reach_callers_of(const ir *code, const char *name) {
    worklist functions = {0};
    if (LLVMGetNamedFunction(code->module, name))
        worklist_add(&functions, LLVMGetNamedFunction(code->module, name));
    reach_include_callers(&functions);
    return functions;
}

worklist reach_find_functions(LLVMModuleRef module, bool (*is_wanted)(LLVMValueRef)) {
    worklist functions = {0};
    each_in_module(next, module)
        if (is_wanted(next))
            worklist_add(&functions, ir_function_of(next));
    reach_include_callers(&functions);
    return functions;
}

static bool calls_back(LLVMValueRef callee, LLVMValueRef caller) {
    if (ir_attribute(callee, IR_FUNCTION, "norecurse"))
        return false;
    SCOPED(reach) found = reach_of(callee);
    return map_get(&found.seen, caller);
}

LLVMValueRef reach_find_dynamic_stack(LLVMModuleRef module) {
    each_in_module(next, module) {
        LLVMValueRef callee = ir_callee(next);
        if (LLVMIsAAllocaInst(next) && !LLVMIsAConstantInt(LLVMGetOperand(next, 0)))
            return next;
        if (callee && !LLVMIsDeclaration(callee) && calls_back(callee, ir_function_of(next)))
            return next;
    }
    return NULL;
}

// Flang puts a capital letter before each scope and before the name itself, as in _QMgridPstep.
static const char *fortran_name(ir *code, const char *symbol) {
    buffer name = {0};
    for (const char *next = symbol + strlen("_Q"); *next; next++)
        if (!isupper((unsigned char)*next))
            buffer_append(&name, next, 1);
        else if (name.size)
            buffer_printf(&name, "::");
    return name.size ? (const char *)arena_keep_buffer(&code->memory, &name).data : symbol;
}

const char *readable_name(ir *code, const char *symbol) {
    // What follows a dot is a suffix that makes the name of a static symbol unique.
    int length = (int)(symbol[0] ? strcspn(symbol + 1, ".") + 1 : 0);
    const char *bare = arena_printf(&code->memory, "%.*s", length, symbol);
    if (starts_with(bare, "_Q"))
        return fortran_name(code, bare);
    char *demangled = starts_with(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
    return demangled ? arena_keep(&code->memory, demangled) : bare;
}

static LLVMValueRef symbol_of(LLVMValueRef user) {
    return LLVMIsAInstruction(user) ? ir_function_of(user) : user;
}

static void append_line(buffer *text, LLVMValueRef user) {
    unsigned length = 0;
    const char *file = LLVMIsAInstruction(user) ? LLVMGetDebugLocFilename(user, &length) : NULL;
    if (length)
        buffer_printf(text, " (%.*s:%u)", (int)length, file, LLVMGetDebugLocLine(user));
}

const char *reach_explain(ir *code, const reach *found, LLVMValueRef user, const char *problem,
                          const char *advice) {
    SCOPED(buffer) chain = {0};
    LLVMValueRef root = symbol_of(user);
    if (!map_get(&found->users, root) || ir_has_text_attribute(root, ARTIFICIAL_ATTRIBUTE))
        append_line(&chain, user);
    while (map_get(&found->users, root)) {
        // The functions that a front end outlines from a target region mean nothing to its author.
        if (!ir_has_text_attribute(root, ARTIFICIAL_ATTRIBUTE)) {
            buffer_printf(&chain, "\n  %s %s", LLVMIsAFunction(root) ? "called from" : "through",
                          readable_name(code, ir_name(root)));
            append_line(&chain, user);
        }
        user = map_get(&found->users, root);
        root = symbol_of(user);
    }
    const char *subject =
        LLVMIsAFunction(root) ? ir_text_attribute(code, root, KERNEL_NAME_ATTRIBUTE) : NULL;
    if (!subject)
        subject = arena_printf(&code->memory, "'%s'", readable_name(code, ir_name(root)));
    return arena_printf(&code->memory, "%s %s%s\n  %s", subject, problem, buffer_text(&chain),
                        advice);
}
