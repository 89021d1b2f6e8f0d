// Holds the state that enter() and leave() use, around every call of the driver.
#include "runtime/devices/cuda_family/family.h"

_Thread_local unsigned cuda_scope_depth;
_Atomic bool replay_has_seen_others;
_Atomic int replay_errors[MAX_DEVICES];
