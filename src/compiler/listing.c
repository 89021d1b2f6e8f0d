#include "compiler/listing.h"

#include "compiler/isolate.h"
#include "compiler/requests.h"
#include "compiler/values.h"
#include "format/image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

typedef struct listed_kernels {
    const listing *wanted;
    batch chosen;
    bool *is_used; // for each of the values, whether any kernel uses it
} listed_kernels;

listing usual_listing(const char *target) {
    return (listing){.target = target,
                     .kernel = "",
                     .known = {.group = {{USUAL_GROUP_SIZE, 1, 1}, USUAL_GROUP_SIZE},
                               .loop = LOOP_MAY_FILL_GRID,
                               .has_auto_size = true}};
}

static void save_image(const request *kernel, const char *folder, size_t number, buffer *path) {
    SCOPED(buffer) bytes = {0};
    image compiled;
    compile_image(kernel, &bytes);
    if (bytes.failed || image_read(buffer_span(&bytes), &compiled))
        die("out of memory");
    buffer_printf(path, "%s/%zu-%.100s.%s", folder, number, compiled.entry, kernel->target);
    if (!write_file(buffer_text(path), compiled.code))
        die("cannot write '%s': %s", buffer_text(path), strerror(errno));
    buffer_printf(path, "\n");
    image_free(&compiled);
}

static void print_kernel(void *context, const request *given, buffer *text) {
    const listed_kernels *all = context;
    const listing *wanted = all->wanted;
    request kernel = *given;
    SCOPED(arena) memory = {0};
    SCOPED(list) arguments = wanted->wants_arguments || wanted->values.count
                                 ? compile_arguments(&kernel, &memory)
                                 : (list){0};
    apply_values(&wanted->values, &arguments, &memory, &kernel, all->is_used);
    if (wanted->wants_arguments) {
        buffer_printf(text, "%s\n", kernel.name);
        each_item(const kernel_argument *, next, &arguments)
            buffer_printf(text, "  %s: %s\n", next->name, type_of_argument(next));
    } else if (wanted->folder) {
        save_image(&kernel, wanted->folder, (size_t)(given - all->chosen.requests), text);
    } else {
        compile_text(&kernel, wanted->text, text);
    }
}

listing_result print_listing(const listing *wanted, const embedded_code *program, int file) {
    SCOPED(arena) memory = {0};
    device_model model = typical_device(&memory, wanted->target);
    batch all = program_requests(&memory, program, &model, wanted->known);
    size_t shared_bytes = wanted->values.count + 1;
    listed_kernels listed = {
        wanted,
        {all.requests, 0},
        mmap(NULL, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (listed.is_used == MAP_FAILED)
        die("out of memory");
    uint64_t number = 0;
    for (const request *next = all.requests; next < all.requests + all.count; next++)
        if (next->kernel != STATE_KERNEL && strstr(next->name, wanted->kernel) &&
            (!wanted->number || ++number == wanted->number))
            listed.chosen.requests[listed.chosen.count++] = *next;
    size_t failures = isolate(listed.chosen, print_kernel, &listed, file);
    for (size_t i = 0; i < wanted->values.count && listed.chosen.count && !failures; i++)
        if (!listed.is_used[i])
            die("no kernel reads an argument for '%s'\n  `ferry show --list` names them.",
                (const char *)wanted->values.items[i]);
    munmap(listed.is_used, shared_bytes);
    return (listing_result){listed.chosen.count, failures};
}
