// Ferry's formats give back what was written, and no damage to them goes unnoticed or does harm.
#include "unit.h"

#include "format/abi.h"
#include "format/aot.h"
#include "format/batch.h"
#include "format/image.h"
#include "format/symbols.h"
#include "support/tool.h"

enum { ROUNDS = 300, NAMES = 12, UNITS = 5 };

static span random_bytes(arena *memory, unsigned *seed) {
    size_t size = below(seed, 40);
    uint8_t *bytes = arena_allocate(memory, size, 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)below(seed, 256);
    return (span){bytes, size};
}

static const char *random_name(arena *memory, unsigned *seed) {
    return arena_printf(memory, "name %zu", below(seed, NAMES));
}

static unit random_unit(arena *memory, unsigned *seed) {
    unit code = {.part_count = 1 + below(seed, 3),
                 .kernel_count = 1 + below(seed, 3),
                 .variable_count = below(seed, 3)};
    code.parts = arena_allocate(memory, code.part_count, sizeof *code.parts);
    for (unit_part *part = code.parts; part < code.parts + code.part_count; part++) {
        *part = (unit_part){random_bytes(memory, seed),
                            below(seed, 2),
                            below(seed, 2),
                            below(seed, 2),
                            NULL,
                            below(seed, 4)};
        part->symbols = arena_allocate(memory, part->symbol_count, sizeof *part->symbols);
        for (size_t i = 0; i < part->symbol_count; i++)
            part->symbols[i] =
                (unit_symbol){random_name(memory, seed), (symbol_role)below(seed, 3)};
    }
    code.kernels = arena_allocate(memory, code.kernel_count, sizeof *code.kernels);
    for (size_t i = 0; i < code.kernel_count; i++)
        code.kernels[i] = (unit_kernel){random_name(memory, seed), below(seed, code.part_count),
                                        below(seed, MAX_ARGUMENT_BYTES)};
    code.variables = arena_allocate(memory, code.variable_count, sizeof *code.variables);
    for (size_t i = 0; i < code.variable_count; i++)
        code.variables[i] =
            (unit_variable){random_name(memory, seed), (variable_kind)below(seed, 3)};
    return code;
}

// Each reads one format and, if that works, writes it again.

static bool copy_unit(span bytes, buffer *again) {
    unit code;
    bool is_sound = !unit_read(&bytes, &code);
    if (is_sound)
        unit_write(&code, again);
    for (size_t i = 0; is_sound && i < code.kernel_count; i++)
        assert_true(code.kernels[i].part < code.part_count);
    unit_free(&code);
    return is_sound;
}

static bool copy_order(span bytes, buffer *again) {
    order given;
    bool is_sound = !order_read(&bytes, &given);
    if (is_sound)
        order_write(&given, again);
    order_free(&given);
    return is_sound;
}

static bool copy_reply(span bytes, buffer *again) {
    reply answer;
    bool is_sound = !reply_read(&bytes, &answer);
    if (is_sound)
        reply_write(&answer, again);
    return is_sound;
}

static bool copy_image(span bytes, buffer *again) {
    image compiled;
    bool is_sound = !image_read(bytes, &compiled);
    if (is_sound)
        image_write(&compiled, again);
    image_free(&compiled);
    return is_sound;
}

static void check_format(buffer *bytes, bool (*copy)(span, buffer *), unsigned *seed) {
    buffer again = {0};
    assert_true(copy(buffer_span(bytes), &again));
    assert_int_equal(again.size, bytes->size);
    assert_memory_equal(again.data, bytes->data, bytes->size);
    buffer_free(&again);

    assert_false(copy((span){bytes->data, below(seed, bytes->size)}, &again));
    bytes->data[below(seed, bytes->size)] ^= (uint8_t)(1 + below(seed, 255));
    assert_false(copy(buffer_span(bytes), &again));

    // With a right hash, the reader itself meets the damage. This runs under AddressSanitizer.
    for (int i = 0; i < 20; i++) {
        bytes->data[below(seed, bytes->size)] = (uint8_t)below(seed, 256);
        container_end(bytes);
        copy(buffer_span(bytes), &again);
        buffer_free(&again);
    }
    buffer_free(bytes);
}

