// The functions that make vectors are defined beside their types.
#include "vector_types.h"
