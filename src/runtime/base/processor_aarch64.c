// The calling convention and the relocations are those of Arm's AAPCS64 and AAELF64.
#include "runtime/base/processor.h"

#ifdef __aarch64__

#include "format/launch.h"

#include <arm_acle.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

enum { INSTRUCTION_BITS = 2, PAGE_BITS = 12, FULL_BARRIER = 15 };

// The processor has no name, and its cores may be of several kinds.
void processor_name(char *text, size_t size) {
    snprintf(text, size, "AArch64 processor");
}

// This is Arm's, whoever has made the cores.
unsigned processor_vendor_id(void) {
    return 0x13b5;
}

digest processor_identity(void) {
    unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    return digest_of(SPAN_OF(features));
}

// The generic timer runs at 1 GHz from Armv8.6 on, and at some tens of MHz before.
uint64_t processor_ticks(void) {
    return __arm_rsr64("cntvct_el0") * larger(UINT64_C(3200000000) / __arm_rsr64("cntfrq_el0"), 1);
}

// `yield` takes no time on a core with one thread.
void processor_pause(void) {
    __isb(FULL_BARRIER);
}

const uint64_t processor_default_float_mode = 0;

uint64_t processor_float_mode(void) {
    return __arm_rsr64("fpcr");
}

// Writing the control register stalls the pipeline, and it seldom differs.
void processor_set_float_mode(uint64_t mode) {
    if (mode != processor_float_mode())
        __arm_wsr64("fpcr", mode);
}

const int processor_fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};

// A division never faults by itself, so the compiler puts a `brk` before it. llvm.ubsantrap() adds
// 0x5500 to that instruction's number.
bool processor_is_division_fault(const siginfo_t *fault) {
    static const uint32_t breakpoint = 0xd4200000 | (0x5500 | DIVISION_TRAP) << 5;
    return fault->si_signo == SIGTRAP && fault->si_code == TRAP_BRKPT &&
           *(const uint32_t *)fault->si_addr == breakpoint;
}

#define EACH_PAIR(operation)                                                      \
    operation " x29, x30, [sp]\n" operation " x19, x20, [sp, 16]\n" operation     \
              " x21, x22, [sp, 32]\n" operation " x23, x24, [sp, 48]\n" operation \
              " x25, x26, [sp, 64]\n" operation " x27, x28, [sp, 80]\n" operation \
              " d8, d9, [sp, 96]\n" operation " d10, d11, [sp, 112]\n" operation  \
              " d12, d13, [sp, 128]\n" operation " d14, d15, [sp, 144]\n"
#define SAVE_REGISTERS "sub sp, sp, 160\n" EACH_PAIR("stp") "mov x9, sp; str x9, [x0]; mov sp, x1\n"
#define RESTORE_REGISTERS EACH_PAIR("ldp") "add sp, sp, 160\n"

__asm__(".pushsection .text\n.balign 4\n"
        ".globl processor_switch_stacks, processor_start_on_stack\n"
        ".hidden processor_switch_stacks, processor_start_on_stack\n"
        "processor_switch_stacks:\n" SAVE_REGISTERS RESTORE_REGISTERS "ret\n"
        "processor_start_on_stack:\n" SAVE_REGISTERS "mov x29, xzr; mov x0, x3; blr x2; udf 0\n"
        ".popsection");

// ldr x16, .+8; br x16
const uint8_t processor_jump[] = {0x50, 0, 0, 0x58, 0, 0x02, 0x1f, 0xd6};

// Puts the value's low bits into a field of the instruction, which the assembler has left zero.
static relocation_result put_field(uint8_t *place, int64_t value, unsigned first, unsigned bits) {
    uint32_t word;
    memcpy(&word, place, sizeof word);
    word |= (uint32_t)((uint64_t)value & ((UINT64_C(1) << bits) - 1)) << first;
    memcpy(place, &word, sizeof word);
    return value >> (bits - 1) == value >> 63 ? RELOCATED : RELOCATION_TOO_FAR;
}

// `adrp` holds the distance in pages, in two fields.
static relocation_result put_page(uint8_t *place, uint64_t target) {
    int64_t pages = (int64_t)((target >> PAGE_BITS) - ((uintptr_t)place >> PAGE_BITS));
    put_field(place, pages, 29, 2);
    return put_field(place, pages >> 2, 5, 19);
}

// A load or store counts its offset within the page in units of its own size.
static relocation_result put_offset(uint8_t *place, uint64_t target, unsigned bytes) {
    put_field(place, (int64_t)(target % (1 << PAGE_BITS) / bytes), 10, PAGE_BITS);
    return RELOCATED;
}

static unsigned access_bytes(uint32_t type) {
    static const uint32_t types[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                     R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC,
                                     R_AARCH64_LDST128_ABS_LO12_NC};
    for (unsigned i = 0; i < LENGTH(types); i++)
        if (types[i] == type)
            return 1U << i;
    return type == R_AARCH64_ADD_ABS_LO12_NC;
}

relocation_result processor_relocate(relocation entry) {
    uint64_t addend = (uint64_t)entry.addend, target = entry.symbol + addend,
             here = (uintptr_t)entry.place;
    switch (entry.type) {
    case R_AARCH64_ABS64:
        memcpy(entry.place, &target, sizeof target);
        return RELOCATED;
    case R_AARCH64_PREL32:
        return put_field(entry.place, (int64_t)(target - here), 0, 32);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        return put_field(entry.place, (int64_t)(entry.call + addend - here) >> INSTRUCTION_BITS, 0,
                         26);
    case R_AARCH64_ADR_PREL_PG_HI21:
        return put_page(entry.place, target);
    case R_AARCH64_ADR_GOT_PAGE:
        return addend ? RELOCATION_UNKNOWN : put_page(entry.place, entry.slot);
    case R_AARCH64_LD64_GOT_LO12_NC:
        return put_offset(entry.place, entry.slot, sizeof(uint64_t));
    default:
        return access_bytes(entry.type) ? put_offset(entry.place, target, access_bytes(entry.type))
                                        : RELOCATION_UNKNOWN;
    }
}

#endif
