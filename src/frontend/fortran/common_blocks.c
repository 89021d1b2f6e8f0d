// Makes a kernel reach each variable of a common block or an equivalence through its own item.
//
// Flang replaces a variable's address by the kernel's parameter only after LLVM has folded the
// constant addresses of its elements and components into offsets in the block. So those become
// offsets from the block's first variable, which is mapped elsewhere, or they stay as they are.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

#define KEEP_SLOT GENERATED_PREFIX "keep_slot"

typedef struct member {
    LLVMValueRef address; // in the kernel
    const char *block;
    int64_t offset;
    uint64_t bytes; // 0 if the item may be a section
} member;

typedef struct region {
    ir *code;
    LLVMValueRef kernel;
    const map_items *items;
    list members;
    list
        rebased; // addresses whose base is the kernel's value, even if they are in another function
} region;

static bool is_block(const ir *host, LLVMValueRef global) {
    if (!LLVMIsAGlobalVariable(global))
        return false;
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    return !starts_with(ir_name(global), "_Q") ||
           (LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetElementType(type) == host->i8);
}

static void note_member(region *self, const ir *host, unsigned index, unsigned parameter) {
    uint64_t type = item_type(self->items->types, index);
    LLVMValueRef variable = host_argument(self->kernel, parameter, host),
                 block = variable ? ir_strip_offsets(variable) : NULL,
                 given = LLVMGetParam(self->kernel, parameter);
    member own = {.address = type & MAP_LITERAL ? slot_of(given) : given};
    if (!own.address || !is_block(host, block) ||
        !constant_offset(host, variable, block, &own.offset))
        return;
    own.block = ir_name(block);
    if (type & (MAP_LITERAL | MAP_IMPLICIT | MAP_PRIVATE))
        own.bytes = item_size(self->items->types, index);
    list_add(&self->members, arena_copy(&self->code->memory, SPAN_OF(own)));
}

static region region_of(ir *code, LLVMValueRef kernel, const ir *host, const map_items *items) {
    region self = {code, kernel, .items = items};
    for (unsigned i = 0, count = 0; i < items->count; i++)
        if (item_type(items->types, i) & MAP_PARAMETER && ++count < LLVMCountParams(kernel))
            note_member(&self, host, i, count);
    return self;
}

// LLVM would drop the accesses that lie beyond the slot of a scalar.
void keep_common_scalars(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    region self = region_of(code, kernel, host, items);
    each_item(member *, own, &self.members) {
        if (!LLVMIsAAllocaInst(own->address))
            continue;
        place_before(code, LLVMGetNextInstruction(own->address));
        ir_call_named(code, KEEP_SLOT, code->void_type, &own->address, 1);
    }
    list_free(&self.members);
}

bool release_common_scalars(ir *code) {
    LLVMValueRef keep = LLVMGetNamedFunction(code->module, KEEP_SLOT);
    if (!keep)
        return false;
    each_user(call, keep)
        LLVMInstructionEraseFromParent(call);
    LLVMDeleteFunction(keep);
    return true;
}

static bool may_hold(const member *own, int64_t offset) {
    return offset >= own->offset && (!own->bytes || (uint64_t)(offset - own->offset) < own->bytes);
}

static const member *owner_of(const region *self, const char *block, int64_t offset) {
    const member *owner = NULL;
    each_item(const member *, own, &self->members)
        if (strcmp(own->block, block) == 0 && may_hold(own, offset) &&
            (!owner || own->offset > owner->offset))
            owner = own;
    return owner;
}

static LLVMValueRef address_in(region *self, const member *owner, int64_t offset,
                               LLVMValueRef user) {
    ir *code = self->code;
    LLVMValueRef step = ir_i64(code, (uint64_t)(offset - owner->offset));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(ir_function_of(user));
    place_before(code, LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(entry) : user);
    LLVMValueRef address = LLVMBuildGEP2(code->builder, code->i8, owner->address, &step, 1, "");
    list_add(&self->rebased, address);
    return address;
}

static void rebase_offset(region *self, const member *first, LLVMValueRef address, int64_t offset) {
    if (offset < 0 || (first->bytes && may_hold(first, offset)))
        return;
    const member *owner = owner_of(self, first->block, offset);
    if (owner && owner->offset)
        ir_replace(address, address_in(self, owner, offset, address));
}

