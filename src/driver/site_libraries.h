// Lets a link find libraries that belong to another installation than clang's.
#ifndef FERRY_DRIVER_SITE_LIBRARIES_H
#define FERRY_DRIVER_SITE_LIBRARIES_H

#include "frontend/clang/options.h"

// These add flags to a link's command line, before and after those of the user.
void prefer_own_libc(options *given, list *command);
void add_site_folders(options *given, list *command);

#endif
