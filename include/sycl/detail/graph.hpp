// Records commands into graphs, and submits them again. An execution is a chain of ordinary
// commands, in an order that respects the graph's edges.
#ifndef FERRY_SYCL_DETAIL_GRAPH_HPP
#define FERRY_SYCL_DETAIL_GRAPH_HPP

#include <mutex>
#include <sycl/queue.hpp>

namespace sycl::detail {

// A command whose group has run once. It keeps all that a submission needs.
struct recorded_command final : counted {
    FERRY_LAZY_ explicit recorded_command(command &from)
        : origin(shared<queue_state>::again(&from.queue)),
          is_bound(from.has_scratch || from.work.action == FERRY_SYCL_NATIVE ||
                   from.work.action == FERRY_SYCL_INTEROP_CALL) {
        require(!from.after || !has_tasks(*from.after.get()), errc::invalid,
                "a graph's command cannot depend on the event of a command outside it");
        from.complete();
        work = from.work;
        bytes.assign(reinterpret_cast<const char *>(from.bytes), work.byte_count);
        for (std::size_t i = 0; i < work.access_count; i++) {
            accesses.add(work.accesses[i]);
            ferry_sycl_buffer_retain(work.accesses[i].buffer);
        }
        work.bytes = bytes.data();
        work.accesses = accesses.begin();
        on_host = std::exchange(from.on_host, nullptr);
        afterwards = std::exchange(from.afterwards, nullptr);
    }
    ~recorded_command() override {
        for (const ferry_sycl_access &next : accesses)
            ferry_sycl_buffer_release(next.buffer);
        delete on_host;
        delete afterwards;
    }

    static bool has_tasks(const wait_list &after) {
        for (const watched_task &next : after.tasks)
            if (next.get())
                return true;
        return false;
    }

    shared<queue_state> origin;
    bool is_bound; // it has its origin's scratch memory or native stream, and must run there
    ferry_sycl_work work = {};
    std::string bytes;
    list<ferry_sycl_access> accesses;
    host_work *on_host = nullptr, *afterwards = nullptr;
};

// It calls a host task, or keeps the memory of a copy until that has ended.
struct repeated_work final : host_work {
    explicit repeated_work(shared<recorded_command> given) : recorded(std::move(given)) {}
    void run() override {
        if (recorded->on_host)
            recorded->on_host->run();
    }
    shared<recorded_command> recorded;
};

// The executions of one graph do not overlap.
struct executable_graph final : counted {
    explicit executable_graph(const device &given) : target(given) {}

    FERRY_LAZY_ watched_task run(queue_state &queue, watched_task last) {
        const std::lock_guard<std::mutex> guard(mutex);
        if (latest.get()) {
            command wait(queue);
            follow(wait, latest);
            follow(wait, last);
            last = wait.submit();
        }
        const queue_state *before = &queue;
        for (const shared<recorded_command> &next : commands) {
            queue_state &place = next->is_bound ? *next->origin.get() : queue;
            // A task that nothing holds needs no event of the driver's.
            if (&place == before && place.flags & FERRY_SYCL_IN_ORDER)
                last = watched_task();
            last = repeat(next, place, last);
            before = &place;
        }
        command end(queue);
        follow(end, last);
        return latest = before == &queue ? last : end.submit();
    }

    static void follow(command &later, const watched_task &earlier) {
        later.after = later.after ? later.after : shared(new wait_list);
        later.after->tasks.add(earlier);
    }

    FERRY_LAZY_ static watched_task repeat(const shared<recorded_command> &recorded,
                                           queue_state &queue, const watched_task &after) {
        command again(queue);
        again.work = recorded->work;
        ferry_sycl_task *const earlier = after.get();
        again.work.after = &earlier;
        again.work.after_count = 1;
        again.on_host = recorded->on_host ? new repeated_work(recorded) : nullptr;
        again.afterwards = recorded->afterwards ? new repeated_work(recorded) : nullptr;
        return again.send_all();
    }

    device target;
    list<shared<recorded_command>> commands;
    std::mutex mutex;
    watched_task latest;
};

// A command group that executes a graph has no action of its own, and this as its work on the host.
struct graph_call final : host_work {
    explicit graph_call(shared<executable_graph> given) : graph(std::move(given)) {}

    static executable_graph *in(const ferry_sycl_work &work, host_work *on_host) {
        return work.action == FERRY_SYCL_NOTHING && on_host
                   ? static_cast<graph_call *>(on_host)->graph.get()
                   : nullptr;
    }

