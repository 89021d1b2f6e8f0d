// Kernel bundles. Ferry compiles a kernel for its launch, so a bundle only names kernels and holds
// constants.
#ifndef FERRY_SYCL_KERNEL_BUNDLE_HPP
#define FERRY_SYCL_KERNEL_BUNDLE_HPP

#include <sycl/detail/hide_macros.h>

#include <algorithm>
#include <sycl/handler.hpp>

namespace sycl {

class kernel_id : public detail::by_reference<kernel_id> {
  public:
    kernel_id() = delete;
    explicit kernel_id(const ferry_sycl_kernel *code) noexcept : code_(code) {}

    const char *get_name() const noexcept {
        return code_->name;
    }

    const void *identity_() const noexcept {
        return code_->key;
    }

    const ferry_sycl_kernel *code_;
};

namespace detail {
// free_function_kernels.hpp defines it.
template <auto *Function, class = decltype(Function)> struct free_function;

// The key of a free function's kernel is one of these. Any other kernel's is a type_key, which is
// 0.
struct function_key {
    char is_function;
    void (*launch)(handler &h, const ferry_shape &shape);
};
} // namespace detail

inline std::vector<kernel_id> get_kernel_ids() {
    std::vector<const ferry_sycl_kernel *> all;
    for (std::size_t count; (count = ferry_sycl_kernels(all.data(), all.size())) != all.size();)
        all.resize(count);
    // A function object that several files launch is in each of them.
    const auto by_key = [](const ferry_sycl_kernel *a, const ferry_sycl_kernel *b) {
        return std::less<>()(a->key, b->key);
    };
    std::sort(all.begin(), all.end(), by_key);
    std::vector<kernel_id> ids;
    for (const ferry_sycl_kernel *code : all)
        if (code->key && (ids.empty() || ids.back().identity_() != code->key))
            ids.emplace_back(code);
    return ids;
}

template <class Name> kernel_id get_kernel_id() {
    for (const kernel_id &next : get_kernel_ids())
        if (next.identity_() == detail::name_key<Name>)
            return next;
    detail::raise(errc::runtime, "the program has no kernel of this name");
}

namespace detail {

inline bool runs_on(const kernel_id &code, const device &target) {
    return ferry_sycl_is_compatible(code.code_, target.identity_());
}

template <class Devices> bool runs_on_any(const kernel_id &code, const Devices &devices) {
    for (const device &target : devices)
        if (runs_on(code, target))
            return true;
    return false;
}

template <class List> bool has_all(const List &all, const List &wanted) {
    for (const auto &next : wanted)
        if (!contains(all, next))
            return false;
    return true;
}

} // namespace detail

FERRY_LAZY_ bool is_compatible(const std::vector<kernel_id> &ids, const device &target) {
    for (const kernel_id &next : ids)
        if (!detail::runs_on(next, target))
            return false;
    return true;
}

template <class Name> bool is_compatible(const device &target) {
    return detail::runs_on(get_kernel_id<Name>(), target);
}

// Each holds one kernel.
template <bundle_state State>
class device_image : public detail::by_reference<device_image<State>> {
  public:
    device_image() = delete;
    explicit device_image(const kernel_id &only) noexcept : id_(only) {}

    bool has_kernel(const kernel_id &wanted) const noexcept {
        return wanted == id_;
    }
    bool has_kernel(const kernel_id &wanted, const device &target) const noexcept {
        return wanted == id_ && detail::runs_on(id_, target);
    }

    const void *identity_() const noexcept {
        return id_.identity_();
    }

    kernel_id id_;
};

namespace detail {

template <bundle_state State> struct bundle_contents : counted {
    bundle_contents(context given_context, const std::vector<device> &given_devices)
        : owner(std::move(given_context)) {
        for (const device &next : given_devices)
            if (!contains(devices, next))
                devices.push_back(next);
    }

    // The images are in the order of their keys.
    typename std::vector<device_image<State>>::const_iterator place_of(const void *key) const {
        return std::partition_point(
            images.begin(), images.end(),
            [=](const device_image<State> &next) { return std::less<>()(next.identity_(), key); });
    }

    bool has(const void *key) const {
        return place_of(key) != images.end() && place_of(key)->identity_() == key;
    }

    void add(const kernel_id &code) {
        if (!has(code.identity_()) && runs_on_any(code, devices))
            images.emplace(place_of(code.identity_()), code);
    }

    context owner;
    std::vector<device> devices;
    std::vector<device_image<State>> images;
    constant_table constants;
};

} // namespace detail

template <bundle_state State>
class kernel_bundle : public detail::by_reference<kernel_bundle<State>> {
    using contents = detail::bundle_contents<State>;

  public:
    using device_image_iterator = const device_image<State> *;

