// Expands flang's worksharing loops, which are calls that take the body as a function, into loops
// around Ferry's markers. Iterations are numbered from 0.
#include "frontend/fortran/directives.h"
#include "frontend/fortran/fortran.h"

enum { CALL_BODY = 1, CALL_RECORD, CALL_COUNT };

// This is the first chunk of a team or a thread.
typedef struct share {
    LLVMValueRef lower, upper, stride;
    LLVMValueRef stride_variable; // by which the hints name their loop
} share;

typedef struct loop {
    LLVMValueRef counter, iteration, last;
    LLVMBasicBlockRef body, end;
} loop;

// A loop has these for its teams and for its threads.
typedef struct schedule {
    loop_schedule kind;
    LLVMValueRef chunk; // or NULL without a clause
} schedule;

typedef struct construct {
    LLVMValueRef call, last;
    schedule teams, threads;
} construct;

static LLVMValueRef add_variable(const ir *code, LLVMValueRef value) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(code->builder));
    LLVMValueRef variable = ir_entry_alloca(code, function, LLVMTypeOf(value), sizeof(uint64_t));
    LLVMBuildStore(code->builder, value, variable);
    return variable;
}

static LLVMValueRef read_variable(const ir *code, LLVMValueRef variable) {
    return LLVMBuildLoad2(code->builder, LLVMGetAllocatedType(variable), variable, "");
}

// The new block follows the current one, so that blocks stay in source order.
static LLVMBasicBlockRef add_next_block(const ir *code) {
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(code->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(code->builder, block);
    return block;
}

static LLVMBasicBlockRef begin_if(const ir *code, LLVMValueRef condition) {
    LLVMBasicBlockRef end = add_next_block(code), body = add_next_block(code);
    LLVMBuildCondBr(code->builder, condition, body, end);
    LLVMPositionBuilderAtEnd(code->builder, body);
    return end;
}

static void go_on_in(const ir *code, LLVMBasicBlockRef block) {
    LLVMBuildBr(code->builder, block);
    LLVMPositionBuilderAtEnd(code->builder, block);
}

static const char *for_type_of(ir *code, const char *marker, LLVMValueRef counter) {
    return arena_printf(&code->memory, "%su%u", marker, ir_width(counter));
}

static LLVMValueRef chunk_of(const ir *code, schedule wanted, LLVMValueRef last) {
    return wanted.chunk ? ir_resize(code, wanted.chunk, LLVMTypeOf(last), true)
                        : ir_const_int(last, 1);
}

static share take_share(ir *code, const char *marker, schedule wanted, LLVMValueRef first,
                        LLVMValueRef last) {
    LLVMValueRef one = ir_const_int(last, 1);
    LLVMValueRef operands[] = {ir_i32(code, wanted.kind), add_variable(code, ir_i32(code, 0)),
                               add_variable(code, first), add_variable(code, last),
                               add_variable(code, one),   chunk_of(code, wanted, last)};
    call_convergent(code, for_type_of(code, marker, last), code->void_type, operands,
                    LENGTH(operands));
    return (share){read_variable(code, operands[LOOP_LOWER]),
                   read_variable(code, operands[LOOP_UPPER]),
                   read_variable(code, operands[LOOP_STRIDE]), operands[LOOP_STRIDE]};
}

static loop begin_loop(const ir *code, LLVMValueRef first, LLVMValueRef last) {
    loop own = {add_variable(code, first), .last = last};
    own.end = begin_if(code, ir_compare(code, LLVMIntULE, first, last));
    own.body = LLVMGetInsertBlock(code->builder);
    own.iteration = read_variable(code, own.counter);
    return own;
}

static void advance(const ir *code, const loop *own, LLVMValueRef step) {
    LLVMBuildStore(code->builder, ir_apply(code, LLVMAdd, own->iteration, step), own->counter);
}

// The test is at the bottom, in a block of its own. So the compiler can jump from the step to the
// exit, although variables have become phis.
static void end_loop(const ir *code, const loop *own, LLVMValueRef stride_variable) {
    if (stride_variable)
        ir_call_named(code, MARK_OMP_LOOP_STEP, code->void_type, &stride_variable, 1);
    go_on_in(code, add_next_block(code));
    LLVMBasicBlockRef exit = add_next_block(code);
    LLVMValueRef next = read_variable(code, own->counter);
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntULE, next, own->last), own->body, exit);
    LLVMPositionBuilderAtEnd(code->builder, exit);
    if (stride_variable)
        ir_call_named(code, MARK_OMP_LOOP_EXIT, code->void_type, &stride_variable, 1);
    go_on_in(code, own->end);
}

