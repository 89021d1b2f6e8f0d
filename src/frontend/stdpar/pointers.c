// Traces each address that an algorithm's kernel uses to the place where a launch can examine it:
// the closure, or a fixed offset in an object that such a pointer leads to.
#include "frontend/stdpar/stdpar.h"

enum { NO_PATH = -2, MAX_CHOICE_DEPTH = 4 };

typedef enum access { READS, WRITES_NUMBER, WRITES_ANYTHING } access;

typedef struct tracer {
    const ir *code;
    algorithm *found;
    LLVMValueRef closure;
} tracer;

// Adds the bytes that a `getelementptr` advances. Returns false if they vary.
static bool add_offset(const ir *code, LLVMValueRef step, int64_t *offset) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(step); i++) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(step, i)))
            return false;
        int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(step, i));
        bool is_member = i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        if (is_member)
            *offset += (int64_t)ir_offset_of_element(code, type, (unsigned)index);
        if (i > 1)
            type = is_member ? LLVMStructGetTypeAtIndex(type, (unsigned)index)
                             : LLVMGetElementType(type);
        if (!is_member)
            *offset += index * (int64_t)ir_size_of(code, type);
    }
    return true;
}

// Returns the address from which a pointer is loaded, perhaps as an integer, or else NULL.
static LLVMValueRef loaded_from(LLVMValueRef pointer) {
    if (LLVMIsAIntToPtrInst(pointer) && ir_width(LLVMGetOperand(pointer, 0)) == 64)
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsALoadInst(pointer) && !LLVMIsAtomic(pointer) && !LLVMGetVolatile(pointer)
               ? LLVMGetOperand(pointer, 0)
               : NULL;
}

static int32_t add_path(algorithm *found, int32_t parent, int64_t offset) {
    for (uint32_t i = 0; i < found->path_count; i++)
        if (found->paths[i].parent == parent && found->paths[i].offset == offset)
            return (int32_t)i;
    if (parent == NO_PATH || found->path_count == MAX_POINTER_PATHS)
        return NO_PATH;
    found->paths[found->path_count] = (pointer_path){parent, .offset = offset};
    return (int32_t)found->path_count++;
}

// Returns the path of the pointer that is stored at this address.
static int32_t path_at(tracer *state, LLVMValueRef address) {
    int64_t offset = 0;
    for (; LLVMIsAGetElementPtrInst(address); address = LLVMGetOperand(address, 0))
        if (!add_offset(state->code, address, &offset))
            return NO_PATH;
    if (address == state->closure)
        return add_path(state->found, IN_CLOSURE, offset);
    LLVMValueRef outer = loaded_from(address);
    return outer ? add_path(state->found, path_at(state, outer), offset) : NO_PATH;
}

// A conditional expression may choose among the places of several pointers.
static void follow_pointer_at(tracer *state, LLVMValueRef address, access kind, unsigned depth) {
    if ((LLVMIsAPHINode(address) || LLVMIsASelectInst(address)) && depth < MAX_CHOICE_DEPTH) {
        each_operand(choice, address)
            if (ir_is_kind(choice, LLVMPointerTypeKind))
                follow_pointer_at(state, choice, kind, depth + 1);
        return;
    }
    int32_t path = path_at(state, address);
    if (path == NO_PATH)
        state->found->has_other_pointers = true;
    else
        state->found->paths[path].stores_addresses |= kind == WRITES_ANYTHING;
}

static bool is_own_memory(LLVMValueRef origin) {
    return LLVMIsAAllocaInst(origin) || LLVMIsAGlobalVariable(origin) || LLVMIsUndef(origin) ||
           LLVMIsAConstantPointerNull(origin) || ir_calls(origin, LIB_LOCAL_MEMORY);
}

static void follow(tracer *state, LLVMValueRef pointer, access kind) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins) {
        if (origin == state->closure && kind != READS)
            state->found->obstacle = "it changes its function object";
        else if (loaded_from(origin))
            follow_pointer_at(state, loaded_from(origin), kind, 0);
        else if (origin != state->closure && !is_own_memory(origin))
            state->found->has_other_pointers = true;
    }
}

