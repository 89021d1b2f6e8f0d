// States flang's reductions as markers. Flang gives a list of the private copies, a function that
// combines two such lists, and code that adds the copies to the original variables.
//
// Values are reduced with shuffles. Arrays lie behind descriptors, so each thread adds its own
// under a lock.
#include "frontend/fortran/fortran.h"

// These are operands of __kmpc_reduce() and of __kmpc_parallel_60().
enum { REDUCE_COUNT = 2, REDUCE_LIST = 4, REDUCE_COMBINE, REDUCE_LOCK };
enum { FORK_IF = 2, FORK_THREADS };
enum { RECORD_ALIGNMENT = 8 };

// A record holds a copy of each variable, at a multiple of RECORD_ALIGNMENT.
typedef struct reduction {
    ir *code;
    LLVMValueRef call;
    unsigned count;
    uint64_t *sizes, *offsets, bytes;
} reduction;

static bool holds_pointer(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        if (holds_pointer(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return kind == LLVMPointerTypeKind ||
           (kind == LLVMArrayTypeKind && holds_pointer(LLVMGetElementType(type)));
}

// Returns false unless each copy is a plain value.
static bool lay_out_record(reduction *own) {
    own->sizes = arena_allocate(&own->code->memory, own->count, sizeof *own->sizes);
    own->offsets = arena_allocate(&own->code->memory, own->count, sizeof *own->offsets);
    for (unsigned i = 0; i < own->count; i++) {
        LLVMValueRef store =
            store_to(own->code, LLVMGetOperand(own->call, REDUCE_LIST), i * sizeof(void *));
        LLVMValueRef copy = store ? LLVMIsAAllocaInst(LLVMGetOperand(store, 0)) : NULL;
        if (!copy || !ir_is_constant(LLVMGetOperand(copy, 0), 1) ||
            holds_pointer(LLVMGetAllocatedType(copy)))
            return false;
        LLVMSetAlignment(copy, (unsigned)larger(LLVMGetAlignment(copy), RECORD_ALIGNMENT));
        own->sizes[i] = ir_allocated_bytes(own->code, copy);
        own->offsets[i] = own->bytes;
        own->bytes += round_up(own->sizes[i], RECORD_ALIGNMENT);
    }
    return true;
}

static LLVMValueRef begin_function(const ir *code, LLVMTypeRef *parameters, unsigned count) {
    LLVMValueRef function =
        ir_add_function(code, "_omp_reduction", code->void_type, parameters, count);
    ir_internalize(function);
    ir_at_end(code, ir_add_block(code, function));
    LLVMSetCurrentDebugLocation2(code->builder, NULL);
    ir_before(code, LLVMBuildRetVoid(code->builder));
    return function;
}

static LLVMValueRef copy_at(const ir *code, LLVMValueRef copies, unsigned index) {
    return ir_load_at(code, code->pointer, copies, index * sizeof(void *));
}

// These three work on a list of copies and a record.
typedef void record_action(const reduction *own, LLVMValueRef copies, LLVMValueRef record);

static void store_record(const reduction *own, LLVMValueRef copies, LLVMValueRef record) {
    const ir *code = own->code;
    for (unsigned i = 0; i < own->count; i++)
        LLVMBuildMemCpy(code->builder, ir_at(code, record, own->offsets[i]), RECORD_ALIGNMENT,
                        copy_at(code, copies, i), RECORD_ALIGNMENT, ir_i64(code, own->sizes[i]));
}

static void load_record(const reduction *own, LLVMValueRef copies, LLVMValueRef record) {
    const ir *code = own->code;
    for (unsigned i = 0; i < own->count; i++)
        LLVMBuildMemCpy(code->builder, copy_at(code, copies, i), RECORD_ALIGNMENT,
                        ir_at(code, record, own->offsets[i]), RECORD_ALIGNMENT,
                        ir_i64(code, own->sizes[i]));
}

static void combine_record(const reduction *own, LLVMValueRef copies, LLVMValueRef record) {
    const ir *code = own->code;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(code->builder));
    LLVMValueRef others =
        ir_entry_alloca(code, function, LLVMArrayType2(code->pointer, own->count), sizeof(void *));
    for (unsigned i = 0; i < own->count; i++)
        ir_store(code, ir_at(code, record, own->offsets[i]),
                 ir_at(code, others, i * sizeof(void *)), sizeof(void *));
    ir_call(code, LLVMGetOperand(own->call, REDUCE_COMBINE), (LLVMValueRef[]){copies, others}, 2);
}

static LLVMValueRef build_record_function(const reduction *own, record_action *act) {
    const ir *code = own->code;
    LLVMValueRef function =
        begin_function(code, (LLVMTypeRef[]){code->pointer, code->i32, code->pointer}, 3);
    LLVMValueRef index = ir_resize(code, LLVMGetParam(function, 1), code->i64, false);
    act(own, LLVMGetParam(function, 2),
        ir_offset(code, LLVMGetParam(function, 0),
                  ir_apply_const(code, LLVMMul, index, own->bytes)));
    return function;
}

static void fetch_copy(const ir *code, LLVMValueRef copy, uint64_t bytes, LLVMValueRef distance,
                       LLVMValueRef into) {
    for (uint64_t start = 0; start < bytes; start += sizeof(uint64_t)) {
        LLVMTypeRef part = ir_integer(code, 8 * smaller(bytes - start, sizeof(uint64_t)));
        bool is_wide = bytes - start > sizeof(uint32_t);
        LLVMTypeRef word = is_wide ? code->i64 : code->i32;
        LLVMValueRef value = ir_load(code, part, ir_at(code, copy, start), RECORD_ALIGNMENT);
        LLVMValueRef operands[] = {ir_resize(code, value, word, false), distance};
        value = call_convergent(code, is_wide ? LIB_OMP_SHUFFLE_I64 : LIB_OMP_SHUFFLE_I32, word,
                                operands, LENGTH(operands));
        ir_store(code, ir_resize(code, value, part, false), ir_at(code, into, start),
                 RECORD_ALIGNMENT);
    }
}

// The builder is before the function's return, and ends there.
static void act_if(const reduction *own, LLVMValueRef function, LLVMValueRef condition,
                   record_action *act, LLVMValueRef record) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetLastBasicBlock(function));
    act(own, LLVMGetParam(function, 0), record);
    ir_make_conditional(own->code, condition, LLVMGetNextInstruction(condition), end);
    ir_before(own->code, end);
}

