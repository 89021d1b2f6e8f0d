// What libferry appends to the file that `ferry profile` has named, for each thing that it does.
#ifndef FERRY_FORMAT_PROFILE_H
#define FERRY_FORMAT_PROFILE_H

#include <stdint.h>

#define PROFILE_VARIABLE "FERRY_PROFILE_RECORDS"

// It changes with the record.
enum { PROFILE_VERSION = 0x46505201 };

typedef enum profile_kind {
    PROFILE_KERNEL,
    PROFILE_UPLOAD,
    PROFILE_DOWNLOAD,
    PROFILE_COPY, // within the device, or the host
    PROFILE_FILL,
    PROFILE_COMPILE,
    PROFILE_NAME, // of the variable at `host`
    PROFILE_KINDS,
} profile_kind;

typedef struct profile_record {
    uint32_t version, kind;
    uint32_t process, thread;
    uint64_t queue;        // any number that tells it from the others, or 0 for work of the host
    double start, seconds; // on the host's steady clock
    uint64_t bytes;
    uint64_t host, hash; // of the host's side of a copy; the hash is 0 if that was not looked at
    char device[32], name[128];
} profile_record;

#endif