static bool may_point_to(LLVMValueRef value, LLVMValueRef (*is_kind)(LLVMValueRef)) {
    SCOPED(list) origins = ir_origins_of(value);
    each_item(LLVMValueRef, origin, &origins)
        if (is_kind(origin))
            return true;
    return false;
}

static bool is_constant_address(LLVMValueRef value) {
    if (ir_is_kind(value, LLVMPointerTypeKind))
        return may_point_to(value, LLVMIsAGlobalValue);
    return LLVMIsAConstantExpr(value) || LLVMIsAConstantStruct(value);
}

// A device's constants are copies. So a kernel may read them, but neither keep their addresses nor
// compare them with the host's.
static bool reveals_constant(LLVMValueRef instruction) {
    if (LLVMIsAICmpInst(instruction)) {
        LLVMValueRef a = LLVMGetOperand(instruction, 0), b = LLVMGetOperand(instruction, 1);
        return is_constant_address(a) != is_constant_address(b) && !LLVMIsNull(a) && !LLVMIsNull(b);
    }
    if (LLVMIsALoadInst(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
        ir_callee(instruction) ||
        ((LLVMIsAPHINode(instruction) || LLVMIsASelectInst(instruction)) &&
         ir_is_kind(instruction, LLVMPointerTypeKind)))
        return false;
    each_operand(operand, instruction)
        if (is_constant_address(operand))
            return true;
    return false;
}

static access access_of(const ir *code, LLVMValueRef instruction) {
    LLVMTypeRef type = ir_accessed_type(instruction);
    if (LLVMIsALoadInst(instruction))
        return READS;
    return ir_is_fp(type) || ir_size_of(code, type) < sizeof(void *) ? WRITES_NUMBER
                                                                     : WRITES_ANYTHING;
}

static void trace_call(tracer *state, LLVMValueRef call) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee)) {
        state->found->obstacle =
            callee ? "it is recursive" : "it calls a function through a pointer";
        return;
    }
    bool is_copy = LLVMIsAMemCpyInst(call) || LLVMIsAMemMoveInst(call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (ir_is_kind(LLVMGetOperand(call, i), LLVMPointerTypeKind))
            follow(state, LLVMGetOperand(call, i), is_copy && i > 0 ? READS : WRITES_ANYTHING);
}

static void trace_kernel(const ir *code, algorithm *found, LLVMValueRef kernel) {
    tracer state = {code, found, LLVMGetParam(kernel, 0)};
    each_instruction(next, kernel) {
        if (reveals_constant(next))
            found->obstacle = "it uses the address of a constant or of a function";
        if (LLVMIsACallInst(next))
            trace_call(&state, next);
        else if (ir_is_load_or_store(next) || LLVMIsAAtomicRMWInst(next) ||
                 LLVMIsAAtomicCmpXchgInst(next))
            follow(&state, ir_address_of(next), access_of(code, next));
    }
}

// Leaves only the entries, each with all that it calls inlined and its variables in registers.
static void flatten(ir *copy, const list *algorithms) {
    SCOPED(map) entries = {0};
    each_item(const algorithm *, next, algorithms)
        if (!next->obstacle)
            map_add(&entries, ir_find_symbol(copy, ir_name(next->entry)));
    each_symbol(symbol, copy, copy->module) {
        if (!LLVMIsDeclaration(symbol))
            ir_internalize(symbol);
        if (map_get(&entries, symbol))
            LLVMSetLinkage(symbol, LLVMExternalLinkage);
    }
    ir_run_passes(copy->module, "globaldce", NULL);
    each_definition(function, copy->module) {
        ir_remove_attribute(function, IR_FUNCTION, "optnone");
        ir_force_inline(copy, function);
    }
    ir_run_passes(copy->module,
                  "function(lower-invoke,unreachableblockelim,sroa),always-inline,"
                  "function(sroa,early-cse,instsimplify,simplifycfg,sroa,early-cse)",
                  NULL);
}

void trace_pointers(ir *code, const list *algorithms) {
    ir copy = *code;
    copy.module = LLVMCloneModule(code->module);
    copy.memory = (arena){0};
    flatten(&copy, algorithms);
    each_item(algorithm *, next, algorithms)
        if (!next->obstacle)
            trace_kernel(&copy, next, ir_find_symbol(&copy, ir_name(next->entry)));
    LLVMDisposeModule(copy.module);
    arena_free(&copy.memory);
}
