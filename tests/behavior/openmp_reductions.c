// Reductions and atomics, also from several host threads at once.
#include "check.h"

#include <omp.h>

typedef struct extreme {
    double value;
    int index;
    char tag;
} extreme;

#pragma omp declare reduction(lowest:extreme : omp_out =                           \
                                  omp_in.value < omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {1e300, -1, 0})

static void check_operators(int n, int teams, int threads) {
    long sum = 5;
    double product = 3;
    float high = -1;
    short low = 1000;
    unsigned char bits = 0;
    int all = 1, parity = 0, counts[3] = {0, 0, 100};
    extreme best = {1e9, -1, 0};
    // Asking for the thread's number makes the CPU run real threads too.
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)          \
    reduction(+ : sum, counts) reduction(* : product) reduction(max : high) reduction(min : low) \
    reduction(| : bits) reduction(&& : all) reduction(^ : parity) reduction(lowest : best)
    for (int i = 0; i < n; i++) {
        sum += i;
        counts[i % 3]++;
        product *= i < 10 ? 2 : 1;
        high = (float)i > high ? (float)i : high;
        low = (short)(i % 500 + 7 < low ? i % 500 + 7 : low);
        bits |= (unsigned char)(1 << i % 5);
        all = all && omp_get_thread_num() < threads;
        parity ^= i;
        double distance = abs(i - n / 2);
        if (distance < best.value)
            best = (extreme){distance, i, 'x'};
    }
    int expected_parity = 0;
    for (int i = 0; i < n; i++)
        expected_parity ^= i;
    CHECK(sum == 5 + (long)n * (n - 1) / 2 && product == 3072 && high == (float)(n - 1) &&
          low == 7);
    CHECK(bits == 31 && all && parity == expected_parity && best.index == n / 2 && best.tag == 'x');
    CHECK(counts[0] == (n + 2) / 3 && counts[2] == 100 + n / 3);
}

static void check_forms(int n) {
    double a = 1, b = 2, c = 3, d = 4;
#pragma omp target teams distribute reduction(+ : a)
    for (int i = 0; i < n; i++)
        a += 2;
#pragma omp target parallel for reduction(+ : b)
    for (int i = 0; i < n; i++)
        b += 2;
#pragma omp target teams reduction(+ : c)
#pragma omp distribute parallel for simd reduction(+ : c)
    for (int i = 0; i < n; i++)
        c += 2;
#pragma omp target teams loop reduction(+ : d)
    for (int i = 0; i < n; i++)
        d += 2;
    CHECK(a == 1 + 2.0 * n && b == a + 1 && c == a + 2 && d == a + 3);
}

static void check_atomics(void) {
    enum { N = 20000 };
    static int owners[N];
    int ticket = 0, highest = 0, bins[4] = {0};
    double real = 0;
    float halves = 0;
    unsigned char small = 0;
    long product = 1;
#pragma omp target teams distribute parallel for map(ticket, highest, real, halves, small, product)
    for (int i = 0; i < N; i++) {
        int mine;
#pragma omp atomic capture
        mine = ticket++;
#pragma omp atomic write
        owners[mine] = i + 1;
#pragma omp atomic
        bins[i % 4] += 1;
#pragma omp atomic seq_cst
        real -= 1;
#pragma omp atomic
        halves += 0.5F;
#pragma omp atomic
        small += 1;
#pragma omp atomic compare
        highest = highest < i ? i : highest;
        if (i % 1000 == 0) {
#pragma omp atomic
            product *= 2;
        }
    }
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += owners[i];
    CHECK(sum == (long)N * (N + 1) / 2 && ticket == N && bins[3] == N / 4 && highest == N - 1);
    CHECK(real == -N && halves == N / 2.0F && small == N % 256 && product == 1 << 20);
}

// The threads share one input, which comes and goes as their mappings overlap in time.
static void check_host_threads(void) {
    enum { N = 50000, THREADS = 6 };
    static int input[N];
    for (int i = 0; i < N; i++)
        input[i] = i % 10;
    int threads = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : threads)
    {
        threads++;
        int factor = omp_get_thread_num() + 1;
        for (int round = 0; round < 100; round++) {
            long sum = round;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : input)
            for (int i = 0; i < N; i++)
                sum += (long)factor * input[i];
            CHECK(sum == round + factor * 45L * N / 10);
        }
    }
    CHECK(threads == THREADS);
}

int main(void) {
    check_operators(10, 1, 1);
    check_operators(1000, 3, 37);
    check_operators(100000, 700, 64);
    check_operators(5000, 40, 1024);
    check_forms(0);
    check_forms(3);
    check_forms(100001);
    check_atomics();
    check_host_threads();
}
