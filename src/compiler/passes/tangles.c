// Computes tangles, the sets of lanes that took the same source path, which no hardware reports.
//
// A function that can reach ferry_tangle_group() is cut into segments, and linearized: the lanes
// that entered it together visit every segment in source order. Each lane holds the number of the
// segment that it wants next, and runs only that one. A ballot before a segment gives its tangle.
// At the end of a loop, all lanes go back while any lane wants the loop's first segment.
//
// This needs the blocks in the order that clang gave them, with each loop ending in a jump to its
// start (frontend/common/loop_ends.c). So it comes before any inlining, and a callee finds the
// lanes that entered it in the work-item's state.
#include "compiler/core/pass.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "format/item_state.h"

#include <llvm-c/DebugInfo.h>

// A run of blocks that is entered only at its first. Within a segment, lanes may diverge freely.
typedef struct segment {
    size_t number, first, last;
    bool has_tangle; // only its first block may have one
    bool starts_loop;
    LLVMBasicBlockRef test, after;
} segment;

typedef struct linearizer {
    ir *code;
    const map *tangled; // functions
    LLVMValueRef function;
    layout blocks;
    list segments;
    map segment_at;                     // by its first block
    LLVMValueRef entered, next, result; // allocas
} linearizer;

static bool has_tangle(const linearizer *state, size_t index) {
    each_in_block(next, state->blocks.at[index].block)
        if (ir_callee(next) && map_get(state->tangled, ir_callee(next)))
            return true;
    return false;
}

// Returns the last block of the longest segment that starts at `first` and ends by `limit`.
static size_t last_of_segment(const linearizer *state, size_t first, size_t limit) {
    size_t last = first, furthest = first;
    for (size_t i = first + 1; i <= limit; i++) {
        const layout_block *block = &state->blocks.at[i];
        if (block->first_predecessor < first || has_tangle(state, i))
            break;
        furthest = larger(furthest, block->last_predecessor);
        if (furthest <= i)
            last = i;
    }
    return last;
}

static size_t end_of_loop(const linearizer *state, const segment *start) {
    return state->blocks.at[start->first].last_predecessor;
}

// No segment extends past a linearized loop, or lanes that leave the loop early would run ahead.
static size_t limit_at(const linearizer *state, const list *loops, size_t first) {
    size_t limit = state->blocks.count - 1;
    each_item(const segment *, loop, loops)
        if (end_of_loop(state, loop) >= first)
            limit = smaller(limit, end_of_loop(state, loop));
    return limit;
}

static void cut_into_segments(linearizer *state) {
    SCOPED(list) loops = {0};
    for (size_t first = 0; first < state->blocks.count;) {
        while (loops.count && end_of_loop(state, loops.items[loops.count - 1]) < first)
            list_pop(&loops);
        segment *part = arena_allocate(&state->code->memory, 1, sizeof *part);
        *part = (segment){state->segments.count, first, .has_tangle = has_tangle(state, first)};
        size_t end = end_of_loop(state, part), limit = limit_at(state, &loops, first);
        bool is_loop = first > 0 && end >= first;
        part->last = last_of_segment(state, first,
                                     is_loop && part->has_tangle ? smaller(limit, end) : limit);
        part->starts_loop = is_loop && (part->has_tangle || part->last < end);
        if (part->starts_loop)
            list_add(&loops, part);
        list_add(&state->segments, part);
        map_put(&state->segment_at, state->blocks.at[first].block, part);
        first = part->last + 1;
    }
}

static void leave_for(const linearizer *state, const segment *from, size_t number) {
    LLVMBuildStore(state->code->builder, ir_i32(state->code, number), state->next);
    LLVMBuildBr(state->code->builder, from->after);
}

static void redirect_exits(const linearizer *state, const segment *part, LLVMBasicBlockRef block) {
    const ir *code = state->code;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    if (LLVMIsAReturnInst(jump)) {
        ir_before(code, jump);
        if (state->result)
            LLVMBuildStore(code->builder, LLVMGetOperand(jump, 0), state->result);
        leave_for(state, part, state->segments.count);
        LLVMInstructionEraseFromParent(jump);
        return;
    }
    if (LLVMIsAIndirectBrInst(jump))
        die("device code cannot take the address of a label");
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
        const segment *target = map_get(&state->segment_at, LLVMGetSuccessor(jump, i));
        if (!target || (target == part && !part->starts_loop))
            continue;
        LLVMBasicBlockRef exit = ir_add_block(code, state->function);
        ir_at_end(code, exit);
        leave_for(state, part, target->number);
        LLVMSetSuccessor(jump, i, exit);
    }
}

static LLVMValueRef wants(const linearizer *state, const segment *part) {
    const ir *code = state->code;
    LLVMValueRef next = LLVMBuildLoad2(code->builder, code->i32, state->next, "");
    return ir_compare(code, LLVMIntEQ, next, ir_i32(code, part->number));
}

// The call takes its segment's source line, for error messages.
static LLVMValueRef call_library(const linearizer *state, const char *name, LLVMTypeRef result,
                                 const segment *part) {
    const ir *code = state->code;
    LLVMValueRef arguments[] = {state->entered, part ? wants(state, part) : NULL};
    LLVMValueRef call = ir_call_named(code, name, result, arguments, part ? 2 : 1);
    ir_add_attribute(code, ir_callee(call), IR_FUNCTION, "convergent", 0);
    LLVMBasicBlockRef block = state->blocks.at[part ? part->first : 0].block;
    LLVMInstructionSetDebugLoc(call, LLVMInstructionGetDebugLoc(LLVMGetLastInstruction(block)));
    return call;
}

