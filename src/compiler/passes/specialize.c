// Specializes a kernel for the known bits of its argument buffer, and lists the facts that it has
// used, which become the variant's guard. Only what is likely to stay true is used: whole values,
// the alignment of a pointer, and that an integer is a multiple of 4 or 16, or fits 31 bits.
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "format/abi.h"

#include <string.h>

enum {
    ARGS_BYTES = sizeof(launch_header) + MAX_ARGUMENT_BYTES,
    MAX_ALIGNMENT_BITS = 4,
};

// A pointer below `lowest_pointer` is null or an offset. An integer between the other two bounds
// may be an address, which differs in each run.
static const uint64_t lowest_pointer = 1 << 20, lowest_address = UINT64_C(1) << 40,
                      highest_address = UINT64_C(1) << 47;

typedef struct known_args {
    uint8_t masks[ARGS_BYTES], bits[ARGS_BYTES];
} known_args;

typedef struct known_bits {
    uint64_t mask, bits;
} known_bits;

static known_bits read_known(const known_args *args, size_t offset, size_t bytes) {
    known_bits known = {0};
    memcpy(&known.mask, args->masks + offset, bytes);
    memcpy(&known.bits, args->bits + offset, bytes);
    return known;
}

static void add_known(known_args *args, size_t offset, size_t bytes, known_bits known) {
    known_bits before = read_known(args, offset, bytes);
    known = (known_bits){before.mask | known.mask, before.bits | (known.bits & known.mask)};
    memcpy(args->masks + offset, &known.mask, bytes);
    memcpy(args->bits + offset, &known.bits, bytes);
}

static const known_args *given_args(compilation *compile) {
    known_args *args = arena_allocate(&compile->code.memory, 1, sizeof *args);
    for (const fact *next = compile->request->facts;
         next < compile->request->facts + compile->request->fact_count; next++)
        if (next->word < ARGS_BYTES / sizeof(uint64_t))
            add_known(args, next->word * sizeof(uint64_t), sizeof(uint64_t),
                      (known_bits){next->mask, next->bits});
    return args;
}

static uint64_t all_bits(size_t bytes) {
    return UINT64_MAX >> (64 - 8 * bytes);
}

static known_bits worth_knowing(known_bits known, size_t bytes, LLVMTypeKind kind) {
    uint64_t all = all_bits(bytes), zeros = known.mask & ~known.bits,
             high = all & ~(uint64_t)INT32_MAX;
    bool is_address = kind == LLVMPointerTypeKind
                          ? known.bits >= lowest_pointer
                          : kind == LLVMIntegerTypeKind && known.bits >= lowest_address &&
                                known.bits < highest_address;
    if (known.mask == all && !is_address)
        return known;
    if (kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind)
        return (known_bits){0};
    uint64_t low = (1 << MAX_ALIGNMENT_BITS) - 1;
    if (low & ~zeros)
        low = kind == LLVMIntegerTypeKind && !(3 & ~zeros) ? 3 : 0;
    return (known_bits){low | (kind == LLVMIntegerTypeKind && !(high & ~zeros) ? high : 0), 0};
}

static size_t size_offset(unsigned dimension) {
    return offsetof(launch_header, size) + dimension * sizeof(uint64_t);
}

static known_bits known_size(const known_args *args, unsigned dimension) {
    return worth_knowing(read_known(args, size_offset(dimension), sizeof(uint64_t)),
                         sizeof(uint64_t), LLVMIntegerTypeKind);
}

static bool divides(uint64_t group, known_bits size) {
    uint64_t zeros = size.mask & ~size.bits;
    return group && (size.mask == UINT64_MAX ? size.bits % group == 0
                                             : !(group & (group - 1)) && !((group - 1) & ~zeros));
}

// Returns the work-items that one of the hardware's groups covers.
static uint64_t hardware_items(const compilation *compile, unsigned dimension) {
    const known_values *known = &compile->request->known;
    uint64_t in_thread[] = {larger(known->width, 1), larger(known->height, 1), 1};
    return known->regrouped[0] ? known->regrouped[dimension] * in_thread[dimension]
                               : compile->result.traits.group.size[dimension];
}

// The bound includes the groups that only pad the hardware's last one.
DEFINE_PASS(infer_grid_bounds) {
    if (!compile->request->fact_count)
        return;
    const known_args *args = given_args(compile);
    bool is_whole = true;
    for (unsigned d = 0; d < 3; d++) {
        known_bits size = known_size(args, d);
        uint64_t most = size.bits | ~size.mask, covered = hardware_items(compile, d);
        is_whole &= divides(covered, size);
        if (most <= INT32_MAX && !compile->result.traits.is_paired)
            compile->most_groups[d] =
                (uint32_t)divide_up(round_up(most, larger(covered, 1)),
                                    larger(compile->result.traits.group.size[d], 1));
    }
    compile->whole_groups =
        is_whole || (compile->whole_groups && !compile->request->known.regrouped[0]);
}

