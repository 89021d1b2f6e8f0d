#include "runtime/devices/common/profile_file.h"

#include "runtime/base/lifecycle.h"
#include "support/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int records = -1;

static void open_records(void) {
    const char *path = secure_getenv(PROFILE_VARIABLE);
    if (path)
        records = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}
LIFECYCLE_HOOK(AT_LOAD, open_records);

bool profile_is_on(void) {
    return records >= 0;
}

profile_record profile_new_record(profile_kind kind, const device *target, const char *name) {
    profile_record record = {PROFILE_VERSION, kind, (uint32_t)getpid(),
                             .thread = (uint32_t)thread_id()};
    snprintf(record.device, sizeof record.device, "%s", target ? target->id : "");
    snprintf(record.name, sizeof record.name, "%s", name);
    return record;
}

void profile_write(const profile_record *record) {
    write_all(records, (span){(const uint8_t *)record, sizeof *record});
}

void profile_compile(const device *target, const char *name, double start) {
    if (!profile_is_on())
        return;
    profile_record record = profile_new_record(PROFILE_COMPILE, target, name);
    record.start = start;
    record.seconds = seconds_now() - start;
    profile_write(&record);
}

void profile_name_variable(const void *on_host, const char *name) {
    profile_record record = profile_new_record(PROFILE_NAME, NULL, name);
    record.host = (uintptr_t)on_host;
    profile_write(&record);
}
