// Adapts the host's side of flang's target constructs to libferry.
#include "format/fortran_descriptor.h"
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

static bool has_mapper(const ir *host, LLVMValueRef function) {
    each_function(mapper, host->module) {
        if (!starts_with(ir_name(mapper), ".omp_mapper"))
            continue;
        each_user(user, mapper)
            if (!function || !LLVMIsAInstruction(user) || ir_function_of(user) == function)
                return true;
    }
    return false;
}

// With `nowait`, the launch is in a task, and another function fills its arrays.
bool drop_null_mappers(ir *host, LLVMValueRef launch) {
    LLVMValueRef store = store_to(host, LLVMGetOperand(launch, LAUNCH_ARGUMENTS),
                                  offsetof(kernel_arguments, mappers));
    if (!store)
        return false;
    bool is_local = LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(store, 0)));
    if (!LLVMIsNull(LLVMGetOperand(store, 0)) &&
        has_mapper(host, is_local ? ir_function_of(launch) : NULL))
        return false;
    LLVMSetOperand(store, 0, LLVMConstNull(host->pointer));
    return true;
}

// Flang's library buffers unit 6 itself, and libferry prints through C's `stdout`.
void keep_output_in_order(ir *host, LLVMValueRef launch) {
    enum { OUTPUT_UNIT = 6 };
    LLVMValueRef unit = ir_add_global(host, "", ir_i32(host, OUTPUT_UNIT), true),
                 all = LLVMConstNull(host->pointer);
    ir_before(host, launch);
    ir_call_named(host, "flush_", host->void_type, &unit, 1);
    ir_before(host, LLVMGetNextInstruction(launch));
    ir_call_named(host, "fflush", host->i32, &all, 1);
}

// This takes a call of __kmpc_omp_task() or __kmpc_omp_task_with_deps().
static void run_at_once(ir *host, LLVMValueRef submit, LLVMValueRef routine) {
    enum { THREAD = 1, TASK, DEPENDENCES, OPERANDS = 7 };
    LLVMValueRef task[OPERANDS] = {0}, wait[OPERANDS] = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(submit); i++)
        task[i] = wait[i - (i > TASK)] = LLVMGetOperand(submit, i);
    place_before(host, submit);
    if (task[DEPENDENCES])
        ir_call_named(host, "__kmpc_omp_wait_deps", host->void_type, wait, OPERANDS - 1);
    ir_call_named(host, "__kmpc_omp_task_begin_if0", host->void_type, task, DEPENDENCES);
    ir_call(host, routine, task + THREAD, 2);
    ir_call_named(host, "__kmpc_omp_task_complete_if0", host->void_type, task, DEPENDENCES);
    ir_replace(submit, ir_i32(host, 0));
}

// The items of a construct with `nowait` point to descriptors on the stack, which a deferred task
// would outlive. OpenMP allows the task to run at once.
static void undefer(ir *host, LLVMValueRef allocation) {
    enum { ROUTINE = 5, OPERANDS };
    LLVMValueRef operands[OPERANDS], submit = NULL;
    for (unsigned i = 0; i < OPERANDS; i++)
        operands[i] = LLVMGetOperand(allocation, i);
    each_user(user, allocation)
        submit = ir_calls(user, "__kmpc_omp_task") ? user : submit;
    if (submit)
        run_at_once(host, submit, operands[ROUTINE]);
    ir_before(host, allocation);
    ir_replace(allocation,
               ir_call_named(host, "__kmpc_omp_task_alloc", host->pointer, operands, OPERANDS));
}

// These are operands of __tgt_target_data_begin_mapper().
enum { DATA_COUNT = 2, DATA_BASES, DATA_BEGINS, DATA_SIZES, DATA_TYPES };

static bool is_descriptor_variable(LLVMValueRef value) {
    enum { DESCRIPTOR_FIELDS = 7 };
    LLVMTypeRef type = LLVMIsAAllocaInst(value) ? LLVMGetAllocatedType(value) : NULL;
    return type && LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsLiteralStruct(type) &&
           LLVMCountStructElementTypes(type) >= DESCRIPTOR_FIELDS;
}

// A parallel region or a task has only the address of such a variable. Flang fills it there, and
// only its copies of descriptors have a length of 32 bits.
static bool is_descriptor(const ir *host, LLVMValueRef value) {
    each_user(user, value)
        if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == value &&
            LLVMTypeOf(LLVMGetOperand(user, 2)) == host->i32)
            return true;
    return is_descriptor_variable(value);
}

static void set_address(const ir *host, LLVMValueRef array, unsigned index, LLVMValueRef address) {
    ir_store(host, address, ir_at(host, array, index * sizeof(void *)), sizeof(void *));
}

