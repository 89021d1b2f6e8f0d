// sycl_ext_oneapi_device_architecture. A kernel's tests become constants when it is compiled for
// its device.
#ifndef FERRY_SYCL_DEVICE_ARCHITECTURE_HPP
#define FERRY_SYCL_DEVICE_ARCHITECTURE_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/info.hpp>

#define SYCL_EXT_ONEAPI_DEVICE_ARCHITECTURE 1

// The first eight characters of the name of the kernel's target, with the first in the lowest byte.
extern "C" std::uint64_t ferry_processor_();

// These are the names of Ferry's targets too.
// clang-format off
#define FERRY_NVIDIA_(make) \
    make(sm_50) make(sm_52) make(sm_53) make(sm_60) make(sm_61) make(sm_62) make(sm_70)          \
    make(sm_72) make(sm_75) make(sm_80) make(sm_86) make(sm_87) make(sm_89) make(sm_90)          \
    make(sm_90a) make(sm_100) make(sm_103) make(sm_110) make(sm_120) make(sm_121)
#define FERRY_AMD_(make) \
    make(gfx900) make(gfx902) make(gfx904) make(gfx906) make(gfx908) make(gfx909) make(gfx90a)   \
    make(gfx90c) make(gfx940) make(gfx941) make(gfx942) make(gfx950) make(gfx1010)               \
    make(gfx1011) make(gfx1012) make(gfx1013) make(gfx1030) make(gfx1031) make(gfx1032)          \
    make(gfx1033) make(gfx1034) make(gfx1035) make(gfx1036) make(gfx1100) make(gfx1101)          \
    make(gfx1102) make(gfx1103) make(gfx1150) make(gfx1151) make(gfx1152) make(gfx1153)          \
    make(gfx1200) make(gfx1201)
#define FERRY_INTEL_(make) \
    make(bdw) make(skl) make(kbl) make(cfl) make(apl) make(glk) make(whl) make(aml) make(cml)    \
    make(icllp) make(ehl) make(tgllp) make(rkl) make(adl_s) make(adl_p) make(adl_n) make(dg1)    \
    make(acm_g10) make(acm_g11) make(acm_g12) make(pvc) make(pvc_vg) make(mtl_u) make(mtl_h)     \
    make(arl_h) make(bmg_g21) make(bmg_g31) make(lnl_m) make(ptl_h) make(ptl_u) make(wcl)
// clang-format on

