// Replaces inline PTX by neutral IR, on the targets that cannot run it. Each assembly statement
// becomes a function. One that has no translation is an error, unless it turns out to be dead code.
#include "compiler/passes/passes.h"
#include "compiler/ptx/translator.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TAKES_CARRY ATTRIBUTE_PREFIX "takes-carry"

enum { MAX_REGISTERS = 4096 };

static LLVMValueRef add_variable(const translator *state, uint64_t bits) {
    const ir *code = state->code;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(code->builder));
    LLVMValueRef variable =
        ir_entry_alloca(code, function, ir_integer(code, bits), sizeof(uint64_t));
    LLVMBuildStore(code->builder, LLVMConstNull(ir_integer(code, bits)), variable);
    return variable;
}

static void add_register(translator *state, const char *name, unsigned bits) {
    list_add(&state->registers, name);
    list_add(&state->registers, add_variable(state, bits));
}

static void declare(translator *state, int unused) {
    (void)unused;
    unsigned bits = take_type(state, "busfp").bits;
    while (has_operand(state)) {
        const ptx_operand *name = take_operand(state);
        state->has_failed |= name->kind != PTX_NAME || name->number > MAX_REGISTERS;
        for (unsigned i = 0; !state->has_failed && i < larger(name->number, 1); i++)
            add_register(state,
                         name->number ? arena_printf(&state->code->memory, "%s%u", name->name, i)
                                      : name->name,
                         bits);
    }
}

static void change_scope(translator *state, int opens) {
    if (opens)
        add_register(state, "{", 1);
    while (!opens && state->registers.count) {
        list_pop(&state->registers);
        if (strcmp(list_pop(&state->registers), "{") == 0)
            return;
    }
}

static const ptx_rule *find_rule(const char *name) {
    static const ptx_rule own[] = {{"reg", declare, 0, false},
                                   {"{", change_scope, true, false},
                                   {"}", change_scope, false, false},
                                   {0}};
    const ptx_rule *const tables[] = {own,
                                      ptx_arithmetic_rules,
                                      ptx_bit_rules,
                                      ptx_memory_rules,
                                      ptx_thread_rules,
                                      ptx_matrix_rules};
    for (size_t i = 0; i < LENGTH(tables); i++)
        for (const ptx_rule *rule = tables[i]; rule->name; rule++)
            if (strcmp(rule->name, name) == 0)
                return rule;
    return NULL;
}

static void apply_rule(translator *state, const ptx_rule *rule) {
    const ptx_instruction *instruction = state->instruction;
    state->taken_words = 1;
    state->taken_operands = rule->has_destination;
    rule->translate(state, rule->how);
    state->has_failed |=
        state->taken_operands != instruction->operands.count ||
        (size_t)__builtin_popcountll(state->taken_words) != instruction->words.count;
}

static void translate_instruction(translator *state, LLVMValueRef function) {
    const ir *code = state->code;
    const ptx_rule *rule = find_rule(state->instruction->words.items[0]);
    const ptx_operand *guard = state->instruction->guard;
    state->has_failed |= !rule;
    if (rule && !guard)
        apply_rule(state, rule);
    if (!rule || !guard)
        return;
    LLVMBasicBlockRef guarded = ir_add_block(code, function), after = ir_add_block(code, function);
    LLVMBuildCondBr(code->builder, read_operand(state, guard, integer_type(state, 'p', 1)), guarded,
                    after);
    ir_at_end(code, guarded);
    apply_rule(state, rule);
    LLVMBuildBr(code->builder, after);
    ir_at_end(code, after);
}

static LLVMTypeRef output_type(LLVMTypeRef result, unsigned index) {
    return LLVMGetTypeKind(result) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(result, index)
                                                         : result;
}

