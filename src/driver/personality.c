#include "driver/personality.h"

#include "support/bytes.h"

#include <string.h>

static const struct {
    const char *name;
    personality behavior;
} aliases[] = {
#define ALIAS(name, ...) {name, {__VA_ARGS__}},
#include "driver/aliases.def"
#undef ALIAS
};

bool personality_named(const char *program, personality *found) {
    for (size_t i = 0; i < LENGTH(aliases); i++) {
        if (strcmp(program, aliases[i].name) == 0) {
            *found = aliases[i].behavior;
            return true;
        }
    }
    *found = (personality){.is_cplusplus = strstr(program, "++")};
    if (strstr(program, "-fc"))
        *found = (personality){.is_fortran = true, .libraries = "-lflang_rt.runtime -lm"};
    return found->is_cplusplus || found->is_fortran || strstr(program, "cc");
}