static void check_order_and_reply(request wanted, unsigned *seed) {
    buffer bytes = {0};
    wanted.bindings = wanted.modules[1];
    order_write(
        &(order){below(seed, 9), (int)below(seed, 40) - 20, (order_purpose)below(seed, 3), wanted},
        &bytes);
    check_format(&bytes, copy_order, seed);
    reply_write(&(reply){below(seed, 9), below(seed, 2), *wanted.modules}, &bytes);
    check_format(&bytes, copy_reply, seed);
}

static known_values known_values_of(unsigned round) {
    return (known_values){{{round, 2, 3}, 64},
                          (loop_knowledge)(round % 3),
                          round % 2,
                          (uint8_t)(round % 3),
                          round / 2 % 2,
                          round % 5 == 0,
                          (uint64_t)round << 40,
                          round % 33,
                          round % 2,
                          round % 3 == 0,
                          round % 4 == 0,
                          {round % 7, 2, 1},
                          round % 5,
                          round % 9};
}

static void formats_survive_and_notice_damage(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
        SCOPED(arena) memory = {0};
        buffer bytes = {0};
        unit code = random_unit(&memory, &seed);
        unit_write(&code, &bytes);
        check_format(&bytes, copy_unit, &seed);

        span modules[] = {random_bytes(&memory, &seed), random_bytes(&memory, &seed)};
        fact facts[] = {{round, UINT64_MAX, 5}, {round + 1, 15, 0}};
        request job = {"sm_90",
                       round,
                       known_values_of(round),
                       facts,
                       below(&seed, 3),
                       round % 2,
                       round % 129,
                       round % 128,
                       round % 32,
                       1000 * round,
                       (math_level)(round % 4),
                       random_name(&memory, &seed),
                       round % 2 ? "path" : NULL,
                       modules,
                       below(&seed, 3),
                       .name = random_name(&memory, &seed)};
        check_order_and_reply(job, &seed);

        const char *names[] = {random_name(&memory, &seed), ""};
        image_traits traits = {.group = job.known.group,
                               .cooperative = round % 2,
                               .on_fibers = round % 3 == 0,
                               .is_openmp = round % 5 == 0,
                               .mode = (execution_mode)(round % 3),
                               .has_one_iteration = round % 7 == 0,
                               .may_miscount = round % 4 == 0,
                               .takes_small_teams = round % 4 == 1,
                               .is_paired = round % 4 == 2,
                               .has_dynamic_stack = round % 4 == 3,
                               .has_lines = round % 6 == 0,
                               .lanes = round % 129,
                               .services = round % 8,
                               .local_bytes = round,
                               .item_bytes = round + 1,
                               .reduction_bytes = round + 2,
                               .result_parameters = round + 3,
                               .width = round % 33,
                               .items_per_thread = round % 17,
                               .narrowest_access = round % 9,
                               .pointer_words = round};
        image_write(&(image){"entry",
                             traits,
                             names,
                             below(&seed, 3),
                             modules[0],
                             {round, 16, modules[1], modules[0]},
                             facts,
                             below(&seed, 3),
                             .remark = names[0],
                             .machine_code = modules[1]},
                    &bytes);
        check_format(&bytes, copy_image, &seed);
    }
}

static digest key_of(request wanted) {
    digest key;
    assert_true(request_digest(&wanted, &key));
    return key;
}

static void replies_are_read_however_the_stream_is_cut(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 4; round < ROUNDS; round++) {
        arena memory = {0};
        span contents[5];
        buffer stream = {0};
        for (size_t i = 0; i < LENGTH(contents); i++) {
            buffer one = {0};
            contents[i] = random_bytes(&memory, &seed);
            reply_write(&(reply){.number = i, .contents = contents[i]}, &one);
            buffer_append(&stream, one.data, one.size);
            buffer_free(&one);
        }
        size_t count = 0;
        span rest = {stream.data, 0};
        for (size_t left = stream.size, more; left; left -= more) {
            more = 1 + below(&seed, smaller(left, 150));
            rest.size += more;
            for (reply answer; !reply_read(&rest, &answer); count++) {
                assert_int_equal(answer.number, count);
                assert_int_equal(answer.contents.size, contents[count].size);
                assert_memory_equal(answer.contents.data, contents[count].data,
                                    answer.contents.size);
            }
        }
        assert_int_equal(count, LENGTH(contents));
        buffer_free(&stream);
        arena_free(&memory);
    }
}

