// This is the older name of the header.
#include "hip_bf16.h"
