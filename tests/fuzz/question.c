// The explorer's requests. Random bytes are seldom JSON, so they also fill the fields of one.
#include "explore/explore.h"

#include <stdlib.h>
#include <string.h>

static void read_question(span text) {
    question asked;
    if (!question_read(text, &asked)) {
        // No text of the page's may become an option of its own.
        each_item(const char *, option, &asked.options)
            if (!starts_with(option, "--group=") && !starts_with(option, "--width=") &&
                !starts_with(option, "--known=") && strcmp(option, "--separate") != 0)
                abort();
        for (size_t i = 0; i < asked.pane_count; i++)
            if (!asked.panes[i].target)
                abort();
    }
    question_free(&asked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const forms[] = {
        "{\"source\":\"\",\"flags\":\"%s\"}", "{\"source\":\"\",\"known\":{\"n\":%s}}",
        "{\"source\":\"\",\"group\":\"%s\"}", "{\"source\":\"\",\"panes\":[%s]}",
        "{\"source\":\"\",\"panes\":[{\"target\":\"cpu\",\"view\":\"%s\"}]}"};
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
