#include "runtime/devices/cpu/loader.h"

#include "runtime/base/processor.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum segment { SEGMENT_CODE, SEGMENT_CONSTANT, SEGMENT_DATA, SEGMENT_COUNT } segment;

// Each symbol gets a slot in the code segment. It serves as the symbol's GOT entry, and as its PLT
// entry, which reaches a library however far away that is.
typedef struct link_slot {
    uint8_t jump[JUMP_BYTES];
    uint64_t address;
} link_slot;

typedef struct loader {
    const uint8_t *file;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    size_t *offsets;                  // of each section in memory
    size_t starts[SEGMENT_COUNT + 1]; // of each segment
    uint8_t *memory;
    link_slot *slots;
    const loader_hook *hooks;
} loader;

// A processor's own types of section hold tables for unwinding, which no kernel does.
static bool is_loaded(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_ALLOC && section->sh_type < SHT_LOPROC;
}

static segment segment_of(const Elf64_Shdr *section) {
    if (section->sh_flags & SHF_EXECINSTR)
        return SEGMENT_CODE;
    return section->sh_flags & SHF_WRITE ? SEGMENT_DATA : SEGMENT_CONSTANT;
}

static void read_headers(loader *state) {
    const Elf64_Ehdr *header = (const void *)state->file;
    state->sections = (const void *)(state->file + header->e_shoff);
    state->section_count = header->e_shnum;
    for (size_t i = 0; i < state->section_count; i++) {
        const Elf64_Shdr *section = &state->sections[i];
        if (section->sh_type != SHT_SYMTAB)
            continue;
        state->symbols = (const void *)(state->file + section->sh_offset);
        state->symbol_count = section->sh_size / sizeof(Elf64_Sym);
        state->names = (const char *)state->file + state->sections[section->sh_link].sh_offset;
    }
}

static void lay_out(loader *state) {
    size_t page = (size_t)getpagesize(), end = state->symbol_count * sizeof(link_slot);
    for (segment part = 0; part < SEGMENT_COUNT; part++) {
        for (size_t i = 0; i < state->section_count; i++) {
            const Elf64_Shdr *section = &state->sections[i];
            if (!is_loaded(section) || segment_of(section) != part)
                continue;
            state->offsets[i] = round_up(end, larger(section->sh_addralign, 1));
            end = state->offsets[i] + section->sh_size;
        }
        end = state->starts[part + 1] = round_up(end, page);
    }
}

// Finds a library function that the code generator calls in place of a long instruction sequence.
static void *find_helper(const char *name) {
    static const char *const libraries[] = {"libc.so.6", "libm.so.6", "libgcc_s.so.1",
                                            "libatomic.so.1"};
    static void *_Atomic handles[LENGTH(libraries)];
    void *address = NULL;
    for (size_t i = 0; i < LENGTH(libraries) && !address; i++) {
        if (!handles[i])
            handles[i] = dlopen(libraries[i], RTLD_NOW);
        address = handles[i] ? dlsym(handles[i], name) : NULL;
    }
    return address;
}

static uint64_t nanoseconds_now(void) {
    return (uint64_t)(1e9 * seconds_now());
}

static uintptr_t find_outside(const loader *state, const char *name) {
    for (const loader_hook *hook = state->hooks; hook->name; hook++)
        if (strcmp(hook->name, name) == 0)
            return (uintptr_t)hook->function;
    // The common functions avoid dlsym(), which would wait for any running library constructor.
    static const loader_hook own[] = {{HOOK_NANOSECONDS, (hook_function *)nanoseconds_now},
                                      {"memcpy", (hook_function *)memcpy},
                                      {"memmove", (hook_function *)memmove},
                                      {"memset", (hook_function *)memset},
                                      {"memcmp", (hook_function *)memcmp},
                                      {"bcmp", (hook_function *)memcmp}};
    for (size_t i = 0; i < LENGTH(own); i++)
        if (strcmp(own[i].name, name) == 0)
            return (uintptr_t)own[i].function;
    return (uintptr_t)find_helper(name);
}

static ferry_status resolve_symbols(const loader *state) {
    for (size_t i = 1; i < state->symbol_count; i++) {
        const Elf64_Sym *symbol = &state->symbols[i];
        const char *name = state->names + symbol->st_name;
        uintptr_t address = symbol->st_value;
        if (symbol->st_shndx == SHN_UNDEF && strcmp(name, "_GLOBAL_OFFSET_TABLE_") != 0) {
            address = find_outside(state, name);
            if (!address)
                return fail(FERRY_ERROR_COMPILE, "a kernel needs '%s', which this system lacks",
                            name);
        } else if (symbol->st_shndx < state->section_count) {
            address += (uintptr_t)state->memory + state->offsets[symbol->st_shndx];
        }
        memcpy(state->slots[i].jump, processor_jump, JUMP_BYTES);
        state->slots[i].address = address;
    }
    return FERRY_OK;
}