static void the_key_covers_all_but_the_name(void **unused) {
    (void)unused;
    span modules[] = {{(const uint8_t *)"one", 3}, {(const uint8_t *)"two", 3}},
         swapped[] = {modules[1], modules[0]};
    const request base = {"cpu", .facts = &(fact){0}, .vendor_math = "", .modules = modules,
                          .module_count = 2};
#define EXPECT_CHANGE(member, value)                               \
    do {                                                           \
        request other = base;                                      \
        other.member = value;                                      \
        assert_int_not_equal(key_of(other).low, key_of(base).low); \
    } while (0)
    EXPECT_CHANGE(target, "check");
    EXPECT_CHANGE(kernel, 1);
    EXPECT_CHANGE(known.group.size[0], 1);
    EXPECT_CHANGE(known.spends_registers, 1);
    EXPECT_CHANGE(fact_count, 1);
    EXPECT_CHANGE(wants_only_facts, true);
    EXPECT_CHANGE(lanes, 1);
    EXPECT_CHANGE(lane_choices, 1);
    EXPECT_CHANGE(lacking, 1);
    EXPECT_CHANGE(clock_kilohertz, 1);
    EXPECT_CHANGE(math, MATH_FAST);
    EXPECT_CHANGE(vendor_math, "path");
    EXPECT_CHANGE(assembler, "path");
    EXPECT_CHANGE(modules, swapped);
    EXPECT_CHANGE(module_count, 1);
    EXPECT_CHANGE(bindings, modules[0]);
    request renamed = base;
    renamed.name = "another";
    assert_int_equal(key_of(renamed).low, key_of(base).low);
}

// The first strong definition, or else the first weak one, by looking at all.
static const unit_part *definition_of(const list *parts, const char *name) {
    for (symbol_role role = SYMBOL_STRONG; role >= SYMBOL_WEAK; role--)
        each_item(const unit_part *, part, parts)
            for (size_t i = 0; i < part->symbol_count; i++)
                if (part->symbols[i].role == role && strcmp(part->symbols[i].name, name) == 0)
                    return part;
    return NULL;
}

static void check_selection(const list *parts, const unit_part *root, const request *job) {
    list needed = {0};
    map seen = {0};
    list_add(&needed, root);
    map_add(&seen, root->bitcode.data);
    each_item(const unit_part *, part, &needed) {
        each_item(const unit_part *, other, parts)
            if (part->calls_pointers && other->takes_addresses &&
                map_add(&seen, other->bitcode.data))
                list_add(&needed, other);
        for (size_t i = 0; i < part->symbol_count; i++) {
            const unit_part *other = definition_of(parts, part->symbols[i].name);
            if (other && part->symbols[i].role != SYMBOL_STRONG &&
                map_add(&seen, other->bitcode.data))
                list_add(&needed, other);
        }
    }
    assert_int_equal(job->module_count, needed.count);
    assert_ptr_equal(job->modules[0].data, root->bitcode.data);
    for (size_t i = 0; i < job->module_count; i++)
        assert_non_null(map_get(&seen, job->modules[i].data));
    list_free(&needed);
    map_free(&seen);
}

enum { PROGRAMS = 3 };

static void import_at_random(symbol_table *tables, size_t own, const unit *code, unsigned *seed) {
    for (const unit_part *part = code->parts; part < code->parts + code->part_count; part++) {
        for (size_t i = 0; i < part->symbol_count; i++) {
            const char *name = part->symbols[i].name;
            const symbol_table *other = &tables[below(seed, PROGRAMS)];
            if (!symbols_definer(&tables[own], name) && symbols_find(other, name))
                assert_true(symbols_import(&tables[own], name, other));
        }
    }
}

static bool has_module(const request *job, const unit_part *part) {
    for (size_t i = 0; i < job->module_count; i++)
        if (job->modules[i].data == part->bitcode.data)
            return true;
    return false;
}

