// `ferry devices` lists the devices, and says why a back end found none.
#include "cli/commands.h"

static void describe_features(buffer *text, const ferry_device *device) {
    static const struct {
        ferry_feature bit;
        const char *name;
    } features[] = {
        {FERRY_FEATURE_DOUBLE, "double"},           {FERRY_FEATURE_HALF, "half"},
        {FERRY_FEATURE_LONG_DOUBLE, "long double"}, {FERRY_FEATURE_RECURSION, "recursion"},
        {FERRY_FEATURE_ATOMIC64, "64-bit atomics"}, {FERRY_FEATURE_CLOCK, "clock"},
        {FERRY_FEATURE_HOST_MEMORY, "host memory"},
    };
    buffer_printf(text, "               has%s", device->features ? " " : " nothing optional");
    for (int has = true; has >= false; has--) {
        bool is_first = true;
        for (size_t i = 0; i < LENGTH(features); i++) {
            if (((device->features & features[i].bit) != 0) == has) {
                buffer_printf(text, "%s%s",
                              !is_first ? ", "
                              : has     ? ""
                                        : "; lacks ",
                              features[i].name);
                is_first = false;
            }
        }
    }
    buffer_printf(text, "\n");
}

void describe_device(buffer *text, const ferry_device *device, bool is_chosen) {
    buffer_printf(text, "%c %-12s %s\n", is_chosen ? '*' : ' ', device->id, device->name);
    buffer_printf(text, "               target %s, %u compute units, %.1f GiB, sub-groups of %u",
                  device->target, device->compute_units, (double)device->memory_bytes / (1 << 30),
                  device->subgroup_size);
    unsigned others = device->subgroup_sizes & ~device->subgroup_size;
    for (const char *joint = " (or "; others; others &= others - 1, joint = ", ")
        buffer_printf(text, "%s%u%s", joint, others & -others, others & (others - 1) ? "" : ")");
    buffer_printf(text, ", groups of up to %zu with %zu KiB of local memory\n",
                  device->max_group_size, device->local_memory_bytes >> 10);
    describe_features(text, device);
}

void command_devices(const list *words) {
    if (words->count)
        die("'ferry devices' takes no arguments");
    // libferry does not list `check`, so that programs which use every device do not use it too.
    ferry_queue *checker = ferry_queue_open("check"), *queue = ferry_queue_open(NULL);
    const ferry_device *chosen = queue ? ferry_queue_device(queue) : NULL;
    SCOPED(buffer) text = {0};
    for (size_t i = 0; i < ferry_device_count(); i++)
        describe_device(&text, ferry_device_at(i), ferry_device_at(i) == chosen);
    if (checker) {
        describe_device(&text, ferry_queue_device(checker), ferry_queue_device(checker) == chosen);
        ferry_queue_close(checker);
    }
    for (size_t i = 0; ferry_back_end_problem(i); i++)
        buffer_printf(&text, "  %s\n", ferry_back_end_problem(i));
    print_bytes(&text);
    if (!queue)
        die("%s", ferry_last_error());
    ferry_queue_close(queue);
}
