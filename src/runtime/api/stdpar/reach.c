#include "runtime/api/stdpar/reach.h"

#include "runtime/core/memory.h"

#include <string.h>

typedef struct followed {
    const uint8_t *pointer;
    memory_range range;
} followed;

// A pointer may lie just past the end of its array.
static memory_range locate(const uint8_t *pointer) {
    memory_range found = memory_locate(pointer);
    return found.owner ? found : memory_locate(pointer - 1);
}

// A kernel that is given a null pointer does not follow it, nor anything behind it.
static bool read_pointer(const followed *parent, int64_t offset, const uint8_t **pointer) {
    *pointer = NULL;
    if (!parent->pointer)
        return true;
    uintptr_t place = (uintptr_t)parent->pointer + (uintptr_t)offset;
    if (parent->range.kind == MEMORY_DEVICE || parent->range.bytes < sizeof *pointer ||
        place - parent->range.start > parent->range.bytes - sizeof *pointer)
        return false;
    memcpy((void *)pointer, (const void *)place, sizeof *pointer);
    return true;
}

// Tests whether the kernel might replace a pointer after it has been examined here.
static bool may_overwrite(const struct ferry_stdpar_kernel *described, const followed *all) {
    const pointer_path *paths = described->paths;
    for (uint32_t nested = 0; nested < described->path_count; nested++)
        for (uint32_t i = 0; paths[nested].parent != IN_CLOSURE && i < described->path_count; i++)
            if (paths[i].stores_addresses && all[i].pointer &&
                all[i].range.start == all[paths[nested].parent].range.start)
                return true;
    return false;
}

const char *reach_find_obstacle(ferry_queue *queue, const struct ferry_stdpar_kernel *described,
                                const uint8_t *closure) {
    followed all[MAX_POINTER_PATHS];
    if (described->has_other_pointers)
        return "it follows pointers that differ from element to element";
    for (uint32_t i = 0; i < described->path_count; i++) {
        const pointer_path *path = &described->paths[i];
        if (path->parent == IN_CLOSURE)
            memcpy((void *)&all[i].pointer, closure + path->offset, sizeof all[i].pointer);
        else if (!read_pointer(&all[path->parent], path->offset, &all[i].pointer))
            return "it follows a pointer that the host cannot read";
        all[i].range = all[i].pointer ? locate(all[i].pointer) : (memory_range){0};
        if (all[i].pointer && (all[i].range.owner != queue->device || all[i].range.is_foreign))
            return "it uses the stack, a global or other memory that the device cannot reach";
    }
    if (may_overwrite(described, all))
        return "it may change a pointer that it follows";
    for (uint32_t i = 0; i < described->path_count; i++)
        queue_prefetch_once(queue, &all[i].range);
    return NULL;
}

bool reach_reads_heap(const struct ferry_stdpar_kernel *described) {
    for (uint32_t i = 0; i < described->path_count; i++)
        if (described->paths[i].parent != IN_CLOSURE)
            return true;
    return false;
}
