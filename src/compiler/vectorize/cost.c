// The cost model: estimates whether merging work-items pays, and at which width.
//
// On a CPU the alternative is LLVM's loop vectorizer. That takes the innermost loop, which is the
// one over the work-items if the kernel has none. It gives up at a call or an atomic, and gathers
// where an index is divided or clamped. If the kernel has a loop, elements that are contiguous for
// it are not contiguous for the lanes.
#include "compiler/ir/flow.h"
#include "compiler/vectorize/vectorizer.h"
#include "format/launch_policy.h"

#include <stdlib.h>
#include <string.h>

// Costs are counted in scalar instructions.
static const double assumed_trip_count = 64, vector_lane_cost = 0.25, scalarized_lane_cost = 3;

// Where their addresses differ, each lane's atomic must wait for its address to be extracted, and
// then for the one before.
static const double atomic_lane_cost = 10;

// On a GPU, an access to memory counts for several instructions.
static const double gpu_access_cost = 8;
enum { GPU_LINE_BYTES = 128 };

// Under a mask, a GPU's thread runs the paths of all its work-items, and branches around each
// access.
static const double gpu_mask_factor = 2;

// Vector code must cost less than this share of scalar code, since LLVM would gain something too.
static const double max_cost_ratio = 0.45;

// LLVM's vectorizer does worse on more instructions than these, if it takes them at all.
static const double most_left_to_llvm = 100;

// Vectorizing an instruction lengthens the compile by as much as running 2^17 takes. That is spread
// over the launches that a program makes before a specialized variant could be ready.
static const double compile_cost = 1 << 11;

// 16 floats are one AVX-512 vector, or two AVX2 vectors whose dependence chains overlap. Two
// AVX-512 vectors overlap too, if the kernel only computes and does not run out of registers. A
// launch that waits for the compile gets them only for a short kernel.
enum { USUAL_WIDTH = 16, SHORT_KERNEL_INSTRUCTIONS = 200, LONG_KERNEL_INSTRUCTIONS = 600 };

// What a kernel and the functions that it calls look like before they are analyzed.
typedef struct outline {
    size_t instructions;
    bool has_loop, may_stop_llvm, has_doubles, has_atomics;
} outline;

// A loop is only a guess, since inlining has changed the order of the blocks.
static void add_function(outline *found, LLVMValueRef function) {
    if (ir_attribute(function, IR_FUNCTION, "cold")) {
        found->may_stop_llvm = true;
        return;
    }
    found->has_loop |= count_back_edges(function) > 0;
    each_instruction(next, function) {
        found->instructions++;
        found->may_stop_llvm |= ir_is_division(next) || LLVMIsAAtomicRMWInst(next);
        found->has_atomics |= LLVMIsAtomic(next);
        found->has_doubles |= ir_is_kind(next, LLVMDoubleTypeKind);
    }
}

static outline outline_of(LLVMValueRef entry) {
    SCOPED(reach) reached = reach_of(entry);
    outline found = {0};
    each_item(LLVMValueRef, symbol, &reached.symbols)
        if (LLVMIsAFunction(symbol) && !LLVMIsDeclaration(symbol))
            add_function(&found, symbol);
    return found;
}

// Returns the work-items that will repay the compile. No launch waits for a specialized variant.
static double items_to_serve(const request *wanted) {
    static const double least[] = {0, MEDIUM_LAUNCH_ITEMS, LARGE_LAUNCH_ITEMS, HUGE_LAUNCH_ITEMS};
    return wanted->fact_count ? (double)UINT32_MAX
                              : least[smaller(wanted->known.size_class, LAUNCH_HUGE)];
}

bool may_gain_from_vectors(const compilation *compile) {
    double items = items_to_serve(compile->request);
    outline found = items > 0 ? outline_of(compile->entry) : (outline){0};
    return compile->request->fact_count || found.has_loop ||
           (found.may_stop_llvm && items >= (double)HUGE_LAUNCH_ITEMS);
}

static bool has_wide_registers(const compilation *compile) {
    char *features = LLVMGetTargetMachineFeatureString(compile->machine);
    bool has_them = strstr(features, "+avx512f");
    LLVMDisposeMessage(features);
    return has_them;
}

static bool suits_two_vectors(const compilation *compile) {
    outline found = outline_of(compile->entry);
    return !compile->result.traits.cooperative && !found.has_doubles && !found.has_atomics &&
           found.instructions <= (compile->request->fact_count ? LONG_KERNEL_INSTRUCTIONS
                                                               : SHORT_KERNEL_INSTRUCTIONS);
}

// The work-items that are left over at the end of a row run one at a time.
unsigned best_vector_width(const compilation *compile) {
    uint32_t row = compile->result.traits.group.size[0];
    if (row % MAX_WIDTH)
        return row >= USUAL_WIDTH ? USUAL_WIDTH : row >= USUAL_WIDTH / 2 ? USUAL_WIDTH / 2 : 0;
    return row && has_wide_registers(compile) && suits_two_vectors(compile) ? MAX_WIDTH
                                                                            : USUAL_WIDTH;
}

typedef struct estimate {
    double scalar, vector; // for each work-item
    double instructions;
    bool stops_llvm;
} estimate;

