// The work-group and its copies, and the loops of hierarchical parallelism.
#ifndef FERRY_SYCL_WORK_GROUP_HPP
#define FERRY_SYCL_WORK_GROUP_HPP

#include <ferry/async_calls.h>
#include <sycl/detail/h_item.hpp>
#include <sycl/detail/sub_group.hpp>
#include <sycl/detail/thin.hpp>
#include <sycl/multi_ptr.hpp>

// SYCL's last dimension is Ferry's first. Code that was migrated from CUDA and then reduced to one
// dimension may still ask for number 2, so there any number means the only one.
#define FERRY_AXIS_(dimension) static_cast<unsigned>(D == 1 ? 0 : D - 1 - (dimension))

// NOLINTBEGIN(bugprone-macro-parentheses): Result is a template
#define FERRY_ASK_ALL_(Result, question) \
    detail::reversed<Result<D>>(question(0), question(1), question(2))
// NOLINTEND(bugprone-macro-parentheses)

namespace sycl {
namespace detail {

class group_copies;

template <class Result> Result reversed(std::size_t x, std::size_t y, std::size_t z) noexcept {
    if constexpr (Result::dimensions == 1)
        return {x};
    else if constexpr (Result::dimensions == 2)
        return {y, x};
    else
        return {z, y, x};
}

inline std::size_t real_group_size() noexcept {
    return ferry_local_size(0) * ferry_local_size(1) * ferry_local_size(2);
}

inline std::size_t real_local_id() noexcept {
    return (ferry_local_id(2) * ferry_local_size(1) + ferry_local_id(1)) * ferry_local_size(0) +
           ferry_local_id(0);
}

// The real group has one dimension, and may have just one work-item.
template <int D> group<D> hierarchical_group(range<D> local_size) noexcept;

} // namespace detail

// Each work-item waits for its own shares of all copies, and then for the others.
class device_event {
  public:
    FERRY_THIN_ void wait() noexcept {
        ferry_op_copy_wait_(0);
        ferry_barrier();
    }

  private:
    friend class detail::group_copies;
    explicit device_event(int) noexcept {}
};

// What group and nd_item have in common.
class detail::group_copies {
    template <class To, class From>
    using when_same = when<std::is_same_v<To, std::remove_const_t<From>>>;

  public:
    template <class To, class From, access::decorated A, access::decorated B,
              when_same<To, From> = 0>
    FERRY_THIN_ device_event async_work_group_copy(local_ptr<To, A> to, global_ptr<From, B> from,
                                                   std::size_t count,
                                                   std::size_t stride = 1) const noexcept {
        if (stride != 1)
            return copy(to.get(), 1, from.get(), stride, count);
        ferry_op_copy_share_(to.get(), from.get(), count * sizeof(To),
                             static_cast<unsigned>(real_local_id()),
                             static_cast<unsigned>(real_group_size()));
        ferry_op_copy_commit_();
        return device_event(0);
    }

    template <class To, class From, access::decorated A, access::decorated B,
              when_same<To, From> = 0>
    FERRY_THIN_ device_event async_work_group_copy(global_ptr<To, A> to, local_ptr<From, B> from,
                                                   std::size_t count,
                                                   std::size_t stride = 1) const noexcept {
        return copy(to.get(), stride, from.get(), 1, count);
    }

    template <class... Events> FERRY_THIN_ void wait_for(Events...) const noexcept {
        device_event(0).wait();
    }