    kernel_bundle() = delete;
    kernel_bundle(const context &owner, const std::vector<device> &devices)
        : state_(new contents(owner, devices)) {}

    bool empty() const noexcept {
        return state_->images.empty();
    }
    backend get_backend() const noexcept {
        return state_->owner.get_backend();
    }
    context get_context() const noexcept {
        return state_->owner;
    }
    std::vector<device> get_devices() const noexcept {
        return state_->devices;
    }
    device_image_iterator begin() const {
        return state_->images.data();
    }
    device_image_iterator end() const {
        return begin() + state_->images.size();
    }

    bool has_kernel(const kernel_id &wanted) const noexcept {
        return state_->has(wanted.identity_());
    }
    bool has_kernel(const kernel_id &wanted, const device &target) const noexcept {
        return has_kernel(wanted) && detail::runs_on(wanted, target);
    }
    template <class Name> bool has_kernel() const noexcept {
        return state_->has(detail::name_key<Name>);
    }
    template <class Name> bool has_kernel(const device &target) const noexcept {
        return has_kernel<Name>() && is_compatible<Name>(target);
    }

    std::vector<kernel_id> get_kernel_ids() const {
        std::vector<kernel_id> ids;
        for (const device_image<State> &image : *this)
            ids.push_back(image.id_);
        return ids;
    }

    template <class Kernel = kernel, bundle_state S = State,
              detail::when<S == bundle_state::executable> = 0>
    Kernel get_kernel(const kernel_id &wanted) const {
        detail::require(has_kernel(wanted), errc::invalid, "the bundle does not hold this kernel");
        return Kernel(*this, wanted);
    }
    template <class Name, class Kernel = kernel> Kernel get_kernel() const {
        return get_kernel<Kernel>(get_kernel_id<Name>());
    }

    template <auto *Function, class... Device>
    bool ext_oneapi_has_kernel(const Device &...target) const {
        return has_kernel(detail::free_function<Function>::id(), target...);
    }
    template <auto *Function, class Kernel = kernel> Kernel ext_oneapi_get_kernel() const {
        return get_kernel<Kernel>(detail::free_function<Function>::id());
    }

    bool contains_specialization_constants() const noexcept {
        return uses_constant(0);
    }
    bool native_specialization_constant() const noexcept {
        return false;
    }
    template <auto &Id> bool has_specialization_constant() const noexcept {
        return uses_constant(detail::key_of<Id>());
    }
    template <auto &Id> detail::constant_type<Id> get_specialization_constant() const {
        return state_->constants.template get<Id>();
    }

    template <auto &Id, bundle_state S = State, detail::when<S == bundle_state::input> = 0>
    void set_specialization_constant(detail::constant_type<Id> value) {
        state_->constants.set(detail::key_of<Id>(), &value, sizeof value);
    }

    const void *identity_() const noexcept {
        return state_.get();
    }

    static bool has_(const detail::counted *state, const void *key, const device &target) {
        const auto *own = static_cast<const contents *>(state);
        return !key || (own->has(key) && detail::contains(own->devices, target));
    }

    template <bundle_state From> kernel_bundle &take_(const kernel_bundle<From> &other) {
        detail::require(other.get_context() == get_context(), errc::invalid,
                        "the bundles are of different contexts");
        detail::require(!state_->devices.empty() &&
                            detail::has_all(other.state_->devices, state_->devices),
                        errc::invalid, "the devices must be some of those of each bundle");
        for (const device_image<From> &image : other)
            state_->add(image.id_);
        state_->constants.set_all(other.state_->constants);
        return *this;
    }

    detail::shared<contents> state_;

  private:
    // Zero stands for any.
    bool uses_constant(std::uint64_t key) const noexcept {
        for (const device_image<State> &image : *this)
            for (const std::uint64_t *next = image.id_.code_->constants; next && *next; next++)
                if (!key || *next == key)
                    return true;
        return false;
    }
};

namespace info {
namespace kernel {
FERRY_INFO_(num_args, std::uint32_t,
            detail::refuse<return_type>("only a back end's own kernels have a list of arguments"))
FERRY_INFO_(attributes, std::string, {})
} // namespace kernel

// These are asked of a detail::kernel_on_device.
namespace kernel_device_specific {
FERRY_INFO_(global_work_size, range<3>,
            detail::refuse<return_type>("only a built-in kernel has a largest range"))
FERRY_INFO_(work_group_size, std::size_t, asked.facts.max_group_size)
FERRY_INFO_(compile_work_group_size, range<3>, asked.required_group())
FERRY_INFO_(preferred_work_group_size_multiple, std::size_t, asked.lanes())
FERRY_INFO_(private_mem_size, std::size_t, 0)
FERRY_INFO_(max_sub_group_size, std::uint32_t, asked.lanes())
FERRY_INFO_(max_num_sub_groups, std::uint32_t,
            static_cast<return_type>(asked.facts.max_group_size / asked.lanes()))
FERRY_INFO_(compile_num_sub_groups, std::uint32_t, 0)
FERRY_INFO_(compile_sub_group_size, std::uint32_t, static_cast<return_type>(asked.code.lanes))
} // namespace kernel_device_specific
} // namespace info

namespace detail {

// A kernel that a back end's own compiler has made is the contents of a bundle without images.
struct native_kernel : bundle_contents<bundle_state::executable> {
    native_kernel(const context &given, void *native)
        : bundle_contents(given, given.get_devices()), handle(native) {}
    virtual void launch(handler &h, const ferry_shape &shape, const std::size_t (&offset)[3],
                        int dimensions) = 0;
    void *handle;
};

struct kernel_on_device {
    const ferry_sycl_kernel &code;
    const ferry_device &facts;

