// Chooses an OpenMP kernel's execution mode, and the number of threads in a team.
#include "compiler/libc/libc.h"
#include "compiler/openmp/openmp.h"
#include "format/fibers.h"

enum {
    TEAMS_PER_GROUP = 128,            // in single-thread mode
    MAX_TEAM_VARIABLE_BYTES = 40000,  // fits every GPU's local memory, beside Ferry's own data
    MAX_SMALL_TEAM_BYTES = 2048,      // small enough not to limit occupancy
    GPU_THREAD_MULTIPLE = 64,         // whole sub-groups on every GPU
    CPU_TEAM_THREADS = 2 * MAX_WIDTH, // within one vector, a missing barrier would not show
    FEWEST_VECTORIZED_THREADS = 16,
    VECTORIZED_THREADS = 2 * MAX_WIDTH,
    MAX_VECTORIZED_REDUCTION_BYTES = 64,
};

typedef struct kernel_facts {
    reach found;
    list regions;
    uint64_t reduction_bytes;
    bool is_spmd;       // all threads may run the team's serial code
    bool has_polls;     // a section or an iteration may wait for another, which then needs a thread
    bool observes;      // the program could notice how many threads it has
    bool needs_threads; // on the CPU: one thread could hide a bug that a GPU would show
    bool may_race;
    bool has_locals; // variables in local memory
} kernel_facts;

// Without a worksharing loop, every thread runs the whole region, which reveals the thread count.
static bool shares_work(LLVMValueRef region) {
    SCOPED(reach) found = reach_of(region);
    return reach_has_prefix(&found, LIB_OMP_STATIC_FOR) ||
           reach_has_prefix(&found, LIB_OMP_DYNAMIC_FOR);
}

bool asks_for_threads(const reach *found) {
    static const char *const observers[] = {
        "omp_get_thread_num", "omp_get_num_threads",  "omp_get_max_threads",
        "omp_in_parallel",    "omp_get_thread_limit", "omp_get_active_level",
        LIB_OMP_MASKED,       "omp_get_team_size",    "omp_get_ancestor_thread_num",
    };
    for (size_t i = 0; i < LENGTH(observers); i++)
        if (reach_has(found, observers[i]))
            return true;
    return reaches_groups(found);
}

static bool observes_threads(const kernel_facts *facts) {
    each_item(LLVMValueRef, parallel, &facts->regions)
        if (!shares_work(LLVMGetOperand(parallel, PARALLEL_REGION)))
            return true;
    return asks_for_threads(&facts->found) || facts->has_polls;
}

static kernel_facts analyze_kernel(compilation *compile, LLVMValueRef hint) {
    ir *code = &compile->code;
    kernel_facts facts = {
        .found = reach_of(compile->kernel),
        .regions = ir_calls_of(code, MARK_OMP_PARALLEL),
        .reduction_bytes = ir_int_at(hint, KERNEL_REDUCTION_BYTES),
        .is_spmd = ir_int_at(hint, KERNEL_IS_SPMD) && !threads_write_team_variables(code),
        .has_polls = find_polls(code).count > 0,
    };
    if (!compile->target->info->is_simt) {
        thread_effects effects = find_thread_effects(code, &facts.regions);
        facts.needs_threads = effects.are_visible || asks_for_threads(&facts.found);
        facts.may_race = effects.may_race;
    }
    facts.observes = facts.needs_threads || observes_threads(&facts);
    each_item(LLVMValueRef, symbol, &facts.found.symbols)
        facts.has_locals |= ir_is_local_variable(symbol);
    return facts;
}

static uint64_t team_variable_bytes(ir *code) {
    SCOPED(worklist) forking = reach_callers_of(code, MARK_OMP_PARALLEL);
    uint64_t bytes = 0;
    each_call(variable, code, MARK_OMP_SHARED_VARIABLE)
        if (map_get(&forking.set, ir_function_of(variable)))
            bytes += ir_int_at(variable, SHARED_BYTES);
    return bytes;
}

static bool team_variables_fit(ir *code) {
    return team_variable_bytes(code) <= MAX_TEAM_VARIABLE_BYTES;
}

