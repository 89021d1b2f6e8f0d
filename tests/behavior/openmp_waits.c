// Threads that wait for each other: at locks, in order, and at barriers of regions that have fewer
// threads than their team.
#include "check.h"

#include <complex.h>
#include <omp.h>

enum { TEAMS = 3, THREADS = 40, ROUNDS = 3, STEPS = 100 };

static void add_thousand(int *to) {
#pragma omp critical
    *to += 1000;
}

static void check_critical(void) {
    int plain = 0, named = 0, nested = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(plain, named, nested)
    {
        add_thousand(&plain);
#pragma omp parallel
        for (int round = 0; round < ROUNDS + omp_get_thread_num() % 2; round++) {
#pragma omp critical
            plain++;
#pragma omp critical(outer) hint(omp_sync_hint_contended)
            {
                named++;
#pragma omp critical(inner)
                nested += 2;
            }
        }
    }
    int total = TEAMS * (THREADS * ROUNDS + THREADS / 2);
    CHECK(plain == total + 1000 * TEAMS && named == total && nested == 2 * total);

    int largest = -1, place = -1;
#pragma omp target teams distribute parallel for map(largest, place)
    for (int i = 0; i < 700; i++) {
#pragma omp critical
        if (i * 37 % 701 > largest) {
            largest = i * 37 % 701;
            place = i;
        }
    }
    CHECK(largest == 700 && place * 37 % 701 == 700);
}

// The last thread holds the lock across a barrier, while the others have begun to wait for it.
static void check_locks(void) {
    int sums[TEAMS] = {0}, wrong = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) reduction(+ : wrong)
    {
        omp_lock_t lock;
        omp_nest_lock_t nest;
        int team = omp_get_team_num(), depth = 0;
        omp_init_lock(&lock);
        omp_init_nest_lock(&nest);
#pragma omp parallel reduction(+ : wrong)
        {
            bool is_last = omp_get_thread_num() == THREADS - 1;
            if (is_last)
                omp_set_lock(&lock);
#pragma omp barrier
            wrong += omp_test_lock(&lock);
#pragma omp barrier
            if (!is_last)
                omp_set_lock(&lock);
            wrong += is_last != (sums[team]++ == 0);
            omp_unset_lock(&lock);

            omp_set_nest_lock(&nest);
            wrong += depth++ != 0 || omp_test_nest_lock(&nest) != 2;
            omp_unset_nest_lock(&nest);
            wrong += --depth != 0;
            omp_unset_nest_lock(&nest);
        }
        omp_destroy_lock(&lock);
        omp_destroy_nest_lock(&nest);
    }
    CHECK(wrong == 0 && sums[0] == THREADS && sums[TEAMS - 1] == THREADS);
}

static void check_ordered(void) {
    int trail[3 * STEPS], length = 0, owners[STEPS];
#pragma omp target parallel num_threads(THREADS) map(length)
    {
#pragma omp for ordered schedule(static) nowait
        for (int i = 0; i < STEPS; i++) {
            owners[i] = omp_get_thread_num();
#pragma omp ordered
            trail[length++] = i;
        }
#pragma omp barrier
#pragma omp for ordered schedule(dynamic, 3)
        for (long i = STEPS; i < 3L * STEPS; i++) {
            if (i % 2 == 0) {
#pragma omp ordered
                trail[length++] = STEPS + (int)(i - STEPS) / 2;
            }
        }
    }
    CHECK(length == 2 * STEPS && owners[STEPS - 1] == THREADS - 1);
    for (int i = 1; i < length; i++)
        CHECK(trail[i] == i && (i >= STEPS || owners[i] >= owners[i - 1]));

    int sums[STEPS] = {1};
#pragma omp target parallel for ordered(1) num_threads(THREADS)
    for (int i = 1; i < STEPS; i++) {
#pragma omp ordered depend(sink : i - 1)
        sums[i] = sums[i - 1] + i;
#pragma omp ordered depend(source)
    }
    CHECK(sums[STEPS - 1] == 1 + STEPS * (STEPS - 1) / 2);
}

