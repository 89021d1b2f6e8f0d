// Gives a forked child the contents of the heap, although a GPU's driver withholds shared memory.
#ifndef FERRY_RUNTIME_API_STDPAR_INHERITANCE_H
#define FERRY_RUNTIME_API_STDPAR_INHERITANCE_H

#include "runtime/api/stdpar/blocks.h"

enum { PAGE_BYTES = 4096 };

// The block must have its pages to itself.
void inheritance_add(heap_block *block);

// A block that was not added is ignored.
void inheritance_remove(heap_block *block);

#endif
