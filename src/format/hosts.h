// What Ferry knows of each kind of host. The rest is in runtime/base/processor.h, which has a file
// for each kind, and in compiler/targets/cpu/machines.c.
#ifndef FERRY_FORMAT_HOSTS_H
#define FERRY_FORMAT_HOSTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum host_kind { HOST_X86_64, HOST_AARCH64, HOST_KIND_COUNT } host_kind;

// These describe the host that this copy of Ferry runs on.
#if defined(__x86_64__)
#define OWN_HOST HOST_X86_64
#define OWN_HOST_NAME "x86_64"
#define OWN_HOST_EXAMPLES "x86-64-v3", "x86-64-v4"
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define OWN_HOST HOST_AARCH64
#define OWN_HOST_NAME "aarch64"
#define OWN_HOST_EXAMPLES "armv8-a", "armv8.1-a"
#else
#error "Ferry's hosts are x86-64 and little-endian AArch64."
#endif

enum { MAX_HOST_LEVELS = 4 };

typedef struct host_info {
    const char *name;      // as in a triple, and in OpenMP's `arch` selector
    const char *spellings; // patterns for the first part of a triple
    const char *triple;
    uint16_t elf_machine;

    // Each of these targets runs all code for those before it.
    const char *levels[MAX_HOST_LEVELS];
    const char *aot_levels; // what `cpu` means ahead of time, with commas

    // A large struct is passed as a plain pointer to the caller's copy, and not `byval`.
    bool passes_structs_by_pointer;
    bool has_symmetric_ilogb;  // FP_ILOGB0 and FP_ILOGBNAN are -INT_MAX and INT_MAX, not INT_MIN
    bool saturates;            // a conversion to an integer gives the nearer limit, as on a GPU
    bool has_streaming_stores; // stores that bypass the caches save reading each line first
} host_info;

extern const host_info host_infos[HOST_KIND_COUNT];

// This is the host that programs are compiled for: Ferry's own, unless --target has named another.
extern host_kind program_host;

// Returns the position of a level among its host's, from 1, or 0 if it is none of them. `cpu` is
// the highest that this machine runs, or the first for another kind of host.
unsigned host_level(host_kind host, const char *target);

#endif
