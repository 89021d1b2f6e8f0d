// Gives a kernel its scalars as integers, and the descriptors of its arrays by value.
//
// Flang maps each descriptor anew at every launch, and the kernel loads bounds and strides from it.
// As arguments they cost no copy, and the autotuner can specialize on them. The array is then an
// item like one of C's, and the descriptor's other words follow the kernel's other parameters.
#include "format/abi.h"
#include "format/fortran_descriptor.h"
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

enum { MAX_DESCRIPTOR_BYTES = sizeof(fortran_descriptor) };

static bool is_descriptor(LLVMValueRef types, unsigned index) {
    for (unsigned i = FIRST_PART; i <= DESCRIPTOR_ITEMS; i++) {
        uint64_t type = item_type(types, index + i);
        if (!(type & MAP_MEMBER_OF) != (i == DESCRIPTOR_ITEMS) ||
            (i <= SECOND_PART && !(type & MAP_ALWAYS)) ||
            (i <= ARRAY_PART && !(type & MAP_POINTER_AND_OBJECT) == (i == ARRAY_PART)))
            return false;
    }
    return !(item_type(types, index) & (MAP_LITERAL | MAP_PRIVATE | MAP_RETURN));
}

// For an absent optional array, flang maps an empty descriptor, and `present` tests that for null.
static void fix_presence_tests(const ir *code, LLVMValueRef pointer) {
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMUseRef test = LLVMIsAPtrToIntInst(user) ? LLVMGetFirstUse(user) : NULL;
        if (ir_calls(user, MARK_OMP_PARALLEL))
            fix_presence_tests(code, parameter_of_use(use));
        if (LLVMIsAMemCpyInst(user) && ir_address_of(user) != pointer &&
            LLVMIsAAllocaInst(ir_address_of(user)) && LLVMIsAArgument(pointer))
            fix_presence_tests(code, ir_address_of(user));
        if (!test || !LLVMIsAICmpInst(LLVMGetUser(test)))
            continue;
        ir_before(code, user);
        LLVMValueRef attribute =
            ir_load_at(code, code->i8, pointer, offsetof(fortran_descriptor, attribute));
        ir_replace(user, ir_apply(code, LLVMOr, ir_load_at(code, code->i64, pointer, 0),
                                  ir_resize(code, attribute, code->i64, false)));
    }
}

// Raises `bytes` to the end of all that is read through a pointer at this offset in a descriptor.
static bool is_only_read(const ir *code, LLVMValueRef pointer, uint64_t offset, uint64_t *bytes) {
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), next = NULL;
        int64_t step = 0;
        if (LLVMIsALoadInst(user))
            *bytes = larger(*bytes, offset + ir_size_of(code, LLVMTypeOf(user)));
        else if (LLVMIsAMemCpyInst(user) && ir_address_of(user) != pointer &&
                 LLVMIsAConstantInt(LLVMGetOperand(user, 2)))
            *bytes = larger(*bytes, offset + ir_int_at(user, 2));
        else if (LLVMIsAGetElementPtrInst(user) && constant_offset(code, user, pointer, &step))
            next = user;
        else if (ir_calls(user, MARK_OMP_PARALLEL))
            next = parameter_of_use(use);
        else
            return false;
        if (step < 0 || (next && !is_only_read(code, next, offset + (uint64_t)step, bytes)))
            return false;
    }
    return true;
}

// Returns how many words follow the address, or 0 if the descriptor must stay in memory. A string
// is mapped like a descriptor, with one word for its length.
static unsigned words_to_pass(const ir *code, LLVMValueRef parameter, LLVMValueRef types,
                              unsigned index) {
    uint64_t bytes = 0;
    if (!is_descriptor(types, index) || !is_only_read(code, parameter, 0, &bytes) || !bytes ||
        bytes > MAX_DESCRIPTOR_BYTES)
        return 0;
    return (unsigned)larger(divide_up(bytes, sizeof(uint64_t)) - 1, 1);
}

