// Command graphs, which are built node by node or recorded from queues.
#include "sycl_check.hpp"

#include <sycl/buffer.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/reduction.hpp>

using namespace sycl;
using namespace sycl::ext::oneapi::experimental;
namespace option = sycl::ext::oneapi::experimental::property;

namespace {

// The command appends a digit to a number.
auto append(long *number, int digit) {
    return [=](handler &h) { h.single_task([=] { *number = *number * 10 + digit; }); };
}

void test_edges(queue &q, long *number) {
    command_graph graph(q);
    const node third = graph.add(append(number, 3)), first = graph.add(append(number, 1));
    const node empty = graph.add(option::node::depends_on(std::vector{first}));
    const node second =
        graph.add([=](handler &h) { h.host_task([=] { *number = *number * 10 + 2; }); },
                  option::node::depends_on(first, empty));
    graph.make_edge(second, third);
    CHECK(throws(errc::invalid, "cycle", [&] { graph.make_edge(third, first); }));
    CHECK(
        throws(errc::invalid, "another graph", [&] { command_graph(q).make_edge(first, third); }));
    graph.add(append(number, 4), option::node::depends_on_all_leaves());
    const auto inner = graph.finalize();
    CHECK(graph.get_nodes().size() == 5 && graph.get_nodes()[1] == first && *number == 0);
    q.ext_oneapi_graph(inner);
    queue(q.get_device()).ext_oneapi_graph(inner).wait();
    CHECK(*number == 12341234);

    command_graph outer(q);
    const node called = outer.add([&](handler &h) { h.ext_oneapi_graph(inner); });
    outer.add(append(number, 5), option::node::depends_on(called));
    q.ext_oneapi_graph(outer.finalize(), q.fill(number, 9L, 1)).wait();
    CHECK(*number == 912345);

    command_graph before(q), after(q);
    before.add(append(number, 6));
    after.add(append(number, 7));
    auto changing = before.finalize(option::graph::updatable());
    q.ext_oneapi_graph(changing);
    changing.update(after);
    q.ext_oneapi_graph(changing).wait();
    CHECK(*number == 91234567);
    CHECK(throws(errc::invalid, "shapes", [&] { changing.update(outer); }));
    CHECK(throws(errc::invalid, "not updatable", [&] { before.finalize().update(after); }));
}

// The second queue joins the recording by a dependency, and the graph runs on a third.
void test_recording(queue &q, long *number) {
    queue second(q.get_device()), third(q.get_device(), sycl::property::queue::in_order());
    long total = 0;
    *number = 0;
    {
        buffer sum(&total, range(1));
        command_graph graph(q.get_context(), q.get_device(),
                            {option::graph::assume_buffer_outlives_graph()});
        graph.begin_recording(q);
        const event recorded = q.submit(append(number, 1));
        CHECK(throws(errc::invalid, "recorded", [&] { recorded.wait(); }));
        CHECK(throws(errc::invalid, "outside it",
                     [&] { q.fill(number, 0L, 1, third.ext_oneapi_submit_barrier()); }));
        second.submit([&](handler &h) {
            h.depends_on(recorded);
            h.parallel_for(range(100), reduction(sum, h, plus<>()),
                           [=](id<1>, auto &part) { part += *number; });
        });
        second.submit(append(number, 2));
        graph.end_recording();
        CHECK(
            throws(errc::invalid, "finished recording", [&] { q.fill(number, 0L, 1, recorded); }));
        q.wait();
        second.wait();
        CHECK(*number == 0);
        const auto executable = graph.finalize();
        third.ext_oneapi_graph(executable);
        third.ext_oneapi_graph(executable);
        third.wait();
    }
    CHECK(*number == 1212 && total == 100 + 12100);
    second.submit(append(number, 3)).wait();
    CHECK(*number == 12123);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    queue q;
    CHECK(q.get_device().has(aspect::ext_oneapi_limited_graph));
    long *number = zeroed<long>(q);
    test_edges(q, number);
    test_recording(q, number);
    free(number, q);
}
