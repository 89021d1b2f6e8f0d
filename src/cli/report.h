// Describes the machine for a bug report, without saying whose it is.
#ifndef FERRY_CLI_REPORT_H
#define FERRY_CLI_REPORT_H

#include "support/tool.h"

#define REPORT_TITLE "Ferry's selftest report"

// Appends the versions of Ferry, the system and the loaded drivers, the devices, and the settings.
void report_machine(buffer *report);

// Appends text from outside Ferry, with marks in place of paths and of the user's and host's names.
void report_anonymous(buffer *report, const char *text);

#endif
