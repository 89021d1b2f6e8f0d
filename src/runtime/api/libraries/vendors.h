// Passes a call on to the library of a GPU's vendor.
#ifndef FERRY_RUNTIME_API_LIBRARIES_VENDORS_H
#define FERRY_RUNTIME_API_LIBRARIES_VENDORS_H

#include "runtime/api/libraries/routines.h"

outcome vendor_serve(library_call *call);

#endif