static void run_body(ir *code, LLVMValueRef call, const loop *own, LLVMValueRef step,
                     bool is_unordered) {
    LLVMValueRef body = LLVMGetOperand(call, CALL_BODY);
    LLVMValueRef arguments[] = {own->iteration, LLVMGetOperand(call, CALL_RECORD)};
    ir_call(code, body, arguments, LLVMCountParams(body));
    advance(code, own, step);
    LLVMValueRef note[] = {own->iteration, own->counter, own->last,
                           LLVMGetOperand(call, CALL_COUNT), ir_i32(code, is_unordered)};
    ir_call_named(code, arena_printf(&code->memory, LOOP_NOTE "%u", ir_width(step)),
                  code->void_type, note, LENGTH(note));
}

static void run_chunk(ir *code, LLVMValueRef call, LLVMValueRef first, LLVMValueRef last) {
    loop own = begin_loop(code, first, last);
    run_body(code, call, &own, ir_const_int(last, 1), false);
    end_loop(code, &own, NULL);
}

static void request_chunks(ir *code, const construct *whole, LLVMValueRef first,
                           LLVMValueRef last) {
    LLVMValueRef operands[] = {ir_i32(code, whole->threads.kind), first, last,
                               chunk_of(code, whole->threads, last), LLVMConstNull(code->i1)};
    call_convergent(code, for_type_of(code, LIB_OMP_DYNAMIC_FOR, last), code->void_type, operands,
                    LENGTH(operands));
    LLVMValueRef results[] = {add_variable(code, ir_i32(code, 0)), add_variable(code, first),
                              add_variable(code, last), add_variable(code, last)};
    LLVMBasicBlockRef request = add_next_block(code);
    go_on_in(code, request);
    LLVMValueRef has_chunk = call_convergent(code, for_type_of(code, LIB_OMP_NEXT_CHUNK, last),
                                             code->i32, results, LENGTH(results));
    LLVMBasicBlockRef end = begin_if(code, ir_compare_const(code, LLVMIntNE, has_chunk, 0));
    LLVMValueRef lower = read_variable(code, results[1]);
    run_chunk(code, whole->call, lower, read_variable(code, results[2]));
    LLVMBuildBr(code->builder, request);
    LLVMPositionBuilderAtEnd(code->builder, end);
}

static void loop_over_threads(ir *code, const construct *whole, LLVMValueRef first,
                              LLVMValueRef last, bool is_unordered) {
    schedule wanted = whole->threads;
    if (wanted.kind != SCHEDULE_CHUNKS || (wanted.chunk && !ir_is_constant(wanted.chunk, 1))) {
        request_chunks(code, whole, first, last);
        return;
    }
    share mine = take_share(code, LIB_OMP_STATIC_FOR, wanted, first, last);
    loop own = begin_loop(code, mine.lower, last);
    run_body(code, whole->call, &own, mine.stride, is_unordered);
    end_loop(code, &own, mine.stride_variable);
}

static void build_for(ir *code, const construct *whole) {
    loop_over_threads(code, whole, ir_const_int(whole->last, 0), whole->last, false);
}

// Unlike clang, flang has both loops of `distribute parallel do` inside its parallel region.
static void loop_over_teams(ir *code, const construct *whole, bool has_threads) {
    LLVMValueRef last = whole->last;
    share mine =
        take_share(code, LIB_OMP_STATIC_DISTRIBUTE, whole->teams, ir_const_int(last, 0), last);
    LLVMValueRef width = ir_apply(code, LLVMSub, mine.upper, mine.lower);
    loop chunks = begin_loop(code, mine.lower, last);
    LLVMValueRef ends[] = {ir_apply(code, LLVMAdd, chunks.iteration, width), last};
    LLVMValueRef end = ir_call_intrinsic(code, "llvm.umin", ends, LENGTH(ends));
    if (has_threads)
        loop_over_threads(code, whole, chunks.iteration, end,
                          !whole->teams.chunk && !whole->threads.chunk);
    else
        run_chunk(code, whole->call, chunks.iteration, end);
    advance(code, &chunks, mine.stride);
    end_loop(code, &chunks, mine.stride_variable);
}

