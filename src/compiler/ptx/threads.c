// Translates PTX's barriers and the instructions of warps.
#include "compiler/ptx/translator.h"

#include <cuda/detail/library.h>
#include <ferry/group.h>

// The forms without `sync` are for old GPUs, and involve the lanes that are active.
static LLVMValueRef next_members(translator *state) {
    return take(state, "sync")
               ? next_word(state)
               : ir_call_named(state->code, WARP("active"), state->code->i32, NULL, 0);
}

static void active_mask(translator *state, int unused) {
    (void)unused;
    take(state, "b32");
    give(state, next_members(state));
}

static void shuffle(translator *state, int unused) {
    static const char *const ways[] = {[FERRY_FROM_LANE_] = "idx",
                                       [FERRY_FROM_BELOW_] = "up",
                                       [FERRY_FROM_ABOVE_] = "down",
                                       [FERRY_FROM_FLIPPED_] = "bfly"};
    (void)unused;
    const ir *code = state->code;
    take(state, "b32");
    LLVMValueRef how = ir_i32(code, (unsigned)TAKE_CHOICE(state, ways, -1)),
                 value = next_word(state), operand = next_word(state), bounds = next_word(state),
                 members = next_members(state);
    LLVMValueRef has_source = CALL(state, OPERATION("has_source"), code->i32, how, operand, bounds);
    give_both(state, CALL(state, WARP("shuffle"), code->i32, members, value, how, operand, bounds),
              has_source);
}

static void vote(translator *state, int unused) {
    static const char *const ways[] = {
        [FERRY_VOTE_ALL_] = "all", [FERRY_VOTE_ANY_] = "any", [FERRY_VOTE_SAME_] = "uni"};
    (void)unused;
    const ir *code = state->code;
    take_type(state, "bp");
    LLVMValueRef holds = ir_resize(code, next_predicate(state), code->i32, false),
                 members = next_members(state);
    give(state, take(state, "ballot") ? CALL(state, WARP("ballot"), code->i32, members, holds)
                                      : CALL(state, WARP("vote"), code->i32, members, holds,
                                             ir_i32(code, (unsigned)TAKE_CHOICE(state, ways, -1))));
}

static void match(translator *state, int unused) {
    (void)unused;
    bool is_wide = take_type(state, "b").bits == 64;
    LLVMValueRef value = next(state, integer_type(state, 'b', is_wide ? 64 : 32)),
                 members = next_members(state);
    state->has_failed |= !take(state, "any");
    give(state, CALL(state, is_wide ? WARP("match_64") : WARP("match_32"), state->code->i32,
                     members, value));
}

static void reduce(translator *state, int unused) {
    static const char *const operations[] = {[FERRY_ADD] = "add", [FERRY_MIN] = "min",
                                             [FERRY_MAX] = "max", [FERRY_AND] = "and",
                                             [FERRY_OR] = "or",   [FERRY_XOR] = "xor"};
    (void)unused;
    const ir *code = state->code;
    bool is_signed = take_type(state, "bus").kind == 's';
    LLVMValueRef value = next_word(state), members = next_members(state);
    give(state,
         CALL(state, WARP("reduce"), code->i32, members, value,
              ir_i32(code, (unsigned)TAKE_CHOICE(state, operations, -1)), ir_i32(code, is_signed)));
}

// Other devices have only the barrier of a whole block.
static void barrier(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    if (take(state, "warp")) {
        CALL(state, WARP("sync"), code->void_type, next_members(state));
        return;
    }
    state->has_failed |= !take(state, "sync") || !ir_is_constant(next_word(state), 0);
    while (take(state, "cta aligned"))
        ;
    ir_call_named(code, PUBLIC_PREFIX "meet_as_warps_", code->void_type, NULL, 0);
    ir_call_named(code, LIB_WORK_GROUP_BARRIER, code->void_type, NULL, 0);
}

static void stop(translator *state, int is_fault) {
    ir_call_named(state->code, is_fault ? "llvm.trap" : MARK_EXIT, state->code->void_type, NULL, 0);
}

// A sleep may take no time.
static void pause(translator *state, int unused) {
    (void)unused;
    next(state, take_type(state, "u"));
}

// clang-format off
const ptx_rule ptx_thread_rules[] = {
    {"activemask", active_mask, 0, true}, {"shfl", shuffle, 0, true},      {"vote", vote, 0, true},
    {"match", match, 0, true},            {"redux", reduce, 0, true},      {"bar", barrier, 0, false},
    {"barrier", barrier, 0, false},       {"nanosleep", pause, 0, false},  {"trap", stop, true, false},
    {"brkpt", stop, true, false},         {"exit", stop, false, false},    {0},
};
// clang-format on
