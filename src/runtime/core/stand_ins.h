// Decides when a launch may run a variant that was compiled on a guess, in place of the exact one.
#ifndef FERRY_RUNTIME_CORE_STAND_INS_H
#define FERRY_RUNTIME_CORE_STAND_INS_H

#include "runtime/core/variants.h"

// Makes a stand-in from a guess that is in the cache, or returns NULL if the launch should wait.
// `exact` has the key of the image that is missing. The caller has the key of `name`.
const variant *stand_in_create(const variant_name *name, const jit_image *exact, uint64_t items);

// Takes a launch from the stand-in's allowance, or returns false if that is too small.
bool stand_in_accepts(const variant *stand_in, uint64_t items);

// Does the same with a guess that is still being compiled, if that is ready before the exact image.
const variant *stand_in_await(const variant_name *name, const jit_image *exact, uint64_t items);

#endif
