#include "runtime/api/stdpar/device.h"

device *stdpar_device(void) {
    static device *_Atomic chosen;
    device *found[MAX_DEVICES];
    unsigned count;
    if (!chosen && devices_select(NULL, found, &count) == FERRY_OK)
        chosen = found[0];
    return chosen;
}

bool stdpar_is_lost(const device *target) {
    return !target->back_end->is_built_in && (target->is_inherited || target->has_shut_down);
}
