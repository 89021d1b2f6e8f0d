// Foretells which variants of a program's kernels will be launched on a device, and in what order.
//
// The cache keeps a record of the last run's first launches. Without one, the kernels are expected
// in the order of the source, from the first and from each that is launched. The forecast is never
// more than a few dozen kernels ahead of the launches. A launch out of that order would wait for a
// whole compile, so processors that are to spare may compile all the other kernels too.
#ifndef FERRY_RUNTIME_CORE_FORECAST_H
#define FERRY_RUNTIME_CORE_FORECAST_H

#include "runtime/core/programs.h"

enum { MAX_GUESSES = 5 };

// The caller fills in the first two members.
typedef struct forecast {
    program *owner;
    device *target;
    struct forecast *next;

    // forecast_read() sets these.
    digest key;
    bool has_record;
    buffer recorded;
    uint8_t *marks; // one for each kernel, or NULL if the program could not be read

    bool is_read, has_begun;
    buffer launched;
    size_t replayed, followed; // so many of the recorded and the launched variants
    size_t depth;              // so many kernels are expected after the latest
    const kernel *latest_kernel;
    known_values latest;
    bool is_repeated; // the two latest kernels were launched alike
} forecast;

// Only the general guesses are always compiled. The others take processors that would be idle.
typedef enum guess_kinds {
    GUESS_USUAL_GROUP = 1 << 0,
    GUESS_GENERAL = 1 << 1,
    GUESS_DRAFT = 1 << 2, // of each general one
    GUESS_WITHOUT_DRAFTS = GUESS_USUAL_GROUP | GUESS_GENERAL,
    GUESS_ALL = GUESS_WITHOUT_DRAFTS | GUESS_DRAFT,
} guess_kinds;

// Lists the variants that are worth compiling for a kernel of whose launches nothing is known, from
// the fastest to the slowest.
size_t forecast_guesses(const kernel *source, const device *target, guess_kinds kinds,
                        known_values guesses[MAX_GUESSES]);

// This is slow, and may run beside forecast_note(). The caller then sets `is_read`.
void forecast_read(forecast *own);

// Notes the first launch that wanted these known values, and those of the variant that it got.
void forecast_note(forecast *own, const kernel *source, known_values wanted, known_values got);

typedef enum forecast_basis {
    BASIS_SPARE,  // one of forecast_guesses(), for a kernel that is not expected yet
    BASIS_NONE,   // the same for one that is
    BASIS_LATEST, // the latest kernels were launched so
    BASIS_RECORD,
} forecast_basis;

// Passes on the variants that have come into view since the last call.
typedef void forecast_taker(const forecast *origin, kernel *source, known_values known,
                            forecast_basis basis);
void forecast_advance(forecast *own, forecast_taker *take);

// Returns whether the launches so far leave one of forecast_guesses() likely.
bool forecast_favors(const forecast *own, known_values guess);

// Returns whether the record has been read, and says that the last run launched this kernel.
bool forecast_has_recorded(const forecast *own, const kernel *source);

// Stores the record for the next run, unless that says nothing new, and frees the forecast.
void forecast_close(forecast *own, bool may_be_empty);

#endif