static LLVMValueRef build_shuffle_function(const reduction *own) {
    const ir *code = own->code;
    LLVMTypeRef small = ir_integer(code, 16);
    LLVMValueRef function =
        begin_function(code, (LLVMTypeRef[]){code->pointer, small, small, small}, 4);
    LLVMValueRef lane = LLVMGetParam(function, 1), distance = LLVMGetParam(function, 2),
                 action = LLVMGetParam(function, 3);
    LLVMValueRef record =
        ir_entry_alloca(code, function, LLVMArrayType2(code->i8, own->bytes), RECORD_ALIGNMENT);
    for (unsigned i = 0; i < own->count; i++)
        fetch_copy(code, copy_at(code, LLVMGetParam(function, 0), i), own->sizes[i], distance,
                   ir_at(code, record, own->offsets[i]));
    LLVMValueRef is_even =
        ir_compare_const(code, LLVMIntEQ, ir_apply_const(code, LLVMAnd, lane, 1), 0);
    LLVMValueRef is_later = ir_compare(code, LLVMIntUGE, lane, distance);
    LLVMValueRef combines = ir_compare_const(code, LLVMIntEQ, action, SHUFFLE_COMBINE);
    LLVMValueRef replaces = ir_compare_const(code, LLVMIntEQ, action, SHUFFLE_REPLACE);
    act_if(own, function, ir_apply(code, LLVMAnd, combines, is_even), combine_record, record);
    act_if(own, function, ir_apply(code, LLVMAnd, replaces, is_later), load_record, record);
    return function;
}

static LLVMValueRef reduce_threads(const reduction *own) {
    LLVMValueRef operands[] = {LLVMGetOperand(own->call, REDUCE_LIST), build_shuffle_function(own)};
    place_before(own->code, own->call);
    return call_convergent(own->code, LIB_OMP_REDUCE_THREADS, own->code->i32, operands,
                           LENGTH(operands));
}

static LLVMValueRef reduce_teams(const reduction *own) {
    LLVMValueRef operands[] = {ir_i64(own->code, own->bytes),
                               LLVMGetOperand(own->call, REDUCE_LIST),
                               build_shuffle_function(own),
                               build_record_function(own, store_record),
                               build_record_function(own, load_record),
                               build_record_function(own, combine_record)};
    place_before(own->code, own->call);
    return call_convergent(own->code, LIB_OMP_REDUCE_TEAMS, own->code->i32, operands,
                           LENGTH(operands));
}

