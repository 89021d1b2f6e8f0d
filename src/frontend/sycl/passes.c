// Gives a source that tests __SYCL_DEVICE_ONLY__ a device pass, from which its device code comes.
// That is a second parse for the host's target, so only the source's own tests make a difference.
#include "compiler/ir/debug_types.h"
#include "frontend/sycl/sycl.h"
#include "frontend/sycl/texts.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct sycl_passes {
    source device; // it has no text if the host pass serves the devices too
    list vendor_files;
} sycl_passes;

// Kernels are matched and compared by the types in their debug information.
static void ask_for_types(source *file) {
    add_flags(&file->flags, &file->given->memory, FOR_HOST_PASS, "-Xclang",
              "-debug-info-kind=standalone", "-Xclang", "-debug-forward-template-params");
}

static void prepare_device_pass(source *file, const list *headers, source *device) {
    list device_headers = preprocess_for_device(file, device);
    if (!differ_for_user(file->text, device->text)) {
        device->text = (span){0};
        return;
    }
    if (options_have(file->given, "-fmodule-output* --precompile"))
        die("the module '%s' tests __SYCL_DEVICE_ONLY__, but its importers would see only the "
            "host's code\n  Put the code that tests it into a header, and include that instead.",
            file->input.word);
    add_dependencies(file, headers, &device_headers);
    add_dependencies(device, &device_headers, headers);
    ask_for_types(file);
    ask_for_types(device);
    // A precompiled header has the host's text, but preprocessing reads the header itself.
    if (!remap_attribute_files(device, &device_headers) || file->is_preprocessed ||
        options_have(file->given, "-include-pch"))
        use_rewritten_text(device, false, device->text);
}

void prepare_sycl_passes(source *file) {
    if (!file->is_cplusplus)
        return;
    list headers = preprocess_for_host(file);
    mentions found = find_mentions(file, &headers);
    sycl_passes state = {.vendor_files = found.vendor_files};
    if (found.has_device_macro)
        prepare_device_pass(file, &headers, &state.device);
    state.device.flags = arena_keep_list(&file->given->memory, state.device.flags);
    if (state.device.text.size || state.vendor_files.count)
        file->marked_pass = arena_copy(&file->given->memory, SPAN_OF(state));
    if (!remap_attribute_files(file, &headers)) {
        warn_of_untouched_source(file);
        use_rewritten_text(file, false, file->text);
    }
}

// If another language has had to rewrite the host's text, it must rewrite this pass's too.
static span run_device_pass(const source *file, source *device, pass_runner *run_passes) {
    if (file->rewritten[false]) {
        use_rewritten_text(device, false, device->text);
        return run_passes(device).host;
    }
    list command = parse_command(device, FOR_REPARSE);
    ask_for_bitcode(device, &command);
    clang_result result = clang_try(&file->given->memory, &command);
    report_device_pass(file, result);
    return result.output;
}

// Aligning the captures may name a variable that one pass lacks. Clang then ends the process.
static const char *unsolved_mismatch;

static void explain_at_exit(void) {
    if (unsolved_mismatch)
        fprintf(stderr, "ferry: %s\n", unsolved_mismatch);
}

static void prepare_next_round(source *files[PASS_COUNT], const char *mismatch) {
    if (!unsolved_mismatch)
        atexit(explain_at_exit);
    unsolved_mismatch = arena_printf(&files[HOST_PASS]->given->memory, "%s", mismatch);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        use_rewritten_text(files[pass], false, files[pass]->text);
        use_rewritten_text(files[pass], true, (span){0});
    }
}

// Returns the bitcode of the device pass, or nothing if both passes must run again.
static span match_passes(source *file, sycl_passes *state, ir passes[PASS_COUNT], map *edited) {
    source *files[] = {file, &state->device};
    const char *mismatch = match_kernels(passes, !state->device.rewritten[false]);
    if (mismatch && align_captures(passes, files, edited)) {
        prepare_next_round(files, mismatch);
        return (span){0};
    }
    unsolved_mismatch = NULL;
    if (mismatch)
        die("%s", mismatch);
    ir *device = &passes[DEVICE_PASS];
    check_vendor_code(device, &state->vendor_files);
    if (!file->given->has_debug_info)
        keep_only_lines(device);
    return ir_bitcode(&file->given->memory, device->module);
}

span run_sycl_passes(source *file, pass_runner *run_passes, pass_bitcode *parsed) {
    sycl_passes *state = file->marked_pass;
    SCOPED(map) edited = {0};
    for (;;) {
        span marked = {0};
        *parsed = run_passes(file);
        ir passes[PASS_COUNT] = {ir_read(parsed->host)};
        if (state->device.text.size) {
            passes[DEVICE_PASS] = ir_read(run_device_pass(file, &state->device, run_passes));
            marked = match_passes(file, state, passes, &edited);
            ir_close(&passes[DEVICE_PASS]);
        } else if (check_vendor_code(&passes[HOST_PASS], &state->vendor_files)) {
            parsed->host = ir_bitcode(&file->given->memory, passes[HOST_PASS].module);
        }
        ir_close(&passes[HOST_PASS]);
        if (marked.size || !state->device.text.size)
            return marked;
    }
}
