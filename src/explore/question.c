// Reads the page's requests.
#include "explore/explore.h"
#include "support/words.h"

#include <string.h>

// The value is joined to the option, so that no text of the page's can become an option itself.
static void add_option(question *asked, list *to, const char *name, const char *value) {
    if (value[strspn(value, " ")])
        list_add(to, arena_printf(&asked->memory, "--%s=%s", name, value));
}

static const char *text_field(const question *asked, const char *name) {
    const char *text = json_string_value(json_object_get(asked->tree, name));
    return text ? text : "";
}

static const char *read_view(question *asked, const char *view) {
    if (starts_with(view, "after "))
        add_option(asked, &asked->options, "after", view + strlen("after "));
    else if (match_word(view, "sass ir neutral"))
        list_add(&asked->options, arena_printf(&asked->memory, "--%s", view));
    else if (*view && strcmp(view, "assembly") != 0)
        return "there is no such view";
    return NULL;
}

static const char *read_known(question *asked, json_t *known) {
    const char *name;
    json_t *value;
    if (known && (!json_is_object(known) || json_object_size(known) > MAX_KNOWN_VALUES))
        return "the known values must be an object of at most 64";
    json_object_foreach(known, name, value) {
        if (!json_is_string(value))
            return "a known value must be text";
        add_option(asked, &asked->options, arena_printf(&asked->memory, "known=%s", name),
                   json_string_value(value));
    }
    return NULL;
}

// The neutral IR is that of a whole file, and knows nothing of a target or a launch.
static const char *read_pane(question *asked) {
    const char *view = text_field(asked, "view");
    if (strcmp(view, "neutral") == 0)
        return read_view(asked, view);
    static const char *const names[] = {"target", "kernel", "number", "group"};
    for (size_t i = 0; i < LENGTH(names); i++)
        add_option(asked, &asked->options, names[i], text_field(asked, names[i]));
    add_option(asked, &asked->widening, "width", text_field(asked, "width"));
    add_option(asked, &asked->widening, "height", text_field(asked, "height"));
    if (json_is_true(json_object_get(asked->tree, "separate")))
        list_add(&asked->options, "--separate");
    const char *problem = read_view(asked, view);
    return problem ? problem : read_known(asked, json_object_get(asked->tree, "known"));
}

const char *question_take(json_t *tree, question *asked) {
    *asked = (question){.tree = tree};
    if (!json_is_object(tree))
        return "the request is not a JSON object";
    asked->source = text_span(text_field(asked, "source"));
    if (json_is_true(json_object_get(tree, "isLatin1")))
        asked->source = to_latin1(&asked->memory, asked->source);
    asked->tab = json_integer_value(json_object_get(tree, "tab"));
    asked->is_edited = json_is_true(json_object_get(tree, "isEdited"));
    asked->build = json_integer_value(json_object_get(tree, "build"));
    asked->device = text_field(asked, "device");
    split_words(&asked->memory, text_span(text_field(asked, "flags")), &asked->flags);
    split_words(&asked->memory, text_span(text_field(asked, "arguments")), &asked->arguments);
    return read_pane(asked);
}

const char *question_read(span text, question *asked) {
    return question_take(json_loadb(text.size ? (const char *)text.data : "", text.size, 0, NULL),
                         asked);
}

void question_free(question *asked) {
    json_decref(asked->tree);
    list_free(&asked->flags);
    list_free(&asked->options);
    list_free(&asked->widening);
    list_free(&asked->arguments);
    arena_free(&asked->memory);
}
