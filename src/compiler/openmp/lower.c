// The two passes that choose how an OpenMP kernel runs, and then replace the markers that the
// device library does not define.
#include "compiler/openmp/openmp.h"

static bool uses_openmp(const ir *code) {
    each_function(function, code->module)
        if (starts_with(ir_name(function), OMP_PREFIX) || starts_with(ir_name(function), "omp_"))
            return true;
    return false;
}

// With `declare variant` or omp_is_initial_device(), a loop's bound may differ from the host's.
static bool has_variants(const ir *code) {
    each_function(function, code->module)
        if (ir_has_text_attribute(function, VARIANT_ATTRIBUTE))
            return true;
    return LLVMGetNamedFunction(code->module, "omp_is_initial_device");
}

// A C kernel or a constructor that calls a `declare target` function has single-thread mode.
DEFINE_PASS(plan_openmp) {
    ir *code = &compile->code;
    list hints = ir_calls_of(code, MARK_OMP_KERNEL);
    REQUIRE(hints.count <= 1, "at most one target region");
    each_call(variable, code, MARK_OMP_SHARED_VARIABLE)
        REQUIRE(LLVMIsAConstantInt(LLVMGetOperand(variable, SHARED_BYTES)),
                "shared variables of constant size");
    each_item(LLVMValueRef, hint, &hints) {
        choose_mode(compile, hint);
        schedule_loops(compile);
        compile->result.traits.may_miscount = has_variants(code);
    }
    ir_before(code, ir_first_instruction(compile->kernel));
    if (uses_openmp(code))
        ir_call_named(code, LIB_OMP_BEGIN_TEAM, code->void_type, NULL, 0);
    define_constant(compile, CONSTANT_EXECUTION_MODE, ir_i32(code, compile->result.traits.mode));
    bool is_serial = hints.count && !ir_calls_of(code, MARK_OMP_PARALLEL).count;
    define_constant(compile, CONSTANT_USUAL_THREADS,
                    ir_i32(code, is_serial ? usual_team_size(compile) : 0));
}

void keep_guard_helpers(compilation *compile) {
    ir *code = &compile->code;
    ir_before(code, ir_first_instruction(compile->kernel));
    LLVMValueRef helpers[] = {ir_call_named(code, LIB_OMP_IS_MAIN_THREAD, code->i1, NULL, 0),
                              ir_add_function(code, LIB_BARRIER, code->void_type, NULL, 0)};
    ir_add_attribute(code, helpers[1], IR_FUNCTION, "convergent", 0);
    ir_call_named(code, GUARD_HELPERS, code->void_type, helpers, LENGTH(helpers));
}

static uint64_t serial_record_bytes(const compilation *compile) {
    enum { MAX_BYTES = 128 }; // so that the records of the largest group take little local memory
    const image_traits *traits = &compile->result.traits;
    bool is_serial = !compile->target->info->is_simt && traits->mode == MODE_SPMD;
    return is_serial && traits->reduction_bytes <= MAX_BYTES ? traits->reduction_bytes : 0;
}

DEFINE_PASS(lower_openmp) {
    ir *code = &compile->code;
    each_call(hint, code, MARK_OMP_KERNEL)
        describe_reductions(compile, hint);
    lower_regions(compile);
    each_function(function, code->module) {
        // A region or a task may reach itself once it is a plain call.
        ir_remove_attribute(function, IR_FUNCTION, "norecurse");
        if (starts_with(ir_name(function), OMP_HINT_PREFIX))
            each_user(user, function)
                LLVMInstructionEraseFromParent(user);
    }
    bool lacks_shuffles = compile->target->info->breaks_shuffles_in_coroutines &&
                          LLVMGetNamedFunction(code->module, COROUTINE_BEGINS);
    define_constant(compile, CONSTANT_LACKS_SHUFFLES, ir_i32(code, lacks_shuffles));
    define_constant(compile, CONSTANT_SERIAL_RECORD_BYTES,
                    ir_i32(code, serial_record_bytes(compile)));
    if (compile->result.traits.mode == MODE_GENERIC)
        keep_guard_helpers(compile);
}
