// The autotuner replaces a hot kernel with variants that are compiled for what its launches have in
// common.
//
// It observes the launches that run the general variant, and times a few. Once a compile is
// expected to pay, a background thread makes a specialization for them: a guard, and some candidate
// variants. The cost model's favorite runs at once, and later launches try the others within a
// budget. The cache keeps the results for the next run.
#ifndef FERRY_RUNTIME_COMPILE_AUTOTUNE_AUTOTUNE_H
#define FERRY_RUNTIME_COMPILE_AUTOTUNE_AUTOTUNE_H

#include "runtime/compile/jit/variant.h"

typedef struct sample sample;

// Checks the settings, and gives a general variant its autotuner unless autotuning is off. If an
// earlier run has found a better variant, this loads it from the cache.
ferry_status autotune_open(variant *general, const jit_image *compiled);

// Gives a stand-in an autotuner that only records its launches, for the next run of `exact`.
void autotune_observe(variant *stand_in, const jit_image *exact);

// Orders the candidates that earlier runs have had no time to compile. It does not use the device,
// which may be opening, nor wait for `compiled`. `keep` must hold each image until it is ready, and
// then release it.
void autotune_compile_ahead(const variant *like, const jit_image *compiled, int niceness,
                            void (*keep)(void *context, jit_image *ordered), void *context);

// Does variant_load() and autotune_open(). But if there is such a better variant, the result gets
// no module, and its image is loaded only if a launch needs it.
ferry_status autotune_load(const variant *like, const jit_image *compiled, variant **loaded);

// Removes a program's kernels from the background's list. Fails while that is busy.
bool autotune_detach(const program *closed);

// The general variant's module must be unloaded first, since its launches may be running a
// candidate.
void autotune_close(struct autotuner *own);

bool autotune_may_vectorize(void);

// Returns whether launches are to wait for the variants that the settings ask for.
bool autotune_is_deterministic(void);

// Returns a variant that is valid for this launch. If it sets `*timed`, call autotune_time() before
// and after the launch. Most launches of a long run take no lock here.
const variant *autotune_choose(const variant *general, const argument_buffer *args,
                               const uint32_t group[3], sample **timed);
void autotune_time(const device *target, void *stream, sample *timed);

// Call this after each launch. It may wait for earlier ones, while a better variant is on its way.
// NULL is ignored.
void autotune_pace(struct autotuner *own, void *stream);

// Says whether a stand-in's launches are to be paced until the exact variant takes over. NULL is
// ignored.
void autotune_await_exact(struct autotuner *own, bool awaits_exact);

// Returns false if launches like this one are known to be shorter than that, or `own` is NULL.
bool autotune_may_be_long(const struct autotuner *own, const argument_buffer *args,
                          const uint32_t group[3], double seconds);

// Whether the sample compares variants, so that its launch must keep the one that was chosen.
bool autotune_is_trial(const sample *timed);

// Returns the variant that now leads for a launch which was given the general one, or NULL. This
// takes no lock.
const variant *autotune_leader(const struct autotuner *own, const argument_buffer *args,
                               const uint32_t group[3]);

// Replaces a general variant that has no module by one that has.
ferry_status autotune_load_general(const variant **general);

#endif
