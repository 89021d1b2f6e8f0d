// The state that the copies of a SYCL object share. Code of different releases passes these objects
// around, so their layouts may not change, as tests/released checks. New state belongs in libferry.
#ifndef FERRY_SYCL_SHARED_HPP
#define FERRY_SYCL_SHARED_HPP

#include <sycl/detail/base.hpp>

// Host code that would take longer to compile, and run no faster, if each caller had a copy.
#define FERRY_APART_ __attribute__((noinline, minsize))

namespace sycl::detail {

struct counted {
    counted() = default;
    counted(const counted &) = delete;
    counted &operator=(const counted &) = delete;
    virtual ~counted() = default;

    std::size_t references = 1;
};

FERRY_ON_HOST_ inline void retain(counted *state) noexcept {
    if (state)
        __atomic_fetch_add(&state->references, 1, __ATOMIC_RELAXED);
}

FERRY_ON_HOST_ FERRY_APART_ inline void release(counted *state) noexcept {
    if (state && __atomic_sub_fetch(&state->references, 1, __ATOMIC_ACQ_REL) == 0)
        delete state;
}

// Unlike std::shared_ptr, a kernel may copy it, and it takes no time to compile.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDelete): it does not follow the count
template <class State> class shared {
  public:
    shared() noexcept = default;
    explicit shared(State *made) noexcept : state_(made) {}
    shared(const shared &other) noexcept : state_(other.state_) {
        retain(state_);
    }
    shared(shared &&other) noexcept : state_(other.state_) {
        other.state_ = nullptr;
    }
    template <class Derived> shared(const shared<Derived> &other) noexcept : state_(other.get()) {
        retain(state_);
    }
    ~shared() {
        release(state_);
    }

    shared &operator=(shared other) noexcept {
        counted *old = state_;
        state_ = other.state_;
        other.state_ = old;
        return *this;
    }

    static shared again(State *known) noexcept {
        retain(known);
        return shared(known);
    }

    State *get() const noexcept {
        return static_cast<State *>(state_);
    }
    State *operator->() const noexcept {
        return get();
    }
    explicit operator bool() const noexcept {
        return state_ != nullptr;
    }

  private:
    counted *state_ = nullptr;
};
// NOLINTEND(clang-analyzer-cplusplus.NewDelete)

// Objects are equal if their identity_() is.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it never casts to Self
template <class Self> struct by_reference {
    friend bool operator==(const Self &a, const Self &b) noexcept {
        return a.identity_() == b.identity_();
    }
    friend bool operator!=(const Self &a, const Self &b) noexcept {
        return !(a == b);
    }
};

struct hash_identity {
    template <class T> std::size_t operator()(const T &object) const noexcept {
        return reinterpret_cast<std::uintptr_t>(object.identity_());
    }
};

// Its address stands for the type, which may be incomplete.
template <class T> [[gnu::visibility("default")]] inline char type_key = 0;

template <class List, class T> bool contains(const List &list, const T &wanted) {
    for (const auto &next : list)
        if (next == wanted)
            return true;
    return false;
}

} // namespace sycl::detail

#endif
