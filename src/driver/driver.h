// ferry-cc and ferry-c++: a `cc` that runs clang, and embeds device code on the way.
#ifndef FERRY_DRIVER_DRIVER_H
#define FERRY_DRIVER_DRIVER_H

#include "support/tool.h"

// `words` is the command line without the program's name. A failure ends the process.
void driver_run(const list *words, bool is_cplusplus);

bool is_regular_file(const char *path);

// A path in a private folder, which is removed with its files when the process ends.
const char *scratch_path(const char *name);
void scratch_remove(void);

#endif
