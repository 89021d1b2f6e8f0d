// Platforms, devices, and choosing among them. Each of Ferry's back ends is a platform.
#ifndef FERRY_SYCL_DEVICE_HPP
#define FERRY_SYCL_DEVICE_HPP

#include <sycl/detail/hide_macros.h>

#include <cstring>
#include <sycl/detail/runtime.h>
#include <sycl/exception.hpp>
#include <vector>

#define SYCL_EXT_ONEAPI_DEFAULT_CONTEXT 1
#define SYCL_EXT_ONEAPI_PEER_ACCESS 1
#define SYCL_KHR_DEFAULT_CONTEXT 1

namespace sycl {

enum class backend {
    opencl,
    ext_oneapi_level_zero,
    ext_oneapi_cuda,
    ext_oneapi_hip,
    ext_ferry_musa,
    ext_ferry_cpu,
    ext_ferry_check,
    all = FERRY_SYCL_MAX_BACK_ENDS - 1, // which no device has
    ext_oneapi_native_cpu = ext_ferry_cpu,
    cuda = ext_oneapi_cuda
};

template <class Char, class Traits>
std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, backend kind) {
    constexpr const char *names[] = {"opencl",         "ext_oneapi_level_zero", "ext_oneapi_cuda",
                                     "ext_oneapi_hip", "ext_ferry_musa",        "ext_ferry_cpu",
                                     "ext_ferry_check"};
    const auto number = static_cast<std::size_t>(kind);
    return out << (number < sizeof names / sizeof *names ? names[number] : "all");
}

enum class aspect {
#define __SYCL_ASPECT(name, number) name = (number),
#define __SYCL_ASPECT_DEPRECATED(name, number, advice) name = (number),
#include <sycl/info/aspects.def>
#include <sycl/info/aspects_deprecated.def>
#undef __SYCL_ASPECT
#undef __SYCL_ASPECT_DEPRECATED
};

static_assert(static_cast<int>(aspect::ext_oneapi_queue_profiling_tag) + 1 ==
              FERRY_SYCL_ON_ALL + FERRY_SYCL_ON_ALL_COUNT);

namespace info {
enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property {
    no_partition,
    partition_equally,
    partition_by_counts,
    partition_by_affinity_domain,
    ext_intel_partition_by_cslice
};
enum class partition_affinity_domain {
    not_applicable,
    numa,
    L4_cache,
    L3_cache,
    L2_cache,
    L1_cache,
    next_partitionable
};
} // namespace info

namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
} // namespace ext::oneapi

class device;

namespace detail {

// The aspects that no device has may share the last bit.
constexpr std::uint64_t aspect_bit(aspect one) {
    return std::uint64_t{1} << (static_cast<int>(one) < 63 ? static_cast<int>(one) : 63);
}
template <class... Aspects> constexpr std::uint64_t aspect_bits(Aspects... aspects) {
    return (std::uint64_t{0} | ... | aspect_bit(aspects));
}

inline constexpr aspect last_of_all = aspect::ext_oneapi_queue_profiling_tag;

inline const ferry_device *const *visible_devices() {
    return checked(ferry_sycl_devices(), errc::runtime);
}
inline const ferry_device *default_device() {
    return checked(ferry_sycl_default_device(), errc::runtime);
}

template <class Selector>
using when_selector =
    when<std::conjunction_v<std::is_invocable_r<int, const Selector &, const device &>>>;

// Makes a function a template, which costs a program no time to compile unless it is called.
#define FERRY_LAZY_ template <class = void>

} // namespace detail

template <aspect Aspect>
struct any_device_has : std::bool_constant<(Aspect < aspect::accelerator)> {};
template <aspect Aspect>
struct all_devices_have
    : std::bool_constant<(Aspect >= aspect::online_compiler && Aspect <= detail::last_of_all)> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

class platform;

class device {
  public:
    device() : facts_(detail::default_device()) {}
    template <class Selector, detail::when_selector<Selector> = 0>
    explicit device(const Selector &selector);
    explicit device(const ferry_device *facts) noexcept : facts_(facts) {}

    // A device has another identity in each further native context.
    friend bool operator==(const device &a, const device &b) noexcept {
        return a.facts_ == b.facts_ ||
               ferry_sycl_listed_device(a.facts_) == ferry_sycl_listed_device(b.facts_);
    }
    friend bool operator!=(const device &a, const device &b) noexcept {
        return !(a == b);
    }

    backend get_backend() const noexcept {
        return static_cast<backend>(ferry_sycl_platform_of(facts_)->backend);
    }
    bool is_cpu() const {
        return !facts_->is_gpu;
    }
    bool is_gpu() const {
        return facts_->is_gpu;
    }
    bool is_accelerator() const {
        return false;
    }
    platform get_platform() const;
    bool has(aspect wanted) const {
        return ferry_sycl_aspects(facts_) & detail::aspect_bits(wanted);
    }
    FERRY_LAZY_ bool has_extension(const std::string &name) const {
        return (name == "cl_khr_fp64" && has(aspect::fp64)) ||
               (name == "cl_khr_fp16" && has(aspect::fp16));
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }

