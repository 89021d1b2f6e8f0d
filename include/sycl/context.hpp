// Contexts. They own nothing: memory and compiled kernels belong to devices.
#ifndef FERRY_SYCL_CONTEXT_HPP
#define FERRY_SYCL_CONTEXT_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/device.hpp>
#include <sycl/property.hpp>

namespace sycl {
namespace detail {

struct context_state final : counted {
    static constexpr std::size_t max_devices = 64;

    // With none listed, it has all that can be seen of the platform of the first.
    const ferry_device *devices[max_devices] = {};
    std::size_t count = 0;
    async_handler handler;
};

} // namespace detail

class context : public detail::by_reference<context>, public detail::with_properties {
  public:
    explicit context(const property_list &properties = {}) : context(device(), properties) {}
    explicit context(async_handler handler, const property_list &properties = {})
        : context(device(), std::move(handler), properties) {}
    explicit context(const device &only, const property_list &properties = {})
        : context(only, {}, properties) {}
    explicit context(const device &only, async_handler handler,
                     const property_list &properties = {})
        : context(&only, 1, std::move(handler), properties) {}
    FERRY_LAZY_ explicit context(const platform &all, const property_list &properties = {})
        : context(all, {}, properties) {}
    FERRY_LAZY_ explicit context(const platform &all, async_handler handler,
                                 const property_list &properties = {})
        : context(all.get_devices(), std::move(handler), properties) {}
    FERRY_LAZY_ explicit context(const std::vector<device> &devices,
                                 const property_list &properties = {})
        : context(devices, {}, properties) {}
    FERRY_LAZY_ explicit context(const std::vector<device> &devices, async_handler handler,
                                 const property_list &properties = {})
        : context(devices.data(), devices.size(), std::move(handler), properties) {}

    backend get_backend() const noexcept {
        return first_().get_backend();
    }
    platform get_platform() const {
        return first_().get_platform();
    }

    FERRY_LAZY_ std::vector<device> get_devices() const {
        return state_->count ? std::vector<device>(state_->devices, state_->devices + state_->count)
                             : get_platform().get_devices();
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }

    const detail::context_state *identity_() const noexcept {
        return state_.get();
    }
    device first_() const noexcept {
        return device(state_->devices[0]);
    }

    // Returns the form of the device that works in this context's native context.
    device place_of_(const device &wanted) const noexcept {
        if (first_() == wanted)
            return first_();
        return device(ferry_sycl_listed_device(wanted.identity_()));
    }

    bool has_(const device &wanted) const noexcept {
        if (!state_->count)
            return wanted.get_backend() == get_backend();
        if (detail::contains(state_->devices, place_of_(wanted).identity_()))
            return true;
        const ferry_sycl_part *part = ferry_sycl_part_of(wanted.identity_());
        return part && has_(device(part->parent));
    }

    // The one that all queues of a platform share, unless they are given another. It is never
    // freed.
    [[gnu::visibility("default")]] static context default_(const device &member) {
        static detail::context_state *defaults[FERRY_SYCL_MAX_BACK_ENDS];
        detail::context_state **place = &defaults[static_cast<int>(member.get_backend())],
                              *known = __atomic_load_n(place, __ATOMIC_ACQUIRE);
        if (known)
            return from_(known);
        auto *made = new detail::context_state;
        made->devices[0] = ferry_sycl_listed_device(member.identity_());
        if (__atomic_compare_exchange_n(place, &known, made, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return from_(made);
        delete made;
        return from_(known);
    }

  private:
    friend class exception;
    using state = detail::shared<detail::context_state>;

    explicit context(state known) : state_(std::move(known)) {}
    static context from_(detail::counted *known) {
        return context(state::again(static_cast<detail::context_state *>(known)));
    }

    context(const device *devices, std::size_t count, async_handler handler,
            const property_list &properties)
        : with_properties(properties), state_(new detail::context_state) {
        detail::require(count, errc::invalid, "a context needs a device");
        state_->handler = std::move(handler);
        for (const device *next = devices; next < devices + count; next++) {
            detail::require(next->get_backend() == devices->get_backend(), errc::invalid,
                            "the devices of a context must be of one platform");
            const ferry_device *facts =
                count == 1 ? next->identity_() : ferry_sycl_listed_device(next->identity_());
            if (detail::contains(state_->devices, facts))
                continue;
            detail::require(state_->count < detail::context_state::max_devices, errc::invalid,
                            "a context can list at most 64 devices: list their parent instead");
            state_->devices[state_->count++] = facts;
        }
    }

    state state_;
};

} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::hash_identity {};

#include <sycl/detail/restore_macros.h>

#endif