    std::uint32_t lanes() const {
        return ferry_sycl_kernel_lanes(&code, &facts);
    }

    range<3> required_group() const {
        range<3> size;
        for (std::uint64_t d = 0; d < 3 && code.dimensions; d++)
            size[static_cast<int>(d)] = d < code.dimensions ? code.group[d] : 1;
        return size;
    }
};

} // namespace detail

class kernel : public detail::by_reference<kernel> {
    using bundle = kernel_bundle<bundle_state::executable>;

  public:
    kernel() = delete;
    kernel(bundle owner, const kernel_id &code) : bundle_(std::move(owner)), id_(code) {}
    template <class Native>
    explicit kernel(const detail::shared<Native> &made) : bundle_(made->owner, {}), id_(nullptr) {
        bundle_.state_ = made;
    }

    FERRY_LAZY_ backend get_backend() const noexcept {
        return bundle_.get_backend();
    }
    FERRY_LAZY_ context get_context() const {
        return bundle_.get_context();
    }
    bundle get_kernel_bundle() const {
        return bundle_;
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_info(const device &target) const {
        return Info::of(on(target));
    }
    template <class Info, class Queue, class... Arguments>
    typename Info::return_type ext_oneapi_get_info(const Queue &q,
                                                   const Arguments &...arguments) const {
        return Info::of(on(q.get_device()), arguments...);
    }

    FERRY_LAZY_ const void *identity_() const noexcept {
        return id_.code_ ? &*bundle_.state_->place_of(id_.identity_()) : bundle_.identity_();
    }

    FERRY_LAZY_ detail::native_kernel &native_() const {
        detail::require(!id_.code_, errc::invalid,
                        "a kernel object of a C++ function cannot be launched, and has no native "
                        "kernel: pass the function");
        return static_cast<detail::native_kernel &>(*bundle_.state_.get());
    }

    template <int D = 1>
    void launch_(handler &h, const ferry_shape &shape, id<D> offset = {}) const {
        if (id_.code_ && *static_cast<const char *>(id_.identity_()))
            return static_cast<const detail::function_key *>(id_.identity_())->launch(h, shape);
        std::size_t first[3] = {};
        for (int d = 0; d < D; d++)
            first[d] = offset[D - 1 - d];
        native_().launch(h, shape, first, D);
    }

  private:
    FERRY_LAZY_ detail::kernel_on_device on(const device &target) const {
        detail::require(id_.code_ && bundle_.has_kernel(id_, target), errc::invalid,
                        "the kernel cannot run on this device");
        return {*id_.code_, *target.identity_()};
    }

    bundle bundle_;
    kernel_id id_;
};

namespace detail {

template <class Devices> void require_devices(const context &owner, const Devices &devices) {
    require(!devices.empty(), errc::invalid, "a bundle needs a device");
    for (const device &next : devices)
        require(owner.has_(next), errc::invalid, "the bundle's device is not in its context");
}

template <bundle_state State, class Selector>
using when_image_selector =
    when<std::is_invocable_r_v<bool, Selector &, const device_image<State> &>>;

} // namespace detail

template <bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices,
                       const std::vector<kernel_id> &ids) {
    detail::require_devices(owner, devices);
    for (const kernel_id &next : ids)
        if (!detail::runs_on_any(next, devices))
            return false;
    return true;
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices,
                                       const std::vector<kernel_id> &ids) {
    detail::require(has_kernel_bundle<State>(owner, devices, ids), errc::invalid,
                    "a kernel can run on none of the bundle's devices");
    kernel_bundle<State> bundle(owner, devices);
    for (const kernel_id &next : ids)
        bundle.state_->add(next);
    return bundle;
}

template <bundle_state State, class Selector, detail::when_image_selector<State, Selector> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices,
                                       Selector selector) {
    detail::require_devices(owner, devices);
    kernel_bundle<State> bundle(owner, devices);
    for (const kernel_id &next : get_kernel_ids())
        if (detail::runs_on_any(next, devices) && selector(device_image<State>(next)))
            bundle.state_->add(next);
    return bundle;
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return get_kernel_bundle<State>(owner, devices,
                                    [](const device_image<State> &) { return true; });
}
template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &owner) {
    return get_kernel_bundle<State>(owner, owner.get_devices());
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<kernel_id> &ids) {
    return get_kernel_bundle<State>(owner, owner.get_devices(), ids);
}
template <bundle_state State, class Selector, detail::when_image_selector<State, Selector> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, Selector selector) {
    return get_kernel_bundle<State>(owner, owner.get_devices(), selector);
}
template <class Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return get_kernel_bundle<State>(owner, devices, {get_kernel_id<Name>()});
}
template <class Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner) {
    return get_kernel_bundle<Name, State>(owner, owner.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return !get_kernel_bundle<State>(owner, devices).empty();
}
template <bundle_state State> bool has_kernel_bundle(const context &owner) {
    return has_kernel_bundle<State>(owner, owner.get_devices());
}
template <bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<kernel_id> &ids) {
    return has_kernel_bundle<State>(owner, owner.get_devices(), ids);
}
template <class Name, bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices) {
    return has_kernel_bundle<State>(owner, devices, {get_kernel_id<Name>()});
}
template <class Name, bundle_state State> bool has_kernel_bundle(const context &owner) {
    return has_kernel_bundle<Name, State>(owner, owner.get_devices());
}

