// The file that FERRY_CHECK_SUPPRESSIONS names. Each line is `kind:pattern`, as for the sanitizers.
#ifndef FERRY_RUNTIME_DEVICES_CHECK_SUPPRESSIONS_H
#define FERRY_RUNTIME_DEVICES_CHECK_SUPPRESSIONS_H

#include "support/bytes.h"

typedef enum finding_kind {
    FINDING_RACE,
    FINDING_QUEUE_RACE,
    FINDING_OUT_OF_BOUNDS,
    FINDING_USE_AFTER_FREE,
    FINDING_INVALID_POINTER,
    FINDING_MISALIGNED,
    FINDING_UNWRITTEN,
    FINDING_BARRIER,
    FINDING_MISUSE,
    FINDING_DEADLOCK, // it cannot be suppressed, since its kernel cannot go on
    FINDING_KINDS,
} finding_kind;

extern const char *const finding_names[FINDING_KINDS];

// One of the accesses or waits of a finding. The last two members are its site's, or NULL.
typedef struct finding_side {
    const char *command; // "kernel 'advance' (heat.c:41)", or NULL if there is no such side
    const char *place, *functions;
} finding_side;

typedef struct finding {
    finding_kind kind;
    finding_side sides[2];
} finding;

// Its spans point into the text that was parsed.
typedef struct suppression {
    span text, pattern;
    unsigned kinds; // a bit for each finding_kind
    size_t line, uses;
} suppression;

typedef struct suppressions {
    suppression *rules; // the caller frees this, also after a failure
    size_t count;
} suppressions;

// If it fails, it appends the line's number and the mistake to `problem`.
bool suppressions_parse(span text, suppressions *parsed, buffer *problem);

// Returns the first rule that matches, or NULL.
suppression *suppressions_match(const suppressions *all, const finding *found);

#endif
