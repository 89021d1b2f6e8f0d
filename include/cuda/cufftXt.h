// Of cuFFT's extended interface, Ferry has the plans by data type. The toolkit's other routines
// could not take Ferry's plans.
#include "cufft.h"

#ifndef FERRY_CUFFT_PLANS_
#include_next <cufftXt.h>
#endif
