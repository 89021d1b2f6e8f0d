// Asks the back ends for their devices, selects among them by name, and opens them.
#ifndef FERRY_RUNTIME_CORE_DEVICE_H
#define FERRY_RUNTIME_CORE_DEVICE_H

#include "runtime/devices/common/registry.h"

// A copy of the description leads to the same device.
static inline device *device_of(const ferry_device *info) {
    return (device *)((uintptr_t)info->id - offsetof(device, id));
}

// Returns whether the streams of one device can use the memory and the events of the other.
bool devices_are_peers(const device *a, const device *b);

// Lists the devices that a name such as "cuda", "cuda:1" or "cuda,hip" stands for: at least one.
// NULL stands for FERRY_DEVICE, or else for the GPUs of the first back end that has any, or else
// for `cpu`. Under MPI or Slurm, each rank gets its share of them.
ferry_status devices_select(const char *name, device *chosen[MAX_DEVICES], unsigned *count);

// These give all but the opt-in devices, in order of preference. devices_listed_at() starts no more
// drivers than it must, and returns NULL after the last device.
unsigned devices_list(device *found[MAX_DEVICES]);
device *devices_listed_at(size_t index);

ferry_status device_open(device *self);

// Returns 0 if the driver does not say.
uint64_t device_read_property(device *self, device_property which);

// These tell whether kernels can be allowed to use a peer's device memory, and allow or forbid it.
bool device_can_access(device *self, const device *peer, bool with_atomics);
ferry_status device_set_access(device *self, device *peer, bool is_enabled);

// Call this at load time. The function runs as soon as a device can be compiled for, which is
// before its driver creates a context, and again when it is open.
void devices_watch(void (*watch)(device *target));

// ranks.c: under MPI or Slurm, reduces the list to this rank's share, which is at least one device.
void ranks_take_share(device **devices, unsigned *count);

#endif
