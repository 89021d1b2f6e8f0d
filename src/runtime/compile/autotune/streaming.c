// Decides whether a launch on the CPU is so large that its results should bypass the caches.
#include "format/hosts.h"
#include "runtime/compile/autotune/tuner.h"

// The size that a processor reports for its last cache is of little use: it may be that of one of
// its several parts, or be shared with many other virtual machines.
enum { CACHE_BYTES_PER_CORE = 4 << 20, FEWEST_CORES = 8 };

// Returns the work-items or iterations of each launch, or 0 if the launches have differed in that.
static uint64_t steady_items(const autotuner *own, const launch_header *header) {
    const uint64_t *changed = own->seen.changed;
    if (own->general.traits.is_openmp)
        return changed[offsetof(launch_header, iterations) / sizeof *changed] ? 0
                                                                              : header->iterations;
    return changed[0] | changed[1] | changed[2]
               ? 0
               : header->size[0] * header->size[1] * header->size[2];
}

// A work-item or an iteration is expected to write one element of an array, and the kernel to read
// at least as much. If the two fill the cache, the next kernel would not find them there anyway.
uint64_t least_streamed_bytes(const autotuner *own, const launch_header *header) {
    const device *target = own->general.device;
    if (target->target_info->is_simt || !host_infos[OWN_HOST].has_streaming_stores)
        return 0;
    if (own->mode == AUTOTUNE_EAGER)
        return 1;
    uint64_t cache = larger(target->info.compute_units, FEWEST_CORES) * CACHE_BYTES_PER_CORE,
             items = steady_items(own, header);
    for (uint64_t bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2)
        if (items >= cache / 2 / bytes)
            return bytes;
    return 0;
}
