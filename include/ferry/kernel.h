// What marks device code, and what a kernel can ask about itself.
#ifndef FERRY_KERNEL_H
#define FERRY_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __FERRY__
#define FERRY_MARK_(role) __attribute__((annotate("ferry." role)))
#else
#define FERRY_MARK_(role) _Pragma("GCC error \"device code must be compiled with ferry-cc\"")
#endif

// A void function that ferry_launch() runs. What it calls in its own file needs no mark.
#define FERRY_KERNEL FERRY_MARK_("kernel")

// A function that the kernels of other files call.
#define FERRY_EXTERNAL FERRY_MARK_("external")

// A variable that exists once on each device, or a constant that the kernels of other files read.
#define FERRY_GLOBAL FERRY_MARK_("global")

// A variable that the work-items of one group share. It starts without a value.
#define FERRY_LOCAL static FERRY_MARK_("local")

#ifdef __cplusplus
extern "C" {
#endif

// Each takes a dimension from 0 to 2. Past the range's last one, ids are 0 and sizes are 1.
size_t ferry_global_id(unsigned dimension);
size_t ferry_global_size(unsigned dimension);
size_t ferry_local_id(unsigned dimension);
size_t ferry_local_size(unsigned dimension);
size_t ferry_group_id(unsigned dimension);
size_t ferry_group_count(unsigned dimension);

// Waits for all work-items of the group, and shows each what the others wrote before.
void ferry_barrier(void);

// The local memory that ferry_with_local_memory() asked for, aligned to 16 bytes.
void *ferry_local_memory(void);

// Gives every kernel that can reach this call sub-groups of so many lanes, which must be a
// constant. Its launch fails on a device that has none of that width.
void ferry_require_subgroup_size(unsigned lanes);

// Nanoseconds on the device's clock, which has an arbitrary start and may move in steps of 1000.
uint64_t ferry_clock(void);

#ifdef __cplusplus
}
#endif

#endif