    template <info::partition_property Kind,
              detail::when<Kind == info::partition_property::partition_equally> = 0>
    std::vector<device> create_sub_devices(std::size_t units) const {
        const bool fits = units && units <= facts_->compute_units;
        return divide_(std::vector<std::size_t>(fits ? facts_->compute_units / units : 0, units),
                       false);
    }
    template <info::partition_property Kind,
              detail::when<Kind == info::partition_property::partition_by_counts> = 0>
    std::vector<device> create_sub_devices(const std::vector<std::size_t> &counts) const {
        return divide_(counts, true);
    }
    template <info::partition_property Kind,
              detail::when<Kind == info::partition_property::partition_by_affinity_domain> = 0>
    std::vector<device> create_sub_devices(info::partition_affinity_domain) const {
        detail::raise(errc::feature_not_supported, "no device can be divided by affinity domains");
    }

    template <info::partition_property Kind,
              detail::when<Kind == info::partition_property::ext_intel_partition_by_cslice> = 0>
    std::vector<device> create_sub_devices() const {
        detail::raise(errc::feature_not_supported, "no device can be divided by compute slices");
    }

    FERRY_LAZY_ static std::vector<device>
    get_devices(info::device_type type = info::device_type::all) {
        std::vector<device> found;
        for (const ferry_device *const *next = detail::visible_devices(); *next; next++)
            if (device(*next).is_of_(type))
                found.emplace_back(*next);
        return found;
    }

    FERRY_LAZY_ bool ext_oneapi_can_access_peer(
        const device &peer,
        ext::oneapi::peer_access kind = ext::oneapi::peer_access::access_supported) const {
        return ferry_sycl_can_access_peer(facts_, peer.facts_,
                                          kind == ext::oneapi::peer_access::atomics_supported);
    }
    FERRY_LAZY_ void ext_oneapi_enable_peer_access(const device &peer) const {
        detail::require(ext_oneapi_can_access_peer(peer), errc::feature_not_supported,
                        "the device cannot access this peer's memory");
        detail::check(ferry_sycl_set_peer_access(facts_, peer.facts_, true));
    }
    FERRY_LAZY_ void ext_oneapi_disable_peer_access(const device &peer) const {
        detail::check(ferry_sycl_set_peer_access(facts_, peer.facts_, false));
    }

    // It takes an architecture or an arch_category, from device_architecture.hpp.
    template <class Architecture> bool ext_oneapi_architecture_is(Architecture wanted) const {
        return has_architecture_(*this, wanted);
    }

    const ferry_device *identity_() const noexcept {
        return facts_;
    }

  private:
    friend class platform;
    template <class Counts>
    std::vector<device> divide_(const Counts &counts, bool is_by_counts) const {
        detail::require(ferry_sycl_max_sub_devices(facts_), errc::feature_not_supported,
                        "the device cannot be divided");
        std::vector<device> parts;
        ferry_sycl_part next = {facts_, 0, 0, is_by_counts};
        for (const std::size_t units : counts) {
            next.first_unit += next.units;
            detail::require(units <= facts_->compute_units - next.first_unit, errc::invalid,
                            "the device has fewer compute units than that");
            next.units = static_cast<unsigned>(units);
            if (units)
                parts.emplace_back(
                    detail::checked(ferry_sycl_sub_device(&next), errc::memory_allocation));
        }
        detail::require(!parts.empty(), errc::invalid,
                        "a sub-device needs from one to all of the device's compute units");
        return parts;
    }

    bool is_of_(info::device_type type) const {
        return type == info::device_type::all ||
               type == (is_gpu() ? info::device_type::gpu : info::device_type::cpu) ||
               (type == info::device_type::automatic && facts_ == detail::default_device());
    }

    const ferry_device *facts_;
};

class platform : public detail::by_reference<platform> {
  public:
    platform() : platform(device().get_platform()) {}
    template <class Selector, detail::when_selector<Selector> = 0>
    explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

    backend get_backend() const noexcept {
        return static_cast<backend>(facts_->backend);
    }

    FERRY_LAZY_ std::vector<device>
    get_devices(info::device_type type = info::device_type::all) const {
        const bool wants_one = type == info::device_type::automatic;
        std::vector<device> found;
        for (const device &next : device::get_devices(wants_one ? info::device_type::all : type))
            if (next.get_backend() == get_backend() && (!wants_one || found.empty()))
                found.push_back(next);
        return found;
    }

