// Describes the closures that target regions get, so that libferry maps what they have captured
// (OpenMP 5.2, section 5.8.3). Clang 22.1 translates only the pointers that the outermost closure
// holds by value. The IR has no types for the rest, so they are read from debug information.
#include "compiler/ir/debug_types.h"
#include "format/openmp_abi.h"
#include "frontend/openmp/openmp.h"

#include <limits.h>

// A longer array is taken for plain data. The depth is limited because references can form a cycle.
enum { MAX_ELEMENTS = 64, MAX_DEPTH = 16 };

typedef struct place {
    uint64_t offset;  // in the region's variable, or in the object that a capture refers to
    unsigned depth;   // the references that have been followed
    bool is_captured; // it lies in a closure, or in what one refers to
} place;

// A union is searched only if, as in std::optional, no other member could be mistaken for a
// pointer.
static bool has_one_alternative(ir *code, LLVMMetadataRef type) {
    list members = members_of(code, type);
    size_t count = 0;
    each_item(LLVMMetadataRef, member, &members)
        count += bytes_of(member) > 1;
    return count == 1;
}

static void describe(ir *code, LLVMMetadataRef type, place at, buffer *captures);

static void describe_pointer(ir *code, LLVMMetadataRef type, place at, bool is_mapped,
                             buffer *captures) {
    LLVMMetadataRef object = is_mapped && at.depth < MAX_DEPTH ? base_of(code, type) : NULL;
    SCOPED(buffer) inner = {0};
    describe(code, object, (place){0, at.depth + 1, true}, &inner);
    capture own = {at.offset, bytes_of(object), inner.size / sizeof own};
    buffer_append(captures, &own, sizeof own);
    buffer_append(captures, inner.data, inner.size);
}

static void describe_members(ir *code, LLVMMetadataRef type, place at, buffer *captures) {
    at.is_captured |= is_closure(type);
    // A union may be empty, so its pointers are looked up but never followed.
    at.depth = tag_of(type) == TAG_UNION ? MAX_DEPTH : at.depth;
    list members = members_of(code, type);
    each_item(LLVMMetadataRef, member, &members) {
        LLVMMetadataRef own = base_of(code, member);
        place inner = at;
        inner.offset += LLVMDITypeGetOffsetInBits(member) / CHAR_BIT;
        if (is_closure(type) &&
            (is_reference(own) || (tag_of(own) == TAG_POINTER && is_named(member, "this"))))
            describe_pointer(code, own, inner, true, captures);
        else
            describe(code, own, inner, captures);
    }
}

static void describe_elements(ir *code, LLVMMetadataRef type, place at, buffer *captures) {
    LLVMMetadataRef element = base_of(code, type);
    uint64_t count = bytes_of(element) ? bytes_of(type) / bytes_of(element) : 0;
    for (uint64_t i = 0; i < count && count <= MAX_ELEMENTS; i++, at.offset += bytes_of(element))
        describe(code, element, at, captures);
}

static void describe(ir *code, LLVMMetadataRef type, place at, buffer *captures) {
    bool is_pointer = tag_of(type) == TAG_POINTER || is_reference(type);
    if (tag_of(type) == TAG_CLASS || tag_of(type) == TAG_STRUCT ||
        (tag_of(type) == TAG_UNION && has_one_alternative(code, type)))
        describe_members(code, type, at, captures);
    else if (tag_of(type) == TAG_ARRAY)
        describe_elements(code, type, at, captures);
    else if (is_pointer && is_closure(base_of(code, type)))
        describe_pointer(code, type, at, true, captures);
    else if (is_pointer && at.is_captured)
        describe_pointer(code, type, at, false, captures);
}

// Clang puts the map items for a closure's captures right after the closure's own item.
static bool is_capture_item(LLVMValueRef types, unsigned index) {
    return (item_type(types, index) & (MAP_LITERAL | MAP_POINTER_AND_OBJECT | MAP_PARAMETER)) ==
           (MAP_LITERAL | MAP_POINTER_AND_OBJECT);
}

