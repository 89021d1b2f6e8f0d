// The toolkit's cuRAND expects <cuda_runtime.h> to have included the types of its libraries.
#include "cuda_runtime.h"

#include <library_types.h>

#include_next <curand.h>
