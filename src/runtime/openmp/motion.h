// Moves data between the host and a mapping. The caller holds the table.
#ifndef FERRY_RUNTIME_OPENMP_MOTION_H
#define FERRY_RUNTIME_OPENMP_MOTION_H

#include "runtime/openmp/environment.h"

// Waits for what another thread may still be copying into the mapping. Takes and returns NULL too.
mapping *when_filled(lane *path, mapping *found);

// These copy the part of a range that lies in the mapping, and are complete after lane_wait().
// Attached pointers keep their value on both sides.
void copy_to_device(lane *path, mapping *within, uintptr_t begin, size_t bytes);
void copy_from_device(lane *path, const mapping *within, uintptr_t begin, size_t bytes);

// Makes the device's copy of the pointer at `place` hold `value`.
void attach_pointer(lane *path, mapping *within, uintptr_t place, void *value);

// A plain copy on the lane's queue.
void lane_copy(lane *path, void *to, const void *from, size_t bytes);

#endif
