// A container wraps all that Ferry stores or sends with a kind, a version, a length and a hash.
#ifndef FERRY_FORMAT_CONTAINER_H
#define FERRY_FORMAT_CONTAINER_H

#include "support/bytes.h"

typedef struct digest {
    uint64_t low, high;
} digest;

typedef struct container_kind {
    char magic[8] __attribute__((nonstring));
    uint64_t version;
} container_kind;

digest digest_of(span bytes);

// Hashes the bytes together with all that went into `earlier`.
digest digest_chain(digest earlier, span bytes);

// Begins a container in an empty buffer. The payload follows, and container_end() seals it.
void container_begin(buffer *bytes, const container_kind *kind);
void container_end(buffer *bytes);

// Returns whether a container's last byte has arrived, and then gives its size. It checks nothing.
bool container_is_whole(span bytes, size_t *size);

// Consumes one container from the front of `bytes`. Returns NULL or an error message.
const char *container_open(span *bytes, const container_kind *kind, reader *payload);

// Returns NULL if the payload was read to its end without a failure, or else an error message.
const char *container_close(const reader *payload);

// Reads an object that put_span() has written, and fails if its size is not `bytes`.
void take_object(reader *from, void *object, size_t bytes);

// Callers compare an error with these, which do not mean that the data is corrupt.
extern const char container_no_memory[], container_other_version[], container_cut_short[];

#endif
