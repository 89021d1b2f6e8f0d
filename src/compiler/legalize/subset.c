// Reduces optimized IR to a small subset, for code generators that are old or incomplete.
#include "compiler/core/machine.h"
#include "compiler/legalize/legalize.h"

#include <string.h>

// LLVM's expansion pass needs a target machine, but it does not matter here which one.
static void expand_wide_arithmetic(compilation *compile) {
    REGISTER_CODE_GENERATOR(X86);
    ir_set_option("-expand-div-rem-bits=64");
    ir_set_option("-expand-fp-convert-bits=64");
    LLVMTargetMachineRef machine =
        create_machine("x86_64-pc-linux-gnu", "", "", LLVMCodeGenLevelAggressive);
    ir_run_passes(compile->code.module,
                  "require<libcall-lowering-info>,function(expand-ir-insts<O2>)", machine);
    LLVMDisposeTargetMachine(machine);
}

// `owner` is a function or a call. The entry keeps its parameters' attributes, which are its ABI.
static void drop_attributes(ir *code, LLVMValueRef owner, unsigned parameters, const char *kept) {
    bool is_call = LLVMIsACallInst(owner);
    for (LLVMAttributeIndex index = IR_FUNCTION; index != parameters + 1; index++) {
        unsigned count =
            (is_call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(owner, index);
        LLVMAttributeRef *all =
            (LLVMAttributeRef *)arena_allocate(&code->memory, count, sizeof *all);
        (is_call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(owner, index, all);
        for (unsigned i = 0, length; i < count; i++) {
            const char *name =
                LLVMIsStringAttribute(all[i]) ? LLVMGetStringAttributeKind(all[i], &length) : NULL;
            unsigned kind = name ? 0 : LLVMGetEnumAttributeKind(all[i]);
            if (name)
                (is_call ? LLVMRemoveCallSiteStringAttribute
                         : LLVMRemoveStringAttributeAtIndex)(owner, index, name, length);
            else if (kind != ir_attribute_kind("convergent") &&
                     !(kept && kind == ir_attribute_kind(kept)))
                (is_call ? LLVMRemoveCallSiteEnumAttribute
                         : LLVMRemoveEnumAttributeAtIndex)(owner, index, kind);
        }
    }
}

static void drop_hints_of(ir *code, LLVMValueRef instruction) {
    size_t count;
    LLVMValueMetadataEntry *entries =
        LLVMInstructionGetAllMetadataOtherThanDebugLoc(instruction, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMSetMetadata(instruction, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    if (LLVMIsACallInst(instruction)) {
        drop_attributes(code, instruction, LLVMGetNumArgOperands(instruction), NULL);
        LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
        LLVMSetTailCall(instruction, false);
    }
    // Empty assembly statements and freezes were there only to restrain the optimizer.
    if (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        LLVMInstructionEraseFromParent(instruction);
    else if (LLVMIsAFreezeInst(instruction))
        ir_replace(instruction, LLVMGetOperand(instruction, 0));
}

void drop_hints(compilation *compile, const char *kept) {
    ir *code = &compile->code;
    each_function(function, code->module) {
        drop_attributes(code, function, function == compile->entry ? 0 : LLVMCountParams(function),
                        kept);
        LLVMGlobalClearMetadata(function);
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        each_block(block, function)
            ir_rename(LLVMBasicBlockAsValue(block), "");
        each_instruction(next, function) {
            // A name with a colon comes from name_values_by_lines().
            if (*ir_name(next) && !(compile->lists_lines && strchr(ir_name(next), ':')))
                ir_rename(next, "");
            drop_hints_of(code, next);
        }
    }
    each_global(global, code->module)
        LLVMGlobalClearMetadata(global);
}

// Splitting an entry block may have left some of its allocas in a later block.
static void hoist_allocas(const ir *code) {
    each_in_module(slot, code->module) {
        LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(ir_function_of(slot));
        if (!LLVMIsAAllocaInst(slot) || LLVMGetInstructionParent(slot) == first)
            continue;
        LLVMInstructionRemoveFromParent(slot);
        ir_before(code, LLVMGetFirstInstruction(first));
        LLVMInsertIntoBuilder(code->builder, slot);
    }
}

void disable_loop_vectorizer(void) {
    ir_set_option("-force-vector-width=1");
    ir_set_option("-force-vector-interleave=1");
}

void prepare_for_subset(compilation *compile) {
    disable_loop_vectorizer();
    ir_set_option("-slp-threshold=1000000");
    lower_byval(compile);
}

void legalize_to_subset(compilation *compile, const char *vendor_prefix) {
    REQUIRE(!compile->machine, "a module that is still neutral");
    legalize_calls(compile);
    expand_atomics(compile);
    split_aggregates(compile);
    scalarize_vectors(compile);
    expand_wide_arithmetic(compile);
    expand_intrinsics(compile, vendor_prefix);
    expand_memory_intrinsics(compile, 0);
    legalize_integers(compile);
    hoist_allocas(&compile->code);
    lower_to_byte_offsets(compile);
}
