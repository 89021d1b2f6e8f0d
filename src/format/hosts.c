#include "format/hosts.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>

const host_info host_infos[HOST_KIND_COUNT] = {
    [HOST_X86_64] = {"x86_64", "x86_64 amd64", "x86_64-pc-linux-gnu", EM_X86_64,
                     .levels = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"},
                     .aot_levels = "x86-64,x86-64-v3,x86-64-v4", .has_streaming_stores = true},
    [HOST_AARCH64] = {"aarch64", "aarch64 arm64", "aarch64-unknown-linux-gnu", EM_AARCH64,
                      .levels = {"armv8-a", "armv8.1-a"}, .aot_levels = "armv8-a,armv8.1-a",
                      .passes_structs_by_pointer = true, .has_symmetric_ilogb = true,
                      .saturates = true},
};

host_kind program_host = OWN_HOST;

static unsigned own_level(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("x86-64-v4")   ? 4
           : __builtin_cpu_supports("x86-64-v3") ? 3
           : __builtin_cpu_supports("x86-64-v2") ? 2
                                                 : 1;
#else
    return getauxval(AT_HWCAP) & HWCAP_ATOMICS ? 2 : 1;
#endif
}

unsigned host_level(host_kind host, const char *target) {
    if (strcmp(target, "cpu") == 0)
        return host == OWN_HOST ? own_level() : 1;
    for (unsigned i = 0; i < MAX_HOST_LEVELS && host_infos[host].levels[i]; i++)
        if (strcmp(host_infos[host].levels[i], target) == 0)
            return i + 1;
    return 0;
}
