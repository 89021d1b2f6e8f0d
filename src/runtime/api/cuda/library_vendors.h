// Passes a call on to the library of a GPU's vendor.
#ifndef FERRY_RUNTIME_API_CUDA_LIBRARY_VENDORS_H
#define FERRY_RUNTIME_API_CUDA_LIBRARY_VENDORS_H

#include "runtime/api/cuda/library_routines.h"

outcome vendor_serve(library_call *call);

#endif
