// Times and checks a sort, a scan and a reduction of random numbers. Each line has the median time.
#ifndef BENCH_ALGORITHMS_H
#define BENCH_ALGORITHMS_H

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

// The argument is the count's logarithm.
inline size_t count_from(int argc, char **argv) {
    return size_t(1) << (argc > 1 ? strtoul(argv[1], nullptr, 10) : 26);
}

inline std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

template <class Prepare, class Work>
void time_calls(const char *name, const char *type, Prepare prepare, Work work) {
    std::vector<double> times(31);
    for (double &time : times) {
        prepare();
        auto start = std::chrono::steady_clock::now();
        work();
        time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                   .count();
    }
    std::sort(times.begin(), times.end());
    printf("%s %s %.1f us\n", name, type, times[times.size() / 2]);
}

// All four functions wait for their work. A sum of hashes shows that the sort has kept its keys.
template <class Number, class Copy, class Sort, class Scan, class Reduce>
bool measure(const char *type, size_t count, Number *in, Number *out, Copy copy, Sort sort,
             Scan scan, Reduce reduce) {
    std::vector<Number> input(count), result(count);
    size_t bytes = count * sizeof(Number), wrong = 0;
    for (size_t i = 0; i < count; i++)
        input[i] = Number(scramble(i + 1));
    copy(in, input.data(), bytes);
    Number total = 0, sum = 0;
    time_calls("reduce", type, [] {}, [&] { total = reduce(); });
    time_calls("scan", type, [] {}, scan);
    copy(result.data(), out, bytes);
    for (size_t i = 0; i < count; i++)
        wrong += result[i] != (sum += input[i]);
    time_calls("sort", type, [&] { copy(out, in, bytes); }, sort);
    copy(result.data(), out, bytes);
    std::uint64_t hashes = 0;
    for (size_t i = 0; i < count; i++)
        hashes += scramble(result[i]) - scramble(input[i]);
    bool is_sorted = !hashes && std::is_sorted(result.begin(), result.end());
    if (total != sum || wrong || !is_sorted)
        printf("WRONG: reduce %d, scan %zu, sort %d\n", total != sum, wrong, !is_sorted);
    return total == sum && !wrong && is_sorted;
}

#endif