static double cost_for_lane(const vectorizer *state, LLVMValueRef instruction) {
    if (is_proven(shape_of(state, instruction)) || LLVMIsATerminatorInst(instruction))
        return 1.0 / state->wanted.width;
    if (LLVMIsAAtomicRMWInst(instruction))
        return is_uniform(state, LLVMGetOperand(instruction, 0)) ? 1 : atomic_lane_cost;
    bool is_vector = ir_is_load_or_store(instruction)
                         ? is_dense_access(state, instruction)
                         : LLVMIsAPHINode(instruction) || has_vector_form(instruction);
    return is_vector ? vector_lane_cost : scalarized_lane_cost;
}

static bool is_gpu_access(LLVMValueRef instruction) {
    return ir_is_load_or_store(instruction) || LLVMIsAAtomicRMWInst(instruction);
}

// The accesses that do not join lie further from those of the next thread, and so touch more lines
// of the cache, unless each thread has had its own already.
static double cost_of_spread_access(const vectorizer *state, LLVMValueRef access) {
    shape address = shape_of(state, ir_address_of(access));
    if (state->wanted.spans_rows ||
        (address.kind == STRIDED && llabs(address.stride) >= GPU_LINE_BYTES))
        return 1;
    return address.kind == STRIDED ? state->wanted.width : 1.5;
}

// A coarsened thread computes once what its work-items share, and joins their adjacent accesses.
static double cost_for_coarsened_item(const vectorizer *state, LLVMValueRef instruction) {
    unsigned width = state->wanted.width;
    if (is_proven(shape_of(state, instruction)) || LLVMIsATerminatorInst(instruction))
        return 1.0 / width;
    if (!is_gpu_access(instruction))
        return 1;
    bool joins =
        ir_is_load_or_store(instruction) && is_dense_access(state, instruction) &&
        width * ir_size_of(state->code, ir_accessed_type(instruction)) <= WIDEST_GPU_ACCESS;
    return joins ? 1.0 / width : cost_of_spread_access(state, instruction);
}

static bool stops_llvm(const vectorizer *state, LLVMValueRef instruction) {
    if (LLVMIsAAtomicRMWInst(instruction) ||
        (LLVMIsACallInst(instruction) && !ir_calls(instruction, "llvm.")))
        return true;
    return shape_of(state, instruction).kind == STRIDED && !is_uniform(state, instruction) &&
           !LLVMIsACastInst(instruction) && needs_stride_test(state, instruction);
}

static void add_block(const vectorizer *state, LLVMBasicBlockRef block, double weight,
                      estimate *total) {
    each_in_block(next, block) {
        total->instructions++;
        bool is_cpu = state->wanted.has_vectors,
             is_access = is_gpu_access(next) && !is_uniform(state, ir_address_of(next));
        double cost = weight * (is_access && !is_cpu ? gpu_access_cost : 1);
        total->scalar += cost;
        total->vector += cost * (is_cpu ? cost_for_lane : cost_for_coarsened_item)(state, next);
        total->stops_llvm |= stops_llvm(state, next);
    }
}

static void add_up(const vectorizer *state, const list *nodes, double weight, estimate *total);

static void add_inner(const vectorizer *state, const control_node *branch, double weight,
                      estimate *total) {
    estimate before = *total;
    add_up(state, &branch->inner, branch->kind == NODE_LOOP ? weight * assumed_trip_count : weight,
           total);
    double masked = before.vector + gpu_mask_factor * (total->scalar - before.scalar);
    if (!state->wanted.has_vectors && !state->wanted.never_bails && needs_masks(state, branch))
        total->vector = masked;
}

static void add_up(const vectorizer *state, const list *nodes, double weight, estimate *total) {
    each_item(const control_node *, next, nodes) {
        total->stops_llvm |= next->kind == NODE_LOOP;
        if (next->kind == NODE_BLOCK)
            add_block(state, next->block, weight, total);
        else
            add_inner(state, next, weight, total);
    }
}

static const char *find_refusal(const request *wanted, estimate total) {
    if (!total.stops_llvm)
        return "it is simple enough for LLVM's vectorizer";
    if (total.vector >= max_cost_ratio * total.scalar)
        return "too many of its accesses would be gathers or atomics";
    return (total.scalar - total.vector) * items_to_serve(wanted) >=
                   compile_cost * total.instructions
               ? NULL
               : "its launch is too small to repay the compile";
}

// Of the regions between a kernel's barriers, the one that gains most gives the image's estimate.
const char *check_profitability(compilation *compile, const vectorizer *state) {
    estimate total = {0};
    add_up(state, &state->nodes, 1, &total);
    total.stops_llvm |=
        total.instructions > most_left_to_llvm && !compile->result.traits.cooperative;
    const char *refusal =
        state->wanted.uses_cost_model ? find_refusal(compile->request, total) : NULL;
    uint32_t *least = &compile->result.traits.relative_cost,
             percent = 1 + (uint32_t)(100 * total.vector / total.scalar);
    if (!refusal && (total.stops_llvm || !state->wanted.has_vectors))
        *least = *least ? (uint32_t)smaller(*least, percent) : percent;
    return refusal;
}
