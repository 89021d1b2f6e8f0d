// A command group while it is being put together: all of the handler that has no types in it.
#ifndef FERRY_SYCL_COMMAND_HPP
#define FERRY_SYCL_COMMAND_HPP

#include <sycl/event.hpp>
#include <sycl/specialization.hpp>

namespace sycl::detail {

struct queue_state final : counted {
    FERRY_APART_ queue_state(const context &given_context, const device &given_device,
                             const async_handler &handler, unsigned given_flags)
        : owner(given_context), target(owner.place_of_(given_device)), flags(given_flags),
          origin_of_events{shared(new reporter(handler ? handler : owner.identity_()->handler)),
                           target.get_backend(), (flags & FERRY_SYCL_PROFILING) != 0},
          native(checked(
              ferry_sycl_queue_open(
                  target.identity_(),
                  flags | (origin_of_events.errors->has_handler() ? FERRY_SYCL_HAS_HANDLER : 0)),
              errc::runtime)) {}
    ~queue_state() override {
        // Without a handler, a failure is left for the wait of an event or a buffer to throw.
        if (origin_of_events.errors->has_handler())
            origin_of_events.errors->keep(ferry_sycl_queue_poll(native));
        ferry_sycl_queue_close(native);
    }

    context owner;
    device target;
    unsigned flags;
    origin origin_of_events;
    ferry_sycl_queue *native;
};

// What the copies of an accessor share on the host. A local accessor has no buffer.
struct accessor_state final : counted {
    ~accessor_state() override {
        if (hold)
            ferry_sycl_end_access(hold);
        if (access.buffer)
            ferry_sycl_buffer_release(access.buffer);
    }

    FERRY_APART_ void *first_on(const ferry_device *place) const {
        return static_cast<char *>(checked(ferry_sycl_buffer_memory(access.buffer, place),
                                           errc::memory_allocation)) +
               first_byte;
    }

    ferry_sycl_access access = {};
    std::size_t first_byte = 0; // of its first element, in the buffer or among the local accessors
    property_list properties;
    bool is_placeholder = false;     // only code of earlier releases uses it
    ferry_sycl_task *hold = nullptr; // a host accessor's, which also...
    shared<counted> buffer;          // ...keeps its buffer from being written back
};

// What a task keeps until it has run on the host.
struct host_work {
    virtual ~host_work() = default;
    virtual void run() {}

    static void run_and_delete(void *context) {
        auto *work = static_cast<host_work *>(context);
        try {
            work->run();
        } catch (...) {
            work->errors->keep_current_exception();
        }
        // It may hold the last copy of a buffer, which would wait for this very task.
        ferry_sycl_call_is_done();
        delete work;
    }

    shared<reporter> errors;
};

inline constexpr std::size_t local_alignment = 16;

struct constants_state final : counted {
    constant_table table;
};

class command {
  public:
    explicit command(queue_state &given) : queue(given) {}
    command(const command &) = delete;
    command &operator=(const command &) = delete;
    ~command() {
        delete on_host;
        delete afterwards;
    }

    // While a kernel or a host task is copied into a command, each accessor in it shows itself.
    [[gnu::visibility("default")]] static inline thread_local command *capturing = nullptr;

    struct capture {
        explicit capture(command &into) {
            capturing = &into;
        }
        ~capture() {
            capturing = nullptr;
        }
    };

    void begin(ferry_sycl_action action) {
        require(!std::exchange(has_action, true), errc::invalid,
                "a command group can hold only one command");
        work.action = action;
    }

    FERRY_APART_ void add_requirement(accessor_state *wanted) {
        if (!wanted || !wanted->access.buffer || is_required(wanted))
            return;
        required_.add(shared<accessor_state>::again(wanted));
        accesses_.add(wanted->access);
    }

    // Gives an accessor's copy the address that it needs where the command runs.
    FERRY_APART_ void note_captured(accessor_state *found, void *&first) {
        has_local_accessor_ |= !found->access.buffer;
        if (const std::size_t scratch = found->access.buffer ? 0 : group_scratch_bytes())
            first = reinterpret_cast<void *>(scratch + found->first_byte);
        if (!found->access.buffer || found->hold)
            return;
        const bool is_on_host =
            work.action == FERRY_SYCL_CALL ||
            (work.action == FERRY_SYCL_INTEROP_CALL && found->access.is_for_host);
        first = found->first_on(is_on_host ? nullptr : queue.target.identity_());
        if (!is_required(found))
            unrequired_.add(shared<accessor_state>::again(found));
    }

    std::size_t add_local_memory(std::size_t count, std::size_t element_bytes,
                                 std::size_t alignment) {
        const std::size_t room = queue.target.identity_()->local_memory_bytes,
                          start = (work.shape.local_bytes + alignment - 1) / alignment * alignment;
        work.shape.local_bytes = start + (count > room ? room + 1 : count * element_bytes);
        return start;
    }