// An access through a null pointer must fault, but LLVM would treat it as unreachable.
static void allow_null_pointers(const ir *code) {
    each_definition(function, code->module)
        ir_add_attribute(code, function, IR_FUNCTION, "null_pointer_is_valid", 0);
}

static void apply_to_load(const ir *code, LLVMValueRef load, known_bits known, size_t bytes) {
    LLVMTypeRef type = LLVMTypeOf(load);
    bool is_pointer = ir_is_kind(load, LLVMPointerTypeKind);
    if (known.mask == all_bits(bytes)) {
        if (is_pointer)
            allow_null_pointers(code);
        LLVMValueRef number = LLVMConstInt(ir_integer(code, 8 * bytes), known.bits, false);
        ir_replace(load,
                   is_pointer ? LLVMConstIntToPtr(number, type) : LLVMConstBitCast(number, type));
    } else if (is_pointer) {
        LLVMMetadataRef alignment = LLVMValueAsMetadata(ir_i64(code, known.mask + 1));
        ir_set_node(code, load, "align", &alignment, 1);
    } else {
        ir_before(code, LLVMGetNextInstruction(load));
        LLVMValueRef narrowed = ir_apply_const(code, LLVMAnd, load, ~known.mask & all_bits(bytes));
        LLVMReplaceAllUsesWith(load, narrowed);
        LLVMSetOperand(narrowed, 0, load);
    }
}

// Returns whether the kernel also reads its argument buffer at variable offsets.
static bool apply_to_loads(compilation *compile, const known_args *given, known_args *used) {
    const ir *code = &compile->code;
    LLVMValueRef args = LLVMGetParam(compile->entry, 0);
    bool has_variable_offsets = false;
    each_instruction(load, compile->entry) {
        if (!loads_invariant(load, args))
            continue;
        int64_t offset =
            LLVMGetOperand(load, 0) == args ? 0 : ir_offset_from(LLVMGetOperand(load, 0), args);
        size_t bytes = ir_size_of(code, LLVMTypeOf(load));
        has_variable_offsets |= offset < 0;
        if (offset < 0 || bytes > sizeof(uint64_t) || (size_t)offset + bytes > ARGS_BYTES ||
            LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(code->module), LLVMTypeOf(load)) !=
                8 * bytes ||
            ir_is_kind(load, LLVMStructTypeKind) || ir_is_kind(load, LLVMArrayTypeKind))
            continue;
        known_bits known = worth_knowing(read_known(given, (size_t)offset, bytes), bytes,
                                         LLVMGetTypeKind(LLVMTypeOf(load)));
        size_t word = ((size_t)offset - sizeof(launch_header)) / sizeof(uint64_t);
        if (ir_is_kind(load, LLVMPointerTypeKind) && known.mask != UINT64_MAX && word < 64 &&
            offset % (int64_t)sizeof(uint64_t) == 0)
            compile->result.traits.pointer_words |= UINT64_C(1) << word;
        add_known(used, (size_t)offset, bytes, known);
        if (known.mask)
            apply_to_load(code, load, known, bytes);
    }
    return has_variable_offsets;
}

static void list_facts(compilation *compile, const known_args *used) {
    fact *facts =
        arena_allocate(&compile->code.memory, ARGS_BYTES / sizeof(uint64_t), sizeof *facts);
    compile->result.facts = facts;
    for (uint64_t word = 0; word < ARGS_BYTES / sizeof(uint64_t); word++) {
        known_bits known = read_known(used, word * sizeof(uint64_t), sizeof(uint64_t));
        if (known.mask)
            facts[compile->result.fact_count++] = (fact){word, known.mask, known.bits};
    }
}

static void find_narrowest_access(compilation *compile) {
    uint32_t *narrowest = &compile->result.traits.narrowest_access;
    *narrowest = sizeof(uint64_t);
    each_instruction(next, compile->entry)
        if ((LLVMIsALoadInst(next) && !loads_invariant(next, LLVMGetParam(compile->entry, 0))) ||
            LLVMIsAStoreInst(next))
            *narrowest =
                (uint32_t)smaller(*narrowest, ir_size_of(&compile->code, ir_accessed_type(next)));
}

DEFINE_PASS(specialize) {
    if (!compile->request->fact_count)
        return;
    ir *code = &compile->code;
    const known_args *given = given_args(compile);
    known_args *used = arena_allocate(&code->memory, 1, sizeof *used);
    for (unsigned d = 0; d < 3; d++)
        add_known(used, size_offset(d), sizeof(uint64_t), known_size(given, d));
    ir_run_passes(code->module, INLINE_INTO_ENTRY, compile->machine);
    if (!compile->request->wants_only_facts)
        guard_constants(compile);
    // Once a loop over an array in the arguments is unrolled, its elements have constant offsets.
    for (int round = 0; apply_to_loads(compile, given, used) && round < 2; round++)
        ir_run_function_passes(
            compile->entry,
            "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,indvars,loop-"
            "unroll-full),instcombine<no-verify-fixpoint>,simplifycfg");
    hide_constants(compile);
    list_facts(compile, used);
    find_narrowest_access(compile);
}
