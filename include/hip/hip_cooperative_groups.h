// HIP has CUDA's cooperative groups under the same names.
#include "../cuda/cooperative_groups/reduce.h"
