// Parses the options of `ferry explore`. Those that `ferry show` also has fill the page's fields.
#include "explore/explore.h"
#include "support/settings.h"
#include "support/words.h"

#include <string.h>

enum { DEFAULT_SECONDS = 60, MAX_SECONDS = 86400, MAX_PORT = 65535 };

typedef struct parser {
    arena *memory;
    const list *words;
    size_t index;
    options wanted;
    const char *targets, *view;
    buffer flags;
} parser;

static void set_text(json_t *object, const char *name, const char *value) {
    json_object_set_new(object, name, text_value(text_span(value)));
}

static unsigned require_number(const char *text, unsigned most) {
    uint64_t number;
    if (!parse_number(text, most, &number))
        die("'%s' is not a number from 1 to %u", text, most);
    return (unsigned)number;
}

static bool take(parser *state, const char *name, const char **value) {
    return take_value(state->words, &state->index, name, value);
}

static void add_known(parser *state, const char *text) {
    if (!strchr(text, '='))
        die("'%s' is not NAME=VALUE", text);
    text += strspn(text, " ");
    set_text(json_object_get(state->wanted.settings, "known"),
             arena_printf(state->memory, "%.*s", (int)strcspn(text, " ="), text),
             strchr(text, '=') + 1);
}

static bool take_setting(parser *state, const char *word) {
    static const char *const fields[] = {"--group", "--width", "--height", "--kernel"};
    const char *value;
    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (take(state, fields[i], &value)) {
            set_text(state->wanted.settings, fields[i] + strlen("--"), value);
            return true;
        }
    }
    if (match_word(word, "--separate --compare"))
        json_object_set_new(state->wanted.settings, word + strlen("--"), json_true());
    else if (match_word(word, "--sass --ir --neutral"))
        state->view = word + strlen("--");
    else if (take(state, "--after", &value))
        state->view = arena_printf(state->memory, "after %s", value);
    else if (take(state, "--target", &value))
        state->targets = join_targets(state->memory, state->targets, value);
    else if (take(state, "--known", &value))
        add_known(state, value);
    else
        return false;
    return true;
}

static void take_word(parser *state, const char *word) {
    options *wanted = &state->wanted;
    const char *value;
    if (take_setting(state, word) || take(state, "--save", &wanted->page))
        return;
    if (take(state, "--port", &value))
        wanted->port = require_number(value, MAX_PORT);
    else if (take(state, "--time-limit", &value))
        wanted->seconds = require_number(value, MAX_SECONDS);
    else if (strcmp(word, "--no-browser") == 0)
        wanted->opens_browser = false;
    else if (match_word(word, "--list --lines --passes --number* --regroup*"))
        die("'%s' is an option of `ferry show` that the explorer does not have", word);
    else if (!wanted->file && *word != '-' && language_of(word))
        wanted->file = word;
    else if (word[strcspn(word, " \t\n'\"\\")])
        append_quoted(&state->flags, word);
    else
        buffer_printf(&state->flags, "%s ", word);
}

static json_t *describe_pane(const parser *state, const char *target, bool is_general) {
    return json_pack("{so so sb}", "target", text_value(text_span(target)), "view",
                     text_value(text_span(state->view)), "isGeneral", is_general);
}

// The pair to compare is two targets if exactly two are named, and else two versions for the first.
static void add_panes(const parser *state) {
    const char *usual = strcmp(state->view, "sass") == 0 ? "sm_90" : "sm_90,gfx942,cpu";
    list targets = split_targets(state->memory, state->targets ? state->targets : usual);
    json_t *panes = json_array();
    each_item(const char *, name, &targets)
        json_array_append_new(panes, describe_pane(state, name, false));
    bool has_two = targets.count == 2;
    json_object_set_new(state->wanted.settings, "panes", panes);
    json_object_set_new(state->wanted.settings, "pair",
                        json_pack("[oo]", describe_pane(state, targets.items[0], !has_two),
                                  describe_pane(state, targets.items[has_two], false)));
}

options parse_options(arena *memory, const list *words) {
    parser state = {memory, words, .view = "assembly",
                    .wanted = {.seconds = DEFAULT_SECONDS,
                               .opens_browser = true,
                               .settings = json_pack("{s{}}", "known")}};
    for (; state.index < words->count; state.index++)
        take_word(&state, words->items[state.index]);
    if (!state.wanted.file)
        die("'ferry explore' needs a C, C++, CUDA, HIP or Fortran source\n"
            "  `ferry show` reads objects and binaries.");
    set_text(state.wanted.settings, "flags", buffer_text(&state.flags));
    buffer_free(&state.flags);
    add_panes(&state);
    return state.wanted;
}
