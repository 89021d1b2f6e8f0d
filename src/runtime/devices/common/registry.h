// The devices that the back ends have found, and the reasons why they skipped others.
#ifndef FERRY_RUNTIME_DEVICES_COMMON_REGISTRY_H
#define FERRY_RUNTIME_DEVICES_COMMON_REGISTRY_H

#include "runtime/devices/common/back_end.h"

// Calls the back end's discover(), and returns how many devices it reported. Two threads may do
// that at once, and each device is still listed once.
unsigned registry_discover(const back_end *owner);

// discover() calls this with the status of querying the device. It lists either the device or the
// problem, and returns whether it has kept a copy of `found`. It fills in the `id` and the strings
// of `info`, and applies FERRY_SUBGROUP_SIZE and the target's entry in the table of targets.
bool add_device(const back_end *owner, device *found, ferry_status described);

// Finds or adds the device's twin for a context of the program's. No list includes a twin, and its
// memory and code are its own.
ferry_status registry_twin(device *listed, void *context, device **twin);

// After a failure, lists the calling thread's last error among the back end's problems.
void note_problem(const back_end *owner, ferry_status status);

// Reads an integer from 1 to `limit` from the environment, if it is set.
ferry_status device_setting(const char *name, uint64_t limit, uint64_t *number);

// Lists the devices that the back end has found so far.
unsigned registry_devices(const back_end *owner, device *found[MAX_DEVICES]);

// Returns the slot with this index, which is all zeros until a device is found. This takes no lock.
device *registry_device_at(unsigned index);

// Returns NULL after the last problem.
const char *registry_problem_at(size_t index);

#endif