    shared<executable_graph> graph;
};

// It is a template only so that a program without graphs spends no time on it.
template <class Index = std::size_t> class modifiable_graph final : public counted {
  public:
    struct vertex {
        shared<recorded_command> recorded;
        std::vector<Index> after;
        std::vector<Index> implied; // the order of recording, and of the users of buffers
    };

    // One mutex serves all graphs. No command is submitted or destroyed under it.
    [[gnu::visibility("default")]] static inline std::mutex mutex;
    using guard = std::lock_guard<std::mutex>;

    modifiable_graph(const context &owner, const device &target) : own(owner, target) {
        const guard held(mutex);
        recordings = recordings ? recordings : new std::vector<recording>;
        __atomic_store_n(&submission::graph_hook, &finish, __ATOMIC_RELAXED);
    }
    ~modifiable_graph() override {
        end_recording(nullptr);
    }

    Index add(const shared<recorded_command> &recorded, std::vector<Index> after, bool is_next) {
        const Index added = vertices.size();
        vertices.push_back({recorded, std::move(after), {}});
        const auto follow = [&](Index &latest) {
            if (const Index earlier = std::exchange(latest, added); earlier != none)
                vertices.back().implied.push_back(earlier);
        };
        if (is_next)
            follow(latest_recorded_);
        if (recorded->accesses.size())
            follow(latest_with_buffers_);
        return added;
    }

    // Returns all vertices, each after its predecessors, or fewer if there is a cycle.
    std::vector<Index> sorted() const {
        std::vector<std::vector<Index>> successors(vertices.size());
        std::vector<Index> blockers(vertices.size()), order;
        for (Index later = 0; later < vertices.size(); later++) {
            for (const auto *edges : {&vertices[later].after, &vertices[later].implied})
                for (const Index earlier : *edges)
                    successors[earlier].push_back(later);
            blockers[later] = vertices[later].after.size() + vertices[later].implied.size();
            if (!blockers[later])
                order.push_back(later);
        }
        for (Index i = 0; i < order.size(); i++)
            for (const Index later : successors[order[i]])
                if (--blockers[later] == 0)
                    order.push_back(later);
        return order;
    }

    // The caller of these two holds the mutex.
    void begin_recording(queue_state &queue) {
        require(queue.target == own.get_device(), errc::invalid,
                "the queue is of another device than the graph");
        require(!recorder_of(queue), errc::invalid, "the queue is already recording");
        recordings->push_back({shared<queue_state>::again(&queue), this});
    }
    static modifiable_graph *recorder_of(const queue_state &queue) {
        for (const recording &next : *recordings)
            if (next.queue.get() == &queue)
                return next.graph;
        return nullptr;
    }

    // Null stands for all of this graph's queues.
    void end_recording(const queue_state *only) noexcept {
        while (take_queue(only))
            ;
    }

    queue own; // on which the command groups of add() run
    std::vector<vertex> vertices;
    bool checks_cycles = true, has_backward_edge = false;

  private:
    struct recording {
        shared<queue_state> queue;
        modifiable_graph *graph;
    };

    // It is never destroyed, since a graph may be static.
    [[gnu::visibility("default")]] static inline std::vector<recording> *recordings = nullptr;

    shared<queue_state> take_queue(const queue_state *only) noexcept {
        const guard held(mutex);
        for (recording &next : *recordings) {
            if (next.graph != this || (only && next.queue.get() != only))
                continue;
            shared<queue_state> taken = next.queue;
            next = recordings->back();
            recordings->pop_back();
            return taken;
        }
        return {};
    }

    // A recorded command's event has no task, and the origin of its graph's own queue.
    const origin &mark() const {
        return own.identity_()->origin_of_events;
    }
    static modifiable_graph *marked_by(const origin &found) {
        for (const recording &next : *recordings)
            if (next.graph->mark().errors.get() == found.errors.get())
                return next.graph;
        raise(errc::invalid, "the command depends on one that a graph has finished recording");
    }

    // A queue starts to record when one of its commands depends on a recorded one.
    static modifiable_graph *find_recorder(const command &next) {
        const guard held(mutex);
        for (std::size_t i = 0; next.after && i < next.after->tasks.size(); i++) {
            if (next.after->tasks.begin()[i].get())
                continue;
            modifiable_graph *graph = marked_by(next.after->origins.begin()[i]);
            if (recorder_of(next.queue) != graph)
                graph->begin_recording(next.queue);
        }
        return recorder_of(next.queue);
    }

    static event finish(submission &open) {
        command &next = open.group.command_;
        if (modifiable_graph *graph = find_recorder(next)) {
            const shared recorded(new recorded_command(next));
            const guard held(mutex);
            graph->add(recorded, {}, true);
            return {watched_task(), graph->mark(), {}};
        }
        const auto called =
            shared<executable_graph>::again(graph_call::in(next.work, next.on_host));
        if (!called)
            return open.finish();
        delete std::exchange(next.on_host, nullptr);
        const event start = open.finish();
        return {called->run(next.queue, start.task_),
                {start.origin_.errors, start.origin_.kind, false},
                start.after_};
    }

    static constexpr Index none = ~Index();
    Index latest_recorded_ = none, latest_with_buffers_ = none;
};

} // namespace sycl::detail

#endif
