// The toolkit declares the routines of cuBLAS under this name too.
#ifdef FERRY_TOOLKIT_LIBRARIES
#include_next <cublas_api.h>
#else
#include "cublas_v2.h"
#endif
