// Events: the state of one command.
#ifndef FERRY_SYCL_EVENT_HPP
#define FERRY_SYCL_EVENT_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/info.hpp>

namespace sycl {

namespace info {
enum class event_command_status { submitted, running, complete };

namespace event {
FERRY_INFO_(command_execution_status, event_command_status,
            asked.native_() ? static_cast<return_type>(ferry_sycl_task_progress(asked.native_()))
                            : return_type::complete)
} // namespace event

namespace event_profiling {
FERRY_INFO_(command_submit, std::uint64_t, asked.time_(0))
FERRY_INFO_(command_start, std::uint64_t, asked.time_(1))
FERRY_INFO_(command_end, std::uint64_t, asked.time_(2))
} // namespace event_profiling
} // namespace info

namespace detail {

template <class Index> class modifiable_graph;

// What events need to know of their queue, even after it is gone.
struct origin {
    shared<reporter> errors;
    backend kind;
    bool is_profiling;
};

// An array that grows. Its elements may be moved as bytes, and it compiles faster than a vector.
template <class T> class list {
  public:
    list() = default;
    list(const list &) = delete;
    list &operator=(const list &) = delete;
    ~list() {
        for (T &item : *this)
            item.~T();
        ::operator delete(items_);
    }

    void add(const T &item) {
        if (count_ == capacity_)
            grow();
        new (items_ + count_) T(item);
        count_++;
    }

    T *begin() const noexcept {
        return items_;
    }
    T *end() const noexcept {
        return items_ + count_;
    }
    std::size_t size() const noexcept {
        return count_;
    }

  private:
    FERRY_APART_ void grow() {
        void *larger =
            ::operator new((2 * count_ + 4) * sizeof(T)); // NOLINT(bugprone-sizeof-expression)
        if (count_)
            std::memcpy(larger, static_cast<const void *>(items_),
                        count_ * sizeof(T)); // NOLINT(bugprone-sizeof-expression)
        ::operator delete(std::exchange(items_, static_cast<T *>(larger)));
        capacity_ = 2 * count_ + 4;
    }

    T *items_ = nullptr;
    std::size_t count_ = 0, capacity_ = 0;
};

// A program's hold on a task.
class watched_task {
  public:
    explicit watched_task(ferry_sycl_task *submitted = nullptr) noexcept : task_(submitted) {}
    watched_task(const watched_task &other) noexcept : task_(other.task_) {
        if (task_)
            ferry_sycl_task_retain(task_);
    }
    watched_task(watched_task &&other) noexcept : task_(std::exchange(other.task_, nullptr)) {}
    ~watched_task() {
        if (task_)
            ferry_sycl_task_release(task_);
    }
    watched_task &operator=(watched_task other) noexcept {
        std::swap(task_, other.task_);
        return *this;
    }

    ferry_sycl_task *get() const noexcept {
        return task_;
    }

  private:
    ferry_sycl_task *task_;
};

// Those that a command was told to follow. They lack lists of their own, or a chain would never
// end.
struct wait_list final : counted {
    list<watched_task> tasks;
    list<origin> origins;
};

} // namespace detail

class event : public detail::by_reference<event> {
  public:
    event() : serial_(__atomic_add_fetch(&count_, 2, __ATOMIC_RELAXED)) {}
    event(const event &) = default;
    event(event &&) = default;
    event &operator=(const event &) = default;
    event &operator=(event &&) = default;
    FERRY_APART_ ~event() = default;

    // NOLINTNEXTLINE(bugprone-exception-escape): SYCL says noexcept
    backend get_backend() const noexcept {
        return task_.get() ? origin_.kind : platform().get_backend();
    }

    FERRY_LAZY_ std::vector<event> get_wait_list() const {
        std::vector<event> events;
        for (std::size_t i = 0; after_ && i < after_->tasks.size(); i++)
            events.push_back({after_->tasks.begin()[i], after_->origins.begin()[i], {}});
        return events;
    }

    void wait() const {
        detail::require(!is_recorded_(), errc::invalid,
                        "the event's command was recorded into a graph, and not submitted");
        if (task_.get())
            origin_.errors->take(ferry_sycl_task_wait(task_.get()));
    }

    void wait_and_throw() const {
        wait();
        report();
    }

    FERRY_LAZY_ static void wait(const std::vector<event> &events) {
        for (const event &next : events)
            next.wait();
    }

    FERRY_LAZY_ static void wait_and_throw(const std::vector<event> &events) {
        wait(events);
        for (const event &next : events)
            next.report();
    }

    template <class Info> typename Info::return_type get_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_backend_info() const {
        return Info::of(*this);
    }
    template <class Info> typename Info::return_type get_profiling_info() const {
        return Info::of(*this);
    }

    const void *identity_() const noexcept {
        return task_.get() ? task_.get() : reinterpret_cast<const void *>(serial_);
    }
    ferry_sycl_task *native_() const noexcept {
        return task_.get();
    }

    bool is_recorded_() const noexcept {
        return !task_.get() && origin_.errors;
    }

    std::uint64_t time_(int moment) const {
        detail::require(origin_.is_profiling, errc::invalid,
                        "the event's queue lacks the property enable_profiling");
        std::uint64_t time = 0;
        detail::check(ferry_sycl_task_time(task_.get(), moment, &time));
        return time;
    }

  private:
    friend class handler;
    friend class queue;
    template <class> friend class detail::modifiable_graph;
    event(detail::watched_task task, detail::origin origin,
          detail::shared<detail::wait_list> after) noexcept
        : task_(std::move(task)), origin_(std::move(origin)), after_(std::move(after)) {}

    void report() const {
        if (after_)
            for (const detail::origin &earlier : after_->origins)
                earlier.errors->report();
        if (origin_.errors)
            origin_.errors->report();
    }

    detail::watched_task task_;
    detail::origin origin_ = {};
    detail::shared<detail::wait_list> after_;

    // Events without a task differ too. No task has an odd address.
    static inline std::uintptr_t count_ = 1;
    std::uintptr_t serial_ = 0;
};

} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::hash_identity {};

#include <sycl/detail/restore_macros.h>

#endif
