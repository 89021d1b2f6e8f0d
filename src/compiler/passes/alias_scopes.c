// Adds alias scopes to accesses through different arguments, where the launch has proved that they
// do not overlap. Only plain loads and stores get them. So barriers, fences and calls still order
// all accesses, which they would not do with `noalias` parameters.
#include "compiler/core/pass.h"
#include "compiler/ir/arguments.h"

#include <string.h>

static uint64_t parameters_behind(const compilation *compile, LLVMValueRef access) {
    return words_behind(compile->entry, access, compile->request->known.separate);
}

static void add_scopes(ir *code, LLVMValueRef access, const char *kind, uint64_t parameters) {
    LLVMMetadataRef title = LLVMMDStringInContext2(code->context, "separate", strlen("separate"));
    LLVMMetadataRef domain = LLVMMDNodeInContext2(code->context, &title, 1);
    LLVMValueRef earlier = ir_metadata(code, access, kind);
    SCOPED(list) scopes = {0};
    for (int i = 0; earlier && i < LLVMGetNumOperands(earlier); i++)
        list_add(&scopes, LLVMValueAsMetadata(LLVMGetOperand(earlier, (unsigned)i)));
    for (; parameters; parameters &= parameters - 1) {
        const char *name = arena_printf(&code->memory, "parameter %d", __builtin_ctzll(parameters));
        LLVMMetadataRef scope[] = {LLVMMDStringInContext2(code->context, name, strlen(name)),
                                   domain};
        list_add(&scopes, LLVMMDNodeInContext2(code->context, scope, LENGTH(scope)));
    }
    ir_set_node(code, access, kind, (LLVMMetadataRef *)scopes.items, scopes.count);
}

DEFINE_PASS(add_alias_scopes) {
    if (!compile->request->known.separate)
        return;
    ir *code = &compile->code;
    ir_run_passes(code->module,
                  compile->result.traits.is_openmp ? "cgscc(inline,function(sroa,early-cse))"
                                                   : INLINE_INTO_ENTRY,
                  compile->machine);
    uint64_t used = 0;
    each_instruction(access, compile->entry)
        used |= parameters_behind(compile, access);
    each_instruction(access, compile->entry) {
        uint64_t own = parameters_behind(compile, access);
        if (own && own != used) {
            add_scopes(code, access, "alias.scope", own);
            add_scopes(code, access, "noalias", used & ~own);
        }
    }
    for (; used; used &= used - 1)
        list_add(&compile->separate, (void *)offset_of_word((unsigned)__builtin_ctzll(used)));
}
