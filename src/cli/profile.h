// What the files of `ferry profile` share.
#ifndef FERRY_CLI_PROFILE_H
#define FERRY_CLI_PROFILE_H

#include "format/profile.h"
#include "support/tool.h"

#include <stdio.h>

// summary.c

typedef struct summary {
    void *totals, *ranges; // search trees
    list all_totals, all_ranges;
    arena memory;
} summary;

void summary_add(summary *all, const profile_record *record);

// Also frees it.
void summary_print(summary *all, FILE *output);

// The kernel's name, or what kind of copy it is.
const char *title_of(const profile_record *record);

// trace.c: the Trace Event Format, which Perfetto opens.

typedef struct trace {
    FILE *file;
    double start;
    map tracks; // from a queue or a thread to its number
} trace;

void trace_begin(trace *events);
void trace_add(trace *events, const profile_record *record);
bool trace_end(trace *events);

#endif
