// The corrections of what nvcc accepts and clang refuses.
#include "unit.h"

#include "frontend/cuda/corrections.h"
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
        if (!strchr(" \t\r\n", *text))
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

static const struct fault {
    const char *written; // with @ at the place of the error
    const char *message, *corrected;
} faults[] = {
    {"@a<T>::b<1>(x);", "missing 'template' keyword", "a<T>::templateb<1>(x);"},
    {"#pragma unroll 4\n@f();", "expected a loop to follow '#pragma unroll'", "f();"},
    {"extern @__shared__ int a[2];", "'a' cannot be 'extern'", "__shared__inta[2];"},
    {"int a<b<c>>::@f() {}", "out-of-line definition of 'f'", "int__device__a<b<c>>::f(){}"},
    {"__host__ int @f();", "'f' cannot overload __device__", "__host__int__device__f();"},
    {"__shared__ int @a = 0;", "initialization is not supported for __shared__", NULL},
    {"@a<T>::b<1>(x);", "use of undeclared identifier", NULL},
};

// An error at any other place must at least keep the lines.
static void errors_find_their_place(void **unused) {
    (void)unused;
    for (unsigned round = 0, seed = 7; round < 1000; round++) {
        const struct fault *next = &faults[below(&seed, LENGTH(faults))];
        SCOPED(buffer) source = {0}, corrected = {0}, found = {0};
        SCOPED(arena) memory = {0};
        const char *place = strchr(next->written, '@');
        buffer_printf(&source, "%.*s%.*s", (int)below(&seed, 6), "\n \r\n\t",
                      (int)(place - next->written), next->written);
        const char *last = strrchr(buffer_text(&source), '\n');
        size_t line = count_lines(&source) + 1, column = last ? strlen(last) : source.size + 1;
        buffer_printf(&source, "%s\n", place + 1);
        bool is_exact = round % 2;
        list errors = read_diagnostics(
            &memory, arena_printf(&memory, "\033[1ma:b.cu:%zu:%zu: \033[0merror: %s\n", line,
                                  is_exact ? column : below(&seed, 30), next->message));
        assert_false(correct_errors(buffer_span(&source), "b.cu", &errors, &corrected));
        bool has_changed = correct_errors(buffer_span(&source), "a:b.cu", &errors, &corrected);
        assert_true(!has_changed || count_lines(&corrected) == count_lines(&source));
        append_without_spaces(&found, buffer_text(&corrected));
        if (is_exact)
            assert_string_equal(buffer_text(&found), next->corrected ? next->corrected : "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_faults_change),
                                       cmocka_unit_test(errors_find_their_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
