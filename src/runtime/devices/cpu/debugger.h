// Tells gdb of a kernel's code, through the "JIT Compilation Interface" of gdb's manual.
#ifndef FERRY_RUNTIME_DEVICES_CPU_DEBUGGER_H
#define FERRY_RUNTIME_DEVICES_CPU_DEBUGGER_H

#include "support/bytes.h"

typedef struct announcement announcement;

// The object's sections lie at these offsets into `memory`. Without memory, this returns NULL.
announcement *debugger_announce(span object, const uint8_t *memory, const size_t *offsets);

// NULL is ignored.
void debugger_withdraw(announcement *entry);

#endif
