// Keeps a vendor's toolkit, which a build may name, from replacing Ferry's headers and runtime.
#ifndef FERRY_FRONTEND_CUDA_TOOLKIT_H
#define FERRY_FRONTEND_CUDA_TOOLKIT_H

#include "frontend/clang/options.h"

// libferry takes the place of these, so a link leaves them out.
#define TOOLKIT_LIBRARIES "-lcudart -lcudart_static -lcudadevrt -lcuda -lculibos -lamdhip64"

// Adds the flags that put Ferry's CUDA headers before those of any toolkit that -I names. The
// toolkit's other headers, such as Thrust's, are still found.
void prefer_own_headers(options *given, list *flags);

#endif