    FERRY_LAZY_ bool has(aspect wanted) const {
        for (const device &next : get_devices())
            if (!next.has(wanted))
                return false;
        return true;
    }
    bool has_extension(const std::string &) const {
        return false;
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }

    FERRY_LAZY_ static std::vector<platform> get_platforms() {
        std::vector<platform> found;
        for (const device &next : device::get_devices())
            if (!detail::contains(found, next.get_platform()))
                found.push_back(next.get_platform());
        return found;
    }

    template <class Context = context> Context khr_get_default_context() const {
        return Context::default_(get_devices().at(0));
    }
    template <class Context = context> Context ext_oneapi_get_default_context() const {
        return khr_get_default_context<Context>();
    }

    const ferry_sycl_platform *identity_() const noexcept {
        return facts_;
    }

  private:
    friend class device;
    explicit platform(const ferry_sycl_platform *facts) : facts_(facts) {}

    const ferry_sycl_platform *facts_;
};

inline platform device::get_platform() const {
    return platform(ferry_sycl_platform_of(facts_));
}

// The base of SYCL 1.2.1's selectors.
class device_selector {
  public:
    virtual ~device_selector() = default;
    virtual int operator()(const device &candidate) const = 0;
    FERRY_LAZY_ device select_device() const {
        return device(*this);
    }
};

namespace detail {

// FERRY_DEVICE overrides the type that a program asks for, so that any program can run on `check`.
template <info::device_type Type> struct type_selector {
    static constexpr bool fits(bool is_gpu) {
        return Type == info::device_type::all ||
               Type == (is_gpu ? info::device_type::gpu : info::device_type::cpu);
    }

    int operator()(const device &candidate) const {
        if (!fits(candidate.is_gpu()))
            return ferry_sycl_devices_are_named() ? 0 : -1;
        return candidate.identity_() == ferry_sycl_default_device() ? 3
               : candidate.get_backend() == backend::ext_ferry_cpu  ? 2
                                                                    : 1;
    }

    device select_device() const {
        return device(*this);
    }
};

// Finds the usual device without starting the drivers of all others.
template <class Selector> const ferry_device *select_at_once(const Selector &) {
    return nullptr;
}
template <info::device_type Type>
const ferry_device *select_at_once(const type_selector<Type> &selector) {
    const ferry_device *usual = default_device();
    return selector.fits(usual->is_gpu) ? usual : nullptr;
}

struct selector_by_aspects {
    std::uint64_t wanted, refused;

    int operator()(const device &candidate) const {
        const std::uint64_t all = ferry_sycl_aspects(candidate.identity_());
        return wanted & ~all || refused & all ? -1
                                              : type_selector<info::device_type::all>()(candidate);
    }
};

} // namespace detail

template <class Selector, detail::when_selector<Selector>>
device::device(const Selector &selector) : facts_(detail::select_at_once(selector)) {
    if (facts_)
        return;
    int best = -1;
    for (const ferry_device *const *next = detail::visible_devices(); *next; next++) {
        const int score = selector(device(*next));
        facts_ = score > best ? *next : facts_;
        best = score > best ? score : best;
    }
    detail::require(facts_, errc::runtime,
                    "no device satisfies the selector\n"
                    "  `ferry devices` says what is here, and FERRY_DEVICE=cpu runs a GPU's "
                    "program without one.");
}

using default_selector = detail::type_selector<info::device_type::all>;
using cpu_selector = detail::type_selector<info::device_type::cpu>;
using gpu_selector = detail::type_selector<info::device_type::gpu>;
using accelerator_selector = detail::type_selector<info::device_type::accelerator>;
inline constexpr default_selector default_selector_v;
inline constexpr cpu_selector cpu_selector_v;
inline constexpr gpu_selector gpu_selector_v;
inline constexpr accelerator_selector accelerator_selector_v;

FERRY_LAZY_ detail::selector_by_aspects aspect_selector(const std::vector<aspect> &wanted,
                                                        const std::vector<aspect> &refused = {}) {
    detail::selector_by_aspects selector = {};
    for (const aspect next : wanted)
        selector.wanted |= detail::aspect_bits(next);
    for (const aspect next : refused)
        selector.refused |= detail::aspect_bits(next);
    return selector;
}

template <class... Rest> detail::selector_by_aspects aspect_selector(aspect first, Rest... rest) {
    return {detail::aspect_bits(first, rest...), 0};
}

template <aspect... Wanted> detail::selector_by_aspects aspect_selector() {
    return {detail::aspect_bits(Wanted...), 0};
}

} // namespace sycl

template <> struct std::hash<sycl::device> {
    std::size_t operator()(const sycl::device &object) const noexcept {
        return reinterpret_cast<std::uintptr_t>(ferry_sycl_listed_device(object.identity_()));
    }
};
template <> struct std::hash<sycl::platform> : sycl::detail::hash_identity {};

#include <sycl/detail/restore_macros.h>

#endif
