// The parser of inline PTX, on text that is cut short or damaged. tests/random/ptx.py has sound
// text.
#include "unit.h"

#include "compiler/ptx/parse.h"

static const char sample[] =
    "{ .reg .b32 r<4>, x; /* a; */ @!p shfl.sync.up.b32 r0|p, $1, 0x1f, -1;\n"
    "ld.L2::128B.v2.f32 {$0, _}, [$2+-8]; // }\n mul.f32 x, 0f3F800000, -1.5e3; }";

static void parts_are_found(void **unused) {
    (void)unused;
    arena memory = {0};
    SCOPED(list) all = {0};
    assert_null(ptx_parse(&memory, sample, &all));
    assert_int_equal(all.count, 6);
    const ptx_instruction *shuffle = all.items[2], *load = all.items[3], *product = all.items[4];
    assert_true(shuffle->guard->is_negated && shuffle->operands.count == 4);
    assert_string_equal(load->words.items[1], "L2::128B");
    const ptx_operand *address = load->operands.items[1], *offset = address->parts.items[1];
    assert_true(offset->number == (uint64_t)-8);
    assert_true(((const ptx_operand *)product->operands.items[1])->real == 1);
    assert_string_equal(ptx_parse(&memory, "trap; L1: bra L1, (;", &all), "L1: bra L1, (");
    arena_free(&memory);
}

static void damaged_text_is_read_within_bounds(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 1; round < 3000; round++) {
        arena memory = {0};
        char *text = arena_printf(&memory, "%.*s", (int)below(&seed, sizeof sample), sample);
        for (size_t changes = *text ? below(&seed, 4) : 0; changes > 0; changes--)
            text[below(&seed, strlen(text))] = sample[below(&seed, sizeof sample - 1)];
        SCOPED(list) all = {0};
        const char *wrong = ptx_parse(&memory, text, &all);
        assert_true(!wrong || strstr(text, wrong));
        each_item(const ptx_instruction *, next, &all)
            assert_true(next->words.count > 0 && strstr(text, next->text));
        arena_free(&memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_are_found),
                                       cmocka_unit_test(damaged_text_is_read_within_bounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