static void set_closure(ir *code, const map_items *items, unsigned index, buffer *captures) {
    LLVMValueRef fields[] = {
        LLVMGetAggregateElement(LLVMGetInitializer(items->names), index),
        ir_i64(code, captures->size / sizeof(capture)),
        LLVMConstStringInContext2(code->context, (char *)captures->data, captures->size, true)};
    LLVMValueRef layout = ir_struct(code, fields, LENGTH(fields));
    set_item(code, items->names, index, ir_add_global(code, "", layout, true));
    add_item_flag(code, items->types, index, MAP_CLOSURE);
    while (is_capture_item(items->types, ++index))
        set_item(code, items->types, index, ir_i64(code, MAP_LITERAL));
}

static void describe_parameters(ir *code, ir *typed, LLVMValueRef region) {
    map_items items = items_of_region(code, ir_name(region));
    list parameters = parameters_of(typed, region);
    for (unsigned i = 0, position = 0; i < items.count; i++) {
        if (!(item_type(items.types, i) & MAP_PARAMETER))
            continue;
        LLVMValueRef listed = list_at(&parameters, position++);
        LLVMMetadataRef parameter = listed ? LLVMValueAsMetadata(listed) : NULL;
        SCOPED(buffer) captures = {0};
        bool maps_one = tag_of(parameter) == TAG_POINTER &&
                        item_size(items.types, i) == bytes_of(base_of(typed, parameter));
        if ((is_reference(parameter) || maps_one) && !(item_type(items.types, i) & MAP_LITERAL))
            describe(typed, base_of(typed, parameter), (place){0}, &captures);
        if (captures.size)
            set_closure(code, &items, i, &captures);
    }
}

span describe_closures(arena *memory, span bitcode, span with_types) {
    ir code = ir_read(bitcode), typed = ir_read(with_types);
    each_function(region, typed.module)
        if (region_id(&code, ir_name(region)) && LLVMGetSubprogram(region))
            describe_parameters(&code, &typed, region);
    span described = ir_bitcode(memory, code.module);
    ir_close(&code);
    ir_close(&typed);
    return described;
}

// If the instruction addresses a pointer in a closure, this adds the closure's type to the set.
// Returns whether it addresses a captured struct or array, which clang's map items never cover.
static bool note_capture(const ir *code, LLVMValueRef instruction, map *closures) {
    LLVMTypeRef type =
        LLVMIsAGetElementPtrInst(instruction) ? LLVMGetGEPSourceElementType(instruction) : code->i8;
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMIsLiteralStruct(type) ||
        !starts_with(LLVMGetStructName(type), "class.anon") || LLVMGetNumOperands(instruction) != 3)
        return false;
    LLVMTypeRef field = LLVMStructGetTypeAtIndex(
        type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2)));
    if (field == code->pointer)
        map_put(closures, type, type);
    return LLVMGetTypeKind(field) == LLVMStructTypeKind ||
           LLVMGetTypeKind(field) == LLVMArrayTypeKind;
}

bool needs_closure_types(ir *code, LLVMValueRef region, const list *reached) {
    map_items items = items_of_region(code, ir_name(region));
    LLVMValueRef types = items.types;
    bool needs = false, has_objects = false;
    size_t covered = 0;
    for (unsigned i = 0; i < items.count; i++) {
        has_objects |= !(item_type(types, i) & MAP_LITERAL) && item_size(types, i);
        covered += !is_capture_item(types, i) && is_capture_item(types, i + 1);
        // A `nowait` task outlives the closure, and libferry copies only closures that it knows.
        needs |= is_capture_item(types, i) &&
                 (item_size(types, i) ||
                  starts_with(ir_name(ir_function_of(items.launch)), ".omp_outlined"));
    }
    SCOPED(map) closures = {0};
    each_item(LLVMValueRef, next, reached)
        needs |= note_capture(code, next, &closures);
    return has_objects && (needs || closures.count > covered);
}
