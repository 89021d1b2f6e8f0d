// Rewriting the text of a module changes whole words, and never a string or a name.
#include "compiler/ir/text.h"
#include "unit.h"

#include <string.h>

static const phrase phrases[] = {{"ptr addrspace(5)", "ptr"},
                                 {"ptr addrspace", "ptr addrspace"},
                                 {"ptr", "flat"},
                                 {"nuw", ""},
                                 {"inrange(", ""}};

// Each as it stands before and after.
static const phrase pieces[] = {
    {"ptr", "flat"},
    {"ptr addrspace(5)", "ptr"},
    {"ptr addrspace(3)", "ptr addrspace(3)"},
    {"(ptr,", "(flat,"},
    {"nuw", ""},
    {"inttoptr", "inttoptr"},
    {"ptrtoint", "ptrtoint"},
    {"%ptr", "%ptr"},
    {"@a.ptr", "@a.ptr"},
    {"@nuw$ptr", "@nuw$ptr"},
    {"c\"ptr \\22 nuw\"", "c\"ptr \\22 nuw\""},
    {"\"\"", "\"\""},
    {"inrange(-8, 16) (i8)", " (i8)"},
    {"x !ptr", "x !ptr"},
    {"\n!0 = !{ptr \"}\n", "\n\n"},
};

static void test_random_texts(void **state) {
    (void)state;
    for (unsigned seed = 1; seed < 2000; seed++) {
        buffer before = {0}, expected = {0}, after = {0};
        unsigned random = seed;
        for (size_t left = below(&random, 30); left > 0; left--) {
            const phrase *piece = &pieces[below(&random, LENGTH(pieces))];
            buffer_printf(&before, "%s ", piece->old);
            buffer_printf(&expected, "%s ", piece->replacement);
        }
        rewrite_ir_text(buffer_text(&before), phrases, LENGTH(phrases), &after);
        assert_string_equal(buffer_text(&after), buffer_text(&expected));
        buffer_free(&before);
        buffer_free(&expected);
        buffer_free(&after);
    }
}

static void test_open_string(void **state) {
    (void)state;
    buffer after = {0};
    rewrite_ir_text("ptr \"ptr", phrases, LENGTH(phrases), &after);
    assert_string_equal(buffer_text(&after), "flat \"ptr");
    buffer_free(&after);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_texts),
                                       cmocka_unit_test(test_open_string)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
