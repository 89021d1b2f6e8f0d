// The way from neutral IR to an image.
#include "compiler/compilation.h"
#include "compiler/compiler.h"
#include "format/launch.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static const target *const targets[] = {&cpu_target,    &check_target, &nvptx_target,
                                        &amdgpu_target, &spirv_target, &musa_target};

void simplify(compilation *job) {
    ir_run_passes(job->code.module,
                  "function(sroa,early-cse,simplifycfg),ipsccp,"
                  "function(instcombine<no-verify-fixpoint>,sroa,simplifycfg),globaldce",
                  job->machine);
}

// Source lines have served for messages by now.
static void strip_debug_info(compilation *job) {
    if (!job->target->keeps_lines)
        LLVMStripModuleDebugInfo(job->code.module);
}

static void prepare_for_target(compilation *job) {
    if (job->target->prepare)
        job->target->prepare(job);
}

static void lower_for_target(compilation *job) {
    job->target->lower(job);
}

static void optimize(compilation *job) {
    const char *own = job->target->optimization;
    ir_run_passes(job->code.module, own ? own : "default<O3>", job->machine);
    job->result.traits.has_open_stack = reach_find_open_stack(job->code.module) != NULL;
}

static void polish_for_target(compilation *job) {
    if (job->target->polish)
        job->target->polish(job);
}

typedef struct pass {
    const char *name;
    void (*run)(compilation *job);
} pass;

// The order matters. Tangles need the source's control flow. Missing symbols are noted while their
// callers still exist, and refused only if they outlive simplifying. Maths is bound after that, so
// that constants have been folded.
static const pass checking_passes[] = {
    {"link-modules", link_modules},
    {"build-state-kernel", build_state_kernel},
    {"choose-lanes", choose_lanes},
    {"guard-lock-loops", guard_lock_loops},
    {"lower-libc-calls", lower_libc_calls},
    {"lower-stops", lower_stops},
    {"apply-levels", apply_levels},
    {"plan-openmp", plan_openmp},
    {"lower-tangles", lower_tangles},
    {"lower-openmp", lower_openmp},
    {"bound-range", bound_range},
    {"fold-group", fold_group},
    {"build-entry", build_entry},
    {"prepare-for-target", prepare_for_target},
    {"link-library", link_library},
    {"note-traps", note_traps},
    {"apply-scopes", apply_scopes},
    {"check-signatures", check_signatures},
    {"note-missing-symbols", note_missing_symbols},
    {"bind-variables", bind_variables},
    {"bind-local-variables", bind_local_variables},
    {"strip-restrict", strip_restrict},
    {"strip-debug-info", strip_debug_info},
    {"inline-work-item", inline_work_item},
    {"expose-remainders", expose_remainders},
    {"simplify", simplify},
    {"note-stale-counts", note_stale_counts},
    {"bind-math", bind_math},
    {"refuse-missing-symbols", refuse_missing_symbols},
};

static const pass finishing_passes[] = {
    {"place-exchange", place_exchange}, {"settle-nans", settle_nans},
    {"note-services", note_services},   {"guard-serial-code", guard_serial_code},
    {"read-in-place", read_in_place},   {"separate-arguments", separate_arguments},
    {"take-turns", take_turns},         {"pass-contexts", pass_contexts},
    {"specialize", specialize},
};

static const pass generating_passes[] = {
    {"widen-threads", widen_threads}, {"lower-for-target", lower_for_target},
    {"optimize", optimize},           {"refuse-open-stack", refuse_open_stack},
    {"shield-roots", shield_roots},   {"polish-for-target", polish_for_target},
};

// Verifying after every pass is for those who work on the compiler. Otherwise once is enough to
// turn a miscompile into an error.
static void run_passes(compilation *job, const pass *passes, size_t count) {
    const char *print = getenv("FERRY_PRINT_AFTER");
    for (size_t i = 0; i < count; i++) {
        passes[i].run(job);
        if (print && strcmp(print, passes[i].name) == 0)
            LLVMDumpModule(job->code.module);
        if (print || passes[i].run == lower_for_target ||
            (passes[i].run == polish_for_target && job->target->emit))
            ir_verify(job->code.module, passes[i].name);
    }
}

static void select_target(compilation *job) {
    for (size_t i = 0; i < LENGTH(targets) && !job->target; i++)
        if (targets[i]->select(job))
            job->target = targets[i];
    if (!job->target)
        die("there is no target '%s'\n  Targets are 'cpu', 'check', 'spirv', NVIDIA's from 'sm_70' "
            "on, "
            "AMD's such as 'gfx942', and 'mp_21', 'mp_22' and 'mp_31'.",
            job->job->target);
    job->lacking = job->job->lacking | job->target->lacking;
}

static void begin(compilation *job, const request *wanted) {
    *job = (compilation){.job = wanted,
                         .whole_groups = wanted->known.has_whole_groups,
                         .lanes = wanted->lanes,
                         .result.traits.group = wanted->known.group};
    if (wanted->known.group.limit - 1 >= MAX_GROUP_SIZE)
        die("a group must have 1 to %d work-items", MAX_GROUP_SIZE);
    if (wanted->known.width > MAX_WIDTH || wanted->known.width & (wanted->known.width - 1))
        die("a width must be a power of two up to %d", MAX_WIDTH);
    ir_open(&job->code);
    select_target(job);
    run_passes(job, checking_passes, LENGTH(checking_passes));
}

static void end(compilation *job) {
    list_free(&job->variables);
    list_free(&job->missing);
    list_free(&job->locals);
    map_free(&job->refusals);
    list_free(&job->restricted);
    list_free(&job->separate);
    if (job->machine)
        LLVMDisposeTargetMachine(job->machine);
    ir_close(&job->code);
}

void compile_image(const request *wanted, buffer *written) {
    compilation job;
    begin(&job, wanted);
    run_passes(&job, finishing_passes, LENGTH(finishing_passes));
    buffer code = {0};
    if (!wanted->wants_only_facts) {
        run_passes(&job, generating_passes, LENGTH(generating_passes));
        if (job.target->emit)
            job.target->emit(&job, &code);
        else
            generate_code(&job, job.target->code_kind, &code);
    }
    job.result.code = arena_keep_buffer(&job.code.memory, &code);
    job.result.variables = (void *)job.variables.items;
    job.result.variable_count = job.variables.count;
    image_write(&job.result, written);
    end(&job);
}

static void print_module(LLVMModuleRef module, buffer *text) {
    char *printed = LLVMPrintModuleToString(module);
    buffer_printf(text, "%s", printed);
    LLVMDisposeMessage(printed);
}

void compile_text(const request *wanted, bool as_ir, buffer *text) {
    compilation job;
    begin(&job, wanted);
    run_passes(&job, finishing_passes, LENGTH(finishing_passes));
    run_passes(&job, generating_passes, LENGTH(generating_passes));
    if (as_ir)
        print_module(job.code.module, text);
    else if (job.target->print)
        job.target->print(&job, text);
    else
        generate_code(&job, LLVMAssemblyFile, text);
    end(&job);
}

void print_neutral_ir(span bitcode, buffer *text) {
    ir code;
    ir_open(&code);
    print_module(ir_parse(&code, bitcode), text);
    ir_close(&code);
}

void check_request(const request *wanted) {
    compilation job;
    begin(&job, wanted);
    end(&job);
}
