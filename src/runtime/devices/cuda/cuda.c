// The back end for NVIDIA's GPUs, which needs only their driver.
#include "runtime/devices/cuda_family/family.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OLDEST_DRIVER = 11030, // the first that reads PTX 7.3; a newer GPU implies a newer driver
    JIT_LOG_BYTES = 1024,
    CAUTIOUS_LEVEL = 1, // an optimization level of the driver's JIT
    HIGHEST_LEVEL = 4,
};

static const char driver_name[] = "libcuda.so.1";

static ferry_status load_api(void) {
#define ENTRY(name, suffix, parameters) {"cu" #name suffix, offsetof(cuda_driver, name), false},
#define EXTRA(name, suffix, parameters) {"cu" #name suffix, offsetof(cuda_driver, name), true},
    static const entry_point entries[] = {
        {"cuLaunchHostFunc", offsetof(cuda_driver, LaunchHostFunc), .is_optional = true},
        {"cuStreamGetCtx", offsetof(cuda_driver, StreamGetCtx), .is_optional = true},
        {"cuMemPrefetchAsync", offsetof(cuda_driver, MemPrefetchAsync), .is_optional = true},
        {"cuMemAdvise", offsetof(cuda_driver, MemAdvise), .is_optional = true},
        {"cuMemGetInfo_v2", offsetof(cuda_driver, MemGetInfo), false},
        {"cuDeviceCanAccessPeer", offsetof(cuda_driver, DeviceCanAccessPeer), false},
        {"cuDeviceGetP2PAttribute", offsetof(cuda_driver, DeviceGetP2PAttribute), false},
        {"cuCtxEnablePeerAccess", offsetof(cuda_driver, CtxEnablePeerAccess), false},
        {"cuCtxDisablePeerAccess", offsetof(cuda_driver, CtxDisablePeerAccess), false},
        CUDA_FUNCTIONS(ENTRY) CUDA_EXTRA_FUNCTIONS(EXTRA) CUDA_GRAPH_FUNCTIONS(EXTRA)};
#undef ENTRY
#undef EXTRA
    if (dlopen(driver_name, RTLD_NOW | RTLD_NOLOAD))
        replay_has_seen_others = true;
    TRY(load_driver("NVIDIA driver", (const char *const[]){driver_name, NULL}, entries,
                    LENGTH(entries), &cuda_vendor.api));
    int version;
    TRY(CUDA_CALL(&cuda_vendor, DriverGetVersion, &version));
    if (version < OLDEST_DRIVER)
        return fail(FERRY_ERROR_NO_DEVICE,
                    "NVIDIA's driver is that of CUDA %d.%d, and Ferry needs that of 11.3 or later: "
                    "install version 465 or a later one",
                    version / 1000, version % 1000 / 10);
    return FERRY_OK;
}

// The toolkit's ptxas makes the same code as the driver. But it runs beside Ferry's compiler,
// before there is a context, and its result is in Ferry's cache.
static void find_assembler(device *found) {
    static char path[PATH_MAX];
    char storage[16];
    const char *wish = setting("FERRY_ASSEMBLER", storage, sizeof storage);
    struct stat file;
    if ((wish && is_negative(wish)) || !find_in_toolkit(&nvptx_target_info, "bin/ptxas", path) ||
        stat(path, &file) != 0 || access(path, X_OK) != 0)
        return;
    found->assembler = path;
    found->fingerprint = digest_chain((digest){(uint64_t)file.st_size, 0}, SPAN_OF(file.st_mtim));
}

static ferry_status describe(const int *values, device *found) {
    snprintf(found->target, sizeof found->target, "sm_%d%d", values[ASK_MAJOR], values[ASK_MINOR]);
    find_assembler(found);
    found->stalls_to_compile = !found->assembler;
    return FERRY_OK;
}

// The driver keeps its own cache for PTX. Its linker could give the machine code to Ferry's, but
// compiles it as relocatable. ptxas then spends registers without regard to occupancy: 116 in place
// of 32 for a tiled matrix product, which ran 2.4 times as slowly.
//
// From level 2 on, the compiler of CUDA 13.0 has miscompiled a kernel with both divergent recursion
// and a virtual call. The cause is not known, so any recursive kernel uses level 1.
static ferry_status load_code(const image *compiled, void **module) {
    uintptr_t level = compiled->traits.has_dynamic_stack ? CAUTIOUS_LEVEL : HIGHEST_LEVEL;
    char log[JIT_LOG_BYTES] = "";
    int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_GENERATE_LINE_INFO};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)level,
                      (void *)(uintptr_t)compiled->traits.has_lines};
    buffer text = {0};
    span code = compiled->machine_code.size ? compiled->machine_code : compiled->code;
    buffer_append(&text, code.data, code.size);
    ferry_status status = text.failed ? out_of_host_memory()
                                      : CUDA_CALL(&cuda_vendor, ModuleLoadDataEx, module, text.data,
                                                  LENGTH(options), options, values);
    buffer_free(&text);
    if (status != FERRY_OK && *log)
        return fail(FERRY_ERROR_COMPILE, "%s\n%s", last_error(), log);
    return status;
}

family_vendor cuda_vendor = {
    .target = &nvptx_target_info,
    .title = "CUDA",
    .prefix = "cu",
    .attributes = CUDA_ATTRIBUTES(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    .properties = CUDA_PROPERTIES,
    .peer_atomics = CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
    .plain_local_bytes = 48 << 10,
    .max_stack_bytes = SIZE_MAX,
    .knows_pageable = true,
    .loads_when_idle = true,
    .has_cuda_attributes = true,
    .load_api = load_api,
    .describe = describe,
    .load_code = load_code,
    .empty_code =
        "\n.version 7.3\n.target sm_70\n.address_size 64\n.visible .entry empty() { ret; }\n",
};
