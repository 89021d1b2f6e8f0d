// All that libferry needs of the host's instruction set. Each kind of host has a file that defines
// these.
#ifndef FERRY_RUNTIME_BASE_PROCESSOR_H
#define FERRY_RUNTIME_BASE_PROCESSOR_H

#include "format/container.h"

#include <signal.h>

// Writes a name for people to read.
void processor_name(char *text, size_t size);

// Returns the PCI number of its maker, or 0.
unsigned processor_vendor_id(void);

// Hashes what identifies the processor and its features.
digest processor_identity(void);

// Reads a counter that has 2,000 to 4,000 ticks in a microsecond.
uint64_t processor_ticks(void);

// A loop that polls memory calls this in each round.
void processor_pause(void);

// The default mode is a GPU's: round to nearest, keep subnormals, and mask all exceptions.
extern const uint64_t processor_default_float_mode;
uint64_t processor_float_mode(void);
void processor_set_float_mode(uint64_t mode);

// These are the signals that a kernel's faults raise.
enum { FAULT_SIGNAL_COUNT = 4 };
extern const int processor_fault_signals[FAULT_SIGNAL_COUNT];

bool processor_is_division_fault(const siginfo_t *fault);

// Both push the registers that a callee must save, and store the stack pointer. swapcontext() would
// also make a system call each time, for the signal mask.
void processor_switch_stacks(uint8_t **save, uint8_t *resume);
void processor_start_on_stack(uint8_t **save, uint8_t *top, void (*body)(void *), void *argument);

// This code jumps to the address that is stored behind it.
enum { JUMP_BYTES = 8 };
extern const uint8_t processor_jump[JUMP_BYTES];

// A relocation of the kinds that LLVM emits for position-independent code.
typedef struct relocation {
    uint32_t type;
    uint8_t *place;
    int64_t addend;
    uint64_t symbol; // its address
    uint64_t call;   // an address within reach at which it can be called
    uint64_t slot;   // the address of a word that holds its address
} relocation;

typedef enum relocation_result {
    RELOCATED,
    RELOCATION_TOO_FAR,
    RELOCATION_UNKNOWN
} relocation_result;

relocation_result processor_relocate(relocation entry);

#endif