static void map_only_array(ir *host, LLVMValueRef types, unsigned index, uint64_t words) {
    uint64_t type =
        item_type(types, index + ARRAY_PART) & ~(MAP_MEMBER_OF | MAP_POINTER_AND_OBJECT);
    for (unsigned i = 0; i < ARRAY_PART; i++)
        set_item(host, types, index + i, ir_i64(host, MAP_LITERAL));
    set_item(host, types, index + ARRAY_PART,
             ir_i64(host, type | MAP_PARAMETER | MAP_DESCRIBED | words << MAP_WORDS_SHIFT));
}

static LLVMValueRef build_descriptor(const ir *code, LLVMValueRef kernel, unsigned address,
                                     unsigned first, unsigned words) {
    LLVMValueRef descriptor =
        ir_entry_alloca(code, kernel, LLVMArrayType2(code->i64, words + 1), sizeof(uint64_t));
    for (unsigned i = 0; i <= words; i++)
        ir_store(code, LLVMGetParam(kernel, i ? first + i - 1 : address),
                 ir_at(code, descriptor, i * sizeof(uint64_t)), sizeof(uint64_t));
    return descriptor;
}

// The tools show these names. The words follow the descriptor's address.
static void name_parameter(ir *code, LLVMValueRef kernel, unsigned index, const char *name,
                           unsigned first, unsigned words) {
    static const char *const header[] = {"element_bytes", "kind"}, *const dimension[] = {
                                                                       "lower", "extent", "stride"};
    if (!name || starts_with(name, "unknown;"))
        return;
    name = arena_printf(&code->memory, "%.*s", (int)strcspn(name, "(;"), name);
    ir_rename(LLVMGetParam(kernel, index), name);
    for (size_t i = 0, rest = -LENGTH(header); i < words; i++, rest++)
        ir_rename(LLVMGetParam(kernel, first + (unsigned)i),
                  i < LENGTH(header) ? arena_printf(&code->memory, "%s.%s", name, header[i])
                                     : arena_printf(&code->memory, "%s.%s%zu", name,
                                                    dimension[rest % LENGTH(dimension)],
                                                    rest / LENGTH(dimension) + 1));
}

static void replace_kernel(ir *code, LLVMValueRef old, const list *types, const unsigned *words,
                           const list *names) {
    LLVMValueRef kernel = move_body(code, old, types);
    for (unsigned i = 0, next = LLVMCountParams(old); i < LLVMCountParams(old); next += words[i++])
        name_parameter(code, kernel, i, list_at(names, i), next, words[i]);
    for (unsigned i = 0, next = LLVMCountParams(old); i < LLVMCountParams(old); next += words[i++])
        LLVMReplaceAllUsesWith(
            LLVMGetParam(old, i),
            words[i] ? build_descriptor(code, kernel, i, next, words[i])
            : types->items[i] == code->i64
                ? LLVMBuildIntToPtr(code->builder, LLVMGetParam(kernel, i), code->pointer, "")
                : LLVMGetParam(kernel, i));
    LLVMDeleteFunction(old);
}

void pass_arguments_by_value(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    unsigned count = LLVMCountParams(kernel), total = count,
             *words = arena_allocate(&code->memory, count, sizeof *words);
    bool may_unpack = drop_null_mappers(host, items->launch);
    SCOPED(list) types = {0};
    SCOPED(list) names = {0};
    list_add(&types, code->pointer);
    list_add(&names, "");
    for (unsigned i = 0; i < items->count && types.count < count; i++) {
        uint64_t type = item_type(items->types, i);
        if (!(type & MAP_PARAMETER))
            continue;
        list_add(&names, item_name(items, i));
        if (is_descriptor(items->types, i))
            fix_presence_tests(code, LLVMGetParam(kernel, (unsigned)types.count));
        unsigned own =
            words_to_pass(code, LLVMGetParam(kernel, (unsigned)types.count), items->types, i);
        if (may_unpack && own && (total + own) * sizeof(uint64_t) <= MAX_ARGUMENT_BYTES) {
            map_only_array(host, items->types, i, own);
            total += words[types.count] = own;
            i += ARRAY_PART;
        }
        list_add(&types, type & MAP_LITERAL ? code->i64 : code->pointer);
    }
    while (types.count < total)
        list_add(&types, types.count < count ? code->pointer : code->i64);
    replace_kernel(code, kernel, &types, words, &names);
}