// Builds the back edges of the loops that end with this segment, innermost first.
static void close_loops(const linearizer *state, const segment *part, const list *loops) {
    const ir *code = state->code;
    ir_at_end(code, part->after);
    for (size_t i = loops->count; i-- > 0;) {
        const segment *loop = loops->items[i];
        if (end_of_loop(state, loop) != part->last)
            continue;
        LLVMBasicBlockRef onward = ir_add_block(code, state->function);
        LLVMBuildCondBr(code->builder, call_library(state, LIB_TANGLE_ANY, code->i1, loop),
                        loop->test, onward);
        ir_at_end(code, onward);
    }
}

static void linearize(const linearizer *state) {
    const ir *code = state->code;
    SCOPED(list) loops = {0};
    each_item(segment *, part, &state->segments) {
        if (part->number > 0) {
            part->test = ir_add_block(code, state->function);
            LLVMBuildBr(code->builder, part->test);
            ir_at_end(code, part->test);
            if (part->has_tangle)
                call_library(state, LIB_TANGLE_SELECT, code->void_type, part);
        }
        part->after = ir_add_block(code, state->function);
        if (part->number > 0)
            LLVMBuildCondBr(code->builder, wants(state, part), state->blocks.at[part->first].block,
                            part->after);
        if (part->starts_loop)
            list_add(&loops, part);
        close_loops(state, part, &loops);
    }
    call_library(state, LIB_TANGLE_LEAVE, code->void_type, NULL);
    LLVMTypeRef type = ir_result_type(state->function);
    LLVMBuildRet(code->builder,
                 state->result ? LLVMBuildLoad2(code->builder, type, state->result, "") : NULL);
}

static void rewire(linearizer *state) {
    const ir *code = state->code;
    LLVMValueRef function = state->function;
    LLVMTypeRef result = ir_result_type(function);
    state->entered =
        ir_entry_alloca(code, function, LLVMArrayType2(code->i8, MAX_MASK_BYTES), MAX_MASK_BYTES);
    ir_before(code, LLVMGetNextInstruction(state->entered));
    call_library(state, LIB_TANGLE_ENTER, code->void_type, NULL);
    state->next = ir_entry_alloca(code, function, code->i32, 1);
    state->result = result == code->void_type ? NULL : ir_entry_alloca(code, function, result, 1);
    linearize(state);
    each_item(const segment *, part, &state->segments)
        for (size_t i = part->first; i <= part->last; i++)
            redirect_exits(state, part, state->blocks.at[i].block);
}

static bool signals(LLVMValueRef instruction) {
    return LLVMIsAtomic(instruction) ||
           (LLVMIsAStoreInst(instruction) && LLVMGetVolatile(instruction));
}

// The lanes wait for each other at the start of a tangle's block. An atomic or volatile store
// before the tangle may release a lock and must not wait, so the block is split after it.
static void split_after_signals(const ir *code, const map *tangled, const map *signaling,
                                LLVMValueRef function) {
    each_block(block, function) {
        bool has_signaled = false;
        each_in_block(next, block) {
            LLVMValueRef callee = ir_callee(next);
            if (has_signaled && callee && map_get(tangled, callee)) {
                ir_start_block_at(code, next);
                has_signaled = false;
            }
            has_signaled |= signals(next) || (callee && map_get(signaling, callee));
        }
    }
}

static void lower_function(ir *code, const map *tangled, LLVMValueRef function) {
    // Values may flow from one segment to another only through memory.
    ir_run_function_passes(function, "reg2mem");
    linearizer state = {code, tangled, function, .blocks = layout_of(code, function)};
    cut_into_segments(&state);
    if (state.segments.count > 1) {
        ir_drop_lifetime_markers(function);
        rewire(&state);
    }
    list_free(&state.segments);
    map_free(&state.segment_at);
}

// A parallel region starts with the whole sub-group. The lanes of other indirect calls are unknown.
static void add_direct_callers(compilation *compile, LLVMValueRef function, worklist *tangled) {
    each_user(user, function) {
        if (ir_callee(user) == function) {
            worklist_add(tangled, ir_function_of(user));
        } else if (!ir_calls(user, MARK_OMP_PARALLEL)) {
            die("%s takes the address of '%s', which makes a tangle group\n  Call it directly.",
                compile->name, readable_name(&compile->code, ir_name(function)));
        }
    }
}

void track_tangles(ir *code, const map *tangled, const list *functions) {
    SCOPED(worklist) signaling = reach_find_functions(code->module, signals);
    each_item(LLVMValueRef, function, functions) {
        if (LLVMIsDeclaration(function))
            continue;
        split_after_signals(code, tangled, &signaling.set, function);
        lower_function(code, tangled, function);
    }
}

DEFINE_PASS(lower_tangles) {
    LLVMValueRef tangle = LLVMGetNamedFunction(compile->code.module, LIB_TANGLE_GROUP);
    if (!tangle)
        return;
    SCOPED(worklist) tangled = {0};
    worklist_add(&tangled, tangle);
    each_item(LLVMValueRef, function, &tangled.items)
        add_direct_callers(compile, function, &tangled);
    track_tangles(&compile->code, &tangled.set, &tangled.items);
}
