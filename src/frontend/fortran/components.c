// Tells libferry which components of a variable of derived type a kernel uses.
//
// Flang often maps only the allocatable ones, and the program may have mapped only some.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

#define TYPE_HINT GENERATED_PREFIX "type_hint"

// A recursive procedure may pass on ever later parts of an array.
enum { MAX_FOLLOWED_PARAMETERS = 256 };

// An indexed place lies somewhere in the array that has this offset.
typedef struct place {
    LLVMValueRef pointer;
    int64_t offset;
    bool is_indexed;
} place;

typedef struct access {
    place at;
    uint64_t bytes; // 0 if the address goes where it cannot be followed
    bool writes;
} access;

typedef struct analysis {
    ir *code;
    const ir *owner;  // of the type
    LLVMTypeRef type; // as declared, or else the largest that the variable's address is used with
    uint64_t stride;  // the largest that an index has
    list parameters, accesses;
} analysis;

static bool is_derived(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && !LLVMIsLiteralStruct(type);
}

// LLVM folds the address of a first component, which would lose the type.
void add_type_hints(ir *code) {
    each_in_module(next, code->module) {
        LLVMTypeRef type =
            LLVMIsAGetElementPtrInst(next) ? LLVMGetGEPSourceElementType(next) : code->i8;
        if (!is_derived(type) || LLVMGetNumIndices(next) < 2 ||
            !ir_is_constant(LLVMGetOperand(next, 2), 0) || LLVMIsAConstant(LLVMGetOperand(next, 0)))
            continue;
        LLVMValueRef one = ir_i64(code, 1);
        ir_before(code, next);
        LLVMBuildGEP2(code->builder, type, LLVMGetOperand(next, 0), &one, 1, TYPE_HINT);
    }
}

void drop_type_hints(ir *code) {
    each_in_module(next, code->module)
        if (starts_with(ir_name(next), TYPE_HINT) && !LLVMGetFirstUse(next))
            LLVMInstructionEraseFromParent(next);
}

static void follow(analysis *found, place at);

static void follow_offset(analysis *found, place at, LLVMValueRef address) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    uint64_t bytes = ir_size_of(found->code, type);
    int64_t step = 0;
    if (!LLVMIsAConstant(LLVMGetOperand(address, 1)))
        found->stride = larger(found->stride, bytes);
    else if (found->owner == found->code && !at.offset && !at.is_indexed && is_derived(type) &&
             (!found->type || bytes > ir_size_of(found->code, found->type)))
        found->type = type;
    bool is_indexed = at.is_indexed || !constant_offset(found->code, address, at.pointer, &step);
    follow(found, (place){address, at.offset + (is_indexed ? 0 : step), is_indexed});
}

static void follow_parameter(analysis *found, place at) {
    each_item(const place *, known, &found->parameters)
        if (known->pointer == at.pointer && known->offset == at.offset &&
            known->is_indexed == at.is_indexed)
            return;
    list_add(&found->parameters, arena_copy(&found->code->memory, SPAN_OF(at)));
    follow(found, at);
}

static void note_access(analysis *found, place at, LLVMValueRef user) {
    access own = {at, .writes = true};
    if (ir_is_load_or_store(user) && ir_address_of(user) == at.pointer)
        own = (access){at, ir_size_of(found->code, ir_accessed_type(user)), !LLVMIsALoadInst(user)};
    else if (LLVMIsAMemIntrinsic(user))
        own = (access){at, LLVMIsAConstantInt(LLVMGetOperand(user, 2)) ? ir_int_at(user, 2) : 0,
                       ir_address_of(user) == at.pointer};
    list_add(&found->accesses, arena_copy(&found->code->memory, SPAN_OF(own)));
}

static bool tests_presence(LLVMValueRef user) {
    LLVMUseRef use = LLVMIsAPtrToIntInst(user) ? LLVMGetFirstUse(user) : NULL;
    return LLVMIsAICmpInst(use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : user);
}

static void follow(analysis *found, place at) {
    each_use(use, at.pointer) {
        LLVMValueRef user = LLVMGetUser(use), parameter = parameter_of_use(use);
        if (LLVMIsAGetElementPtrInst(user))
            follow_offset(found, at, user);
        else if (parameter && found->parameters.count < MAX_FOLLOWED_PARAMETERS)
            follow_parameter(found, (place){parameter, at.offset, at.is_indexed});
        else if (!tests_presence(user))
            note_access(found, at, user);
    }
}

// An address that escapes may stand for the largest component that starts there.
static component_use use_of(const analysis *found, const access *own) {
    uint64_t offset = (uint64_t)own->at.offset, start = 0;
    if (own->bytes && !own->at.is_indexed)
        return (component_use){offset, offset + own->bytes, .is_written = own->writes};
    LLVMTypeRef type = found->type;
    while (is_derived(type) && (own->at.is_indexed || start != offset)) {
        unsigned index = LLVMElementAtOffset(LLVMGetModuleDataLayout(found->owner->module), type,
                                             offset - start);
        start += ir_offset_of_element(found->owner, type, index);
        type = LLVMStructGetTypeAtIndex(type, index);
    }
    return (component_use){start, start + ir_size_of(found->owner, type), own->writes,
                           LLVMGetTypeKind(type) == LLVMArrayTypeKind};
}