static void build_distribute(ir *code, const construct *whole) {
    if (whole->teams.kind == SCHEDULE_CHUNKS) {
        loop_over_teams(code, whole, false);
    } else {
        share mine =
            take_share(code, LIB_OMP_STATIC_DISTRIBUTE, (schedule){.kind = SCHEDULE_BLOCKS},
                       ir_const_int(whole->last, 0), whole->last);
        run_chunk(code, whole->call, mine.lower, mine.upper);
    }
    call_convergent(code, LIB_OMP_END_DISTRIBUTE, code->void_type, NULL, 0);
}

static void build_distribute_for(ir *code, const construct *whole) {
    loop_over_teams(code, whole, true);
    call_convergent(code, LIB_OMP_END_DISTRIBUTE, code->void_type, NULL, 0);
}

// Flang's call does not say whether a `do` has `nowait`, so each ends with a barrier.
static const struct loop_kind {
    const char *name;
    void (*build)(ir *code, const construct *whole);
    bool shares_work, waits;
} kinds[] = {
    {"__kmpc_for_static_loop_", build_for, true, true},
    {"__kmpc_distribute_static_loop_", build_distribute, false, false},
    {"__kmpc_distribute_for_static_loop_", build_distribute_for, true, false},
};

static void expand(ir *code, construct *whole, const struct loop_kind *kind) {
    LLVMValueRef call = whole->call;
    LLVMValueRef count = LLVMGetOperand(call, CALL_COUNT);
    ir_split_before(code, call);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(code->builder);
    place_before(code, call);
    LLVMPositionBuilderAtEnd(code->builder, before);
    LLVMBasicBlockRef end = begin_if(code, ir_compare_const(code, LLVMIntNE, count, 0));
    whole->last = ir_apply_const(code, LLVMSub, count, 1);
    kind->build(code, whole);
    go_on_in(code, end);
    if (kind->shares_work)
        ir_call_named(code, MARK_OMP_LOOP_END, code->void_type, NULL, 0);
    if (kind->waits)
        call_convergent(code, LIB_OMP_BARRIER, code->void_type, NULL, 0);
    LLVMBuildBr(code->builder, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

static bool is_loop(LLVMValueRef instruction) {
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (ir_calls(instruction, kinds[i].name))
            return true;
    return false;
}

static LLVMValueRef next_loop(LLVMValueRef start) {
    SCOPED(worklist) places = {0};
    worklist_add(&places, start);
    each_item(LLVMValueRef, place, &places.items) {
        for (LLVMValueRef next = place; next; next = LLVMGetNextInstruction(next))
            if (is_loop(next))
                return next;
        each_successor(block, LLVMGetInstructionParent(place))
            worklist_add(&places, LLVMGetFirstInstruction(block));
    }
    return NULL;
}

static construct *construct_of(ir *code, map *constructs, LLVMValueRef call) {
    construct plain = {call, .teams.kind = SCHEDULE_DEFAULT, .threads.kind = SCHEDULE_CHUNKS};
    if (!map_get(constructs, call))
        map_put(constructs, call,
                arena_copy(&code->memory, (span){(const void *)&plain, sizeof plain}));
    return map_get(constructs, call);
}

static void read_schedule(ir *code, map *constructs, LLVMValueRef note) {
    LLVMValueRef given = LLVMIsAConstantInt(LLVMGetOperand(note, 0));
    long long tag = given ? -LLVMConstIntGetSExtValue(given) : 0;
    if (tag < TAG_THREADS || tag >= TAG_END)
        return;
    LLVMValueRef call = next_loop(note), chunk = ir_i64(code, 0);
    REQUIRE(call, "a loop after each schedule");
    each_user(sum, note)
        if (ir_has_opcode(sum, LLVMAdd))
            chunk = LLVMGetOperand(sum, LLVMGetOperand(sum, 0) == note);
    construct *whole = construct_of(code, constructs, call);
    *(tag == TAG_TEAMS ? &whole->teams : &whole->threads) =
        (schedule){tag == TAG_RUNTIME         ? SCHEDULE_RUNTIME
                   : ir_is_constant(chunk, 0) ? SCHEDULE_BLOCKS
                                              : SCHEDULE_CHUNKS,
                   chunk};
    ir_replace(note, ir_const_int(note, 0));
}

// Flang also asks for the number of threads, which would make the loop seem to depend on it.
static void expand_call(ir *code, construct *whole, const struct loop_kind *kind) {
    LLVMValueRef threads = kind->shares_work ? LLVMGetOperand(whole->call, CALL_COUNT + 1) : NULL;
    expand(code, whole, kind);
    while (LLVMIsAInstruction(threads) && !LLVMGetFirstUse(threads)) {
        LLVMValueRef source = LLVMIsACastInst(threads) ? LLVMGetOperand(threads, 0) : NULL;
        LLVMInstructionEraseFromParent(threads);
        threads = source;
    }
}

void expand_loops(ir *code) {
    SCOPED(map) constructs = {0};
    each_call(note, code, SCHEDULE_NOTE)
        read_schedule(code, &constructs, note);
    for (const struct loop_kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++)
        for (unsigned bytes = sizeof(uint32_t); bytes <= sizeof(uint64_t); bytes *= 2)
            each_call(call, code, arena_printf(&code->memory, "%s%uu", kind->name, bytes))
                expand_call(code, construct_of(code, &constructs, call), kind);
}

static LLVMValueRef division_of(LLVMValueRef dividend, LLVMOpcode opcode) {
    each_user(user, dividend)
        if (ir_has_opcode(user, opcode) && LLVMGetOperand(user, 0) == dividend &&
            !LLVMIsALoadInst(LLVMGetOperand(user, 1)))
            return user;
    return NULL;
}

// For `collapse`, flang takes the remainder by the innermost trip count, and goes on with the
// quotient. This lists each loop's index, from the innermost on.
static list find_indices(LLVMValueRef iteration) {
    list indices = {0};
    while (indices.count + 1 < MAX_NEST_DEPTH && division_of(iteration, LLVMURem) &&
           division_of(iteration, LLVMUDiv)) {
        list_add(&indices, division_of(iteration, LLVMURem));
        iteration = division_of(iteration, LLVMUDiv);
    }
    list_add(&indices, iteration);
    return indices;
}

static LLVMValueRef widen(const ir *code, LLVMValueRef value) {
    return ir_resize(code, value, code->i64, false);
}

static LLVMValueRef call_nest(ir *code, LLVMValueRef note, const list *indices) {
    LLVMValueRef outermost = LLVMGetOperand(note, NOTE_COUNT);
    for (size_t i = 0; i + 1 < indices->count; i++)
        outermost = ir_apply(code, LLVMUDiv, outermost, LLVMGetOperand(indices->items[i], 1));
    SCOPED(list) operands = {0};
    list_add(&operands, LLVMGetOperand(note, NOTE_IS_UNORDERED));
    list_add(&operands, widen(code, LLVMGetOperand(note, NOTE_ITERATION)));
    list_add(&operands,
             ir_apply_const(code, LLVMAdd, widen(code, LLVMGetOperand(note, NOTE_LAST)), 1));
    list_add(&operands, widen(code, outermost));
    for (size_t i = indices->count - 1; i-- > 0;)
        list_add(&operands, widen(code, LLVMGetOperand(indices->items[i], 1)));
    return call_variadic(code, MARK_OMP_NEST, code->pointer, &operands, NEST_COUNTS);
}

// The compiler may put further loops around the body, through which it carries no phi.
static void state_nest(ir *code, LLVMValueRef note) {
    LLVMValueRef iteration = LLVMGetOperand(note, NOTE_ITERATION);
    SCOPED(list) indices = find_indices(iteration);
    if (indices.count == 1 ||
        LLVMIsAPHINode(LLVMGetFirstInstruction(LLVMGetInstructionParent(iteration))))
        return;
    ir_before(code, LLVMGetNextInstruction(iteration));
    LLVMValueRef nest = call_nest(code, note, &indices);
    for (size_t i = 0; i < indices.count; i++) {
        LLVMValueRef operands[] = {nest, ir_i32(code, indices.count - 1 - i)};
        LLVMValueRef index = ir_call_named(code, MARK_OMP_NEST_INDEX, code->i64, operands, 2);
        LLVMReplaceAllUsesWith(indices.items[i],
                               ir_resize(code, index, LLVMTypeOf(iteration), false));
    }
    ir_before(code, note);
    ir_call_named(code, MARK_OMP_NEST_NEXT, code->void_type,
                  (LLVMValueRef[]){nest, LLVMGetOperand(note, NOTE_COUNTER)}, 2);
}

void state_nests(ir *code) {
    each_in_module(note, code->module) {
        if (!ir_calls(note, LOOP_NOTE))
            continue;
        state_nest(code, note);
        LLVMInstructionEraseFromParent(note);
    }
}
