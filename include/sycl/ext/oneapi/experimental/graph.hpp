// sycl_ext_oneapi_graph, without updates of single nodes. So its macro is not defined, and devices
// have only the aspect ext_oneapi_limited_graph.
#ifndef FERRY_SYCL_GRAPH_HPP
#define FERRY_SYCL_GRAPH_HPP

#include <sycl/detail/hide_macros.h>

#include <algorithm>
#include <sycl/detail/graph.hpp>

namespace sycl::ext::oneapi::experimental {

enum class graph_state { modifiable, executable };
template <graph_state State = graph_state::modifiable> class command_graph;

class node : public sycl::detail::by_reference<node> {
  public:
    node() = delete;

    std::pair<const void *, std::size_t> identity_() const noexcept {
        return {graph_, index_};
    }

  private:
    template <graph_state> friend class command_graph;
    node(const void *graph, std::size_t index) : graph_(graph), index_(index) {}

    const void *graph_;
    std::size_t index_;
};

template <class T> using is_graph_ = std::is_same<T, command_graph<>>;
template <class T> using is_node_ = std::is_same<T, node>;

namespace property::graph {
struct no_cycle_check : sycl::detail::property_of<is_graph_> {};
struct assume_buffer_outlives_graph : sycl::detail::property_of<is_graph_> {};
struct updatable : sycl::detail::property_of<is_graph_> {};
} // namespace property::graph

namespace property::node {
struct depends_on_all_leaves : sycl::detail::property_of<is_node_> {};

// It takes nodes, or one vector of them.
struct depends_on : sycl::detail::property_of<is_node_> {
    template <class... Nodes,
              class = decltype(std::vector<experimental::node>{std::declval<Nodes>()...})>
    depends_on(const Nodes &...given) : nodes_{given...} {}
    std::vector<experimental::node> nodes_;
};
} // namespace property::node

template <>
class command_graph<graph_state::executable>
    : public sycl::detail::by_reference<command_graph<graph_state::executable>> {
  public:
    command_graph() = delete;

    const void *identity_() const noexcept {
        return state_.get();
    }

    // Executions that have been submitted keep their commands.
    template <graph_state Other> void update(const command_graph<Other> &source) {
        sycl::detail::require(is_updatable_, errc::invalid, "the graph is not updatable");
        const command_graph fresh = source.finalize();
        const std::lock_guard<std::mutex> held(state_->mutex);
        sycl::detail::require(fresh.state_->target == state_->target &&
                                  fresh.state_->commands.size() == state_->commands.size(),
                              errc::invalid, "the graphs differ in their devices or their shapes");
        std::swap_ranges(state_->commands.begin(), state_->commands.end(),
                         fresh.state_->commands.begin());
    }

    sycl::detail::host_work *call_on_(const device &target) const {
        sycl::detail::require(target == state_->target, errc::invalid,
                              "the queue is of another device than the graph");
        return new sycl::detail::graph_call(state_);
    }

  private:
    template <graph_state> friend class command_graph;
    explicit command_graph(const device &target)
        : state_(new sycl::detail::executable_graph(target)) {}

    sycl::detail::shared<sycl::detail::executable_graph> state_;
    bool is_updatable_ = false;
};

template <graph_state State>
class command_graph : public sycl::detail::by_reference<command_graph<State>>,
                      public sycl::detail::with_properties {
    using index = std::enable_if_t<State == graph_state::modifiable, std::size_t>;
    using state = sycl::detail::modifiable_graph<index>;
    using guard = typename state::guard;
    using recorded = sycl::detail::shared<sycl::detail::recorded_command>;

  public:
    command_graph(const context &owner, const device &target, const property_list &properties = {})
        : with_properties(properties), state_(new state(owner, target)) {
        state_->checks_cycles = !has_property<property::graph::no_cycle_check>();
    }
    explicit command_graph(const device &target, const property_list &properties = {})
        : command_graph(context::default_(target), target, properties) {}
    explicit command_graph(const queue &like, const property_list &properties = {})
        : command_graph(like.get_context(), like.get_device(), properties) {}

    node add(const property_list &properties = {}) {
        return add([](handler &) {}, properties);
    }

    template <class Function, sycl::detail::when<std::is_invocable_v<Function &, handler &>> = 0>
    node add(Function function, const property_list &properties = {}) {
        sycl::detail::submission open(*state_of(state_->own));
        function(open.group);
        const recorded added(new sycl::detail::recorded_command(open.group.command_));
        const guard held(state::mutex);
        std::vector<index> after;
        using depends_on = property::node::depends_on;
        const depends_on given = properties.has_property<depends_on>()
                                     ? properties.get_property<depends_on>()
                                     : depends_on();
        after.reserve(given.nodes_.size());
        for (const node &next : given.nodes_)
            after.push_back(index_of(next));
        if (properties.has_property<property::node::depends_on_all_leaves>())
            add_leaves(after);
        return {identity_(), state_->add(added, std::move(after), false)};
    }

    void make_edge(const node &from, const node &to) {
        const guard held(state::mutex);
        auto &edges = state_->vertices[index_of(to)].after;
        edges.push_back(index_of(from));
        state_->has_backward_edge |= from.index_ >= to.index_;
        if (state_->checks_cycles && state_->has_backward_edge &&
            state_->sorted().size() < state_->vertices.size()) {
            edges.pop_back();
            sycl::detail::raise(errc::invalid, "the edge would close a cycle");
        }
    }

    std::vector<node> get_nodes() const {
        const guard held(state::mutex);
        std::vector<node> all;
        all.reserve(state_->vertices.size());
        for (index i = 0; i < state_->vertices.size(); i++)
            all.push_back({identity_(), i});
        return all;
    }

    void begin_recording(const queue &source, const property_list & = {}) {
        const guard held(state::mutex);
        state_->begin_recording(*state_of(source));
    }
    void begin_recording(const std::vector<queue> &sources, const property_list & = {}) {
        for (const queue &next : sources)
            begin_recording(next);
    }

    void end_recording() {
        state_->end_recording(nullptr);
    }
    void end_recording(const queue &source) {
        state_->end_recording(source.identity_());
    }
    void end_recording(const std::vector<queue> &sources) {
        for (const queue &next : sources)
            end_recording(next);
    }

    command_graph<graph_state::executable> finalize(const property_list &properties = {}) const {
        command_graph<graph_state::executable> made(state_->own.get_device());
        made.is_updatable_ = properties.has_property<property::graph::updatable>();
        const guard held(state::mutex);
        const std::vector<index> order = state_->sorted();
        sycl::detail::require(order.size() == state_->vertices.size(), errc::invalid,
                              "the graph has a cycle");
        for (const index next : order)
            append(made.state_->commands, state_->vertices[next].recorded);
        return made;
    }

    const void *identity_() const noexcept {
        return state_.get();
    }

  private:
    static sycl::detail::queue_state *state_of(const queue &given) {
        return const_cast<sycl::detail::queue_state *>(given.identity_());
    }

    index index_of(const node &given) const {
        sycl::detail::require(given.graph_ == identity_() && given.index_ < state_->vertices.size(),
                              errc::invalid, "the node is of another graph");
        return given.index_;
    }

    void add_leaves(std::vector<index> &after) const {
        std::vector<bool> is_inner(state_->vertices.size());
        for (const auto &next : state_->vertices)
            for (const index earlier : next.after)
                is_inner[earlier] = true;
        for (index i = 0; i < is_inner.size(); i++)
            if (!is_inner[i])
                after.push_back(i);
    }

    // A chain needs no barriers, and a graph within a graph gives its own commands.
    static void append(sycl::detail::list<recorded> &chain, const recorded &next) {
        const ferry_sycl_action action = next->work.action;
        if (const auto *inner = sycl::detail::graph_call::in(next->work, next->on_host))
            for (const recorded &part : inner->commands)
                chain.add(part);
        else if (action != FERRY_SYCL_NOTHING && action != FERRY_SYCL_BARRIER &&
                 action != FERRY_SYCL_PARTIAL_BARRIER)
            chain.add(next);
    }

    sycl::detail::shared<state> state_;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