// Each symbol ends up with the scope of its definer, whose part is there, or else with none.
static void check_bindings(const symbol_table *root, const symbol_table *own, const unit_part *part,
                           const request *job, reader *bindings) {
    assert_ptr_equal(symbols_scope(root, take_number(bindings)), own);
    for (size_t i = 0; i < part->symbol_count; i++) {
        const char *name = part->symbols[i].name;
        const symbol_table *definer = symbols_definer(own, name);
        if (definer && part->symbols[i].role != SYMBOL_STRONG)
            assert_true(has_module(job, symbols_find(definer, name)));
        if (definer == root || (!definer && !symbols_find(root, name)))
            continue;
        assert_string_equal(take_string(bindings), name);
        assert_ptr_equal(symbols_scope(root, take_number(bindings)), definer);
    }
    assert_string_equal(take_string(bindings), "");
}

static void check_modules(const symbol_table *tables, const unit *units, const request *job) {
    reader bindings = {.rest = job->bindings};
    for (size_t m = 0; m < job->module_count; m++)
        for (size_t p = 0; p < PROGRAMS; p++)
            for (size_t i = 0; i < units[p].part_count; i++)
                if (units[p].parts[i].bitcode.data == job->modules[m].data &&
                    (p > 0 || job->bindings.size))
                    check_bindings(tables, &tables[p], &units[p].parts[i], job, &bindings);
    assert_false(bindings.failed || bindings.rest.size);
}

static void imports_keep_each_programs_names_apart(void **unused) {
    (void)unused;
    unsigned bound = 0;
    for (unsigned round = 0, seed = 3; round < ROUNDS; round++) {
        SCOPED(arena) memory = {0};
        unit units[PROGRAMS];
        symbol_table tables[PROGRAMS] = {0};
        for (size_t i = 0; i < PROGRAMS; i++) {
            units[i] = random_unit(&memory, &seed);
            assert_true(symbols_add(&tables[i], &units[i]));
        }
        for (size_t i = 0; i < PROGRAMS; i++)
            import_at_random(tables, i, &units[i], &seed);
        request job = {0};
        assert_true(symbols_select_kernel(tables, units, 0, &job));
        check_modules(tables, units, &job);
        bound += job.bindings.size > 0;
        free(job.modules);
        for (size_t i = 0; i < PROGRAMS; i++)
            symbols_free(&tables[i]);
    }
    assert_true(bound > ROUNDS / 20);
}

static void kernels_get_the_parts_that_they_need(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 2; round < ROUNDS; round++) {
        arena memory = {0};
        unit units[UNITS];
        list parts = {0};
        symbol_table table = {0};
        for (unit *code = units; code < units + UNITS; code++) {
            *code = random_unit(&memory, &seed);
            assert_true(symbols_add(&table, code));
            for (size_t i = 0; i < code->part_count; i++)
                list_add(&parts, &code->parts[i]);
        }
        const unit *code = &units[below(&seed, UNITS)];
        request job = {0};
        assert_true(symbols_select_kernel(&table, code, 0, &job));
        check_selection(&parts, &code->parts[code->kernels[0].part], &job);
        free(job.modules);
        list_free(&parts);
        symbols_free(&table);
        arena_free(&memory);
    }
}

static void code_for_one_processor_serves_no_later_one(void **state) {
    (void)state;
    request wanted = {.target = "sm_100"};
    for (int is_specific = 0; is_specific < 2; is_specific++) {
        aot_image written = {request_source(&wanted), "sm_90",
                             .is_processor_specific = is_specific};
        SCOPED(buffer) bytes = {0};
        aot_write((aot_set){&written, 1}, &bytes);
        span rest = buffer_span(&bytes);
        aot_set set;
        assert_null(aot_read(&rest, &set));
        assert_non_null(aot_choose(set, &(request){.target = "sm_90"}));
        assert_int_equal(aot_choose(set, &wanted) == NULL, is_specific);
        free(set.images);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_survive_and_notice_damage),
        cmocka_unit_test(replies_are_read_however_the_stream_is_cut),
        cmocka_unit_test(the_key_covers_all_but_the_name),
        cmocka_unit_test(kernels_get_the_parts_that_they_need),
        cmocka_unit_test(imports_keep_each_programs_names_apart),
        cmocka_unit_test(code_for_one_processor_serves_no_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
