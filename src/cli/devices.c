// ferry devices
#include "cli/commands.h"

#include <ferry/runtime.h>
#include <stdio.h>

void command_devices(const list *words) {
    if (words->count)
        die("'ferry devices' takes no arguments");
    ferry_queue *queue = ferry_queue_open(NULL);
    for (size_t i = 0; i < ferry_device_count(); i++) {
        const ferry_device *device = ferry_device_at(i);
        printf("%c %-7s %s\n", queue && device == ferry_queue_device(queue) ? '*' : ' ', device->id,
               device->name);
        printf("          target %s, %u compute units, %.1f GiB, groups of up to %zu with %zu KiB "
               "of local memory\n",
               device->target, device->compute_units, (double)device->memory_bytes / (1 << 30),
               device->max_group_size, device->local_memory_bytes >> 10);
    }
    for (size_t i = 0; ferry_back_end_problem(i); i++)
        printf("  %s\n", ferry_back_end_problem(i));
    fflush(stdout);
    if (!queue)
        die("%s", ferry_last_error());
    ferry_queue_close(queue);
}