    // Scratch memory starts the local memory, where a kernel finds it without an argument. The
    // local accessors move up as the kernel is captured. It is a requirement that has no buffer.
    FERRY_LAZY_ void add_group_scratch(std::size_t size) {
        const std::size_t room = queue.target.identity_()->local_memory_bytes,
                          exact = size > room ? room + 1 : size,
                          taken = work.shape.local_bytes
                                      ? __builtin_align_up(exact, local_alignment)
                                      : exact;
        work.shape.local_bytes += taken;
        const shared scratch(new accessor_state);
        scratch->access.bytes = taken;
        required_.add(scratch);
        has_local_accessor_ |= size != 0;
    }

    constant_table &constants() {
        if (!constants_)
            constants_ = shared(new constants_state);
        return constants_->table;
    }
    bool has_constants() const {
        return static_cast<bool>(constants_);
    }

    // Whether the command has any accessor of this buffer, or one that writes.
    bool uses(const ferry_sycl_buffer *data, bool to_write) const {
        for (const ferry_sycl_access &next : accesses_)
            if (next.buffer == data && (next.writes || !to_write))
                return true;
        return false;
    }

    std::size_t requirement_count() const {
        return accesses_.size() + (after ? after->tasks.size() : 0);
    }

    // After submit().
    bool have_constants_changed() const {
        return takes_constants && constants_ &&
               // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c)
               std::memcmp(bytes, &constants_->table, sizeof(constant_table)) != 0;
    }

    watched_task submit() {
        complete();
        return send_all();
    }

    // Checks the command, and fills in the rest of `work`.
    void complete() {
        for (const shared<accessor_state> &next : unrequired_)
            require(is_required(next.get()), errc::kernel_argument,
                    "the command uses an accessor that was neither made with its handler nor given "
                    "to require()");
        require(!has_local_accessor_ || has_groups, errc::kernel_argument,
                "only kernels with work-groups can use a local accessor or other local memory");
        if (!has_local_accessor_)
            work.shape.local_bytes = 0;
        if (takes_constants && constants_)
            std::memcpy(bytes, &constants_->table, sizeof(constant_table));
        static_assert(sizeof(watched_task) ==
                      sizeof(ferry_sycl_task *)); // NOLINT(bugprone-sizeof-expression)
        work.after =
            after ? reinterpret_cast<ferry_sycl_task *const *>(after->tasks.begin()) : nullptr;
        work.after_count = after ? after->tasks.size() : 0;
        work.accesses = accesses_.begin();
        work.access_count = accesses_.size();
    }

    watched_task send_all() {
        watched_task task = send(work, on_host);
        if (afterwards) {
            ferry_sycl_task *const earlier = task.get();
            ferry_sycl_work next = {};
            next.action = FERRY_SYCL_CALL;
            next.after = &earlier;
            next.after_count = 1;
            send(next, afterwards);
        }
        return task;
    }

    queue_state &queue;
    ferry_sycl_work work = {};
    shared<wait_list> after;
    host_work *on_host = nullptr, *afterwards = nullptr;
    bool has_action = false, has_groups = false, takes_constants = false, has_scratch = false;

    alignas(16) unsigned char bytes[max_closure_bytes];

  private:
    bool is_required(const accessor_state *wanted) const {
        for (const shared<accessor_state> &next : required_)
            if (next.get() == wanted)
                return true;
        return false;
    }

    std::size_t group_scratch_bytes() const {
        std::size_t sum = 0;
        for (const shared<accessor_state> &next : required_)
            sum += next->access.buffer ? 0 : next->access.bytes;
        return sum;
    }

    FERRY_APART_ watched_task send(ferry_sycl_work &sent, host_work *&called) {
        if (called)
            called->errors = queue.origin_of_events.errors;
        sent.call = host_work::run_and_delete;
        sent.context = called;
        ferry_sycl_task *task = nullptr;
        const ferry_status status = ferry_sycl_submit(queue.native, &sent, &task);
        if (status == FERRY_ERROR_ARGUMENT && sent.action == FERRY_SYCL_LAUNCH)
            raise(errc::nd_range, ferry_last_error());
        check(status);
        called = nullptr;
        return watched_task(task);
    }

    list<shared<accessor_state>> required_, unrequired_;
    list<ferry_sycl_access> accesses_;
    shared<constants_state> constants_;
    bool has_local_accessor_ = false;
};

FERRY_ON_HOST_ inline void accessor_copied(accessor_state *state, void *&first) {
    if (state && command::capturing)
        command::capturing->note_captured(state, first);
}

} // namespace sycl::detail

#endif
