// Rewrites the declaration of an array of variable length, which clang 22.1 refuses in device code.
// It becomes a pointer: to a buffer of fixed size if that is enough, and otherwise to the heap.
#include "frontend/openmp/rewrites/directive.h"

enum { BUFFER_BYTES = 1024 };

#define TYPE_OPERATORS "typeof __typeof__ __typeof decltype _Countof"

typedef void array_visitor(tokens *all, const rewrite_hints *hints, size_t name, size_t semicolon);

static bool may_be_type(const token *at) {
    return token_is_name(at) &&
           !token_is_among(at, "return else do goto case default delete throw "
                               "typedef using static extern sizeof new and or not xor");
}

static bool starts_declaration(const token *at) {
    return (token_is_among(at - 1, "; { }") || at[-1].kind == TOKEN_DIRECTIVE_END) &&
           may_be_type(at) && (token_is_name(at + 1) || token_is_among(at + 1, "* : <"));
}

// Returns the first token of the statement or bracketed list that holds this one.
static size_t list_start(const token *at, size_t i) {
    while (i > 1 && !token_is_among(&at[i - 1], "; { } ( [") &&
           at[i - 1].kind != TOKEN_DIRECTIVE_END)
        i = token_is_among(&at[i - 1], ") ]") && at[i - 1].partner ? at[i - 1].partner : i - 1;
    return i;
}

static bool selects_element(const token *at) {
    return token_is(at, "[") || (token_is(at, "-") && token_is(at + 1, ">"));
}

// A whole array is no operand of `*` or `&`, so a name before one of those is a type.
static bool is_declared_again(const token *at, size_t name) {
    size_t before =
        name - 1 - (token_is_among(&at[name - 1], "* &") && !selects_element(&at[name + 1]));
    if (!token_is(&at[before], ","))
        return may_be_type(&at[before]);
    const token *first = &at[list_start(at, name)];
    return may_be_type(first) && token_is_name(first + 1);
}

// What is declared in parentheses, as by a `for`, lasts through the statement after them.
static size_t scope_end(const tokens *all, size_t i) {
    while (i + 1 < all->count && !token_is_among(&all->at[i], "} )"))
        i = tokens_skip(all, i);
    return token_is(&all->at[i], ")") ? statement_end(all, i + 1) - 1 : i;
}

// Adds the parentheses that only group, of which macros leave many.
static token_range with_parentheses(const token *at, token_range operand) {
    while (token_is(&at[operand.first - 1], "(") && token_is(&at[operand.end], ")") &&
           !may_be_type(&at[operand.first - 2]))
        operand = (token_range){operand.first - 1, operand.end + 1};
    return operand;
}

// The pointer has the same value as the array's address, but steps by less.
static bool visit_address(tokens *all, token_range address, bool edits) {
    const token *at = all->at;
    token_range whole = with_parentheses(at, address);
    if (token_is_among(&at[address.first - 1], "& ["))
        return true;
    if (edits)
        tokens_drop(all, (token_range){address.first, address.first + 1});
    return token_is(&at[whole.first - 1], ")") || !token_is_among(&at[whole.end], "+ - [");
}

// Returns false if an array and a pointer differ in this use, and it cannot be rewritten.
static bool visit_use(tokens *all, size_t name, bool edits) {
    const token *at = all->at;
    token_range use = with_parentheses(at, (token_range){name, name + 1});
    const token *before = &at[use.first - 1], *after = &at[use.end];
    if (selects_element(after))
        return true;
    if (token_is(before, "&"))
        return visit_address(all, (token_range){use.first - 1, use.end}, edits);
    if (edits && token_is(before, "sizeof")) {
        tokens_drop(all, (token_range){use.first - 1, use.first});
        tokens_add_before(all, name, "__ferry_bytes_");
    }
    return !token_is(after, ")") || !token_is_among(before - 1, TYPE_OPERATORS);
}

static bool visit_uses(tokens *all, size_t name, size_t semicolon, bool edits) {
    const token *at = all->at;
    size_t directive_end = 0, end = scope_end(all, semicolon);
    for (size_t i = name + 1; i < end; i++) {
        directive_end = at[i].kind == TOKEN_DIRECTIVE ? at[i].partner : directive_end;
        token_range use = variable_use_at(all, &at[name], i);
        if (is_empty(use) || !token_equals(&at[i], &at[name]))
            continue;
        if (i < directive_end) {
            if (use.end == i + 1 && !token_is(&at[list_start(at, i) - 2], "shared"))
                return false;
        } else if (is_declared_again(at, i)) {
            i = scope_end(all, i);
        } else if (!visit_use(all, i, edits)) {
            return false;
        }
    }
    return true;
}

static void rewrite_uses(tokens *all, const rewrite_hints *hints, size_t name, size_t semicolon) {
    (void)hints;
    visit_uses(all, name, semicolon, true);
}

