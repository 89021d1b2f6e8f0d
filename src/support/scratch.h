// Makes temporary files, in a private folder that is removed when the process ends.
#ifndef FERRY_SUPPORT_SCRATCH_H
#define FERRY_SUPPORT_SCRATCH_H

#include "support/tool.h"

const char *scratch_folder(void);
const char *scratch_path(const char *name);

// scratch_path() puts a number before the name. This does not, for a file that a tool looks for.
const char *scratch_exact_path(const char *name);

const char *write_scratch_file(const char *name, span contents);
void scratch_remove(void);

#endif