static bool absorb(component_use *known, component_use next) {
    bool joins = next.is_array ? known->begin == next.begin && known->end == next.end
                               : known->begin <= next.end && next.begin <= known->end;
    if (!joins || known->is_array != next.is_array || known->is_written != next.is_written)
        return false;
    known->begin = smaller(known->begin, next.begin);
    known->end = larger(known->end, next.end);
    return true;
}

// Returns NULL if the variable turns out to be an array of the type.
static component_table *table_of_uses(const analysis *found) {
    component_table *table = arena_allocate(
        &found->code->memory, 1, sizeof *table + found->accesses.count * sizeof *table->uses);
    table->bytes = ir_size_of(found->owner, found->type);
    each_item(const access *, own, &found->accesses) {
        if ((uint64_t)own->at.offset >= table->bytes ||
            own->bytes > table->bytes - (uint64_t)own->at.offset)
            return NULL;
        component_use next = use_of(found, own);
        uint64_t i = 0;
        while (i < table->count && !absorb(&table->uses[i], next))
            i++;
        if (i == table->count)
            table->uses[table->count++] = next;
    }
    return table->count && found->stride < table->bytes ? table : NULL;
}

static void append_to_name(ir *host, const map_items *items, unsigned index,
                           const component_table *table) {
    const char *name = arena_printf(&host->memory, ";%s", item_name(items, index));
    size_t start = component_table_offset(name),
           bytes = sizeof *table + table->count * sizeof *table->uses;
    char *text = arena_allocate(&host->memory, start + bytes, 1);
    memcpy(text, name, strlen(name) + 1);
    memcpy(text + start, table, bytes);
    LLVMValueRef global = ir_add_global(
        host, "", LLVMConstStringInContext2(host->context, text, start + bytes, false), true);
    LLVMSetAlignment(global, _Alignof(component_table));
    set_item(host, items->names, index, global);
    add_item_flag(host, items->types, index, MAP_COMPONENTS);
}

// The kernel's offsets in a static variable have no type, but the host passes that variable to its
// own copy of the region.
static LLVMTypeRef declared_type(LLVMValueRef kernel, unsigned parameter, ir *host) {
    LLVMValueRef variable = host_argument(kernel, parameter, host);
    LLVMTypeRef type =
        LLVMIsAGlobalVariable(variable) ? LLVMGlobalGetValueType(variable)
        : LLVMIsAAllocaInst(variable) && ir_is_constant(LLVMGetOperand(variable, 0), 1)
            ? LLVMGetAllocatedType(variable)
            : host->i8;
    return is_derived(type) ? type : NULL;
}

// Flang computes where an array begins, even if that is its base.
static bool is_scalar_dummy(const ir *host, const map_items *items, unsigned index) {
    return item_type(items->types, index) & MAP_IMPLICIT &&
           LLVMIsAArgument(address_of_item(host, items, offsetof(kernel_arguments, begins), index));
}

// A kernel that only passes a variable on does not show its type, and may use all of it.
static component_table *table_of_whole(const analysis *found, uint64_t bytes) {
    bool escapes = false;
    each_item(const access *, own, &found->accesses)
        escapes |= !own->bytes;
    if (!escapes || !bytes)
        return NULL;
    component_table *table =
        arena_allocate(&found->code->memory, 1, sizeof *table + sizeof *table->uses);
    table->bytes = bytes;
    table->uses[table->count++] = (component_use){0, bytes, .is_written = true};
    return table;
}

static void describe_variable(ir *code, LLVMValueRef kernel, unsigned parameter, ir *host,
                              const map_items *items, unsigned index) {
    LLVMTypeRef declared = declared_type(kernel, parameter, host);
    analysis found = {code, declared ? host : code, .type = declared};
    follow(&found, (place){.pointer = LLVMGetParam(kernel, parameter)});
    const component_table *table = found.type ? table_of_uses(&found) : NULL;
    if (!found.type && is_scalar_dummy(host, items, index))
        table = table_of_whole(&found, item_size(items->types, index));
    if (table)
        append_to_name(host, items, index, table);
    list_free(&found.parameters);
    list_free(&found.accesses);
}

void describe_components(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    for (unsigned i = 0, count = 0; items->names && i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        count += (type & MAP_PARAMETER) != 0;
        if ((type & (MAP_PARAMETER | MAP_LITERAL | MAP_PRIVATE)) == MAP_PARAMETER &&
            count < LLVMCountParams(kernel))
            describe_variable(code, kernel, count, host, items, i);
    }
}