  private:
    template <class T>
    FERRY_THIN_ static device_event copy(T *to, std::size_t to_stride, const T *from,
                                         std::size_t from_stride, std::size_t count) {
        for (std::size_t i = real_local_id(); i < count; i += real_group_size())
            to[i * to_stride] = from[i * from_stride];
        return device_event(0);
    }
};

// Unlike an nd_item it holds its place, since a program may store and compare groups. What is not
// asked for is optimized away.
template <int D> class group : public detail::group_copies {
  public:
    using id_type = id<D>;
    using range_type = range<D>;
    using linear_id_type = std::size_t;
    static constexpr int dimensions = D;
    static constexpr memory_scope fence_scope = memory_scope::work_group;

    group() = delete;

    id<D> get_group_id() const noexcept {
        return id_;
    }
    std::size_t get_group_id(int dimension) const noexcept {
        return id_[dimension];
    }
    std::size_t operator[](int dimension) const noexcept {
        return id_[dimension];
    }
    std::size_t get_group_linear_id() const noexcept {
        return detail::linear(id_, count_);
    }
    range<D> get_group_range() const noexcept {
        return count_;
    }
    std::size_t get_group_range(int dimension) const noexcept {
        return count_[dimension];
    }
    std::size_t get_group_linear_range() const noexcept {
        return count_.size();
    }

    id<D> get_local_id() const noexcept {
        return FERRY_ASK_ALL_(id, ferry_local_id);
    }
    std::size_t get_local_id(int dimension) const noexcept {
        return ferry_local_id(FERRY_AXIS_(dimension));
    }
    std::size_t get_local_linear_id() const noexcept {
        return detail::real_local_id();
    }
    range<D> get_local_range() const noexcept {
        return size_;
    }
    std::size_t get_local_range(int dimension) const noexcept {
        return size_[dimension];
    }
    std::size_t get_local_linear_range() const noexcept {
        return size_.size();
    }
    range<D> get_max_local_range() const noexcept {
        return size_;
    }
    bool leader() const noexcept {
        return detail::real_local_id() == 0;
    }

    // From SYCL 1.2.1.
    id<D> get_id() const noexcept {
        return id_;
    }
    std::size_t get_id(int dimension) const noexcept {
        return id_[dimension];
    }
    std::size_t get_linear_id() const noexcept {
        return get_group_linear_id();
    }
    range<D> get_global_range() const noexcept {
        return count_ * size_;
    }
    std::size_t get_global_range(int dimension) const noexcept {
        return count_[dimension] * size_[dimension];
    }

    template <class Function> void parallel_for_work_item(const Function &function) const noexcept {
        detail::on_real_items([&](std::size_t number) {
            const auto run = [&](id<D> local) { function(make_h_item(local, size_, local)); };
            if (ferry_hierarchy_is_parallel_())
                run(detail::unflatten(number, size_));
            else
                detail::for_each_id(size_, run);
        });
    }

    template <class Function>
    void parallel_for_work_item(range<D> logical_size, const Function &function) const noexcept {
        detail::on_real_items([&](std::size_t number) {
            if (ferry_hierarchy_is_parallel_()) {
                const id<D> own = detail::unflatten(number, size_);
                detail::for_each_id(
                    logical_size,
                    [&](id<D> logical) { function(make_h_item(logical, logical_size, own)); }, own,
                    size_);
            } else {
                detail::for_each_id(logical_size, [&](id<D> logical) {
                    function(make_h_item(logical, logical_size, logical % size_));
                });
            }
        });
    }

    ferry_group members_() const noexcept {
        return ferry_work_group();
    }

    friend bool operator==(const group &a, const group &b) noexcept {
        return a.id_ == b.id_ && a.count_ == b.count_ && a.size_ == b.size_;
    }
    friend bool operator!=(const group &a, const group &b) noexcept {
        return !(a == b);
    }

  private:
    friend class nd_item<D>;
    friend group detail::hierarchical_group<D>(range<D>) noexcept;

    explicit group(range<D> size) noexcept
        : id_(FERRY_ASK_ALL_(id, ferry_group_id)), count_(FERRY_ASK_ALL_(range, ferry_group_count)),
          size_(size) {}

    h_item<D> make_h_item(id<D> logical, range<D> logical_size, id<D> physical) const noexcept {
        return {detail::make_item<D, false>(id_ * size_ + physical, count_ * size_),
                detail::make_item<D, false>(logical, logical_size),
                detail::make_item<D, false>(physical, size_)};
    }

    id<D> id_;
    range<D> count_, size_;
};

template <int D> struct is_group<group<D>> : std::true_type {};

template <int D> group<D> detail::hierarchical_group(range<D> local_size) noexcept {
    return group<D>(local_size);
}

} // namespace sycl

#endif
