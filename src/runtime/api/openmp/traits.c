// Answers the `target_device` selectors of a metadirective.
#include "runtime/api/openmp/environment.h"

#include <string.h>

#define OF_HOST " any host cpu " OWN_HOST_NAME " llvm "

// Code in a region is always compiled as for a GPU, so every device has the kind `gpu`.
#define OF_DEVICES " any nohost gpu llvm "

static bool is_among(const char *trait, const char *traits) {
    size_t length = strlen(trait);
    for (const char *found = traits; length && (found = strstr(found + 1, trait));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

// ferry-cc adds the calls. A trait is a property of `kind`, `arch`, `isa` or `vendor`.
EXPORT int ferry_device_has_trait_(int number, const char *trait) {
    number = number == -1 ? default_device() : number;
    if (number < 0 || number >= device_count())
        return is_among(trait, OF_HOST);
    const device *target = device_numbered(number);
    const char *own = target->target_info->openmp_traits;
    return (own && is_among(trait, own)) || is_among(trait, OF_DEVICES) ||
           strcmp(trait, target->target) == 0;
}