// Returns a copy of the descriptor whose array has the address that an item gives, and leaves the
// builder after the call.
static LLVMValueRef copy_for_device(const ir *host, LLVMValueRef begin, LLVMValueRef own,
                                    LLVMValueRef bytes, unsigned index) {
    LLVMValueRef copy =
        ir_entry_alloca(host, ir_function_of(begin),
                        LLVMArrayType2(host->i8, 2 * sizeof(fortran_descriptor)), sizeof(void *));
    ir_before(host, LLVMGetNextInstruction(begin));
    LLVMBuildMemCpy(host->builder, copy, sizeof(void *), own, sizeof(void *), bytes);
    LLVMValueRef result =
        ir_load_at(host, host->pointer, LLVMGetOperand(begin, DATA_BASES), index * sizeof(void *));
    // Where the device is the host, the base has stayed as it was.
    result = ir_select(host, ir_compare(host, LLVMIntEQ, result, own),
                       ir_load_at(host, host->pointer, own, 0), result);
    ir_store(host, result, copy, sizeof(void *));
    return copy;
}

// For `use_device_addr`, flang reads the array's descriptor from the result of any of its items. So
// each of them becomes such a copy. If the construct also maps the array, flang asks for no result
// of the last, whose base the end of the construct needs.
static void return_descriptor(ir *host, LLVMValueRef begin, LLVMValueRef types, unsigned parent) {
    LLVMValueRef bases = LLVMGetOperand(begin, DATA_BASES);
    const unsigned last = parent + ARRAY_PART;
    ir_before(host, begin);
    LLVMValueRef own = ir_load_at(host, host->pointer, bases, parent * sizeof(void *));
    LLVMValueRef bytes =
        ir_load_at(host, host->i64, LLVMGetOperand(begin, DATA_SIZES), parent * sizeof(int64_t));
    LLVMValueRef copy = copy_for_device(host, begin, own, bytes, last);
    for (unsigned i = parent; i <= last; i++)
        set_address(host, bases, i, i < last || item_type(types, last) & MAP_RETURN ? copy : own);
    add_item_flag(host, types, last, MAP_RETURN);
}

// For an assumed-shape array, flang maps only the descriptor, and reads the device's copy of that.
// The item looks up the array instead.
static void look_up_assumed_shape(ir *host, LLVMValueRef begin, LLVMValueRef types,
                                  unsigned index) {
    LLVMValueRef bases = LLVMGetOperand(begin, DATA_BASES),
                 store = store_to(host, ir_base_of(bases), index * sizeof(void *));
    const uint64_t bytes = item_size(types, index);
    if (!store || !bytes || !is_descriptor(host, LLVMGetOperand(store, 0)))
        return;
    ir_before(host, begin);
    LLVMValueRef own = LLVMGetOperand(store, 0), array = ir_load_at(host, host->pointer, own, 0);
    set_address(host, bases, index, array);
    set_address(host, LLVMGetOperand(begin, DATA_BEGINS), index, array);
    set_address(host, bases, index, copy_for_device(host, begin, own, ir_i64(host, bytes), index));
    set_item(host, types, index, ir_i64(host, MAP_RETURN));
    set_item(host, LLVMGetPreviousGlobal(types), index, ir_i64(host, 0));
}

// For `use_device_ptr`, flang puts the result in a new variable.
static bool is_device_pointer(LLVMValueRef base) {
    each_user(user, ir_address_of(base)) {
        LLVMValueRef next = LLVMIsALoadInst(user) ? LLVMGetNextInstruction(user) : NULL;
        if (LLVMIsAStoreInst(next) && LLVMGetOperand(next, 0) == user &&
            LLVMIsAAllocaInst(ir_address_of(next)))
            return true;
    }
    return false;
}

// Flang looks up the address of the `c_ptr`, where OpenMP asks for its value.
static void look_up_pointee(const ir *host, LLVMValueRef begin, unsigned index) {
    LLVMValueRef stores[2];
    for (unsigned i = 0; i < LENGTH(stores); i++)
        stores[i] = store_to(host, ir_base_of(LLVMGetOperand(begin, DATA_BASES + i)),
                             index * sizeof(void *));
    if (!stores[0] || !stores[1] || !is_device_pointer(stores[0]))
        return;
    ir_before(host, stores[0]);
    LLVMValueRef pointer = ir_load_at(host, host->pointer, LLVMGetOperand(stores[0], 0), 0);
    for (unsigned i = 0; i < LENGTH(stores); i++)
        LLVMSetOperand(stores[i], 0, pointer);
}

// The flag is on the array's item, or on the parts of its descriptor.
static bool is_returned(LLVMValueRef types, unsigned array) {
    const uint64_t own = item_type(types, array),
                   part =
                       array < ARRAY_PART ? 0 : item_type(types, array - ARRAY_PART + FIRST_PART);
    return own & MAP_RETURN || (part & MAP_RETURN && !((own ^ part) & MAP_MEMBER_OF));
}

