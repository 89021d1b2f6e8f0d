// A hot kernel is replaced while it runs, and no launch can tell.
#include "check.h"

#include <time.h>

enum { COUNT = 4099, MANY_REPEATS = 200 };

typedef struct rule {
    int shift;
    float scale;
} rule;

// With `in` and `out` apart, the second load may move ahead of the first store.
FERRY_KERNEL void apply(rule given, int repeats, const int *in, int *out) {
    size_t i = ferry_global_id(0);
    out[i] = 1;
    for (int k = 0; k < repeats; k++)
        out[i] += (int)((float)(in[i] >> given.shift) * given.scale);
}

__attribute__((noinline)) static float add_product(float a, float b, float sum) {
    return a * b + sum;
}

__attribute__((noinline)) static unsigned high_bits(unsigned value, int bits) {
    return value >> bits; // NOLINT(clang-analyzer-core.BitwiseShift): too long on purpose
}

// The products are of arguments, of another function's parameters, and of a loop's constants.
FERRY_KERNEL void fuse(float a, float b, int bits, float *sums, unsigned *mask) {
    static const float weights[] = {1 - 0x1p-13F, 0};
    sums[0] = a * b + sums[0];
    sums[1] = add_product(a, b, sums[1]);
    for (int k = 0; k < 2; k++)
        sums[2] += weights[k] * (1 + 0x1p-13F);
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): too long on purpose
    *mask = (1U << bits) - 1 + high_bits(*mask, bits);
}

static ferry_queue *queue;
static int *in, *out;

static void apply_and_check(rule given, int repeats, size_t count, int *from, int *to) {
    for (size_t i = 0; i < count; i++)
        from[i] = (int)i;
    to[count] = -7;
    ferry_launch(queue, ferry_range(count), apply, given, repeats, from, to);
    CHECK_OK(ferry_wait(queue));
    for (size_t i = 0; i < count; i++) {
        int sum = 1;
        for (int k = 0; k < repeats; k++)
            sum += (int)((float)((from == to ? sum : (int)i) >> given.shift) * given.scale);
        CHECK(to[i] == sum);
    }
    CHECK(to[count] == -7);
}

// Each change breaks one thing that the launches before it had in common.
static void change_everything(void) {
    apply_and_check((rule){1, 2}, 3, COUNT - 3, in, in);
    apply_and_check((rule){1, 2}, 3, COUNT - 3, in + 1, out + 2);
    apply_and_check((rule){1, 2}, 3, COUNT - 2, in, out);
    apply_and_check((rule){1, 3}, 3, COUNT - 3, in, out);
    apply_and_check((rule){0, 2}, 3, COUNT - 3, in, out);
    apply_and_check((rule){1, 2}, 2, COUNT - 3, in, out);
}

