// Lowers OpenMP's teams and threads onto groups and work-items. schedule.h lists the three forms.
#ifndef FERRY_COMPILER_OPENMP_OPENMP_H
#define FERRY_COMPILER_OPENMP_OPENMP_H

#include "compiler/compilation.h"
#include "device/openmp/schedule.h"

// Calls that clang generates, and some of their operands.
#define PARALLEL "__kmpc_parallel_60"
#define ALLOCATE "__kmpc_alloc_shared"
#define RELEASE "__kmpc_free_shared"
enum { PARALLEL_IF = 2, PARALLEL_THREADS = 3, PARALLEL_REGION = 5, PARALLEL_CAPTURES = 7 };

// What lower.c leaves for guard.c. To the optimizer they are calls that may do anything.
#define REGION_BEGINS "__ferry_region_begins"
#define REGION_ENDS "__ferry_region_ends"
#define TEAM_VARIABLE "__ferry_team_variable" // takes its bytes and alignment
#define GUARD_TOOLS "__ferry_guard_tools"     // keeps alive whether this is item 0, and the barrier

// form.c: sets the job's form and the image's traits. `start` calls __kmpc_target_init().
void choose_form(compilation *job, LLVMValueRef start);

// The functions from which a parallel region is reached.
map find_forking_functions(ir *code);

#endif
