// Unified shared memory.
#ifndef FERRY_SYCL_USM_HPP
#define FERRY_SYCL_USM_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/queue.hpp>

namespace sycl {

namespace usm {
// The values are those of ferry_sycl_memory.
enum class alloc { host, device, shared, unknown };
} // namespace usm

namespace detail {

// Host memory is for all devices of its context.
inline device device_for(usm::alloc kind, const device &target, const context &owner) {
    require(kind == usm::alloc::host || owner.has_(target), errc::invalid,
            "the allocation's device is not in its context");
    return kind == usm::alloc::host ? owner.first_() : owner.place_of_(target);
}

template <class T> inline constexpr std::size_t size_of = sizeof(T);
template <> inline constexpr std::size_t size_of<void> = 1;
template <class T> inline constexpr std::size_t alignment_of = alignof(T);
template <> inline constexpr std::size_t alignment_of<void> = 1;

} // namespace detail

// Without a type, the count is of bytes.
template <class T = void>
T *aligned_alloc(std::size_t alignment, std::size_t count, const device &target,
                 const context &owner, usm::alloc kind, const property_list & = {}) {
    const ferry_device *facts = detail::device_for(kind, target, owner).identity_();
    if (!count || alignment & (alignment - 1))
        return nullptr;
    return static_cast<T *>(ferry_sycl_allocate(
        facts, static_cast<ferry_sycl_memory>(kind), detail::bytes_for(count, detail::size_of<T>),
        alignment > detail::alignment_of<T> ? alignment : detail::alignment_of<T>));
}

template <class T = void>
T *aligned_alloc(std::size_t alignment, std::size_t count, const queue &q, usm::alloc kind,
                 const property_list & = {}) {
    return sycl::aligned_alloc<T>(alignment, count, q.get_device(), q.get_context(), kind);
}

template <class T = void>
T *malloc(std::size_t count, const device &target, const context &owner, usm::alloc kind,
          const property_list & = {}) {
    return sycl::aligned_alloc<T>(0, count, target, owner, kind);
}

template <class T = void>
T *malloc(std::size_t count, const queue &q, usm::alloc kind, const property_list & = {}) {
    return sycl::aligned_alloc<T>(0, count, q, kind);
}

#define FERRY_ITEMS_(...) __VA_ARGS__
#define FERRY_ALLOCATORS_(kind, parameters, ...)                                               \
    template <class T = void>                                                                  \
    T *aligned_alloc_##kind(std::size_t alignment, std::size_t count, FERRY_ITEMS_ parameters, \
                            const property_list & = {}) {                                      \
        return sycl::aligned_alloc<T>(alignment, count, __VA_ARGS__, usm::alloc::kind);        \
    }                                                                                          \
    template <class T = void>                                                                  \
    T *malloc_##kind(std::size_t count, FERRY_ITEMS_ parameters, const property_list & = {}) { \
        return sycl::aligned_alloc<T>(0, count, __VA_ARGS__, usm::alloc::kind);                \
    }

FERRY_ALLOCATORS_(host, (const queue &q), q)
FERRY_ALLOCATORS_(device, (const queue &q), q)
FERRY_ALLOCATORS_(shared, (const queue &q), q)
FERRY_ALLOCATORS_(host, (const context &owner), owner.first_(), owner)
FERRY_ALLOCATORS_(device, (const device &target, const context &owner), target, owner)
FERRY_ALLOCATORS_(shared, (const device &target, const context &owner), target, owner)

#undef FERRY_ITEMS_
#undef FERRY_ALLOCATORS_

inline void free(void *memory, const context &) {
    if (memory)
        detail::check(ferry_sycl_free(memory));
}

inline void free(void *memory, const queue &q) {
    sycl::free(memory, q.get_context());
}

inline usm::alloc get_pointer_type(const void *memory, const context &owner) {
    const ferry_device *facts = nullptr;
    const auto kind = static_cast<usm::alloc>(ferry_sycl_locate(memory, &facts));
    return facts && owner.has_(device(facts)) ? kind : usm::alloc::unknown;
}

inline device get_pointer_device(const void *memory, const context &owner) {
    const ferry_device *facts = nullptr;
    ferry_sycl_locate(memory, &facts);
    detail::require(facts && owner.has_(device(facts)), errc::invalid,
                    "the pointer is not into unified shared memory of this context");
    return device(facts);
}

// DPC++'s hints that host memory will be copied often, which make no difference here.
namespace ext::oneapi::experimental {
inline void prepare_for_device_copy(const void *, std::size_t, const context &) {}
inline void prepare_for_device_copy(const void *, std::size_t, const queue &) {}
inline void release_from_device_copy(const void *, const context &) {}
inline void release_from_device_copy(const void *, const queue &) {}
} // namespace ext::oneapi::experimental

template <class T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
    static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                  "a container's elements must be in memory that the host can reach");

  public:
    using value_type = T;
    using propagate_on_container_copy_assignment = std::true_type;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;
    template <class U> struct rebind {
        using other = usm_allocator<U, Kind, Alignment>;
    };

    usm_allocator(const context &owner, const device &target, const property_list & = {})
        : context_(owner), device_(detail::device_for(Kind, target, owner)) {}
    usm_allocator(const queue &q, const property_list & = {})
        : usm_allocator(q.get_context(), q.get_device()) {}
    template <class U>
    usm_allocator(const usm_allocator<U, Kind, Alignment> &other) noexcept
        : context_(other.context_), device_(other.device_) {}

    // A container goes on using the allocator that it has moved from, so there are only copies.
    usm_allocator(const usm_allocator &) = default;
    usm_allocator &operator=(const usm_allocator &) = default;

    T *allocate(std::size_t count) {
        T *memory = sycl::aligned_alloc<T>(Alignment, count, device_, context_, Kind);
        return count ? detail::checked(memory, errc::memory_allocation) : memory;
    }

    void deallocate(T *memory, std::size_t) {
        sycl::free(memory, context_);
    }

    template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
    bool operator==(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
        return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
               device_ == other.device_;
    }

    template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
    bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
        return !(*this == other);
    }

  private:
    template <class, usm::alloc, std::size_t> friend class usm_allocator;

    context context_;
    device device_;
};

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
