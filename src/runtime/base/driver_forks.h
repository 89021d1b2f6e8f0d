// A driver may call fork() to run a compiler, while threads that hold Ferry's locks wait for it.
// Such a child only calls exec(), so Ferry's fork handlers must, and can, leave it alone.
#ifndef FERRY_RUNTIME_BASE_DRIVER_FORKS_H
#define FERRY_RUNTIME_BASE_DRIVER_FORKS_H

#include <stdbool.h>

// Notes the library that has this function as a driver. It must have been loaded by this process.
void driver_forks_allow(const void *function);

// Tells a fork handler whether such a library has itself called fork().
bool is_drivers_fork(void);

#endif
