// Defines the language Fortran, which flang parses. Its device code is OpenMP's.
#include "frontend/fortran/fortran.h"
#include "frontend/stdpar/stdpar.h"

// Flang calls malloc() for some arrays. Its library allocates the others with the first function of
// this table, and its own objects, such as the buffers of files, without it.
static void allocate_arrays_in_heap(ir *host) {
    LLVMValueRef allocators =
        LLVMAddGlobal(host->module, host->pointer, "_ZN7Fortran7runtime17allocatorRegistryE");
    LLVMSetLinkage(allocators, LLVMExternalWeakLinkage);
    call_at_start(host, RUNTIME_HEAP_INSTALL, allocators);
    redirect_allocations(host);
}

static void extract(host_module *host, span device_bitcode) {
    if (options_have(host->given, HOST_LOOPS_FLAG))
        fix_host_loops(&host->code);
    name_map_items(&host->code);
    span device = device_bitcode.size ? adapt_flang_device_code(host, device_bitcode) : (span){0};
    adapt_flang_host_code(&host->code);
    openmp_language.extract(host, device);
    if (map_get(&host->given->languages, &stdpar_language))
        allocate_arrays_in_heap(&host->code);
}

static const argument added_flags[] = {
    {"-Wno-pass-failed", .uses = FOR_CODEGEN},
    // A site's flang may name another vendor in its triple than clang does.
    {"-Wno-override-module", .uses = FOR_CODEGEN},
    {"-lflang_rt.runtime", .uses = FOR_LINK},
    {"-lm", .uses = FOR_LINK},
    {0},
};

static const source_type types[] = {
    {"f95 f95-cpp-input", FIXED_FORM_SUFFIXES " .f90 .f95 .f03 .f08 .f18 .F90 .F95 .F03 .F08 .F18",
     .is_fortran = true},
    {0},
};

const language fortran_language = {
    .types = types,
    .added_flags = added_flags,
    .dropped_libraries = "-lgfortran",
    .run_passes = run_flang_passes,
    .extract = extract,
    .check_linked = refuse_linked_scratch_arrays,
};
