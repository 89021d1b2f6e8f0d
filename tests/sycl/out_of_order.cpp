// An out-of-order queue gives the results of running its commands in order, whatever overlaps.
// `check` reports the dependencies that SYCL requires and a program omits.
#include "sycl_check.hpp"

#include <random>
#include <vector>

using namespace sycl;

namespace {

enum { ARRAYS = 8, LENGTH = 256, COMMANDS = 400 };

event combine(queue &q, unsigned *to, const unsigned *from, const std::vector<event> &after = {}) {
    return q.parallel_for(range<1>(LENGTH), after, [=](id<1> i) { to[i] = 3 * to[i] + from[i]; });
}

// Nothing in its arguments says which array this writes.
event combine_through(queue &q, unsigned *const *table, unsigned index, const unsigned *from,
                      const std::vector<event> &after) {
    return q.parallel_for(range<1>(LENGTH), after,
                          [=](id<1> i) { table[index][i] = 3 * table[index][i] + from[i]; });
}

// With `is_careful`, each command depends on the latest that used one of its arrays.
void run_random_commands(unsigned seed, bool is_careful) {
    queue q;
    std::mt19937 random(seed);
    unsigned **arrays = zeroed<unsigned *>(q, ARRAYS), model[ARRAYS], result[LENGTH];
    event latest[ARRAYS];
    for (unsigned i = 0; i < ARRAYS; i++) {
        arrays[i] = i % 3 ? malloc_device<unsigned>(LENGTH, q) : malloc_host<unsigned>(LENGTH, q);
        q.fill(arrays[i], model[i] = i + 1, LENGTH).wait();
    }
    for (int i = 0; i < COMMANDS; i++) {
        const unsigned to = random() % ARRAYS, from = (to + 1 + random() % (ARRAYS - 1)) % ARRAYS,
                       kind = random() % 40;
        const std::vector<event> after{latest[to], latest[from]};
        const event done = kind < 1    ? combine_through(q, arrays, to, arrays[from], after)
                           : kind < 2  ? q.fill(arrays[to], model[from], LENGTH, after)
                           : kind < 10 ? q.copy(arrays[from], arrays[to], LENGTH, after)
                                       : combine(q, arrays[to], arrays[from], after);
        model[to] = model[from] + (kind < 1 || kind >= 10 ? 3 * model[to] : 0);
        if (is_careful)
            latest[to] = latest[from] = done;
        if (random() % 100 == 0)
            q.wait();
    }
    q.wait();
    for (unsigned i = 0; i < ARRAYS; i++) {
        q.copy(arrays[i], result, LENGTH).wait();
        CHECK(result[0] == model[i] && result[LENGTH - 1] == model[i]);
    }
}

// The third command follows only the second.
void omit_dependency() {
    queue q;
    unsigned *a = zeroed<unsigned>(q, LENGTH), *b = zeroed<unsigned>(q, LENGTH),
             *c = zeroed<unsigned>(q, LENGTH);
    combine(q, a, c);
    const event second = combine(q, b, c);
    combine(q, b, a, {second});
    q.wait();
}

} // namespace

int main(int argc, char **argv) try {
    if (has_role(argc, argv, "race"))
        omit_dependency();
    for (unsigned seed = 1; has_role(argc, argv, "careless") && seed <= 3; seed++)
        run_random_commands(seed, false);
    if (argc > 1)
        return 0;
    run_random_commands(1, true);
    // On `check`, this also shows that the lanes wait for each other wherever they must.
    expect_child("careless", SETTINGS("FERRY_OVERLAP=eager"), 0, "");
    const backend used = device().get_backend();
    if (used == backend::ext_ferry_check)
        expect_child("race", nullptr, 1, "1 queue-race");
    else
        expect_child("careless", nullptr, 0, "");
    if (used == backend::ext_ferry_check || used == backend::ext_oneapi_cuda)
        expect_child("careless", SETTINGS("FERRY_OVERLAP=eager", "FERRY_LOG=1"), 0, "on lane 3");
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
