// Of this header's two interfaces, Ferry has the one of plain functions.
#include "cuda_pipeline_primitives.h"
