// HIP's names for cuFFT include those of its plans by data type.
#include "hipfft.h"
