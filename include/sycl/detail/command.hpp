// A command group while it is being put together: all of the handler that has no types in it.
#ifndef FERRY_SYCL_COMMAND_HPP
#define FERRY_SYCL_COMMAND_HPP

#include <sycl/event.hpp>
#include <sycl/specialization.hpp>

namespace sycl::detail {

struct queue_state final : counted {
    queue_state(const context &given_context, const device &given_device,
                const async_handler &handler, unsigned given_flags)
        : owner(given_context), target(given_device), flags(given_flags),
          origin_of_events{shared(new reporter(handler ? handler : owner.identity_()->handler)),
                           target.get_backend(), (flags & FERRY_SYCL_PROFILING) != 0},
          native(checked(ferry_sycl_queue_open(target.identity_(), flags), errc::runtime)) {}
    ~queue_state() override {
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

    void *first_on(const ferry_device *place) const {
        return static_cast<char *>(checked(ferry_sycl_buffer_memory(access.buffer, place),
                                           errc::memory_allocation)) +
               first_byte;
    }

    ferry_sycl_access access = {};
    std::size_t first_byte = 0; // of its first element, in the buffer
    property_list properties;
    bool is_placeholder = false;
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
        delete work;
    }

    shared<reporter> errors;
};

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
    static inline thread_local command *capturing = nullptr;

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

    void add_requirement(accessor_state *wanted) {
        if (!wanted || !wanted->access.buffer || is_required(wanted))
            return;
        required_.add(shared<accessor_state>::again(wanted));
        accesses_.add(wanted->access);
    }

    // Gives an accessor's copy the address that it needs where the command runs.
    void note_captured(accessor_state *found, void *&first) {
        has_local_accessor_ |= !found->access.buffer;
        if (!found->access.buffer || found->hold)
            return;
        first =
            found->first_on(work.action == FERRY_SYCL_CALL ? nullptr : queue.target.identity_());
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

    constant_table &constants() {
        if (!constants_)
            constants_ = shared(new constants_state);
        return constants_->table;
    }
    bool has_constants() const {
        return static_cast<bool>(constants_);
    }

    watched_task submit() {
        for (const shared<accessor_state> &next : unrequired_)
            require(is_required(next.get()), errc::kernel_argument,
                    "the command uses an accessor that was neither made with its handler nor given "
                    "to require()");
        require(!has_local_accessor_ || has_groups, errc::kernel_argument,
                "only kernels with work-groups can use a local accessor");
        if (work.action == FERRY_SYCL_LAUNCH)
            prepare_launch();
        static_assert(sizeof(watched_task) ==
                      sizeof(ferry_sycl_task *)); // NOLINT(bugprone-sizeof-expression)
        work.after =
            after ? reinterpret_cast<ferry_sycl_task *const *>(after->tasks.begin()) : nullptr;
        work.after_count = after ? after->tasks.size() : 0;
        work.accesses = accesses_.begin();
        work.access_count = accesses_.size();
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
    bool has_action = false, has_groups = false, takes_constants = false;
    bool picks_groups = false; // whatever the kernel's attribute says
    alignas(16) unsigned char bytes[max_closure_bytes];

  private:
    bool is_required(const accessor_state *wanted) const {
        for (const shared<accessor_state> &next : required_)
            if (next.get() == wanted)
                return true;
        return false;
    }

    watched_task send(ferry_sycl_work &sent, host_work *&called) {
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

    void prepare_launch();

    list<shared<accessor_state>> required_, unrequired_;
    list<ferry_sycl_access> accesses_;
    shared<constants_state> constants_;
    bool has_local_accessor_ = false;
};

// Returns NULL, or why the kernel's attributes rule the device out.
inline const char *find_misfit(const ferry_sycl_kernel &kernel, const ferry_device *facts) {
    if (kernel.aspects && kernel.aspects & ~aspects_of(facts))
        return "an aspect";
    if (kernel.lanes && !has_lanes(facts, kernel.lanes))
        return "a sub-group size";
    std::uint64_t items = 1;
    for (std::uint64_t d = 0; d < kernel.dimensions; d++)
        items *=
            kernel.group[d] > facts->max_group_size ? facts->max_group_size + 1 : kernel.group[d];
    const bool is_deep = kernel.dimensions == 3 && kernel.group[0] > ferry_sycl_group_depth(facts);
    return items > facts->max_group_size || is_deep ? "a work-group size" : nullptr;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void
refuse_kernel(errc code, const ferry_sycl_kernel &kernel, const char *problem, const char *detail,
              const device &target) {
    char text[512];
    std::snprintf(text, sizeof text, "kernel '%s' %s%s, on %s", kernel.name, problem, detail,
                  target.identity_()->id);
    raise(code, text);
}

inline void command::prepare_launch() {
    const ferry_sycl_kernel &kernel = *work.kernel;
    ferry_shape &shape = work.shape;
    if (const char *misfit = find_misfit(kernel, queue.target.identity_()))
        refuse_kernel(errc::kernel_not_supported, kernel,
                      "requires what the device lacks: ", misfit, queue.target);
    if (!has_local_accessor_)
        shape.local_bytes = 0;
    if (shape.local_bytes > queue.target.identity_()->local_memory_bytes)
        refuse_kernel(errc::memory_allocation, kernel,
                      "asks for more local memory than a group has", "", queue.target);
    const bool is_empty = !shape.size[0] || !shape.size[1] || !shape.size[2];
    for (std::uint64_t d = 0; d < 3 && !picks_groups && !is_empty; d++) {
        const std::uint64_t required =
            d < kernel.dimensions ? kernel.group[kernel.dimensions - 1 - d] : 1;
        if (kernel.dimensions && !has_groups)
            shape.group[d] = required;
        if (has_groups && (!shape.group[d] || shape.size[d] % shape.group[d]))
            refuse_kernel(errc::nd_range, kernel,
                          "has a work-group size that does not divide its range", "", queue.target);
        if (kernel.dimensions && shape.group[d] != required)
            refuse_kernel(errc::nd_range, kernel,
                          "has another work-group size than its attribute requires", "",
                          queue.target);
    }
    if (takes_constants && constants_)
        std::memcpy(bytes, &constants_->table, sizeof(constant_table));
}

FERRY_ON_HOST_ inline void accessor_copied(accessor_state *state, void *&first) {
    if (state && command::capturing)
        command::capturing->note_captured(state, first);
}

} // namespace sycl::detail

#endif
