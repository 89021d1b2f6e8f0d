// Declares the table of languages, and what it says about the inputs of a command line.
#ifndef FERRY_FRONTEND_LANGUAGES_H
#define FERRY_FRONTEND_LANGUAGES_H

#include "frontend/common/language.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define each_language(name)                                                                \
    for (const language *const *name##_row = all_languages, *name; ((name) = *name##_row); \
         name##_row++)
// NOLINTEND(bugprone-macro-parentheses)
extern const language *const all_languages[];

// The result is zeroed for an input that no language knows, such as an object or assembly.
const source_type *source_type_of(const argument *input);

// A source is an input that may hold device code, so a header is not one.
bool is_source(const argument *input);
bool names_source(const char *path);
bool is_cplusplus_input(const options *given, const argument *input);

// If `input` is NULL, this tests whether the language applies to any input of the command line.
bool language_applies(const language *known, const options *given, const argument *input);

// Returns the flags that the applicable languages add. The caller frees the list.
list language_flags(const options *given, const argument *input, bool is_cplusplus);

// Upgrades IR of an earlier unit format. The compiler calls it through upgrade_old_ir.
void upgrade_neutral_ir(ir *code);

// Lets each language examine a linked kernel. The compiler calls it through check_linked_ir.
void check_neutral_ir(ir *code);

#endif