uint32_t usual_team_size(const compilation *compile) {
    return compile->target->info->is_simt ? USUAL_GROUP_SIZE : CPU_TEAM_THREADS;
}

// Returns the most threads that any call of this function may ask for, or 0 if none asks.
static uint64_t most_threads_wanted(ir *code, const char *name, unsigned operand, bool observes) {
    int64_t most = 0;
    each_call(call, code, name) {
        LLVMValueRef wanted = LLVMIsAConstantInt(LLVMGetOperand(call, operand));
        int64_t count = wanted ? LLVMConstIntGetSExtValue(wanted) : observes ? MAX_GROUP_SIZE : 0;
        most = count > most ? count : most;
    }
    return smaller((uint64_t)most, MAX_GROUP_SIZE);
}

// num_threads(1) must still be honored, because extra threads could cause a data race.
static void give_whole_team(const ir *code, LLVMValueRef parallel, bool may_want_one) {
    ir_before(code, parallel);
    if (may_want_one) {
        LLVMValueRef wants_one =
            ir_compare_const(code, LLVMIntEQ, LLVMGetOperand(parallel, PARALLEL_THREADS), 1);
        LLVMSetOperand(
            parallel, PARALLEL_IF,
            ir_select(code, wants_one, ir_i32(code, 0), LLVMGetOperand(parallel, PARALLEL_IF)));
    }
    LLVMSetOperand(parallel, PARALLEL_THREADS, LLVMConstAllOnes(code->i32));
}

// Threads that never get an iteration would only keep other teams off the GPU. Returns 0 if a team
// of the usual size has none.
static uint32_t threads_for_short_loops(const compilation *compile) {
    uint64_t most = smaller(most_shared_iterations(&compile->code), USUAL_GROUP_SIZE);
    uint32_t threads = (uint32_t)round_up(most, GPU_THREAD_MULTIPLE);
    return threads < USUAL_GROUP_SIZE ? threads : 0;
}

// If the kernel is one parallel region, the host has sized the group by its `num_threads`. The host
// does not see a clause that has serial code around it. If the program cannot observe its number of
// threads, the clause is only a hint, and every region gets the whole team.
static void choose_thread_count(compilation *compile, const kernel_facts *facts) {
    ir *code = &compile->code;
    group_bounds *group = &compile->result.traits.group;
    bool has_auto_size = compile->request->known.has_auto_size, observes = facts->observes;
    uint32_t wanted =
        (uint32_t)larger(most_threads_wanted(code, MARK_OMP_PARALLEL, PARALLEL_THREADS, observes),
                         most_threads_wanted(code, "omp_set_num_threads", 0, observes));
    if (!wanted && group->limit < most_sections(code) && facts->has_polls)
        wanted = most_sections(code);
    if (!wanted && facts->needs_threads && team_variables_fit(code))
        wanted = CPU_TEAM_THREADS;
    if (!wanted && !observes && !facts->is_spmd && compile->target->info->is_simt)
        wanted = threads_for_short_loops(compile);
    if (wanted && has_auto_size && (observes || compile->target->info->is_simt))
        *group = (group_bounds){{wanted, 1, 1}, wanted};
    if (facts->is_spmd ? !has_auto_size || (!observes && !wanted) : !observes)
        each_item(LLVMValueRef, parallel, &facts->regions)
            give_whole_team(code, parallel, !facts->is_spmd);
}

static bool is_transcendental(LLVMValueRef instruction) {
    const math_function *function = math_function_of(instruction);
    return function && function->traits & (HAS_VENDOR | HAS_FAST);
}

static bool has_long_iterations(const known_values *known, LLVMValueRef region) {
    SCOPED(worklist) costly = reach_find_functions(LLVMGetGlobalParent(region), is_transcendental);
    return count_loops(region) > 1 ||
           (known->size_class == LAUNCH_HUGE && map_get(&costly.set, region));
}