static void run_steadily(int launches) {
    for (int i = 0; i < launches; i++)
        apply_and_check((rule){1, 2}, 3, COUNT - 3, in, out);
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// The log goes to a file, in which the program watches for the end of a trial.
static void run_until_tried(void) {
    FILE *log = tmpfile();
    CHECK(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    static char text[1 << 16];
    bool is_tried = false;
    for (time_t start = time(NULL); !is_tried && time(NULL) < start + 100;) {
        for (int i = 0; i < 20; i++)
            ferry_launch(queue, ferry_range(COUNT - 3), apply, (rule){1, 2}, MANY_REPEATS, in, out);
        CHECK_OK(ferry_wait(queue));
        apply_and_check((rule){1, 2}, MANY_REPEATS, COUNT - 3, in, out);
        ssize_t size = pread(fileno(log), text, sizeof text - 1, 0);
        text[size > 0 ? size : 0] = 0;
        is_tried = strstr(text, "of the leader's") || strstr(text, "now leads");
        CHECK(ftruncate(fileno(log), 0) == 0 && lseek(fileno(log), 0, SEEK_SET) == 0);
    }
    fclose(log);
    change_everything();
    puts(is_tried ? "settled" : "gave up");
}

FERRY_KERNEL void await(int *flag) {
    while (!ferry_atomic_load(flag, FERRY_ACQUIRE, FERRY_SCOPE_SYSTEM))
        ;
}

// The first launches are still queued when their kernel is specialized, and the last fails the
// guard.
static void run_queued(void) {
    enum { LAUNCHES = 6, SHORT = 64 };
    int *flag = zeroed_pinned(queue, sizeof *flag);
    for (int i = 0; i < COUNT; i++)
        in[i] = i;
    ferry_launch(queue, ferry_range(1), await, flag);
    for (int i = 0; i < LAUNCHES; i++)
        ferry_launch(queue, ferry_range(SHORT), apply, (rule){1, i < LAUNCHES - 1 ? 2 : 5}, 3, in,
                     out + (size_t)i * SHORT);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < LAUNCHES * SHORT; i++)
        CHECK(out[i] == 1 + 3 * (i % SHORT >> 1) * (i / SHORT < LAUNCHES - 1 ? 2 : 5));
}

// Prints what the hardware makes of a product that rounding would spoil, and of too long a shift.
static void print_edge_cases(void) {
    float *sum = zeroed_pinned(queue, 3 * sizeof *sum);
    sum[0] = sum[1] = sum[2] = -1;
    *out = 0x1230;
    ferry_launch(queue, ferry_range(1), fuse, 1 + 0x1p-13F, 1 - 0x1p-13F, 32, sum, (unsigned *)out);
    CHECK_OK(ferry_wait(queue));
    printf("edges %a %a %a %x\n", sum[0], sum[1], sum[2],
           is_built_in(queue) || runs_on(queue, "cuda") ? *out : 0);
}

static void play(const char *role) {
    if (strcmp(role, "settle") == 0) {
        run_until_tried();
    } else if (strcmp(role, "brief") == 0 || strcmp(role, "single") == 0) {
        run_steadily(*role == 'b' ? 4 : 1);
    } else if (strcmp(role, "queue") == 0) {
        run_queued();
    } else if (strcmp(role, "vary") == 0) {
        for (int i = 0; i < 200; i++)
            apply_and_check((rule){i % 7, (float)i}, i % 5, 100 + i, in + i % 3, out);
    } else {
        run_steadily(2);
        change_everything();
        print_edge_cases();
    }
}

int main(int argc, char **argv) {
    queue = open_queue();
    in = zeroed_pinned(queue, COUNT * sizeof *in);
    out = zeroed_pinned(queue, COUNT * sizeof *out);
    if (argc > 1) {
        play(argv[1]);
        return 0;
    }
    if (runs_on(queue, "check")) {
        puts("`check` does not specialize");
        return SKIPPED;
    }
    char cache[] = "FERRY_CACHE_DIR=/tmp/ferry-test-XXXXXX", *folder = strchr(cache, '=') + 1,
         plain[64];
    CHECK(mkdtemp(folder) != NULL);
    const char *log =
        expect_child("once", SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE= Off"), 0, "edges");
    CHECK(!strstr(log, "specializing kernel") &&
          sscanf(strstr(log, "edges"), "%63[^\n]", plain) == 1);
    log = expect_child("once",
                       SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE=eager", "FERRY_WIDTH=4"), 0,
                       plain);
    CHECK(strstr(log, "2 separate pointers") && strstr(log, "is 4 work-items wide"));
    log = expect_child("vary",
                       SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE=eager", "FERRY_WIDTH=1"), 0,
                       "specializing kernel");
    CHECK(occurrences(log, "specializing kernel") <= 6);

    // Four short launches are worth no compile, unless the program is to wait for it.
    const char *const *usual = SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE=on");
    CHECK(!strstr(expect_child("brief", usual, 0, ""), "specializing kernel"));
    expect_child("brief", SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE=wait"), 0,
                 "specializing kernel");
    log = expect_child("single", usual, 0, "the choice from an earlier run");
    CHECK(!strstr(log, "loading the general variant"));
    // Where a late load could hang beside a polling kernel, the general variant is loaded at once.
    expect_child("once", usual, 0, runs_on(queue, "cpu") ? "loading the general variant" : "edges");
    if (runs_on(queue, "cpu"))
        expect_child("queue", SETTINGS(cache, "FERRY_LOG=1", "FERRY_SPECIALIZE=wait"), 0,
                     "a specialized variant finishes a launch");
    expect_child("settle", usual, 0, "settled");
    expect_child("once", SETTINGS("FERRY_SPECIALIZE=always"), 1,
                 "must be 'on', 'off', 'wait' or 'eager'");
    execlp("rm", "rm", "-rf", folder, (char *)NULL);
    return 1;
}