// Outputs come first. An input whose constraint is a number gives that output its first value.
static void bind_arguments(translator *state, LLVMValueRef function, const char *constraints) {
    state->has_failed |= strchr(constraints, '*') != NULL;
    unsigned inputs = 0;
    for (const char *at = constraints; *at && *at != '~' && !state->has_failed;) {
        if (*at == '=') {
            LLVMTypeRef type =
                output_type(ir_result_type(function), (unsigned)state->arguments.count);
            list_add(&state->arguments,
                     add_variable(state, LLVMSizeOfTypeInBits(
                                             LLVMGetModuleDataLayout(state->code->module), type)));
        } else {
            list_add(&state->arguments, LLVMGetParam(function, inputs));
            if (isdigit((unsigned char)*at))
                write_operand(state, &(ptx_operand){PTX_ARGUMENT, .number = strtoul(at, NULL, 10)},
                              LLVMGetParam(function, inputs), false);
            inputs++;
        }
        at += strcspn(at, ",");
        at += *at == ',';
    }
}

static void return_outputs(translator *state, LLVMTypeRef type) {
    const ir *code = state->code;
    LLVMValueRef result = type == code->void_type ? NULL : LLVMGetPoison(type);
    for (unsigned i = 0; i < state->arguments.count && LLVMIsAAllocaInst(state->arguments.items[i]);
         i++) {
        LLVMValueRef bits = read_as_it_is(state, &(ptx_operand){PTX_ARGUMENT, .number = i});
        LLVMValueRef value = reinterpret(code, bits, output_type(type, i));
        result = output_type(type, i) == type ? value : ir_with_element(code, result, i, value);
    }
    LLVMBuildRet(code->builder, result);
}

static const char *text_of(ir *code, const char *(*get)(LLVMValueRef, size_t *),
                           LLVMValueRef assembly) {
    size_t length;
    const char *text = get(assembly, &length);
    return arena_printf(&code->memory, "%.*s", (int)length, text);
}

// Gives the function its body. Returns NULL, or the part of the text that has no translation.
static const char *translate(compilation *compile, LLVMValueRef assembly, LLVMValueRef function) {
    ir *code = &compile->code;
    SCOPED(list) instructions = {0};
    const char *text = text_of(code, LLVMGetInlineAsmAsmString, assembly),
               *problem = ptx_parse(&code->memory, text, &instructions);
    translator state = {code, compile->target->info, .has_failed = problem != NULL};
    ir_at_end(code, ir_add_block(code, function));
    LLVMSetCurrentDebugLocation2(code->builder, NULL);
    bind_arguments(&state, function, text_of(code, LLVMGetInlineAsmConstraintString, assembly));
    for (size_t i = 0; i < instructions.count && !state.has_failed; i++) {
        state.instruction = instructions.items[i];
        translate_instruction(&state, function);
        problem = state.unknown_name ? state.unknown_name : state.instruction->text;
    }
    if (!state.has_failed)
        return_outputs(&state, ir_result_type(function));
    if (state.takes_earlier_carry)
        ir_add_text_attribute(code, function, TAKES_CARRY, "");
    list_free(&state.arguments);
    list_free(&state.registers);
    return !state.has_failed ? NULL : problem ? problem : text;
}

static void refuse(compilation *compile, const reach *found, LLVMValueRef call,
                   LLVMValueRef function, const char *text) {
    ir *code = &compile->code;
    const char *problem = arena_printf(
        &code->memory, "uses the inline PTX '%s', which Ferry cannot translate for this %s device",
        text, compile->request->target);
    ir_delete_body(function);
    ir_rename(function, ABSENT_PREFIX "ptx");
    defer_error(compile, arena_printf(&code->memory, "%s", ir_name(function)),
                reach_has(found, ir_name(ir_function_of(call)))
                    ? reach_explain(code, found, call, problem, "It runs only on NVIDIA's GPUs.")
                    : arena_printf(&code->memory, "%s %s", compile->name, problem));
}

