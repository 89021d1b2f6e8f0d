#include "compiler/core/machine.h"

const target_info *require_target(const char *name) {
    const target_info *found = target_named(name);
    if (found)
        return found;
    buffer known = {0};
    for (const target_info *const *next = target_infos; *next; next++)
        if ((*next)->help)
            buffer_printf(&known, "\n    %s", (*next)->help);
    die("there is no target '%s'\n  Ferry compiles for%s", name, buffer_text(&known));
}

// How many of LLVM's options were set once this process's first target had been initialized.
static size_t target_option_count = SIZE_MAX;

bool has_only_target_options(void) {
    return ir_option_count() == target_option_count;
}

void select_target(compilation *compile) {
    static const target *const targets[] = {
#define TARGET(id, ...) &id##_target,
#include "format/targets.def"
    };
    const request *wanted = compile->request;
    const target_info *info = require_target(wanted->target);
    compile->host = &host_infos[wanted->host];
    for (size_t i = 0; !compile->target; i++)
        compile->target = targets[i]->info == info ? targets[i] : NULL;
    const processor_info *processor = processor_named(wanted->target);
    compile->lanes = wanted->lanes && !info->has_fixed_lanes ? wanted->lanes : processor->lanes;
    compile->lane_choices = wanted->lane_choices ? wanted->lane_choices : processor->lane_choices;
    compile->lacking = wanted->lacking | info->lacking;
    if (compile->target->initialize)
        compile->target->initialize(compile);
    target_option_count = smaller(target_option_count, ir_option_count());
}

void retarget(const compilation *compile, LLVMModuleRef module) {
    if (!compile->machine) {
        LLVMSetTarget(module, DEFAULT_TRIPLE);
        LLVMSetDataLayout(module, DEFAULT_LAYOUT);
        return;
    }
    char *triple = LLVMGetTargetMachineTriple(compile->machine);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(compile->machine);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeMessage(triple);
}

LLVMTargetMachineRef create_machine(const char *triple, const char *processor, const char *features,
                                    LLVMCodeGenOptLevel level) {
    LLVMTargetRef back_end;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &back_end, &message))
        die("%s", message);
    return LLVMCreateTargetMachine(back_end, triple, processor, features, level, LLVMRelocPIC,
                                   LLVMCodeModelDefault);
}

void use_machine(compilation *compile, LLVMTargetMachineRef machine) {
    compile->machine = machine;
    if (compile->code.module)
        retarget(compile, compile->code.module);
}

// The usual instruction selector is hardly slower than FastISel on wide vectors.
void generate_quick_code(compilation *compile) {
    LLVMTargetMachineRef old = compile->machine;
    char *triple = LLVMGetTargetMachineTriple(old), *processor = LLVMGetTargetMachineCPU(old),
         *features = LLVMGetTargetMachineFeatureString(old);
    ir_set_option("-fast-isel=false");
    compile->machine = create_machine(triple, processor, features, LLVMCodeGenLevelNone);
    LLVMDisposeTargetMachine(old);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(processor);
    LLVMDisposeMessage(features);
}

void generate_code(compilation *compile, output_form form, buffer *output) {
    LLVMCodeGenFileType kind = form == OUTPUT_IMAGE ? LLVMObjectFile : LLVMAssemblyFile;
    char *message;
    LLVMMemoryBufferRef emitted;
    if (LLVMTargetMachineEmitToMemoryBuffer(compile->machine, compile->code.module, kind, &message,
                                            &emitted))
        die("cannot generate code for %s: %s", compile->name, message);
    buffer_append(output, LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted));
    LLVMDisposeMemoryBuffer(emitted);
}
