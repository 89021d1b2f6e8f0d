// On the CPU, a row of 16 work-items is one vector, whatever the width of the processor's.
// SHOW: --target cpu --ir --group 16,16
// CHECK: fmul <16 x double>
#include <ferry.h>

FERRY_KERNEL void scale(size_t width, double factor, double *values) {
    values[ferry_global_id(1) * width + ferry_global_id(0)] *= factor;
}