// If a construct returns addresses and its `if` clause is false, flang skips its region. So it
// always begins, but then without items, which leaves the host's addresses in place.
static void always_run_region(const ir *host, LLVMValueRef begin) {
    LLVMValueRef block = LLVMBasicBlockAsValue(LLVMGetInstructionParent(begin));
    if (!starts_with(ir_name(block), "omp_if.then"))
        return;
    LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(block));
    if (!LLVMIsConditional(branch) || LLVMIsAConstant(LLVMGetCondition(branch)) ||
        !LLVMIsABranchInst(LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1))))
        return;
    ir_before(host, begin);
    LLVMSetOperand(begin, DATA_COUNT,
                   ir_select(host, LLVMGetCondition(branch), LLVMGetOperand(begin, DATA_COUNT),
                             ir_i32(host, 0)));
    LLVMSetCondition(branch, LLVMConstAllOnes(LLVMTypeOf(LLVMGetCondition(branch))));
}

static void fix_device_addresses(ir *host, LLVMValueRef begin) {
    LLVMValueRef types = LLVMIsAGlobalVariable(LLVMGetOperand(begin, DATA_TYPES));
    for (unsigned i = 0; types && i < LLVMGetArrayLength2(LLVMGlobalGetValueType(types)); i++) {
        uint64_t type = item_type(types, i);
        if (type & MAP_RETURN)
            always_run_region(host, begin);
        if (type == MAP_RETURN)
            look_up_pointee(host, begin, i);
        if (type == (MAP_RETURN | MAP_ALWAYS | MAP_TO))
            look_up_assumed_shape(host, begin, types, i);
        if (!(type & MAP_POINTER_AND_OBJECT) || !is_returned(types, i))
            continue;
        if (i < ARRAY_PART || item_type(types, i - ARRAY_PART) & MAP_MEMBER_OF)
            die("'use_device_addr' of this array is not supported\n"
                "  Give it a 'target data' construct of its own, and name no component.");
        return_descriptor(host, begin, types, i - ARRAY_PART);
    }
}

// For a `do concurrent`, flang copies the descriptor even if it is absent.
static void skip_absent_source(const ir *host, LLVMValueRef copy) {
    each_user(user, copy) {
        LLVMValueRef source = LLVMIsAMemCpyInst(user) ? LLVMGetOperand(user, 1) : NULL;
        if (!LLVMIsAArgument(source))
            continue;
        ir_before(host, user);
        LLVMValueRef length = LLVMGetOperand(user, 2);
        LLVMSetOperand(user, 2,
                       ir_select(host, LLVMBuildIsNull(host->builder, source, ""),
                                 ir_const_int(length, 0), length));
    }
}

// Flang maps a copy of a dummy argument's descriptor, which it leaves undefined if that is absent.
static void clear_mapped_copy(const ir *host, LLVMValueRef copy) {
    if (!is_descriptor_variable(copy))
        return;
    each_user(user, copy) {
        if (!LLVMIsAStoreInst(user) ||
            !starts_with(ir_name(ir_base_of(ir_address_of(user))), ".offload_baseptrs"))
            continue;
        ir_before(host, LLVMGetNextInstruction(copy));
        LLVMBuildStore(host->builder, LLVMConstNull(LLVMGetAllocatedType(copy)), copy);
        skip_absent_source(host, copy);
        return;
    }
}

static void mark_described_arrays(ir *host, LLVMValueRef types) {
    for (unsigned i = 0; i < LLVMGetArrayLength2(LLVMGlobalGetValueType(types)); i++)
        if (item_type(types, i) & MAP_POINTER_AND_OBJECT && item_type(types, i) & MAP_MEMBER_OF)
            add_item_flag(host, types, i, MAP_DESCRIBED);
}

// The rewritten directives give `close`, which libferry ignores, to a string that had no clause. As
// an implicit item it may be a constant, which is not copied back.
static void mark_implicit_strings(ir *host, LLVMValueRef types) {
    enum { MAP_CLOSE = 0x400 };
    for (unsigned i = 0; i < LLVMGetArrayLength2(LLVMGlobalGetValueType(types)); i++)
        if (item_type(types, i) & MAP_CLOSE)
            add_item_flag(host, types, i, MAP_IMPLICIT);
}

// The host's copy of a region takes other parameters than its kernel, so it must not be matched.
void adapt_flang_host_code(ir *host) {
    each_call(begin, host, "__tgt_target_data_begin_mapper")
        fix_device_addresses(host, begin);
    each_call(allocation, host, "__kmpc_omp_target_task_alloc")
        undefer(host, allocation);
    each_in_module(next, host->module)
        if (LLVMIsAAllocaInst(next))
            clear_mapped_copy(host, next);
    each_global(global, host->module)
        if (starts_with(ir_name(global), ".offload_maptypes")) {
            mark_described_arrays(host, global);
            mark_implicit_strings(host, global);
        }
    each_definition(function, host->module)
        if (starts_with(ir_name(function), REGION_PREFIX))
            ir_rename(function, arena_printf(&host->memory, "%s.host", ir_name(function)));
}
