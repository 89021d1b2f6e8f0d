// Provides what glibc 2.28, the oldest that Ferry runs on, has no function for.
#ifndef FERRY_SUPPORT_SYSTEM_H
#define FERRY_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

pid_t thread_id(void);

// These bits differ between processes and hosts, but are not fit for a secret.
uint32_t random_bits(void);

// Closes all descriptors from `first` on. It allocates nothing and takes no lock, so a clone that
// shares this process's memory may call it. Sets errno if it fails.
bool close_files_from(int first);

// Visits the items of a tree of tsearch() in their order.
void tree_visit(const void *root, void (*visit)(void *item, void *context), void *context);

#endif
