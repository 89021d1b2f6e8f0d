// The protocol between libferry and `ferry compile`. libferry sends an order whenever it has a
// processor to spare. The compiler sends one reply for each, as soon as that is finished.
#ifndef FERRY_FORMAT_BATCH_H
#define FERRY_FORMAT_BATCH_H

#include "format/request.h"

typedef struct batch {
    request *requests;
    size_t count;
} batch;

// All orders with one number get a single reply, unless a withdrawal crosses it.
typedef enum order_purpose {
    ORDER_FIRST,
    ORDER_REPEAT,     // it was sent before with more niceness
    ORDER_WITHDRAWAL, // nobody wants it any more, so the reply is a failure
} order_purpose;

typedef struct order {
    uint64_t number;
    int niceness; // of the process that compiles it
    order_purpose purpose;
    request wanted;
} order;

void order_write(const order *given, buffer *bytes);

// Consumes one order from the front of `bytes`, into which the order then points. Returns NULL or
// an error message; call order_free() either way.
const char *order_read(span *bytes, order *given);
void order_free(order *given);

typedef struct reply {
    uint64_t number; // the order's
    bool has_failed;
    span contents; // the image, or else the compiler's messages
} reply;

void reply_write(const reply *answer, buffer *bytes);

// Consumes one reply from the front of `bytes`, into which the reply then points. Returns NULL or
// an error message. A reply that has not arrived in full is left in `bytes`.
const char *reply_read(span *bytes, reply *answer);

#endif
