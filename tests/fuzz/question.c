// The explorer's requests. Random bytes are seldom JSON, so they also fill the fields of one.
#include "explore/explore.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

// No text of the page's may become an option of its own.
static void check_options(const list *words) {
    each_item(const char *, word, words)
        if (!match_word(word, "--target=* --kernel=* --number=* --group=* --width=* --height=* "
                              "--known=* --after=* --separate --sass --ir --neutral"))
            abort();
}

static void read_question(span text) {
    question asked;
    if (!question_read(text, &asked)) {
        check_options(&asked.options);
        check_options(&asked.widening);
    }
    question_free(&asked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const forms[] = {"{\"flags\":\"%s\"}", "{\"known\":{\"n\":%s}}",
                                        "{\"group\":\"%s\"}", "{\"width\":%s}",
                                        "{\"view\":\"%s\"}"};
    read_question((span){data, size});
    const char *form = forms[size % LENGTH(forms)], *gap = strstr(form, "%s");
    buffer text = {0};
    buffer_append(&text, form, (size_t)(gap - form));
    buffer_append(&text, data, size);
    buffer_printf(&text, "%s", gap + strlen("%s"));
    read_question(buffer_span(&text));
    buffer_free(&text);
    return 0;
}
