#include "format/container.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct header {
    container_kind kind;
    uint64_t length; // of the payload
    digest hash;     // of the payload
} header;

const char container_other_version[] = "its format is that of another release of Ferry";
const char container_cut_short[] = "it is cut short";
const char container_no_memory[] = "the host is out of memory";

digest digest_of(span bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return (digest){hash.low64, hash.high64};
}

digest digest_chain(digest earlier, span bytes) {
    const digest both[] = {earlier, digest_of(bytes)};
    return digest_of(SPAN_OF(both));
}

void container_begin(buffer *bytes, const container_kind *kind) {
    header front = {.kind = *kind};
    buffer_append(bytes, &front, sizeof front);
}

void container_end(buffer *bytes) {
    if (bytes->failed)
        return;
    header front;
    memcpy(&front, bytes->data, sizeof front);
    front.length = bytes->size - sizeof front;
    front.hash = digest_of((span){bytes->data + sizeof front, front.length});
    memcpy(bytes->data, &front, sizeof front);
}

bool container_is_whole(span bytes, size_t *size) {
    header front;
    if (bytes.size < sizeof front)
        return false;
    memcpy(&front, bytes.data, sizeof front);
    *size = sizeof front + front.length;
    return front.length <= bytes.size - sizeof front;
}

const char *container_open(span *bytes, const container_kind *kind, reader *payload) {
    header front;
    if (bytes->size < sizeof front)
        return container_cut_short;
    memcpy(&front, bytes->data, sizeof front);
    if (memcmp(front.kind.magic, kind->magic, sizeof kind->magic) != 0)
        return "its header is not Ferry's";
    if (front.kind.version != kind->version)
        return container_other_version;
    if (front.length > bytes->size - sizeof front)
        return container_cut_short;
    span contents = {bytes->data + sizeof front, front.length};
    digest hash = digest_of(contents);
    if (hash.low != front.hash.low || hash.high != front.hash.high)
        return "its contents do not match their hash";
    *payload = (reader){.rest = contents};
    bytes->data += sizeof front + front.length;
    bytes->size -= sizeof front + front.length;
    return NULL;
}

const char *container_close(const reader *payload) {
    if (payload->lacks_memory)
        return container_no_memory;
    return payload->failed || payload->rest.size ? "it is malformed" : NULL;
}

void take_object(reader *from, void *object, size_t bytes) {
    span field = take_span(from);
    from->failed |= field.size != bytes;
    if (!from->failed && bytes)
        memcpy(object, field.data, bytes);
}
