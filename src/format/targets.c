#include "format/targets.h"

#include "support/settings.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_PATTERN_BYTES = 64 };

static unsigned number_in_name(const char *name) {
    return (unsigned)strtoul(name + strcspn(name, "0123456789"), NULL, 10);
}

static unsigned level_of_host(const char *name) {
    return host_level(OWN_HOST, name);
}

#define TARGET(id, primitives, mask_bits, component, ...) \
    const target_info id##_target_info = {__VA_ARGS__};
#define BACK_END(id, ...) const back_end_info id##_back_end_info = {__VA_ARGS__};
#include "format/targets.def"

const target_info *const target_infos[] = {
#define TARGET(id, ...) &id##_target_info,
#include "format/targets.def"
    NULL};

const back_end_info *const back_end_infos[] = {
#define BACK_END(id, ...) &id##_back_end_info,
#include "format/targets.def"
    NULL};

// With FNM_EXTMATCH, fnmatch() would take the '|' itself, but fail when it cannot allocate.
bool matches_patterns(const char *name, const char *patterns) {
    for (size_t length; patterns && *patterns; patterns += length + (patterns[length] == '|')) {
        char pattern[MAX_PATTERN_BYTES];
        length = strcspn(patterns, "|");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

static const processor_info *find_processor(const target_info *target, const char *name) {
    for (size_t i = 0; target && i < LENGTH(target->processors); i++)
        if (matches_patterns(name, target->processors[i].names))
            return &target->processors[i];
    return NULL;
}

const target_info *target_named(const char *name) {
    const target_info *const *next = target_infos;
    while (*next && !find_processor(*next, name))
        next++;
    return *next;
}

const processor_info *processor_named(const char *name) {
    return find_processor(target_named(name), name);
}

unsigned target_closeness(const char *compiled_for, const char *device) {
    const target_info *target = target_named(device);
    if (!target || !target->generation || !find_processor(target, compiled_for))
        return strcmp(compiled_for, device) == 0;
    unsigned generation = target->generation(compiled_for);
    return generation <= target->generation(device) ? generation : 0;
}

bool find_in_toolkit(const target_info *target, const char *file, char path[PATH_MAX]) {
    char storage[PATH_MAX], tried[PATH_MAX];
    *path = 0;
    for (size_t i = 0; i < LENGTH(target->toolkit) && target->toolkit[i]; i++) {
        const char *folder = target->toolkit[i];
        folder = *folder == '$' ? setting(folder + 1, storage, sizeof storage) : folder;
        if (!folder)
            continue;
        snprintf(tried, sizeof tried, "%s/%s", folder, file);
        struct stat status;
        bool exists = stat(tried, &status) == 0 && S_ISREG(status.st_mode);
        if (exists || !*path)
            memcpy(path, tried, strlen(tried) + 1);
        if (exists)
            return true;
    }
    return false;
}