static LLVMValueRef function_for(compilation *compile, const reach *found, LLVMValueRef call) {
    ir *code = &compile->code;
    LLVMValueRef function =
        LLVMAddFunction(code->module, GENERATED_PREFIX "ptx", LLVMGetCalledFunctionType(call));
    ir_add_attribute(code, function, IR_FUNCTION, "convergent", 0);
    ir_add_attribute(code, function, IR_FUNCTION, "nounwind", 0);
    const char *problem = translate(compile, LLVMGetCalledValue(call), function);
    if (problem) {
        refuse(compile, found, call, function, problem);
    } else {
        ir_internalize(function);
        ir_force_inline(code, function);
    }
    return function;
}

// The old call's attributes may deny the effects that the translation has.
static void call_instead(ir *code, LLVMValueRef call, LLVMValueRef function) {
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = ir_values(code, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    ir_before(code, call);
    ir_replace(call, ir_call(code, function, arguments, count));
}

static void inline_into_kernel(compilation *compile, const char *marker) {
    ir *code = &compile->code;
    lower_undefined_ops(compile);
    SCOPED(worklist) callers = reach_callers_of(code, marker);
    each_item(LLVMValueRef, function, &callers.items)
        if (!LLVMIsDeclaration(function) && function != compile->kernel)
            ir_force_inline(code, function);
    ir_run_passes(code->module, "always-inline,globaldce", NULL);
}

// Each function gets a flag, so the statements that hand one on must end up in the same function.
static void lower_carries(compilation *compile) {
    ir *code = &compile->code;
    bool is_handed_on = false;
    each_definition(function, code->module)
        is_handed_on |= ir_has_text_attribute(function, TAKES_CARRY);
    if (is_handed_on)
        inline_into_kernel(compile, CARRY_MARKER);
    SCOPED(map) flags = {0};
    each_call(call, code, CARRY_MARKER) {
        LLVMValueRef function = ir_function_of(call);
        if (!map_get(&flags, function))
            map_put(&flags, function, ir_entry_alloca(code, function, code->i1, 1));
        ir_replace(call, map_get(&flags, function));
    }
}

// Once its callers are inlined, a thread can end by returning from the kernel.
static void lower_exits(compilation *compile) {
    ir *code = &compile->code;
    if (!ir_calls_of(code, MARK_EXIT).count)
        return;
    inline_into_kernel(compile, MARK_EXIT);
    each_call(call, code, MARK_EXIT) {
        if (ir_function_of(call) != compile->kernel)
            die("%s reaches PTX's 'exit' by recursion or through a pointer", compile->name);
        ir_split_before(code, call);
        LLVMBuildRetVoid(code->builder);
        LLVMInstructionEraseFromParent(call);
    }
    ir_run_passes(code->module, "function(unreachableblockelim),globaldce", NULL);
}

// An empty statement without operands is only a compiler barrier, which every target has.
static bool is_ptx(LLVMValueRef instruction) {
    LLVMValueRef assembly =
        LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
    size_t length = 0;
    if (assembly)
        LLVMGetInlineAsmAsmString(assembly, &length);
    return assembly && (length || LLVMGetNumArgOperands(instruction));
}

DEFINE_PASS(lower_inline_ptx) {
    SCOPED(list) calls = {0};
    each_in_module(next, compile->code.module)
        if (is_ptx(next))
            list_add(&calls, next);
    // The text may ask for the thread's place, so the launch must keep the shape of its groups.
    compile->result.traits.cooperative |= calls.count && compile->target->info->runs_ptx;
    if (!calls.count || compile->target->info->runs_ptx)
        return;
    SCOPED(reach) found = reach_of(compile->kernel);
    SCOPED(map) functions = {0};
    each_item(LLVMValueRef, call, &calls)
        if (!map_get(&functions, LLVMGetCalledValue(call)))
            map_put(&functions, LLVMGetCalledValue(call), function_for(compile, &found, call));
    each_item(LLVMValueRef, call, &calls)
        call_instead(&compile->code, call, map_get(&functions, LLVMGetCalledValue(call)));
    lower_carries(compile);
    lower_exits(compile);
}