static void check_partial_regions(int wanted) {
    long sums[TEAMS] = {0};
    int wrong = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) reduction(+ : wrong)
    {
        int ring[THREADS], count = 0;
        long sum = 0;
#pragma omp parallel num_threads(wanted) reduction(+ : sum, count, wrong)
        {
            int me = omp_get_thread_num(), size = omp_get_num_threads(), value = me, pair[2];
            for (int round = 0; round < ROUNDS; round++) {
                ring[me] = value;
#pragma omp barrier
                value = ring[(me + 1) % size];
#pragma omp barrier
            }
#pragma omp single copyprivate(size, pair)
            pair[0] = pair[1] = size += 100;
            wrong += value != (me + ROUNDS) % wanted || size != wanted + 100 || pair[1] != size;
            sum += value;
            count++;
        }
        omp_set_num_threads(5);
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < STEPS; i++)
            sum += 1000L * omp_get_num_threads();
        sums[omp_get_team_num()] = count == wanted ? sum : -1;
    }
    CHECK(wrong == 0);
    for (int team = 0; team < TEAMS; team++)
        CHECK(sums[team] == wanted * (wanted - 1) / 2 + 5000 * STEPS);
}

// The region counts its threads without asking for their number.
static void check_threads_are_as_asked(void) {
    int count = 0;
#pragma omp target map(count)
    {
        count = 10;
#pragma omp parallel num_threads(4)
#pragma omp atomic
        count++;
    }
    CHECK(count == 14);
}

static void check_own_polling(void) {
    int baton = 0;
#pragma omp target parallel num_threads(8) map(baton)
    {
        int mine = omp_get_num_threads() - 1 - omp_get_thread_num();
        for (int seen = -1; seen != mine;) {
#pragma omp atomic read
            seen = baton;
        }
#pragma omp atomic write
        baton = mine + 1;
    }
    CHECK(baton == 8);
}

static void go_round_until_set(int *flags, int start) {
    for (int i = start; __sync_val_compare_and_swap(&flags[i], 1, 1) != 1;)
        i = (i + 1) % TEAMS;
}

// The first team searches while it holds a lock, for a flag that only the last sets. Then a thread
// searches for a flag that another sets after it has had to wait for a lock.
static void check_searches_beside_locks(void) {
    enum { MANY_TEAMS = 200 };
    int flags[TEAMS] = {0}, count = 0;
#pragma omp target teams num_teams(MANY_TEAMS) map(flags, count)
    {
        if (omp_get_team_num() == MANY_TEAMS - 1)
            __sync_lock_test_and_set(&flags[1], 1);
#pragma omp parallel num_threads(1)
#pragma omp critical
        {
            go_round_until_set(flags, count % TEAMS);
            count++;
        }
    }
    CHECK(count == MANY_TEAMS);

    flags[1] = 0;
#pragma omp target map(flags, count)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 0)
            go_round_until_set(flags, count % TEAMS);
        else if (!omp_test_lock(&lock))
            __sync_lock_test_and_set(&flags[1], 1);
        omp_unset_lock(&lock);
    }
    CHECK(flags[1] == 1);
}

// Threads that race would otherwise be the lanes of one vector.
static void check_own_lock(void) {
    int lock = 0, count = 0, threads = 0;
#pragma omp target parallel map(lock, count, threads)
    {
        while (__sync_val_compare_and_swap(&lock, 0, 1))
            continue;
        count++;
        threads = omp_get_num_threads();
        __sync_lock_release(&lock);
    }
    CHECK(count == threads);
}

#pragma clang diagnostic ignored "-Watomic-alignment"

static void check_wide_atomics(void) {
    double complex sum = 0;
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 0; i < 300; i++)
#pragma omp atomic
        sum += __builtin_complex(1.0, (double)i);
    CHECK(creal(sum) == 300 && cimag(sum) == 150 * 299);
}

static void check_reduction_beside_lock(void) {
    int sum = 0, count = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(count)
    for (int i = 0; i < 1000; i++) {
#pragma omp critical
        count++;
        sum += i;
    }
    CHECK(count == 1000 && sum == 999 * 500);
}

int main(void) {
    check_reduction_beside_lock();
    check_critical();
    check_locks();
    check_ordered();
    for (int wanted = 1; wanted <= THREADS; wanted += 13)
        check_partial_regions(wanted);
    check_threads_are_as_asked();
    check_own_polling();
    // A GPU need not run all teams at once, and its lanes may run in step.
    if (runs_on(open_queue(), "cpu")) {
        check_searches_beside_locks();
        check_own_lock();
    }
    check_wide_atomics();
}
