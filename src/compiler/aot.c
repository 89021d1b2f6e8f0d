#include "compiler/aot.h"

#include "compiler/compiler.h"
#include "compiler/core/machine.h"
#include "compiler/isolate.h"
#include "compiler/requests.h"
#include "format/aot.h"
#include "format/hosts.h"
#include "format/image.h"
#include "support/command_line.h"
#include "support/llvm_tools.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Compiles one image, and appends it as an aot_set of its own.
static image_traits add_image(request wanted, known_values known, buffer *output) {
    wanted.known = known;
    SCOPED(buffer) bytes = {0}, set = {0};
    image compiled;
    compile_image(&wanted, &bytes);
    if (bytes.failed || image_read(buffer_span(&bytes), &compiled))
        die("out of memory");
    aot_image added = {request_source(&wanted),
                       wanted.target,
                       known,
                       wanted.lanes,
                       wanted.math,
                       buffer_span(&bytes),
                       compiled.traits.is_processor_specific};
    aot_write((aot_set){&added, 1}, &set);
    if (set.failed)
        die("out of memory");
    buffer_append(output, set.data, set.size);
    image_traits traits = compiled.traits;
    image_free(&compiled);
    return traits;
}

// The first image serves every launch. The others are faster, and serve the typical ones.
static void compile_variants(void *model, const request *wanted, buffer *output) {
    bool is_openmp = add_image(*wanted, wanted->known, output).is_openmp;
    if (wanted->kernel == STATE_KERNEL)
        return;
    if (!is_openmp) {
        known_values line =
            policy_for_range(model, (size_t[]){HUGE_LAUNCH_ITEMS, 1, 1}, (uint32_t[3]){0});
        // The group's shape is left unknown, so that this image also serves 2D and 3D ranges.
        add_image(*wanted,
                  (known_values){.group.limit = line.group.limit, .size_class = line.size_class},
                  output);
        return;
    }
    add_image(*wanted, policy_for_region(model, (region_clauses){0}), output);
    known_values counted = policy_for_region(model, (region_clauses){.trusts_count = true});
    if (add_image(*wanted, counted, output).takes_small_teams)
        add_image(*wanted, policy_for_small_teams(model, counted), output);
}

// Replaces a name such as `cpu` by its AOT targets, since the program may run on another processor.
static list expand_targets(arena *memory, const char *names) {
    list given = split_targets(memory, names), targets = {0};
    each_item(const char *, name, &given) {
        if (require_target(name)->is_instrumented)
            die("`%s` cannot be compiled for ahead of time", name);
        bool is_local = processor_named(name)->is_local;
        list own = split_targets(memory, is_local ? host_infos[program_host].aot_levels : name);
        list_add_all(&targets, &own);
    }
    return arena_keep_list(memory, targets);
}

// Appends the images of all the sets to `images`, except those for the `dropped` targets.
static void collect_images(span sets, const list *dropped, buffer *images) {
    for (bool is_sound = true; is_sound && sets.size;) {
        aot_set set;
        is_sound = !aot_read(&sets, &set);
        for (const aot_image *next = set.images; next < set.images + set.count; next++) {
            bool is_kept = true;
            each_item(const char *, target, dropped)
                is_kept &= strcmp(target, next->target) != 0;
            if (is_kept)
                buffer_append(images, next, sizeof *next);
        }
        free(set.images);
    }
}

// Returns the number of kernels that failed to compile.
static size_t compile_for(arena *memory, const embedded_code *program, const char *target,
                          buffer *images) {
    device_model model = typical_device(memory, target);
    batch all = program_requests(memory, program, &model, policy_for_any_group(LOOP_ANY));
    int file = memory_file((span){0});
    size_t failures = isolate(all, compile_variants, &model, file);
    buffer sets = {0};
    if (!memory_file_read(&sets, file))
        die("out of memory");
    close(file);
    collect_images(arena_keep_buffer(memory, &sets), &(list){0}, images);
    return failures;
}

// GNU's objcopy reads only the files of the host that it was built for.
static const char *choose_objcopy(arena *memory) {
    if (program_host == OWN_HOST)
        return "objcopy";
    const char *portable = find_llvm_tool(memory, "llvm-objcopy");
    return portable ? portable
                    : arena_printf(memory, "%s-linux-gnu-objcopy", host_infos[program_host].name);
}

static void write_section(arena *memory, const char *path, span contents) {
    int input = memory_file(contents);
    const char *arguments[] = {choose_objcopy(memory), "--remove-section=" AOT_SECTION,
                               "--add-section=" AOT_SECTION "=/dev/stdin",
                               arena_printf(memory, "%s%s", *path == '/' ? "" : "./", path), NULL};
    pid_t child =
        input < 0 ? -1 : process_start(arguments, (process_files){input, INHERITED, INHERITED});
    if (child < 0)
        die("cannot run '%s' to add the images: %s", arguments[0], strerror(errno));
    if (process_wait(child) != 0)
        die("cannot add the images to '%s'", path);
    close(input);
}

size_t aot_add_images(const char *path, const char *targets, const char *library_folders) {
    SCOPED(arena) memory = {0};
    list names = expand_targets(&memory, targets);
    embedded_code program;
    if (!embedded_read(path, &program) || !program.is_linked)
        die("'%s' is neither an executable nor a shared object\n  Images are added after the link.",
            path);
    embedded_bind_imports(&program, path, library_folders);
    buffer images = {0}, earlier = {0}, section = {0};
    size_t failures = 0;
    each_item(const char *, target, &names)
        failures += compile_for(&memory, &program, target, &images);
    embedded_read_section(path, AOT_SECTION, &earlier);
    collect_images(arena_keep_buffer(&memory, &earlier), &names, &images);
    span all = arena_keep_buffer(&memory, &images);
    aot_write((aot_set){(void *)(uintptr_t)all.data, all.size / sizeof(aot_image)}, &section);
    span contents = arena_keep_buffer(&memory, &section);
    if (all.size)
        write_section(&memory, path, contents);
    embedded_free(&program);
    return failures;
}
