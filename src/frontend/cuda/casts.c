// Gives an access through a cast, as in `*(float4 *)&tile[i]`, the alignment of the cast's type.
//
// nvcc takes the type at its word, whereas clang keeps the alignment of the declared array, which
// would split the access. Only the type-based alias tags show which type an access has, and that
// it is neither a call of memcpy() nor a member of a packed struct. CUDA programs break the rules
// that those tags state, so they are removed afterwards.
#include "compiler/ir/build.h"
#include "compiler/ir/debug_types.h"
#include "frontend/cuda/cuda.h"

#include <limits.h>

// In the format that also tags a struct's copy, a tag is {base type, access type, offset, size},
// and a type is {parent, size, name, members...}. The last two are operands of debug information.
enum { BASE = 0, ACCESS = 1, ACCESS_BYTES = 3, TYPE_NAME = 2, CAST_TYPES = 5, IDENTIFIER = 9 };

enum { WIDEST_BYTES = 16 };

// HIP's own compiler is clang, so its programs may rely on the lower alignment.
void ask_for_access_types(const source *file, list *command) {
    if (!is_hip_source(file))
        add_words(command, "-fstrict-aliasing", "-Xclang", "-new-struct-path-tbaa");
}

static bool is_derived(LLVMMetadataRef type) {
    return type && LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind;
}

// Maps the mangled name of each struct that a cast names to its type. Returns false if a cast
// names a typedef with an alignment of its own, which no tag would show.
static bool list_cast_types(ir *code, map *structs) {
    unsigned count;
    LLVMValueRef *units = ir_named_metadata(code, "llvm.dbg.cu", &count);
    list types =
        operands_of(code, operand_of(code, count ? LLVMValueAsMetadata(*units) : NULL, CAST_TYPES));
    each_item(LLVMValueRef, named, &types) {
        LLVMMetadataRef type = LLVMValueAsMetadata(named);
        for (; is_derived(type); type = operand_of(code, type, BASE_TYPE))
            if (LLVMDITypeGetAlignInBits(type))
                return false;
        if (is_class(type) && operand_of(code, type, IDENTIFIER))
            map_put(structs, operand_of(code, type, IDENTIFIER), type);
    }
    return count;
}

// Returns 0 if the tag says nothing of the alignment. That of a type which may alias all others
// has no size.
static uint64_t promised_alignment(ir *code, const map *structs, LLVMValueRef access) {
    LLVMValueRef tag = ir_metadata(code, access, "tbaa");
    if (!tag || LLVMGetNumOperands(tag) <= ACCESS_BYTES ||
        LLVMGetOperand(tag, BASE) != LLVMGetOperand(tag, ACCESS) || !ir_int_at(tag, ACCESS_BYTES))
        return 0;
    if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access))
        return ir_alignment_of(code, NULL, ir_accessed_type(access));
    LLVMMetadataRef tagged = LLVMValueAsMetadata(LLVMGetOperand(tag, ACCESS)),
                    type = LLVMIsAMemCpyInst(access)
                               ? map_get(structs, operand_of(code, tagged, TYPE_NAME))
                               : NULL;
    return type ? LLVMDITypeGetAlignInBits(type) / CHAR_BIT : 0;
}

// Returns whether the pointer is into a __shared__ variable, which then gets this alignment too.
static bool align_variable(LLVMValueRef pointer, unsigned alignment) {
    LLVMValueRef variable = LLVMIsAGlobalVariable(ir_strip_offsets(pointer));
    if (!variable || !ir_is_local_variable(variable))
        return false;
    LLVMSetAlignment(variable, (unsigned)larger(LLVMGetAlignment(variable), alignment));
    return true;
}

static void align_access(LLVMValueRef access, unsigned alignment) {
    if (LLVMIsAMemCpyInst(access)) {
        for (unsigned side = 0; side < 2; side++)
            if (ir_argument_alignment(access, side) < alignment &&
                align_variable(LLVMGetOperand(access, side), alignment))
                LLVMSetInstrParamAlignment(access, side + 1, alignment);
    } else if (LLVMGetAlignment(access) < alignment &&
               align_variable(ir_address_of(access), alignment)) {
        LLVMSetAlignment(access, alignment);
    }
}

void align_cast_accesses(ir *code) {
    SCOPED(map) structs = {0};
    bool trusts_tags = list_cast_types(code, &structs);
    each_in_module(next, code->module) {
        uint64_t alignment = trusts_tags ? promised_alignment(code, &structs, next) : 0;
        if (alignment)
            align_access(next, (unsigned)smaller(alignment, WIDEST_BYTES));
        ir_set_metadata(code, next, "tbaa", NULL);
        ir_set_metadata(code, next, "tbaa.struct", NULL);
    }
}
