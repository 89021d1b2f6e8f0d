// Ferry's C interface: kernels written as plain functions, and the queues that run them.
#ifndef FERRY_H
#define FERRY_H

#include <ferry/async.h>
#include <ferry/atomic.h>
#include <ferry/group.h>
#include <ferry/kernel.h>
#include <ferry/launch.h>
#include <ferry/runtime.h>
#include <ferry/tile.h>

#endif
