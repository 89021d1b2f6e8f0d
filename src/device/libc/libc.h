// Declares what the files of the device's C library share.
#ifndef FERRY_DEVICE_LIBC_LIBC_H
#define FERRY_DEVICE_LIBC_LIBC_H

#include "device/common/primitives.h"
#include "format/services.h"

// A function that is not inlined cannot query the launch, so it takes what it needs as arguments.
#define OUT_OF_LINE __attribute__((noinline, cold, minsize))

// Ends the kernel. The host reports "`what`: `detail`", and the location if `file` is not empty.
_Noreturn void __ferry_stop(const char *what, const char *detail, const char *file, unsigned line);

// Returns a negative number if the record is lost. `tag` is NULL unless it is a piece of a line.
int ferry_write_record(console *out, const line_tag *tag, const char *format,
                       const void *arguments);

void *malloc(size_t bytes);
void free(void *block);
void *aligned_alloc(size_t alignment, size_t bytes);
size_t strlen(const char *text);

#endif
