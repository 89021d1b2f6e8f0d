// The passes that only run LLVM's pipelines.
#include "compiler/core/machine.h"
#include "compiler/core/pass.h"
#include "compiler/ir/flow.h"

#include <string.h>

DEFINE_PASS(promote_allocas) {
    ir_run_passes(compile->code.module, "function(sroa)", NULL);
}

// Most of a compile's time, and of an assembler's, goes into the copies that unrolling makes. A
// draft unrolls only small loops and those with a pragma, and combines instructions only once.
static const char *prepare_draft(void) {
    ir_set_option("-unroll-threshold=150");
    return "cgscc(inline,function(sroa,early-cse,simplifycfg)),"
           "function(instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
           "loop(indvars,loop-unroll-full),sroa,early-cse<memssa>,simplifycfg,adce),globaldce";
}

// LLVM's loop passes are quadratic in the number of loops, and fibers gain little by them.
// Sub-groups have been optimized before they became vectors, and need only tidying.
DEFINE_PASS(optimize) {
    enum { MAX_FIBER_LOOPS = 256 };
    REQUIRE(compile->machine || strcmp(LLVMGetTarget(compile->code.module), DEFAULT_TRIPLE) == 0,
            "the machine that lower-for-target makes for this target");
    const char *own =
        compile->request->known.is_draft ? prepare_draft() : compile->target->optimization;
    if (compile->result.traits.on_fibers && count_back_edges(compile->entry) > MAX_FIBER_LOOPS)
        own = "always-inline,function(sroa,early-cse,simplifycfg,adce),globaldce";
    if (compile->has_vector_subgroups)
        own = "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
              "loop-mssa(loop-rotate,licm),early-cse<memssa>,adce,simplifycfg),globaldce";
    ir_run_passes(compile->code.module, own ? own : "default<O3>", compile->machine);
    compile->result.traits.has_dynamic_stack =
        reach_find_dynamic_stack(compile->code.module) != NULL;
}
