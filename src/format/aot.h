// The format of the section that holds a binary's ahead-of-time (AOT) images. Only the build of
// Ferry that made them can use them. Any other build falls back on the JIT.
#ifndef FERRY_FORMAT_AOT_H
#define FERRY_FORMAT_AOT_H

#include "format/names.h"
#include "format/request.h"

// This rate is assumed for AMD's constant-rate counter if a request gives none.
enum { USUAL_CLOCK_KILOHERTZ = 100000 };

typedef struct aot_image {
    digest source; // as request_source() gives it
    const char *target;
    known_values known;
    uint32_t lanes; // the device's sub-group size
    math_level math;
    span image;
    bool is_processor_specific; // as in the image's traits
} aot_image;

typedef struct aot_set {
    aot_image *images; // sorted by `source`
    size_t count;
} aot_set;

// This also sorts the set's images in place.
void aot_write(aot_set set, buffer *bytes);

// Consumes one set from the front of `bytes`, into which the set then points. Returns NULL or an
// error message. The caller frees `images`.
const char *aot_read(span *bytes, aot_set *set);

// Returns whether a launch meets all the assumptions under which an image was compiled.
bool aot_serves(known_values compiled, known_values launched);

// Returns the best image that is valid for the request, or NULL.
const aot_image *aot_choose(aot_set set, const request *wanted);

#endif
