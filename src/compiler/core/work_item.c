#include "compiler/core/work_item.h"

#include "format/item_state.h"

#include <string.h>

#define XYZ(prefix) prefix "x", prefix "y", prefix "z"

const char *const work_item_queries[] = {
    BUILTIN_HEADER,       BUILTIN_ITEM,         BUILTIN_LOCAL_BASE,     LIB_LAUNCH_LOCAL_MEMORY,
    XYZ(LOCAL_ID_PREFIX), XYZ(GROUP_ID_PREFIX), XYZ(LOCAL_SIZE_PREFIX), BUILTIN_ITEM_STATE,
};
const size_t work_item_query_count = LENGTH(work_item_queries);

bool is_work_item_query(const char *name) {
    for (size_t i = 0; i < work_item_query_count; i++)
        if (strcmp(work_item_queries[i], name) == 0)
            return true;
    return false;
}

LLVMValueRef allocate_item_state(compilation *compile) {
    ir *code = &compile->code;
    LLVMTypeRef type = LLVMArrayType2(code->i8, ITEM_STATE_BYTES);
    LLVMValueRef state = ir_entry_alloca(code, compile->entry, type, ITEM_STATE_ALIGNMENT);
    ir_before(code, LLVMGetNextInstruction(state));
    LLVMBuildMemSet(code->builder, state, LLVMConstNull(code->i8), ir_i64(code, ITEM_STATE_BYTES),
                    ITEM_STATE_ALIGNMENT);
    return state;
}

bool reaches_tiles(const reach *found) {
    return reach_has_prefix(found, PUBLIC_PREFIX "tile_");
}

bool reaches_groups(const reach *found) {
    return reach_has(found, LIB_WORK_GROUP) || reach_has(found, LIB_SUB_GROUP) ||
           reach_has(found, LIB_GET_LANE_COUNT) || reaches_tiles(found);
}
