// Work-item queries: the builtins through which device code gets its ids and its launch header.
#ifndef FERRY_COMPILER_CORE_WORK_ITEM_H
#define FERRY_COMPILER_CORE_WORK_ITEM_H

#include "compiler/core/pass.h"

// The queries have no parameters, and only the entry knows their results. The header is first.
extern const char *const work_item_queries[];
extern const size_t work_item_query_count;
bool is_work_item_query(const char *name);

// Adds the work-item's zeroed state to the entry, and returns it.
LLVMValueRef allocate_item_state(compilation *compile);

// Whether the reachable code uses group functions, and so can observe the sub-group size.
bool reaches_groups(const reach *found);
bool reaches_tiles(const reach *found);

#endif
