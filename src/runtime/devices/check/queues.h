// Tells whether two commands are ordered, with vector clocks.
#ifndef FERRY_RUNTIME_DEVICES_CHECK_QUEUES_H
#define FERRY_RUNTIME_DEVICES_CHECK_QUEUES_H

#include "runtime/devices/check/check.h"

// Each stream is on a timeline. If there are too few, streams share one and count as ordered.
enum { TIMELINES = 64 };

// For each timeline, this has the serial number of the latest command that is known to be over.
typedef struct vector_clock {
    uint32_t serials[TIMELINES];
} vector_clock;

typedef struct command_origin {
    const check_description *image; // NULL for a copy or a fill
    char name[KERNEL_NAME_BYTES];
} command_origin;

// The program's threads call these.

unsigned queues_open(void);
void queues_close(unsigned timeline);
uint32_t queues_submit(unsigned timeline, const char *name, const check_description *image);
vector_clock queues_clock(unsigned timeline);
void queues_await(unsigned timeline, const vector_clock *event);

// The first adds a command and all before it to a clock, or fails if that is forgotten. The second
// returns whether the clock and the host's together cover all of a timeline.
bool queues_add_command(uint32_t serial, vector_clock *known);
bool queues_is_covered(unsigned timeline, const vector_clock *known);

void queues_join(vector_clock *known, const vector_clock *other);
void queues_tell_host(const vector_clock *over);
void queues_forget_image(const check_description *image);

// Running commands call the rest.

bool queues_are_open_together(void);
void queues_begin(actor *self, const command *work, atomic_bool *has_ended);

// A result of false may be out of date.
bool queues_seem_ordered(actor *self, uint32_t serial);

// Returns whether nothing orders the two, and then describes the other command.
bool queues_find_unordered(const actor *self, uint32_t serial, command_origin *other);

// Call the first before an atomic write to global memory, and the second after an atomic read.
void queues_signal(actor *self, region *object, bool releases);
void queues_listen(actor *self, const region *object);

#endif
