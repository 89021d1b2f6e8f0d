// What the files of the autotuner share. Each file uses only those whose functions are declared
// above its own. LOCK_AUTOTUNE guards all that changes, unless it is atomic.
#ifndef FERRY_RUNTIME_COMPILE_AUTOTUNE_TUNER_H
#define FERRY_RUNTIME_COMPILE_AUTOTUNE_TUNER_H

#include "format/extents.h"
#include "runtime/compile/autotune/payoff.h"
#include "runtime/compile/autotune/ranking.h"
#include "runtime/compile/jit/variant.h"

enum { MAX_SPECIALIZATIONS = 6, MAX_SAMPLES = 32 };

typedef enum autotune_mode {
    AUTOTUNE_OFF,
    AUTOTUNE_ON,
    AUTOTUNE_WAITS,
    AUTOTUNE_EAGER
} autotune_mode;

// Launches count themselves without a lock. They take it only once their count reaches `due`.
typedef struct counter {
    _Atomic uint64_t launches, due;
} counter;

// On a GPU, the parts of a launch's time that are expected for starting its groups and for running
// them, where the general variant's add up to 1. The code's own gain is not in them.
typedef struct time_shares {
    double starting, running;
} time_shares;

typedef struct candidate {
    known_values known;
    time_shares shares;
    bool is_compiled;    // by this run or an earlier one, so it is probably in the cache
    const variant *code; // NULL until it is loaded, and always for the general variant
    jit_image *unloaded; // its image from this run's compile, which the cache may not have kept
} candidate;

// A specialization is a guard, and the variants that are valid for every launch that passes it.
typedef struct specialization {
    struct specialization *next;
    fact *facts;
    size_t fact_count;
    uint32_t group[3];  // what Ferry must have chosen for the launch, or zeros for any group
    uint64_t separate;  // a bit for each argument word that must be a noalias pointer
    extent_step *steps; // the program that computes their extents
    size_t step_count;

    _Atomic bool is_in_use; // false while it is only an earlier run's record
    bool is_needed;         // a launch of this run has passed its guard
    bool is_hot;            // its leader is worth compiling
    candidate candidates[MAX_CANDIDATES];
    ranking order;
    counter count;                 // of the launches since its leader was loaded
    const variant *_Atomic leader; // NULL if launches are to run the general variant
    _Atomic double seconds;        // the ranking's time for a launch, or 0
    _Atomic bool has_leader;       // false until the leader is loaded
} specialization;

// A launch that is timed.
typedef struct sample {
    void *events[2]; // the back end's
    _Atomic unsigned recorded;
    double items;
    double submitted, started; // on the host's clock; `started` is when that was noticed, or 0
    specialization *special;   // NULL if it only measures the general variant's usage
    turn turn;                 // with a specialization
    uint64_t number;           // without: its place among the usage's launches
} sample;

// This summarizes the launches that have passed no guard since the last specialization was made.
typedef struct observation {
    uint64_t launches;
    uint64_t recorded;         // how many of them the cache knows of
    double items;              // the sum of their work-items that have work
    uint32_t group[3];         // zeros if they have differed
    bool continues;            // it includes the few launches from before that specialization
    uint64_t *first, *changed; // the first launch's argument words, and the bits that changed
} observation;

// This estimates the time of the launches that run the general variant for want of a better one.
typedef struct usage {
    counter count;
    uint64_t next_timed, accounted; // counts of those launches
    double seconds;                 // of those up to `accounted`
    _Atomic double latest_seconds;
    double latest_items;
} usage;

// The launching thread that sets `is_taken` owns the members after that.
typedef struct pacer {
    _Atomic bool is_on, is_taken;
    const specialization *special; // of the latest launch that has taken the lock, or NULL
    _Atomic bool awaits_exact;     // the variant that replaces a stand-in is on its way
    void *event;                   // the back end's, after the previous stride of launches, or NULL
    uint64_t launches_left;
    double waited;
} pacer;

typedef struct autotuner {
    variant general;    // a copy without a module
    known_values basis; // the known values that its candidates start from
    digest key;         // the cache key of its record
    autotune_mode mode;
    bool lacks_traits;  // the general image is not ready, so `general` has none yet
    bool only_observes; // for the next run, and makes no specialization
    size_t words, code_bytes;
    specialization *_Atomic specializations; // the newest first
    _Atomic unsigned new_count;              // how many specializations this run has made
    observation seen;
    usage used;
    pacer pace;
    _Atomic bool is_choosing_eagerly;

    sample samples[MAX_SAMPLES]; // a ring
    uint64_t samples_begun, samples_ended;

    // Where an earlier run's leader stands in for the general image, that is loaded on demand.
    jit_image *deferred; // holds only `bytes`, `image`, `known` and `key`
    const variant *_Atomic fallback;
    bool cannot_load_general; // the background has failed to, so only a launch tries again

    double due;              // when the background should look at it, or 0
    double launched, stored; // when a launch last scheduled it, and when its record was written
    bool is_busy;            // a background thread is working on it
    bool is_providing;       // that thread may compile or load a candidate
    struct autotuner *next_due;
} autotuner;

// settings.c

typedef struct autotune_settings {
    autotune_mode mode;
    uint64_t width; // the only one to try, or 0
    const char *problem;
} autotune_settings;

const autotune_settings *settings(void);

// extents.c

