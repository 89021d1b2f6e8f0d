// A parallel algorithm runs on the device if that reaches its code and its data, and else on the
// host. Either way it gives the right answer, and the log says where it ran.
#include "check.h"

#include <algorithm>
#include <execution>
#include <numeric>
#include <vector>

namespace {

using std::execution::par;

enum { COUNT = 300 };
int global = 3;

struct holder {
    const int *pointer;
};

bool all_are(const std::vector<int> &values, int expected) {
    return std::count(values.begin(), values.end(), expected) == COUNT;
}

void add_nested(std::vector<int> &values, const holder *outer) {
    std::for_each(par, values.begin(), values.end(), [outer](int &x) { x += *outer->pointer; });
}

void use_heap(std::vector<int> &values) {
    int *grown = static_cast<int *>(calloc(1, sizeof(int)));
    *grown = 3;
    void *moved = realloc(grown, 1 << 16);
    CHECK(moved != nullptr);
    grown = static_cast<int *>(moved);
    holder *outer = new holder{grown};
    add_nested(values, outer);
    CHECK(std::reduce(par, values.begin(), values.end()) == 3 * COUNT);
    delete outer;
    free(grown);
}

void use_stack(std::vector<int> &values) {
    int local = 3;
    holder outer = {&local};
    add_nested(values, &outer);
}

void use_nested_global(std::vector<int> &values) {
    std::vector<holder> outer = {{&global}};
    add_nested(values, outer.data());
}

void use_varying_pointers(std::vector<int> &values) {
    std::vector<holder> holders(COUNT, {&global});
    std::transform(par, holders.begin(), holders.end(), values.begin(),
                   [](holder h) { return *h.pointer; });
}

void use_global(std::vector<int> &values) {
    std::generate(par, values.begin(), values.end(), [] { return global; });
}

void use_host_function(std::vector<int> &values) {
    std::generate(par, values.begin(), values.end(), [] { return getpid() ? 3 : 0; });
}

void use_constant_address(std::vector<int> &values) {
    static const int three = 3;
    std::vector<const int *> places(COUNT);
    std::generate(par, places.begin(), places.end(), [] { return &three; });
    CHECK(places.back() == &three);
    values.assign(COUNT, *places[0]);
}

const struct {
    const char *name;
    void (*run)(std::vector<int> &values);
    const char *reason; // or NULL if it runs on the device
    bool is_about_memory;
} cases[] = {
    {"heap", use_heap, nullptr, false},
    {"stack", use_stack, "it uses the stack", true},
    {"nested", use_nested_global, "it uses the stack, a global", true},
    {"varying", use_varying_pointers, "pointers that differ", true},
    {"global", use_global, "::global', which belongs to the host", false},
    {"function", use_host_function, "calls 'getpid', which has no device code", false},
    {"constant", use_constant_address, "the address of a constant", false},
};

} // namespace

int main(int argc, char **argv) {
    for (const auto &known : cases) {
        if (has_role(argc, argv, known.name)) {
            std::vector<int> values(COUNT);
            known.run(values);
            return all_are(values, 3) ? 0 : 1;
        }
    }
    ferry_queue *queue = open_queue();
    bool reaches_all = has_feature(queue, FERRY_FEATURE_HOST_MEMORY) && !runs_on(queue, "check");
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    // A sanitizer's allocator takes the place of the shared heap.
    if (!reaches_all)
        _exit(SKIPPED);
#endif
    const char *const settings[] = {"FERRY_LOG=1", nullptr};
    for (const auto &known : cases) {
        bool is_on_host = known.reason && !(known.is_about_memory && reaches_all);
        const char *log = expect_child(known.name, settings, 0,
                                       is_on_host ? known.reason : "launch kernel 'for_each'");
        CHECK(is_on_host == (strstr(log, "runs on the host") != nullptr));
    }
    CHECK_OK(ferry_queue_close(queue));
}