// The original declarator is kept without its length, so that it supplies the element type.
static void declare_pointer(tokens *all, const rewrite_hints *hints, size_t name, size_t end) {
    const char *own = token_text(all, name);
    const char *type = arena_printf(&all->memory, "__typeof__(__ferry_one_%s)", own);
    tokens_add_before(all, name, "__ferry_one_");
    tokens_drop(all, (token_range){name + 1, tokens_skip(all, name + 1)});
    if (hints->is_cplusplus)
        tokens_add_after(all, end,
                         " static_assert(__is_trivially_constructible(%s), \"an array of variable "
                         "length in device code cannot have a constructor\");",
                         type);
    tokens_add_after(all, end, " const unsigned long __ferry_bytes_%s = sizeof(%s) * (%s);", own,
                     type, tokens_text(all, tokens_inside(all, name + 1)));
    tokens_add_after(all, end,
                     " %s __ferry_few_%s[%d / sizeof(%s) + 1] "
                     "__attribute__((aligned(__alignof__(__ferry_one_%s))));",
                     type, own, BUFFER_BYTES - 1, type, own);
    tokens_add_after(
        all, end,
        " void *__ferry_many_%s __attribute__((cleanup(__ferry_release))) = __ferry_bytes_%s > "
        "sizeof __ferry_few_%s ? "
        "__kmpc_aligned_alloc(0, __alignof__(__ferry_one_%s), __ferry_bytes_%s, 0) : 0;",
        own, own, own, own, own);
    tokens_add_after(all, end,
                     " %s *const %s = __ferry_many_%s ? (%s *)__ferry_many_%s : __ferry_few_%s;",
                     type, own, own, type, own, own);
}

// Later declarators may use the array, so they become a declaration of their own. One more variable
// supplies its type and alignment.
static void rewrite_declarator(tokens *all, const rewrite_hints *hints, size_t name,
                               size_t semicolon) {
    size_t end = tokens_find(all, (token_range){name, semicolon}, ",");
    const char *base = arena_printf(&all->memory, "__ferry_base_%s", token_text(all, name));
    if (end < semicolon)
        tokens_add_after(all, end, " %s;", base);
    declare_pointer(all, hints, name, end);
    if (end < semicolon)
        tokens_add_after(
            all, end,
            " __typeof__(%s) __attribute__((aligned(__alignof__(%s)), aligned(sizeof(void *)))) ",
            base, base);
}

static void visit_declaration(tokens *all, const rewrite_hints *hints, token_range statement,
                              array_visitor *visit) {
    const token *at = all->at;
    bool is_initializer = false;
    for (size_t i = statement.first + 1; i + 1 < statement.end; i = tokens_skip(all, i)) {
        is_initializer = token_is(&at[i], "=") || (is_initializer && !token_is(&at[i], ","));
        if (is_initializer || !token_is_name(&at[i]) || !token_is(&at[i + 1], "[") ||
            !hints_have(hints, LOCAL_ARRAY, at[i].line, "") ||
            !has_names(all, tokens_inside(all, i + 1)))
            continue;
        if (!token_is(&at[variable_use_at(all, &at[i], i).end], "=") &&
            visit_uses(all, i, statement.end - 1, false))
            visit(all, hints, i, statement.end - 1);
    }
}

// Matches an argument such as `(double (*)[m])p`. In C, a cast to `void *` does as well there.
static bool is_vla_argument(const tokens *all, size_t i) {
    const token *at = all->at;
    size_t end = at[i].partner, operand_end = end + 1;
    if (!token_is(&at[i], "(") || end < i + 6 || !token_is(&at[end - 1], "]") ||
        !(token_is(&at[i - 1], ",") || (token_is(&at[i - 1], "(") && token_is_name(&at[i - 2]))))
        return false;
    size_t star = tokens_find(all, tokens_inside(all, i), "(");
    while (token_is_name(&at[operand_end]) || token_is_among(&at[operand_end], "( [ . &"))
        operand_end = tokens_skip(all, operand_end);
    return star < end && token_is(&at[star + 1], "*") && token_is_among(&at[operand_end], ", )");
}

static void visit_arrays(tokens *all, const rewrite_hints *hints, array_visitor *visit) {
    for (size_t i = 1; i + 1 < all->count && hints->of[LOCAL_ARRAY].count; i++) {
        if (!starts_declaration(&all->at[i]) ||
            !hints_have(hints, LOCAL_ARRAY, all->at[i].line, ""))
            continue;
        size_t end = statement_end(all, i);
        if (token_is(&all->at[end - 1], ";"))
            visit_declaration(all, hints, (token_range){i, end}, visit);
    }
}

void rewrite_local_array_uses(tokens *all, const rewrite_hints *hints) {
    for (size_t i = 1; i + 1 < all->count && hints->of[LOCAL_ARRAY].count; i++) {
        if (!hints->is_cplusplus && hints_have(hints, LOCAL_ARRAY, all->at[i].line, "") &&
            is_vla_argument(all, i)) {
            tokens_drop(all, tokens_inside(all, i));
            tokens_add_after(all, i, "void *");
        }
    }
    visit_arrays(all, hints, rewrite_uses);
}

void rewrite_local_arrays(tokens *all, const rewrite_hints *hints) {
    visit_arrays(all, hints, rewrite_declarator);
}

const char *local_array_prelude(void) {
    return "\n#pragma omp declare target\n"
           "void *__kmpc_aligned_alloc(int, unsigned long, unsigned long, void *); void "
           "__kmpc_free(int, void *, void *); "
           "static inline void __ferry_release(void **block) { if (*block) __kmpc_free(0, *block, "
           "0); }"
           "\n#pragma omp end declare target\n";
}