static bool is_reduction(LLVMValueRef instruction) {
    return ir_calls(instruction, "__kmpc_reduce");
}

static bool is_in_outlined(LLVMValueRef instruction, const char *entry) {
    return is_in_block_named(ir_first_instruction(ir_function_of(instruction)), entry);
}

static bool is_over_teams(LLVMValueRef call) {
    return is_in_block_named(call, "distribute.exit") || is_in_outlined(call, "teams.alloca");
}

// An outlined function has one user.
static LLVMValueRef caller_of(LLVMValueRef instruction) {
    return LLVMGetUser(LLVMGetFirstUse(ir_function_of(instruction)));
}

// For `distribute parallel do`, the reduction over teams is inside the parallel region, where each
// thread has copies of its own. So the loop's reduction need not gather those first.
static bool is_repeated_over_teams(LLVMValueRef call) {
    if (!is_in_outlined(call, "distribute.alloca") || !is_in_outlined(caller_of(call), "omp.par"))
        return false;
    each_instruction(next, ir_function_of(caller_of(call)))
        if (is_reduction(next) && is_over_teams(next))
            return ir_int_at(next, REDUCE_COUNT) == ir_int_at(call, REDUCE_COUNT);
    return false;
}

static bool has_whole_team(LLVMValueRef call) {
    return !is_in_outlined(call, "omp.par") ||
           (ir_is_constant(LLVMGetOperand(caller_of(call), FORK_IF), 1) &&
            ir_is_constant(LLVMGetOperand(caller_of(call), FORK_THREADS), UINT32_MAX));
}

static void combine_under_lock(const ir *code, LLVMBasicBlockRef start, LLVMValueRef lock) {
    place_before(code, LLVMGetFirstInstruction(start));
    call_convergent(code, "omp_set_lock", code->void_type, &lock, 1);
    SCOPED(worklist) blocks = {0};
    worklist_add(&blocks, start);
    each_item(LLVMBasicBlockRef, block, &blocks.items) {
        each_in_block(next, block) {
            if (!ir_calls(next, "__kmpc_end_reduce"))
                continue;
            place_before(code, next);
            call_convergent(code, "omp_unset_lock", code->void_type, &lock, 1);
            return;
        }
        each_successor(successor, block)
            worklist_add(&blocks, successor);
    }
    REQUIRE(false, "an end of the reduction");
}

// Flang's switch goes to the code that combines if the result is 1, and else to the end.
static void state_reduction(ir *code, LLVMValueRef call) {
    reduction own = {code, call, .count = (unsigned)ir_int_at(call, REDUCE_COUNT)};
    LLVMValueRef choice = LLVMGetUser(LLVMGetFirstUse(call)), result = ir_i32(code, 1);
    LLVMBasicBlockRef combines = LLVMGetSuccessor(choice, 1);
    if (!is_repeated_over_teams(call)) {
        bool is_plain = lay_out_record(&own), is_global = is_over_teams(call);
        if (is_plain)
            result = is_global && has_whole_team(call) ? reduce_teams(&own) : reduce_threads(&own);
        if (!is_plain || (is_global && !has_whole_team(call)))
            combine_under_lock(code, combines, LLVMGetOperand(call, REDUCE_LOCK));
    }
    ir_before(code, choice);
    LLVMBuildCondBr(code->builder, ir_compare_const(code, LLVMIntEQ, result, 1), combines,
                    LLVMGetSuccessor(choice, 0));
    LLVMMoveBasicBlockAfter(combines, LLVMGetInstructionParent(choice));
    LLVMInstructionEraseFromParent(choice);
}

// One reduction's form depends on another's call, so the calls go last.
void state_reductions(ir *code) {
    SCOPED(list) calls = {0};
    each_in_module(next, code->module)
        if (is_reduction(next))
            list_add(&calls, next);
    each_item(LLVMValueRef, call, &calls)
        state_reduction(code, call);
    each_in_module(next, code->module)
        if (is_reduction(next) || ir_calls(next, "__kmpc_end_reduce"))
            LLVMInstructionEraseFromParent(next);
}
