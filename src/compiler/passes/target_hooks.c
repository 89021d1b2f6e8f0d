// The passes that call the target's hooks.
#include "compiler/passes/passes.h"

DEFINE_PASS(prepare_for_target) {
    if (compile->target->prepare)
        compile->target->prepare(compile);
}

DEFINE_PASS(lower_for_target) {
    compile->target->lower(compile);
}

DEFINE_PASS(finalize_for_target) {
    if (compile->target->lines == LINES_DROPPED && compile->wants_lines) {
        if (compile->lists_lines)
            name_values_by_lines(compile);
        compile->wants_lines = false;
        reduce_to_line_info(compile);
    }
    compile->target->finalize(compile);
}
