// The work-items of hierarchical parallelism, and their memory.
#ifndef FERRY_SYCL_H_ITEM_HPP
#define FERRY_SYCL_H_ITEM_HPP

#include <sycl/index.hpp>

namespace sycl {
namespace detail {

template <int Dimension = 0, int D, class Function>
void for_each_id(range<D> size, const Function &function, id<D> index = {}) {
    if constexpr (Dimension == D)
        function(index);
    else
        for (; index[Dimension] < size[Dimension]; index[Dimension]++)
            for_each_id<Dimension + 1>(size, function, index);
}

} // namespace detail

#define FERRY_VIEW_(name, member)                                  \
    item<D, false> get_##name() const noexcept {                   \
        return member;                                             \
    }                                                              \
    id<D> get_##name##_id() const noexcept {                       \
        return (member).get_id();                                  \
    }                                                              \
    std::size_t get_##name##_id(int dimension) const noexcept {    \
        return (member).get_id(dimension);                         \
    }                                                              \
    range<D> get_##name##_range() const noexcept {                 \
        return (member).get_range();                               \
    }                                                              \
    std::size_t get_##name##_range(int dimension) const noexcept { \
        return (member).get_range(dimension);                      \
    }

template <int D> class h_item {
  public:
    static constexpr int dimensions = D;

    h_item() = delete;

    FERRY_VIEW_(global, global_)
    FERRY_VIEW_(local, logical_)
    FERRY_VIEW_(logical_local, logical_)
    FERRY_VIEW_(physical_local, physical_)

    friend bool operator==(const h_item &a, const h_item &b) noexcept {
        return a.global_ == b.global_ && a.logical_ == b.logical_ && a.physical_ == b.physical_;
    }
    friend bool operator!=(const h_item &a, const h_item &b) noexcept {
        return !(a == b);
    }

  private:
    friend class group<D>;
    h_item(item<D, false> global, item<D, false> logical, item<D, false> physical) noexcept
        : global_(global), logical_(logical), physical_(physical) {}

    item<D, false> global_, logical_, physical_;
};

#undef FERRY_VIEW_

// Only the launch knows the group's size, so the values are on the device's heap.
template <class T, int D = 1> class private_memory {
  public:
    private_memory(const group<D> &owner) : values_(new T[owner.get_local_linear_range()]) {}
    private_memory(const private_memory &) = delete;
    private_memory &operator=(const private_memory &) = delete;
    ~private_memory() {
        delete[] values_;
    }

    T &operator()(const h_item<D> &place) {
        return values_[place.get_physical_local().get_linear_id()];
    }

  private:
    T *values_;
};

} // namespace sycl

#endif
