// What this folder exports beyond the routines of <omp.h>. Programs do not call these by name.
#ifndef FERRY_RUNTIME_API_OPENMP_ENTRY_POINTS_H
#define FERRY_RUNTIME_API_OPENMP_ENTRY_POINTS_H

#include "format/abi.h"
#include "runtime/api/openmp/libomp.h"

// clang's generated code calls these. `number` is the construct's device.
typedef void data_entry(const source_location *where, int64_t number, int32_t count, void **bases,
                        void **begins, const int64_t *sizes, const uint64_t *types,
                        const char *const *names, mapper *const *mappers);
typedef int region_entry(const source_location *where, int64_t number, int32_t teams,
                         int32_t thread_limit, kernel_handle *region,
                         const kernel_arguments *arguments);
typedef void interop_entry(const source_location *where, int32_t caller, omp_interop_t *variable,
                           int32_t number, int32_t count, const dependence *list,
                           int32_t has_nowait);
data_entry __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
region_entry __tgt_target_kernel;
interop_entry __tgt_interop_use, __tgt_interop_destroy;
void __tgt_interop_init(const source_location *where, int32_t caller, omp_interop_t *variable,
                        int32_t type, int32_t number, int32_t count, const dependence *list,
                        int32_t has_nowait);
mapper __tgt_push_mapper_component;
int64_t __tgt_mapper_num_components(void *handle);

// ferry-cc adds the calls of these.
region_entry ferry_start_region_;
data_entry ferry_start_update_;
void ferry_finish_regions_(void);
void ferry_settle_memory_(void);
void *ferry_keep_value_(const void *value, size_t bytes);
struct section *ferry_section_(uintptr_t first, const section_dimension *dimensions, size_t count);
int ferry_device_has_trait_(int number, const char *trait);

// libomp looks these up.
int __tgt_get_num_devices(void);
int tgt_pause_resource(int kind, int number);
void *llvm_omp_target_alloc_host(size_t bytes, int number);
void *llvm_omp_target_alloc_shared(size_t bytes, int number);

#endif
