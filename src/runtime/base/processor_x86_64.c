// The calling convention and the relocations are those of the x86-64 psABI.
#include "runtime/base/processor.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

void processor_name(char *text, size_t size) {
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    snprintf(text, size, "%.*s", (int)length, brand);
}

unsigned processor_vendor_id(void) {
    return __builtin_cpu_is("intel") ? 0x8086 : __builtin_cpu_is("amd") ? 0x1022 : 0;
}

digest processor_identity(void) {
    static const unsigned leaves[][2] = {{0, 0},   {1, 0},    {7, 0},          {7, 1},
                                         {0xd, 1}, {0x24, 0}, {0x80000001, 0}, {0x80000008, 0}};
    unsigned words[LENGTH(leaves) + 1][4] = {0};
    for (size_t i = 0; i < LENGTH(leaves); i++)
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[i][0], &words[i][1], &words[i][2],
                          &words[i][3]);
    words[1][1] = 0;                  // holds the number of the core that answered
    words[LENGTH(leaves) - 1][2] = 0; // holds the number of cores
    // xgetbv tells which vector registers the operating system saves.
    if (words[1][2] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(words[LENGTH(leaves)][0]), "=d"(words[LENGTH(leaves)][1]) : "c"(0));
    return digest_of(SPAN_OF(words));
}

uint64_t processor_ticks(void) {
    return __rdtsc();
}

void processor_pause(void) {
    _mm_pause();
}

const uint64_t processor_default_float_mode = _MM_MASK_MASK;

uint64_t processor_float_mode(void) {
    return _mm_getcsr();
}

void processor_set_float_mode(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}

const int processor_fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

bool processor_is_division_fault(const siginfo_t *fault) {
    return fault->si_signo == SIGFPE;
}

#define SAVE_REGISTERS                                                   \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n" \
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"

__asm__(".pushsection .text\n"
        ".globl processor_switch_stacks, processor_start_on_stack\n"
        ".hidden processor_switch_stacks, processor_start_on_stack\n"
        "processor_switch_stacks:\n" SAVE_REGISTERS
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
        "processor_start_on_stack:\n" SAVE_REGISTERS "mov %rcx, %rdi; call *%rdx; ud2\n"
        ".popsection");

// jmp *2(%rip), and padding
const uint8_t processor_jump[] = {0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc};

static relocation_result put_distance(relocation entry, uint64_t target) {
    int64_t distance = (int64_t)(target - (uintptr_t)entry.place) + entry.addend;
    memcpy(entry.place, &(int32_t){(int32_t)distance}, sizeof(int32_t));
    return distance == (int32_t)distance ? RELOCATED : RELOCATION_TOO_FAR;
}

relocation_result processor_relocate(relocation entry) {
    switch (entry.type) {
    case R_X86_64_64:
        memcpy(entry.place, &(uint64_t){entry.symbol + (uint64_t)entry.addend}, sizeof(uint64_t));
        return RELOCATED;
    case R_X86_64_PC32:
        return put_distance(entry, entry.symbol);
    case R_X86_64_PLT32:
        return put_distance(entry, entry.call);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return put_distance(entry, entry.slot);
    default:
        return RELOCATION_UNKNOWN;
    }
}

#endif