// Copies the extent program into the specialization, and returns whether it is valid.
bool take_extents(const autotuner *own, specialization *special, span bytes);

// Folds the extent program to constants if the facts determine all its inputs.
void fold_extents(specialization *special, const argument_buffer *args);

// Returns a subset of the argument words in `among` whose extents do not conflict in this launch.
// If there is no conflict at all, that is the whole set.
uint64_t find_separate(const specialization *special, const argument_buffer *args, uint64_t among);

// streaming.c

// Returns `streamed_bytes` for the launches that have been observed, which had this header. The
// caller holds LOCK_AUTOTUNE.
uint64_t least_streamed_bytes(const autotuner *own, const launch_header *header);

// guards.c

bool guard_holds(const specialization *special, const argument_buffer *args,
                 const uint32_t group[3]);

// Returns the newest one whose guard holds, or NULL.
specialization *find_specialization(const autotuner *own, const argument_buffer *args,
                                    const uint32_t group[3]);
double items_of(const argument_buffer *args);
void observe(autotuner *own, const argument_buffer *args, const uint32_t group[3]);

// Returns whether the next specialization may rely on the observed group.
bool keeps_group(const autotuner *own);

// Fills `facts`, which has room for all words, with the invariant bits. Returns their count.
size_t list_observed(const autotuner *own, fact *facts);

// records.c

// The first returns how many launches an earlier run has observed without specializing them, and
// restores the rest of that observation. The second takes the lock itself.
uint64_t load_records(autotuner *own);
void store_records(autotuner *own);

// The first returns NULL if memory runs out, which the second ignores.
specialization *new_specialization(const autotuner *own);
void free_specialization(specialization *special);

// timing.c

// Shows launches the ranking's leader, and has the next one consult the ranking.
void publish_leader(specialization *special);

// Returns the sample for a launch that is to be timed. The ring must not be full.
sample *begin_sample(autotuner *own, const argument_buffer *args);

// Takes in the samples that have ended.
void collect_samples(autotuner *own);
void free_samples(autotuner *own);

// Returns the time of the latest launch that has ended, unless a running one has taken longer.
double least_launch_seconds(const autotuner *own);
double seconds_used(const autotuner *own);
void restart_usage(autotuner *own);

// heat.c

circumstances circumstances_of(const autotuner *own, double free_cores);
bool is_hot(const autotuner *own, circumstances now, uint64_t launches);

// Returns whether the observed launches deserve a specialization, in this run or the next.
bool is_left_undone(const autotuner *own);

// What the launches had in common when the kernel became hot, and what the compiler says of it.
typedef struct survey {
    const autotuner *own;
    specialization *special;
    size_t count;
    known_values known;
    uint32_t group[3];
    uint64_t range[3];            // of the first
    double items, launched_items; // the mean of those with work, and all of the first's
    double seconds, timed_items;  // of a launch that has ended, or 0
    double least_seconds;
    image_traits described;
} survey;

// Ignores a candidate that is there already, or has no room.
static inline void add_candidate(survey *found, known_values known, time_shares shares) {
    candidate *all = found->special->candidates;
    for (size_t i = GENERAL + 1; i < found->count; i++)
        if (__builtin_memcmp(&all[i].known, &known, sizeof known) == 0)
            return;
    if (found->count < MAX_CANDIDATES)
        all[found->count++] = (candidate){known, shares, .is_compiled = false};
}

// gpu_forms.c: the second is for a setting that names the width.

void list_gpu_forms(survey *found);
void list_gpu_forms_of_width(survey *found, uint32_t width);

// candidates.c: this takes the lock itself.

// Makes a specialization from the observed launches, or returns NULL.
specialization *make_specialization(autotuner *own);

// loading.c: these take the lock themselves.

// The loader stands in for variant_load(). If it fails with FERRY_ERROR_NO_DEVICE, all work ends.
typedef ferry_status variant_loader(const variant *like, const jit_image *compiled,
                                    variant **loaded);

uint32_t find_uncompiled(const specialization *special);
jit_image *order_candidate(const autotuner *own, const specialization *special, size_t index,
                           jit_source source, int niceness);

// Loads a set of candidates, which compile together. Drops those that cannot be compiled or loaded.
// Of a GPU's new ones, only a leader is loaded. Without a loader, they only get their estimates.
void load_candidates(autotuner *own, specialization *special, uint32_t set, jit_source source,
                     variant_loader *load);

// Puts a specialization into use, with its leader if that is in the cache.
void resume_specialization(autotuner *own, specialization *special);

// Keeps a copy of the general image for load_general(). Returns false if memory runs out.
bool defer_general(autotuner *own, const jit_image *compiled);
ferry_status load_general(autotuner *own, variant_loader *load);
void unload_candidates(autotuner *own);

// planning.c

// Returns whether there would be anything to compile or load if the program left its cores idle.
bool may_need_code(const autotuner *own);

// Compiles and loads whatever is worth it now. This takes the lock itself.
void provide_code(autotuner *own, double free_cores, variant_loader *load);

// background.c

// Has a background thread look at the kernel, at once or when its samples may have ended. The
// caller holds the lock.
void schedule(autotuner *own, bool at_once);
bool background_is_stopped(void);

// Waits until the background has compiled the kernel's candidates and caught up with its samples.
void wait_for_background(autotuner *own);

// pacing.c

void stop_pacing(autotuner *own);

#endif
