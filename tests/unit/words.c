// The words of response files.
#include "unit.h"

#include "support/words.h"

static void quoted_words_come_back(void **unused) {
    (void)unused;
    static const char letters[] = "ab \t\r\n\"'\\@$-\xc3\xa9";
    for (unsigned round = 0, seed = 3; round < 2000; round++) {
        char words[4][9] = {{0}};
        size_t count = below(&seed, 5);
        buffer text = {0};
        for (size_t i = 0; i < count; i++) {
            for (size_t length = below(&seed, 9); length-- > 0;)
                words[i][length] = letters[below(&seed, sizeof letters - 1)];
            append_quoted(&text, words[i]);
        }
        arena memory = {0};
        list found = {0};
        span all = arena_keep_buffer(&memory, &text);
        split_words(&memory, all, &found);
        assert_int_equal(found.count, count);
        for (size_t i = 0; i < count; i++)
            assert_string_equal(found.items[i], words[i]);

        // Text that ends inside a word gives no more words than the whole.
        list_free(&found);
        split_words(&memory, (span){all.data, below(&seed, all.size + 1)}, &found);
        assert_true(found.count <= count);
        list_free(&found);
        arena_free(&memory);
    }
}

static void quotes_work_as_in_gcc(void **unused) {
    (void)unused;
    static const char text[] = " -DA='b \"c'd\r\n e\\ f \"\" ";
    arena memory = {0};
    list found = {0};
    split_words(&memory, (span){(const uint8_t *)text, strlen(text)}, &found);
    assert_int_equal(found.count, 3);
    assert_string_equal(found.items[0], "-DA=b \"cd");
    assert_string_equal(found.items[1], "e f");
    assert_string_equal(found.items[2], "");
    list_free(&found);
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoted_words_come_back),
        cmocka_unit_test(quotes_work_as_in_gcc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