// LLVM's loop vectorizer cannot vectorize an outer loop, nor a call. Ferry's can, once each
// iteration is a work-item. A reduction among work-items is slow to compile, so it needs a larger
// launch to pay.
static bool has_iterations_to_vectorize(const compilation *compile, const kernel_facts *facts) {
    const known_values *known = &compile->request->known;
    if (known->size_class < (facts->reduction_bytes ? LAUNCH_HUGE : LAUNCH_LARGE) ||
        (!known->has_auto_size && known->group.limit < FEWEST_VECTORIZED_THREADS) ||
        !facts->is_spmd || facts->observes || facts->regions.count != 1)
        return false;
    return is_plain_combined_loop(facts->regions.items[0]) &&
           has_long_iterations(known, LLVMGetOperand(facts->regions.items[0], PARALLEL_REGION)) &&
           facts->reduction_bytes <= MAX_VECTORIZED_REDUCTION_BYTES && !facts->has_locals &&
           !may_block(&facts->found);
}

// OpenMP lets a team have a single thread. On the CPU that is otherwise the fastest mode.
static execution_mode best_mode(compilation *compile, const kernel_facts *facts) {
    if (!facts->regions.count || compile->result.traits.group.limit == 1 ||
        (!compile->target->info->is_simt && !facts->observes))
        return MODE_SINGLE_THREAD;
    if (facts->is_spmd)
        return MODE_SPMD;
    return team_variables_fit(&compile->code) || facts->observes ? MODE_GENERIC
                                                                 : MODE_SINGLE_THREAD;
}

// Decides whether several teams may share one of the hardware's groups.
static void pack_teams(compilation *compile, const kernel_facts *facts) {
    image_traits *traits = &compile->result.traits;
    bool is_light = traits->mode == MODE_GENERIC && !facts->has_locals &&
                    team_variable_bytes(&compile->code) <= MAX_SMALL_TEAM_BYTES;
    traits->takes_small_teams =
        is_light && compile->request->known.has_auto_size && !facts->observes;
    traits->is_paired = is_light && compile->target->info->paired_group_size &&
                        traits->group.size[0] == compile->target->info->paired_group_size;
    if (traits->mode != MODE_SINGLE_THREAD)
        return;
    bool shares_group = compile->target->info->is_simt && !facts->has_locals &&
                        !reaches_groups(&facts->found) && !may_block(&facts->found);
    traits->group =
        shares_group ? (group_bounds){{0, 1, 1}, TEAMS_PER_GROUP} : (group_bounds){{1, 1, 1}, 1};
}

// Threads that run one after the other lose no update, and stride through memory badly. So they run
// as the lanes of a vector if they race, or if Ferry has chosen their number. Coroutines cannot,
// and nor can threads that may wait for each other.
static bool runs_in_step(compilation *compile, const kernel_facts *facts) {
    if (!compile->target->info->runs_as_loops || compile->lanes != MAX_WIDTH ||
        compile->result.traits.mode == MODE_SINGLE_THREAD || facts->has_polls ||
        may_block(&facts->found) || reach_has(&facts->found, HOOK_POLL))
        return false;
    each_item(LLVMValueRef, parallel, &facts->regions)
        if (may_be_coroutine(compile, parallel))
            return false;
    return facts->may_race || (facts->needs_threads && compile->request->known.has_auto_size &&
                               compile->result.traits.group.limit == CPU_TEAM_THREADS);
}

void choose_mode(compilation *compile, LLVMValueRef kernel_hint) {
    image_traits *traits = &compile->result.traits;
    kernel_facts facts = analyze_kernel(compile, kernel_hint);
    bool can_share = facts.is_spmd || share_private_copies(&compile->code, facts.observes);
    choose_thread_count(compile, &facts);
    if (has_iterations_to_vectorize(compile, &facts)) {
        traits->mode = MODE_SPMD;
        if (compile->request->known.has_auto_size)
            traits->group = (group_bounds){{VECTORIZED_THREADS, 1, 1}, VECTORIZED_THREADS};
    } else {
        traits->mode = can_share ? best_mode(compile, &facts) : MODE_SINGLE_THREAD;
    }
    pack_teams(compile, &facts);
    compile->has_vector_subgroups |= runs_in_step(compile, &facts);
    traits->is_openmp = compile->whole_groups = true;
    reach_free(&facts.found);
}