namespace detail {

template <bundle_state To, bundle_state From>
kernel_bundle<To> merged(const std::vector<kernel_bundle<From>> &bundles,
                         const std::vector<device> &devices) {
    require(!bundles.empty(), errc::invalid, "there is no bundle");
    kernel_bundle<To> result(bundles[0].get_context(), devices);
    for (const kernel_bundle<From> &next : bundles)
        result.take_(next);
    return result;
}

template <class Bundles> std::vector<device> common_devices(const Bundles &bundles) {
    std::vector<device> devices;
    for (const device &next : bundles.empty() ? std::vector<device>() : bundles[0].get_devices())
        if (std::all_of(bundles.begin(), bundles.end(),
                        [&](const auto &bundle) { return contains(bundle.get_devices(), next); }))
            devices.push_back(next);
    return devices;
}

using input_bundle = kernel_bundle<bundle_state::input>;
using object_bundle = kernel_bundle<bundle_state::object>;
using executable_bundle = kernel_bundle<bundle_state::executable>;

} // namespace detail

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &bundles) {
    if (bundles.empty())
        return {context(), {device()}};
    const std::vector<device> devices = detail::common_devices(bundles);
    for (const kernel_bundle<State> &next : bundles)
        detail::require(next.get_devices().size() == devices.size(), errc::invalid,
                        "joined bundles must have the same devices");
    return detail::merged<State>(bundles, devices);
}

#define FERRY_STEP_(name, from, to)                                              \
    FERRY_LAZY_ detail::to##_bundle name(const detail::from##_bundle &bundle,    \
                                         const std::vector<device> &devices,     \
                                         const property_list & = {}) {           \
        return detail::to##_bundle(bundle.get_context(), devices).take_(bundle); \
    }                                                                            \
    FERRY_LAZY_ detail::to##_bundle name(const detail::from##_bundle &bundle,    \
                                         const property_list & = {}) {           \
        return name(bundle, bundle.get_devices());                               \
    }

FERRY_STEP_(compile, input, object)
FERRY_STEP_(link, object, executable)
FERRY_STEP_(build, input, executable)

#undef FERRY_STEP_

FERRY_LAZY_ detail::executable_bundle link(const std::vector<detail::object_bundle> &bundles,
                                           const std::vector<device> &devices,
                                           const property_list & = {}) {
    return detail::merged<bundle_state::executable>(bundles, devices);
}

FERRY_LAZY_ detail::executable_bundle link(const std::vector<detail::object_bundle> &bundles,
                                           const property_list & = {}) {
    return link(bundles, detail::common_devices(bundles));
}

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification, cert-dcl58-cpp): SYCL asks for it
template <> struct std::hash<sycl::kernel_id> : sycl::detail::hash_identity {};
template <> struct std::hash<sycl::kernel> : sycl::detail::hash_identity {};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : sycl::detail::hash_identity {};
template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::hash_identity {};
// NOLINTEND(bugprone-std-namespace-modification, cert-dcl58-cpp)

#include <sycl/detail/restore_macros.h>

#endif
