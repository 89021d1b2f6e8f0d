// A histogram in which most samples fall into few bins, with non-uniform groups.
//
//     ferry run histogram.c
//
// An atomic for each sample would queue up at the busy bins. Instead the work-items of a sub-group
// that have the same bin find each other, and one of them adds for all.
#include <ferry.h>
#include <stdio.h>

enum { SAMPLES = 1 << 22, BINS = 64, GROUP_SIZE = 256 };

// Each bin is half as likely as the one before. One sample in eight is missing, and negative.
static int make_sample(unsigned index) {
    unsigned bits = (index ^ index >> 13) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return bits >> 8 & 7 ? __builtin_clz(bits | 1) : -1;
}

FERRY_KERNEL void count(const int *samples, unsigned *bins) {
    int bin = samples[ferry_global_id(0)];
    if (bin < 0)
        return;
    // Those who have a sample. Each round splits off the ones whose bin is the leader's.
    for (ferry_group rest = ferry_tangle_group(ferry_sub_group());;) {
        bool is_leaders = bin == ferry_broadcast(rest, bin, 0);
        rest = ferry_ballot_group(rest, is_leaders);
        if (!is_leaders)
            continue;
        if (ferry_is_leader(rest))
            ferry_atomic_add(&bins[bin], ferry_member_count(rest), FERRY_RELAXED,
                             FERRY_SCOPE_DEVICE);
        return;
    }
}

int main(void) {
    static int samples[SAMPLES];
    unsigned bins[BINS] = {0}, expected[BINS] = {0};
    for (unsigned i = 0; i < SAMPLES; i++)
        if ((samples[i] = make_sample(i)) >= 0)
            expected[samples[i]]++;

    ferry_queue *q = ferry_queue_open(NULL);
    int *device_samples = ferry_alloc(q, sizeof samples);
    unsigned *device_bins = ferry_alloc(q, sizeof bins);
    ferry_copy(q, device_samples, samples, sizeof samples);
    ferry_copy(q, device_bins, bins, sizeof bins);
    ferry_launch(q, ferry_with_groups(ferry_range(SAMPLES), GROUP_SIZE), count, device_samples,
                 device_bins);
    ferry_copy(q, bins, device_bins, sizeof bins);
    if (ferry_wait(q) != FERRY_OK) {
        fprintf(stderr, "%s\n", ferry_last_error());
        return 1;
    }

    int wrong = 0;
    for (int i = 0; i < BINS; i++)
        wrong += bins[i] != expected[i];
    printf("the first bins hold %u, %u and %u; %d of %d wrong on %s\n", bins[0], bins[1], bins[2],
           wrong, BINS, ferry_queue_device(q)->name);
    ferry_queue_close(q);
    return wrong != 0;
}
