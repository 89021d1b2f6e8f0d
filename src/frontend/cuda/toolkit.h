// Says which release of CUDA's toolkit Ferry stands for, and keeps a vendor's toolkit, which a
// build may name, from replacing Ferry's headers and runtime.
#ifndef FERRY_FRONTEND_CUDA_TOOLKIT_H
#define FERRY_FRONTEND_CUDA_TOOLKIT_H

#include "frontend/clang/options.h"

#define CUDA_MAJOR "12"
#define CUDA_MINOR "8"

// The usual one is nvcc 13's default. Below the oldest, programs define what the headers have.
enum { OLDEST_ARCHITECTURE = 700, USUAL_ARCHITECTURE = 750 };

// libferry takes the place of these, so a link leaves them out.
#define TOOLKIT_LIBRARIES "-lcudart -lcudart_static -lcudadevrt -lcuda -lculibos -lamdhip64"

// Adds the flags that put Ferry's CUDA headers before those of any toolkit that -I names. The
// toolkit's other headers, such as Thrust's, are still found.
void prefer_own_headers(options *given, list *flags);

// Does that for all inputs of the command line, whatever their language, and drops the libraries.
void replace_toolkit(options *given);

// Code that has NVIDIA's own <cuda.h>, as for SYCL's interoperability, calls NVIDIA's driver, but
// its build may have found Ferry's stand-in for libcuda. This links the driver too if it is called.
void add_vendor_driver(options *given, const char *link_folders, list *command);

#endif
