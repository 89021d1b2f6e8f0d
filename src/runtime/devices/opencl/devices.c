// Finds the OpenCL devices that take SPIR-V and plain pointers, and describes the API's errors.
#include "runtime/devices/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, TEXT_BYTES = 16 << 10, INTEL_VENDOR = 0x8086 };

opencl_driver cl;

ferry_status opencl_status(cl_int error, const char *function) {
#define ERROR(name, status) \
    {                       \
        #name, name, status \
    }
    static const spirv_error errors[] = {
        ERROR(CL_OUT_OF_HOST_MEMORY, FERRY_ERROR_MEMORY),
        ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, FERRY_ERROR_MEMORY),
        ERROR(CL_INVALID_BUFFER_SIZE, FERRY_ERROR_MEMORY),
        ERROR(CL_OUT_OF_RESOURCES, FERRY_ERROR_DRIVER),
        ERROR(CL_BUILD_PROGRAM_FAILURE, FERRY_ERROR_COMPILE),
        ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, FERRY_ERROR_FAULT),
        ERROR(CL_INVALID_VALUE, FERRY_ERROR_DRIVER),
        ERROR(CL_INVALID_OPERATION, FERRY_ERROR_DRIVER),
        ERROR(CL_INVALID_ARG_SIZE, FERRY_ERROR_DRIVER),
        ERROR(CL_INVALID_WORK_GROUP_SIZE, FERRY_ERROR_DRIVER),
    };
    return spirv_status(errors, LENGTH(errors), error, function);
}

#define ASK(id, what, place) CL_CALL(cl, GetDeviceInfo, id, what, sizeof(place), &(place), NULL)

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (at[strlen(word)] == ' ' || !at[strlen(word)])
            return true;
    return false;
}

// A driver may list every size up to that of a group.
static ferry_status describe_lanes(cl_device_id id, const char *extensions, device *found) {
    if (!has_word(extensions, "cl_intel_required_subgroup_size") ||
        !has_word(extensions, "cl_khr_subgroup_ballot") ||
        !has_word(extensions, "cl_khr_subgroup_shuffle"))
        return FERRY_OK;
    size_t bytes = 0;
    TRY(CL_CALL(cl, GetDeviceInfo, id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, NULL, &bytes));
    size_t *sizes = malloc(bytes + 1);
    ferry_status status =
        sizes ? CL_CALL(cl, GetDeviceInfo, id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes, sizes, NULL)
              : out_of_host_memory();
    for (size_t i = 0; status == FERRY_OK && i < bytes / sizeof *sizes; i++)
        found->info.subgroup_sizes |= __builtin_popcountl(sizes[i]) == 1 ? (unsigned)sizes[i] : 0;
    free(sizes);
    return status;
}

