// Allocates the two areas of local memory through which group operations exchange values. Once the
// library's branches have been folded, they need be only as large as the largest use that is left.
#include "compiler/passes/passes.h"

#include <inttypes.h>

enum { EXCHANGE_ALIGNMENT = 16 };

DEFINE_PASS(lower_group_exchange) {
    ir *code = &compile->code;
    list calls = ir_calls_of(code, BUILTIN_EXCHANGE);
    if (!calls.count)
        return;
    uint64_t bytes = 0;
    each_item(LLVMValueRef, call, &calls) {
        REQUIRE(LLVMIsAConstantInt(LLVMGetOperand(call, 0)), "sizes that have been folded");
        bytes = larger(bytes, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
    }
    LLVMTypeRef area = LLVMArrayType2(code->i8, round_up(bytes, EXCHANGE_ALIGNMENT));
    LLVMValueRef areas =
        ir_add_local_variable(code, "exchange", LLVMArrayType2(area, 2), EXCHANGE_ALIGNMENT);
    each_item(LLVMValueRef, call, &calls) {
        LLVMValueRef which = LLVMGetOperand(call, 1);
        ir_before(code, call);
        ir_replace(call, LLVMBuildInBoundsGEP2(code->builder, area, areas, &which, 1, ""));
    }
    uint64_t before = compile->result.traits.local_bytes;
    compile->target->place_local_variables(compile, &(list){(void *[]){areas, NULL}, 1, 1});
    if (compile->target->info->runs_as_loops)
        ir_add_text_attribute(
            code, compile->entry, EXCHANGE_BYTES_ATTRIBUTE,
            arena_printf(&code->memory, "%" PRIu64, compile->result.traits.local_bytes - before));
}
