// What this declares in the CUDA toolkit is part of <device_functions.h>.
#include "device_functions.h"
