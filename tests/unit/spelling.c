// The corrections of what nvcc accepts and clang refuses.
#include "unit.h"

#include "frontend/cuda/spelling.h"

static const struct piece {
    const char *written, *corrected;
} pieces[] = {
    {"k << <1, 2>> > (x);", "k<<<1,2>>>(x);"},
    {"k<a<b>> <<\n<f<c>(d), 2 >>\r\n>();", "k<a<b>><<<f<c>(d),2>>>();"},
    {"k<<<1, 2>>>(x);", NULL},
    {"friend s &operator<< <a<b<c>> >(s &);", NULL},
    {"puts(\"k << <1, 2>> > ()\");", NULL},
    {"asm(\"mov %0, %laneid;\" : \"=r\"(x));", "asm(\"mov%0,%%laneid;\":\"=r\"(x));"},
    {"asm volatile(\"%%a\" \"%%%b %k0\" ::);", "asmvolatile(\"%%a\"\"%%%%b%k0\"::);"},
    {"asm(\"mov r, %clock;\");", NULL},
    {"printf(\"%d\", a ? b : c);", NULL},
};

static void append_without_spaces(buffer *to, const char *text) {
    for (; *text; text++)
        if (!strchr(" \r\n", *text))
            buffer_append(to, text, 1);
}

static size_t count_lines(const buffer *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->size; i++)
        count += text->data[i] == '\n';
    return count;
}

static void only_faults_change(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 5; round < 500; round++) {
        SCOPED(buffer) source = {0}, expected = {0}, corrected = {0}, found = {0}, again = {0};
        bool has_fault = false;
        for (size_t count = 1 + below(&seed, 5); count-- > 0;) {
            const struct piece *next = &pieces[below(&seed, LENGTH(pieces))];
            buffer_printf(&source, "%s%s", next->written, below(&seed, 2) ? "\n" : " ");
            append_without_spaces(&expected, next->corrected ? next->corrected : next->written);
            has_fault |= next->corrected != NULL;
        }
        assert_int_equal(correct_spelling(buffer_span(&source), &corrected), has_fault);
        if (!has_fault)
            continue;
        append_without_spaces(&found, buffer_text(&corrected));
        assert_string_equal(buffer_text(&found), buffer_text(&expected));
        assert_int_equal(count_lines(&corrected), count_lines(&source));
        assert_false(correct_spelling(buffer_span(&corrected), &again));
        correct_spelling((span){source.data, below(&seed, source.size)}, &again);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_faults_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
