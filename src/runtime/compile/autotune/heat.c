// Decides whether a kernel has run long enough to be worth compiling for.
#include "runtime/base/threads.h"
#include "runtime/compile/autotune/tuner.h"

// When launches wait for the compiler, it takes nothing from them.
circumstances circumstances_of(const autotuner *own, double free_cores) {
    unsigned cores = threads_processor_count();
    return (circumstances){own->code_bytes, cores,
                           own->mode == AUTOTUNE_WAITS ? (double)MAX_CANDIDATES : free_cores,
                           own->general.device->info.is_gpu};
}

bool is_hot(const autotuner *own, circumstances now, uint64_t launches) {
    return own->mode == AUTOTUNE_WAITS ? launches >= FEW_LAUNCHES
                                       : payoff_is_hot(now, launches, seconds_used(own));
}

// Only a GPU's driver starts so slowly that the next run can make up for it meanwhile.
bool is_left_undone(const autotuner *own) {
    return own->general.device->info.is_gpu && own->new_count < MAX_SPECIALIZATIONS &&
           is_hot(own, circumstances_of(own, threads_processor_count()), own->seen.launches);
}
