// Reads PTX's special registers.
#include "compiler/ptx/translator.h"

#include <string.h>

enum { WARP_SIZE = 32 };

static LLVMValueRef query(translator *state, const char *name, unsigned dimension) {
    return CALL(state, name, state->code->i64, ir_i32(state->code, dimension));
}

static LLVMValueRef read_coordinate(translator *state, const char *name) {
    static const char *const queries[][2] = {{"%tid.", LIB_LOCAL_ID},
                                             {"%ntid.", LIB_LOCAL_SIZE},
                                             {"%ctaid.", LIB_GROUP_ID},
                                             {"%nctaid.", LIB_GROUP_COUNT}};
    for (size_t i = 0; i < LENGTH(queries); i++) {
        const char *axis = starts_with(name, queries[i][0]) ? name + strlen(queries[i][0]) : "";
        if (*axis >= 'x' && *axis <= 'z' && !axis[1])
            return query(state, queries[i][1], (unsigned)(*axis - 'x'));
    }
    return NULL;
}

static LLVMValueRef read_warp_number(translator *state) {
    const ir *code = state->code;
    LLVMValueRef number = ir_i64(code, 0);
    for (unsigned d = 3; d-- > 0;) {
        number = ir_apply(code, LLVMMul, number, query(state, LIB_LOCAL_SIZE, d));
        number = ir_apply(code, LLVMAdd, number, query(state, LIB_LOCAL_ID, d));
    }
    return ir_apply_const(code, LLVMUDiv, number, WARP_SIZE);
}

// A mask is `bits` shifted to the caller's lane, less one if it has the lanes below.
static LLVMValueRef read_lane_mask(translator *state, const char *name) {
    static const struct {
        const char *name;
        uint32_t bits;
        bool has_lower;
    } masks[] = {{"%lanemask_eq", 1, false},
                 {"%lanemask_lt", 1, true},
                 {"%lanemask_le", 2, true},
                 {"%lanemask_ge", ~0U, false},
                 {"%lanemask_gt", ~1U, false}};
    const ir *code = state->code;
    for (size_t i = 0; i < LENGTH(masks); i++) {
        if (strcmp(name, masks[i].name) != 0)
            continue;
        LLVMValueRef lane = ir_call_named(code, OPERATION("lane"), code->i32, NULL, 0);
        return ir_apply_const(code, LLVMSub,
                              ir_apply(code, LLVMShl, ir_i32(code, masks[i].bits), lane),
                              masks[i].has_lower);
    }
    return NULL;
}

LLVMValueRef read_special_register(translator *state, const char *name) {
    const ir *code = state->code;
    if (matches_patterns(name, "%clock|%clock64|%globaltimer"))
        return ir_call_named(code, PUBLIC_PREFIX "clock", code->i64, NULL, 0);
    if (matches_patterns(name, "%laneid|%dynamic_smem_size"))
        return ir_call_named(code,
                             name[1] == 'l' ? OPERATION("lane") : OPERATION("dynamic_shared_bytes"),
                             code->i32, NULL, 0);
    if (matches_patterns(name, "WARP_SZ|%warpid"))
        return *name == 'W' ? ir_i32(code, WARP_SIZE) : read_warp_number(state);
    return starts_with(name, "%lanemask") ? read_lane_mask(state, name)
                                          : read_coordinate(state, name);
}