static ferry_status relocate(const loader *state, uint8_t *section, const Elf64_Rela *entry) {
    size_t index = ELF64_R_SYM(entry->r_info);
    const link_slot *slot = &state->slots[index];
    bool is_outside = state->symbols[index].st_shndx == SHN_UNDEF;
    relocation wanted = {(uint32_t)ELF64_R_TYPE(entry->r_info),
                         section + entry->r_offset,
                         entry->r_addend,
                         .symbol = slot->address,
                         .call = is_outside ? (uintptr_t)slot->jump : slot->address,
                         .slot = (uintptr_t)&slot->address};
    relocation_result result = processor_relocate(wanted);
    if (result == RELOCATION_UNKNOWN)
        return fail(FERRY_ERROR_COMPILE, "a kernel has a relocation of the unknown type %u",
                    wanted.type);
    if (result == RELOCATION_TOO_FAR)
        return fail(FERRY_ERROR_MEMORY, "on the CPU, device variables must fit into 2 GiB");
    return FERRY_OK;
}

static ferry_status fill_memory(const loader *state) {
    for (size_t i = 0; i < state->section_count; i++) {
        const Elf64_Shdr *section = &state->sections[i];
        if (is_loaded(section) && section->sh_type != SHT_NOBITS)
            memcpy(state->memory + state->offsets[i], state->file + section->sh_offset,
                   section->sh_size);
    }
    TRY(resolve_symbols(state));
    for (size_t i = 0; i < state->section_count; i++) {
        const Elf64_Shdr *table = &state->sections[i];
        if (table->sh_type != SHT_RELA || !is_loaded(&state->sections[table->sh_info]))
            continue;
        const Elf64_Rela *entries = (const void *)(state->file + table->sh_offset);
        for (size_t j = 0; j < table->sh_size / sizeof *entries; j++)
            TRY(relocate(state, state->memory + state->offsets[table->sh_info], &entries[j]));
    }
    return FERRY_OK;
}

static uintptr_t find_symbol(const loader *state, const char *name) {
    for (size_t i = 1; i < state->symbol_count; i++)
        if (strcmp(state->names + state->symbols[i].st_name, name) == 0)
            return state->slots[i].address;
    return 0;
}

static ferry_status place(loader *state, const image *compiled, void *const *addresses,
                          cpu_module *module) {
    lay_out(state);
    size_t bytes = larger(state->starts[SEGMENT_COUNT], 1);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return out_of_host_memory();
    module->memory = state->memory = memory;
    module->bytes = bytes;
    state->slots = memory;
    TRY(fill_memory(state));
    module->entry = (hook_function *)find_symbol(state, compiled->entry);
    module->description = (const check_description *)find_symbol(state, CHECK_DESCRIPTION);
    void *table = (void *)find_symbol(state, VARIABLE_TABLE);
    if (!module->entry || (addresses && !table))
        return fail(FERRY_ERROR_COMPILE, "a kernel's image lacks a symbol");
    if (addresses)
        memcpy(table, (const void *)addresses, compiled->variable_count * sizeof *addresses);
    const size_t *starts = state->starts;
    __builtin___clear_cache(memory, (char *)memory + starts[1]);
    if (mprotect(memory, starts[1], PROT_READ | PROT_EXEC) != 0 ||
        (starts[2] > starts[1] &&
         mprotect(state->memory + starts[1], starts[2] - starts[1], PROT_READ) != 0))
        return fail(FERRY_ERROR_DRIVER, "cannot make a kernel executable: %s", strerror(errno));
    return FERRY_OK;
}

ferry_status cpu_load(const image *compiled, void *const *addresses, const loader_hook *hooks,
                      cpu_module **loaded) {
    cpu_module *module = *loaded = malloc(sizeof *module);
    if (!module)
        return out_of_host_memory();
    *module = (cpu_module){.traits = compiled->traits};
    loader state = {.file = compiled->code.data, .hooks = hooks};
    read_headers(&state);
    state.offsets = calloc(larger(state.section_count, 1), sizeof *state.offsets);
    ferry_status status =
        state.offsets ? place(&state, compiled, addresses, module) : out_of_host_memory();
    if (status == FERRY_OK && compiled->traits.has_lines)
        module->debug_entry = debugger_register(compiled->code, module->memory, state.offsets);
    free(state.offsets);
    return status;
}

void cpu_unload(cpu_module *module) {
    debugger_unregister(module->debug_entry);
    if (module->memory)
        munmap(module->memory, module->bytes);
    free(module);
}