// The host uses pinned and shared memory without mapping it, which needs the fine grain.
static ferry_status describe_svm(opencl_device *own, const char *name) {
    cl_device_svm_capabilities has = 0;
    cl.GetDeviceInfo(own->id, CL_DEVICE_SVM_CAPABILITIES, sizeof has, &has, NULL);
    if (!(has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        return fail(
            FERRY_ERROR_NO_DEVICE,
            "%s has neither cl_intel_unified_shared_memory nor fine-grained shared virtual memory",
            name);
    own->svm_flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER |
                     (has & CL_DEVICE_SVM_ATOMICS ? CL_MEM_SVM_ATOMICS : 0);
    own->SetKernelArgMemPointerINTEL = cl.SetKernelArgSVMPointer;
    own->EnqueueMemcpyINTEL = cl.EnqueueSVMMemcpy;
    own->EnqueueMemFillINTEL = cl.EnqueueSVMMemFill;
    return FERRY_OK;
}

static ferry_status describe_features(opencl_device *own, device *found) {
    char text[TEXT_BYTES];
    cl_bool has_generic_pointers = false;
    cl_device_unified_shared_memory_capabilities_intel system = 0;
    if (ASK(own->id, CL_DEVICE_IL_VERSION, text) != FERRY_OK ||
        !(has_word(text, "SPIR-V_1.2") || has_word(text, "SPIR-V_1.3") ||
          has_word(text, "SPIR-V_1.4")))
        return fail(FERRY_ERROR_NO_DEVICE, "%s does not take SPIR-V 1.2", found->name);
    TRY(ASK(own->id, CL_DEVICE_VERSION, text));
    own->is_pocl = strstr(text, "PoCL");
    TRY(ASK(own->id, CL_DEVICE_EXTENSIONS, text));
    if (!has_word(text, "cl_intel_unified_shared_memory"))
        TRY(describe_svm(own, found->name));
    // Before OpenCL 3.0 this query fails, but every device that takes SPIR-V has generic pointers.
    if (ASK(own->id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, has_generic_pointers) == FERRY_OK &&
        !has_generic_pointers)
        return fail(FERRY_ERROR_NO_DEVICE, "%s has no generic address space", found->name);
    if (!own->svm_flags)
        TRY(ASK(own->id, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, system));
    found->info.features =
        (has_word(text, "cl_khr_fp64") ? FERRY_FEATURE_DOUBLE : 0U) |
        (has_word(text, "cl_khr_fp16") ? FERRY_FEATURE_HALF : 0U) |
        (has_word(text, "cl_khr_int64_base_atomics") &&
                 has_word(text, "cl_khr_int64_extended_atomics")
             ? FERRY_FEATURE_ATOMIC64
             : 0U) |
        (system & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL ? FERRY_FEATURE_HOST_MEMORY : 0U);
    return own->is_pocl ? FERRY_OK : describe_lanes(own->id, text, found);
}

// Processors of one name may differ in their features, as in virtual machines.
static ferry_status identify(cl_device_id id, device *found) {
    static const cl_device_info questions[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR_ID,
                                               CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    found->driver_identity = found->info.is_gpu ? (digest){0} : processor_identity();
    for (size_t i = 0; i < LENGTH(questions); i++) {
        uint8_t answer[1024] = {0};
        TRY(ASK(id, questions[i], answer));
        found->driver_identity = digest_chain(found->driver_identity, SPAN_OF(answer));
    }
    return FERRY_OK;
}

static ferry_status find_usm_functions(opencl_device *own, cl_platform_id platform,
                                       const char *name) {
#define ENTRY(name) {"cl" #name, offsetof(opencl_device, name), false},
    static const entry_point entries[] = {USM_FUNCTIONS(ENTRY)};
#undef ENTRY
    for (const entry_point *entry = entries; entry < entries + LENGTH(entries); entry++) {
        void *function = cl.GetExtensionFunctionAddressForPlatform(platform, entry->symbol);
        if (!function)
            return fail(FERRY_ERROR_NO_DEVICE, "the driver of %s lacks %s", name, entry->symbol);
        memcpy((char *)own + entry->offset, (const void *)&function, sizeof function);
    }
    return FERRY_OK;
}

static ferry_status describe(opencl_device *own, device *found) {
    cl_platform_id platform;
    cl_ulong memory, local;
    cl_device_fp_config floats;
    cl_uint vendor;
    size_t sides[3];
    TRY(ASK(own->id, CL_DEVICE_NAME, found->name));
    for (size_t end = strlen(found->name); end && found->name[end - 1] == ' ';)
        found->name[--end] = 0;
    TRY(describe_features(own, found));
    TRY(identify(own->id, found));
    TRY(ASK(own->id, CL_DEVICE_PLATFORM, platform)); // NOLINT(bugprone-sizeof-expression): a handle
    TRY(ASK(own->id, CL_DEVICE_GLOBAL_MEM_SIZE, memory));
    TRY(ASK(own->id, CL_DEVICE_LOCAL_MEM_SIZE, local));
    TRY(ASK(own->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, found->info.max_group_size));
    TRY(ASK(own->id, CL_DEVICE_MAX_COMPUTE_UNITS, found->info.compute_units));
    TRY(ASK(own->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides));
    TRY(ASK(own->id, CL_DEVICE_SINGLE_FP_CONFIG, floats));
    TRY(ASK(own->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, own->max_allocation_bytes));
    TRY(ASK(own->id, CL_DEVICE_VENDOR_ID, vendor));
    own->is_intel_gpu = found->info.is_gpu && vendor == INTEL_VENDOR;
    found->info.memory_bytes = memory;
    found->info.local_memory_bytes = local;
    found->max_group_depth = (uint32_t)smaller(sides[2], MAX_GROUP_SIZE);
    found->max_groups[0] = found->max_groups[1] = found->max_groups[2] =
        UINT32_MAX / MAX_GROUP_SIZE;
    own->divides_exactly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (!own->svm_flags)
        TRY(find_usm_functions(own, platform, found->name));
    // Under cl_khr_icd, a handle starts with its driver's table, whose second entry is
    // clGetPlatformInfo()..
    note_driver_library((*(void *const *const *)platform)[1]);
    spirv_describe(found, own->is_pocl ? "spirv-pocl" : "spirv");
    return FERRY_OK;
}

ferry_status opencl_describe(cl_device_id id, device *found) {
    opencl_device *own = found->context = malloc(sizeof *own);
    if (!own)
        return out_of_host_memory();
    *own = (opencl_device){.streams.lock = PTHREAD_MUTEX_INITIALIZER,
                           .svm_lock = PTHREAD_RWLOCK_INITIALIZER,
                           .id = id};
    return describe(own, found);
}

// Some answers have 32 bits, which fill the low half.
uint64_t opencl_read_property(device *self, device_property which) {
    static const cl_device_info questions[] = {
        [PROPERTY_CLOCK_MEGAHERTZ] = CL_DEVICE_MAX_CLOCK_FREQUENCY,
        [PROPERTY_CACHE_BYTES] = CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
        [PROPERTY_CORRECTS_ERRORS] = CL_DEVICE_ERROR_CORRECTION_SUPPORT,
        [PROPERTY_VENDOR_ID] = CL_DEVICE_VENDOR_ID};
    const opencl_device *own = self->context;
    uint64_t answer = 0;
    return which < LENGTH(questions) && questions[which] &&
                   ASK(own->id, questions[which], answer) == FERRY_OK
               ? answer
               : 0;
}

static ferry_status add_devices(const back_end *self, cl_platform_id platform, bool are_gpus,
                                cl_uint *seen) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    cl_int error = cl.GetDeviceIDs(
        platform, are_gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR,
        MAX_DEVICES, ids, &count);
    if (error != CL_SUCCESS)
        return error == CL_DEVICE_NOT_FOUND ? FERRY_OK : opencl_status(error, "clGetDeviceIDs");
    for (cl_uint i = 0; i < smaller(count, MAX_DEVICES); i++, ++*seen) {
        device found = {.info.is_gpu = are_gpus};
        if (!add_device(self, &found, opencl_describe(ids[i], &found)))
            free(found.context);
        else if (((opencl_device *)found.context)->is_pocl)
            note_problem(self, fail(FERRY_ERROR_NO_DEVICE,
                                    "%s has sub-groups of 1 only, since PoCL's ballots are wrong "
                                    "where lanes diverge",
                                    found.name));
    }
    return FERRY_OK;
}

ferry_status opencl_discover(const back_end *self) {
#define ENTRY(name) {"cl" #name, offsetof(opencl_driver, name), false},
    static const entry_point entries[] = {OPENCL_FUNCTIONS(ENTRY)};
#undef ENTRY
    TRY(load_driver("OpenCL loader", (const char *const[]){"libOpenCL.so.1", NULL}, entries,
                    LENGTH(entries), &cl));
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0, seen = 0;
    if (cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS || !count)
        return fail(FERRY_ERROR_NO_DEVICE, "the loader finds no driver");
    for (int are_gpus = true; are_gpus >= false; are_gpus--)
        for (cl_uint i = 0; i < smaller(count, MAX_PLATFORMS); i++)
            note_problem(self, add_devices(self, platforms[i], are_gpus, &seen));
    return seen ? FERRY_OK : fail(FERRY_ERROR_NO_DEVICE, "its drivers see no device");
}