namespace sycl::ext::oneapi::experimental {

enum class architecture : std::uint64_t {
    unknown,
    x86_64,
#define FERRY_ENTRY_(name) nvidia_gpu_##name,
    FERRY_NVIDIA_(FERRY_ENTRY_)
#undef FERRY_ENTRY_
#define FERRY_ENTRY_(name) amd_gpu_##name,
        FERRY_AMD_(FERRY_ENTRY_)
#undef FERRY_ENTRY_
#define FERRY_ENTRY_(name) intel_gpu_##name,
            FERRY_INTEL_(FERRY_ENTRY_)
#undef FERRY_ENTRY_
                intel_cpu_spr,
    intel_cpu_gnr,
    intel_gpu_bxt = intel_gpu_apl,
    intel_gpu_icl = intel_gpu_icllp,
    intel_gpu_jsl = intel_gpu_ehl,
    intel_gpu_tgl = intel_gpu_tgllp,
    intel_gpu_rpl_s = intel_gpu_adl_s,
    intel_gpu_dg2_g10 = intel_gpu_acm_g10,
    intel_gpu_dg2_g11 = intel_gpu_acm_g11,
    intel_gpu_dg2_g12 = intel_gpu_acm_g12,
    intel_gpu_mtl_s = intel_gpu_mtl_u,
    intel_gpu_arl_u = intel_gpu_mtl_u,
    intel_gpu_arl_s = intel_gpu_mtl_u,
};

// The values are the vendors' PCI numbers.
enum class arch_category { intel_gpu = 0x8086, nvidia_gpu = 0x10de, amd_gpu = 0x1002 };

constexpr std::uint64_t word_of_(const char *name) {
    std::uint64_t word = 0;
    for (int i = 0; i < 8 && name[i]; i++)
        word |= std::uint64_t{static_cast<unsigned char>(name[i])} << 8 * i;
    return word;
}

FERRY_LAZY_ architecture architecture_named_(std::uint64_t word) {
    switch (word) {
#define FERRY_CASE_(name, value) \
    case word_of_(#name):        \
        return architecture::value;
#define FERRY_ENTRY_(name) FERRY_CASE_(name, nvidia_gpu_##name)
        FERRY_NVIDIA_(FERRY_ENTRY_)
#undef FERRY_ENTRY_
#define FERRY_ENTRY_(name) FERRY_CASE_(name, amd_gpu_##name)
        FERRY_AMD_(FERRY_ENTRY_)
#undef FERRY_ENTRY_
#ifdef __x86_64__
        FERRY_CASE_(x86_64, x86_64)
#endif
#undef FERRY_CASE_
    default:
        return architecture::unknown;
    }
}

namespace info::device {
struct architecture {
    using return_type = experimental::architecture;

    FERRY_LAZY_ static return_type of(const sycl::device &asked) {
        return architecture_named_(word_of_(asked.is_cpu() ? "x86_64" : asked.identity_()->target));
    }
};
} // namespace info::device

FERRY_LAZY_ bool has_architecture_(const sycl::device &asked, architecture wanted) {
    return asked.get_info<info::device::architecture>() == wanted;
}
FERRY_LAZY_ bool has_architecture_(const sycl::device &asked, arch_category wanted) {
    return asked.is_gpu() &&
           asked.get_info<sycl::info::device::vendor_id>() == static_cast<std::uint32_t>(wanted);
}

// It calls the function of the first test that holds.
class architecture_tests_ {
    using arch = architecture;

  public:
    template <architecture... Wanted, class Function>
    architecture_tests_ else_if_architecture_is(Function function) const {
        return test(((own() == Wanted) || ...), function);
    }
    template <arch_category... Wanted, class Function>
    architecture_tests_ else_if_architecture_is(Function function) const {
        return test((is_in(Wanted) || ...), function);
    }
    template <architecture First, architecture Last, class Function>
    architecture_tests_ else_if_architecture_is_between(Function function) const {
        static_assert(family(First) && family(First) == family(Last),
                      "only the GPUs of one vendor have an order");
        return test(First <= own() && own() <= Last, function);
    }

#define FERRY_COMPARISON_(suffix, op)                                               \
    template <architecture Bound, class Function>                                   \
    architecture_tests_ else_if_architecture_is_##suffix(Function function) const { \
        static_assert(family(Bound), "only the GPUs of one vendor have an order");  \
        return test(family(own()) == family(Bound) && own() op Bound, function);    \
    }
    FERRY_COMPARISON_(lt, <)
    FERRY_COMPARISON_(le, <=)
    FERRY_COMPARISON_(gt, >)
    FERRY_COMPARISON_(ge, >=)
#undef FERRY_COMPARISON_

    template <class Function> void otherwise(Function function) const {
        test(true, function);
    }

    bool is_decided = false;

  private:
    FERRY_LAZY_ static architecture own() {
        return architecture_named_(ferry_processor_());
    }
    static constexpr int family(architecture member) {
        return member >= arch::intel_cpu_spr      ? 0
               : member >= arch::intel_gpu_bdw    ? 3
               : member >= arch::amd_gpu_gfx900   ? 2
               : member >= arch::nvidia_gpu_sm_50 ? 1
                                                  : 0;
    }

    // SPIR-V serves any maker's devices, so no kernel knows that it is on a GPU of Intel's.
    FERRY_LAZY_ static bool is_in(arch_category wanted) {
        const std::uint64_t start = ferry_processor_() & 0xffffff;
        return wanted != arch_category::intel_gpu &&
               start == word_of_(wanted == arch_category::nvidia_gpu ? "sm_" : "gfx");
    }

    template <class Function> architecture_tests_ test(bool holds, Function &function) const {
        if (holds && !is_decided)
            function();
        return {holds || is_decided};
    }
};

template <auto... Wanted, class Function>
architecture_tests_ if_architecture_is(Function function) {
    return architecture_tests_().else_if_architecture_is<Wanted...>(function);
}

#define FERRY_FIRST_TEST_(suffix)                                                           \
    template <architecture... Bounds, class Function>                                       \
    architecture_tests_ if_architecture_is_##suffix(Function function) {                    \
        return architecture_tests_().else_if_architecture_is_##suffix<Bounds...>(function); \
    }
FERRY_FIRST_TEST_(lt)
FERRY_FIRST_TEST_(le)
FERRY_FIRST_TEST_(gt)
FERRY_FIRST_TEST_(ge)
FERRY_FIRST_TEST_(between)
#undef FERRY_FIRST_TEST_

} // namespace sycl::ext::oneapi::experimental

#undef FERRY_NVIDIA_
#undef FERRY_AMD_
#undef FERRY_INTEL_

#include <sycl/detail/restore_macros.h>

#endif
