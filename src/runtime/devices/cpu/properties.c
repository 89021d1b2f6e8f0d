// The clock, the cache and the maker of the host's processor, and its free memory.
#include "runtime/base/processor.h"
#include "runtime/devices/cpu/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Returns the number on the first line that has this start, or 0.
static uint64_t number_after(const char *path, const char *start) {
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[256];
    uint64_t number = 0;
    while (!number && fgets(line, sizeof line, file))
        if (starts_with(line, start))
            number = strtoull(line + strcspn(line, "0123456789"), NULL, 10);
    fclose(file);
    return number;
}

// A virtual machine seldom knows its highest frequency, but it knows the present one.
static uint64_t clock_megahertz(void) {
    uint64_t kilohertz = number_after("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    return kilohertz ? kilohertz / 1000 : number_after("/proc/cpuinfo", "cpu MHz");
}

static uint64_t cache_bytes(void) {
    long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    bytes = bytes > 0 ? bytes : sysconf(_SC_LEVEL2_CACHE_SIZE);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

uint64_t host_read_property(device *self, device_property which) {
    (void)self;
    if (which == PROPERTY_VENDOR_ID)
        return processor_vendor_id();
    if (which == PROPERTY_CACHE_BYTES)
        return cache_bytes();
    if (which == PROPERTY_FREE_BYTES)
        return number_after("/proc/meminfo", "MemAvailable") << 10;
    return which == PROPERTY_CLOCK_MEGAHERTZ ? clock_megahertz() : 0;
}