static void rebase_offsets(region *self, const member *first, LLVMValueRef pointer) {
    SCOPED(list) addresses = {0};
    each_use(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), inner = ir_calls(user, MARK_OMP_PARALLEL)
                                                          ? parameter_of_use(use)
                                                          : task_value_of_use(self->code, use);
        if (LLVMIsAGetElementPtrInst(user))
            list_add(&addresses, user);
        else if (inner)
            rebase_offsets(self, first, inner);
    }
    int64_t offset;
    each_item(LLVMValueRef, address, &addresses)
        if (constant_offset(self->code, address, pointer, &offset))
            rebase_offset(self, first, address, offset);
}

static void rebase_constant(region *self, LLVMValueRef user, unsigned index) {
    LLVMValueRef address = LLVMIsAConstantExpr(LLVMGetOperand(user, index)),
                 block = address ? LLVMIsAGlobalVariable(ir_strip_offsets(address)) : NULL;
    int64_t offset;
    const member *owner = block && constant_offset(self->code, address, block, &offset)
                              ? owner_of(self, ir_name(block), offset)
                              : NULL;
    if (owner)
        LLVMSetOperand(user, index, address_in(self, owner, offset, user));
}

static void rebase_constants(region *self, LLVMValueRef function) {
    each_instruction(next, function) {
        for (int i = 0; i < LLVMGetNumOperands(next); i++)
            rebase_constant(self, next, (unsigned)i);
        if (ir_calls(next, MARK_OMP_PARALLEL))
            rebase_constants(self, LLVMGetOperand(next, PARALLEL_REGION));
        else if (ir_calls(next, ALLOC_TASK))
            rebase_constants(self, LLVMGetOperand(next, TASK_ROUTINE));
    }
}

static LLVMValueRef add_capture(ir *code, LLVMValueRef fork, LLVMValueRef value) {
    LLVMValueRef old = LLVMGetOperand(fork, PARALLEL_REGION);
    SCOPED(list) types = {0}, operands = {0};
    unsigned count = LLVMCountParams(old);
    for (unsigned i = 0; i <= count; i++)
        list_add(&types, LLVMTypeOf(i < count ? LLVMGetParam(old, i) : value));
    LLVMValueRef function = move_body(code, old, &types);
    for (unsigned i = 0; i < count; i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, i));
    LLVMDeleteFunction(old);
    for (unsigned i = 0; i <= PARALLEL_ARGUMENTS + count; i++)
        list_add(&operands, i < PARALLEL_ARGUMENTS + count ? LLVMGetOperand(fork, i) : value);
    place_before(code, fork);
    call_variadic(code, MARK_OMP_PARALLEL, code->void_type, &operands, PARALLEL_ARGUMENTS);
    LLVMInstructionEraseFromParent(fork);
    return LLVMGetParam(function, count);
}

// Returns a value of the kernel's as it is known at an instruction in its parallel regions or
// tasks.
static LLVMValueRef captured_at(const region *self, LLVMValueRef at, LLVMValueRef value) {
    LLVMValueRef function = ir_function_of(at);
    if (function == self->kernel)
        return value;
    LLVMValueRef fork = LLVMGetUser(LLVMGetFirstUse(function)),
                 outer = captured_at(self, fork, value);
    if (ir_calls(fork, ALLOC_TASK))
        return share_with_task(self->code, fork, outer);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (LLVMGetOperand(fork, PARALLEL_ARGUMENTS + i) == outer)
            return LLVMGetParam(function, i);
    return add_capture(self->code, fork, outer);
}

void fix_common_addresses(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    region self = region_of(code, kernel, host, items);
    if (!self.members.count)
        return;
    each_item(const member *, own, &self.members)
        if (!own->offset)
            rebase_offsets(&self, own, own->address);
    rebase_constants(&self, kernel);
    each_item(LLVMValueRef, address, &self.rebased)
        LLVMSetOperand(address, 0, captured_at(&self, address, LLVMGetOperand(address, 0)));
    list_free(&self.members);
    list_free(&self.rebased);
}
