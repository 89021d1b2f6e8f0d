# shellcheck shell=bash
take '[&](int &value)'
program heat.cpp <<'END'
#include <algorithm>
#include <execution>
#include <vector>
int main() {
    std::vector<int> values(1000);
    int amount = 10;
#line 26
@block
    puts(values[999] == 10 ? "right" : "wrong");
}
END
slow ferry-c++ -O3 -stdpar heat.cpp -o heat
slow prints right ./heat
FERRY_DEVICE=check FERRY_LOG=1 output 'runs on the host' ./heat

fragment ferry::stable_sort queue.cpp <<'END'
#include <ferry/algorithms.hpp>
int main() {
    ferry_queue *queue = ferry_queue_open(nullptr);
    size_t count = 4, copied = 0;
    int *values = (int *)ferry_alloc_pinned(queue, 2 * count * sizeof(int)), *in = values, *out = in + count, total = 0;
    for (size_t i = 0; i < count; i++)
        values[i] = 4 - i;
    auto test = [](int value) { return value > 2; };
@block
    assert(values[0] == 1 && total == 10 && copied == 2 && out[0] == 3 && out[3] == 10);
}
END
