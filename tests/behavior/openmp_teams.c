// Teams with serial code around their parallel regions: it takes effect once, and threads share its
// variables. Most kernels ask for thread numbers, so that the CPU too runs them with many threads.
#include "check.h"

#include <omp.h>

enum { TEAMS = 6, THREADS = 40, ROWS = 50, COLUMNS = 130 };

#pragma omp declare target
__attribute__((noinline)) static int take_ticket(int *counter, int *copy) {
    int ticket;
#pragma omp atomic capture
    ticket = (*counter)++;
    *copy = ticket;
    return ticket;
}

// Called from serial code it has the team's threads, and inside a region only one.
static int count_threads(void) {
    int count = 0;
#pragma omp parallel
#pragma omp atomic
    count += omp_get_thread_num() < omp_get_num_threads();
    return count;
}
#pragma omp end declare target

static void check_effects_happen_once(void) {
    int counter = 0, seen[TEAMS] = {0}, steps[TEAMS] = {0}, wrong = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(counter, wrong)
    {
        int copy = -1, team = omp_get_team_num(), history[4];
        int ticket = take_ticket(&counter, &copy);
        for (int round = 0; round < 4; round++) {
            steps[team]++;
            history[(round + team) % 4] = steps[team];
#pragma omp parallel
            if (steps[team] != round + 1 || copy != ticket || count_threads() != 1 ||
                history[(round + team) % 4] != round + 1) {
#pragma omp atomic
                wrong++;
            }
        }
        seen[ticket] += count_threads() + 100 * omp_get_num_threads();
    }
    CHECK(counter == TEAMS && wrong == 0);
    for (int i = 0; i < TEAMS; i++)
        CHECK(seen[i] == THREADS + 100 && steps[i] == 4);
}

// No thread_limit: the group's size must come from num_threads.
static void check_team_arrays(void) {
    int out[TEAMS][300];
#pragma omp target teams num_teams(TEAMS) map(from : out)
    {
        int shared[300], last = -1, *alias = shared;
#pragma omp parallel num_threads(300)
        {
            int me = omp_get_thread_num();
            shared[me] = me + omp_get_team_num();
            if (me == omp_get_num_threads() - 1)
                last = me;
#pragma omp barrier
            out[omp_get_team_num()][me] = alias[299 - me];
        }
        shared[0] = last + shared[7];
#pragma omp parallel num_threads(5)
        out[omp_get_team_num()][omp_get_thread_num()] = shared[0] + omp_get_num_threads();
    }
    for (int team = 0; team < TEAMS; team++)
        for (int i = 0; i < 300; i++)
            CHECK(out[team][i] == (i < 5 ? 311 + team : 299 - i + team));
}

static void check_row_sums(void) {
    static double matrix[ROWS][COLUMNS];
    double sums[ROWS], total = 1;
    int last_row = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        matrix[i / COLUMNS][i % COLUMNS] = i;
#pragma omp target teams distribute num_teams(7) thread_limit(THREADS) reduction(+ : total) \
    lastprivate(last_row) map(last_row)
    for (int row = 0; row < ROWS; row++) {
        double sum = 0.5;
#pragma omp parallel for reduction(+ : sum)
        for (int column = 0; column < COLUMNS; column++)
            sum += omp_get_thread_num() < THREADS ? matrix[row][column] : 0;
        sums[row] = sum;
        total += sum;
        last_row = row;
    }
    for (int row = 0; row < ROWS; row++)
        CHECK(sums[row] == 0.5 + COLUMNS * (row * COLUMNS + (COLUMNS - 1) / 2.0));
    CHECK(total == 1 + 0.5 * ROWS + ROWS * COLUMNS * (ROWS * COLUMNS - 1) / 2.0);
    CHECK(last_row == ROWS - 1);
}

static void check_one_team(int threads) {
    int cells[COLUMNS], last = 0, count = 0;
#pragma omp target map(from : cells, last, count)
    {
        int offset = 3;
#pragma omp parallel for lastprivate(last)
        for (int i = 0; i < COLUMNS; i++)
            last = cells[i] = i + offset;
        offset = last;
#pragma omp parallel num_threads(threads)
        if (omp_get_thread_num() == 0)
            count = omp_get_num_threads() + offset;
    }
    CHECK(cells[5] == 8 && last == COLUMNS + 2 && count == threads + last);
}

// Too large for local memory, so each team becomes one work-item.
static void check_large_team_array(void) {
    double sums[TEAMS];
#pragma omp target teams distribute map(from : sums)
    for (int team = 0; team < TEAMS; team++) {
        double scratch[8000];
#pragma omp parallel for
        for (int i = 0; i < 8000; i++)
            scratch[i] = i * team;
        sums[team] = scratch[team] + scratch[7999];
    }
    CHECK(sums[3] == 9 + 3 * 7999);
}

static long sum_up_to(int last) {
    long sum = 0;
    int final = last;
#pragma omp parallel for reduction(+ : sum) lastprivate(final)
    for (int i = 0; i < last; i++) {
        final = i + 1;
        sum += i;
    }
    return sum + final;
}

// With so many rows, and no way for the program to tell, a GPU gives each team one sub-group.
static void check_many_rows(int rows, int limit) {
    long *sums = calloc((size_t)rows, sizeof *sums), total = 0, expected = 0;
    CHECK(sums != NULL);
    if (limit) {
#pragma omp target teams distribute num_teams(5) thread_limit(limit) map(sums[ : rows]) \
    reduction(+ : total)
        for (int row = 0; row < rows; row++)
            total += sums[row] = sum_up_to(row % 70);
    } else {
#pragma omp target teams distribute map(sums[ : rows]) reduction(+ : total)
        for (int row = 0; row < rows; row++)
            total += sums[row] = sum_up_to(row % 70);
    }
    for (int row = 0; row < rows; row++) {
        CHECK(sums[row] == row % 70 * (row % 70 + 1) / 2);
        expected += sums[row];
    }
    CHECK(total == expected);
    free(sums);
}

// On a GPU, these teams get only the threads that their longer loop can use.
static void check_short_loops(void) {
    int sums[TEAMS];
#pragma omp target teams distribute map(from : sums)
    for (int team = 0; team < TEAMS; team++) {
        int cells[COLUMNS], sum = 0;
#pragma omp parallel for
        for (int i = 0; i < COLUMNS; i++)
            cells[i] = team + i;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 1; i <= ROWS; i++)
            sum += cells[COLUMNS - i] + i;
        sums[team] = sum;
    }
    for (int team = 0; team < TEAMS; team++)
        CHECK(sums[team] == ROWS * (team + COLUMNS));
}

// One region finds out how many threads another may have.
static void check_asking_ahead(void) {
    int most = 0, limit = 0, threads = 0;
#pragma omp target map(from : most)
    most = omp_get_max_threads();
#pragma omp target parallel map(threads)
    if (omp_get_thread_num() == 0)
        threads = omp_get_num_threads();
    CHECK(threads > 1 && threads <= most);
    for (int wanted = THREADS; wanted > 0; wanted -= 13) {
#pragma omp target thread_limit(wanted) map(from : most, limit)
        most = omp_get_max_threads(), limit = omp_get_thread_limit();
        CHECK(most == wanted && limit == wanted);
    }
}

int main(void) {
    check_asking_ahead();
    check_effects_happen_once();
    check_team_arrays();
    check_row_sums();
    check_short_loops();
    check_many_rows(!is_built_in(open_queue()) ? 20001 : 301, 0);
    check_many_rows(101, 32);
    check_one_team(77);
    check_large_team_array();
}
