// Defines the language SYCL 2020. Its headers mark kernels, in the host's IR or in a device pass.
#include "frontend/sycl/sycl.h"
#include "frontend/sycl/texts.h"

static const argument added_flags[] = {
    // This has clang number lambdas in the order of the source, and not as it meets them in code
    // generation. Only a device pass needs that, but a precompiled header must suit every source.
    {"-Xclang", .uses = FOR_HOST_PASS | FOR_DEVICE | FOR_CLANG_ALONE | IF_CPLUSPLUS},
    {"-fsycl-is-host", .uses = FOR_HOST_PASS | FOR_DEVICE | FOR_CLANG_ALONE | IF_CPLUSPLUS},
    {"-USYCL_LANGUAGE_VERSION", .uses = FOR_ALL},
    {"-DSYCL_LANGUAGE_VERSION=202012L", .uses = FOR_ALL},
    // Without this macro of DPC++'s, oneDPL gives all kernels of its default policy one name.
    {"-D__SYCL_UNNAMED_LAMBDA__=1", .uses = FOR_ALL},
    // oneDPL would take __SPIR__ for Intel's GPUs, and require sub-groups that only those have.
    {"-D_ONEDPL_DETECT_SPIRV_COMPILATION=0", .uses = FOR_ALL},
    // A header that is precompiled keeps its attributes. Ferry reads them when a source uses it.
    {"-Wno-unknown-attributes", .uses = FOR_CLANG_ALONE | IF_CPLUSPLUS},
    {0},
};

const language sycl_language = {
    .enabled_by = "-fsycl",
    .disabled_by = "-fno-sycl",
    .ignored_flags = "-fsycl-* -fno-sycl-* -sycl-std=*",
    .ignored_flags_with_value = "-Xsycl-target-* -Xs",
    .added_flags = added_flags,
    .prepare = prepare_sycl_passes,
    .preprocess = preprocess_sycl,
    .check_without_flag = refuse_unflagged_tests,
    .run_marked_pass = run_sycl_passes,
    .extract = give_host_keys,
    .roles = sycl_roles,
    .finish_host = version_inline_symbols,
};
