#include "frontend/languages.h"

#include "compiler/core/pass.h"
#include "support/words.h"

extern const language c_language, cuda_language, fortran_language, openmp_language, stdpar_language,
    sycl_language;

// Their flags are added, and their hooks called, in this order.
const language *const all_languages[] = {&c_language,
                                         &cuda_language,
                                         &fortran_language,
                                         &openmp_language,
                                         &sycl_language,
                                         &stdpar_language,
                                         NULL};

static const source_type *find_type(const language *known, const argument *input) {
    for (const source_type *type = known->types; type && type->names; type++)
        if (input->type_name ? match_word(input->type_name, type->names)
                             : match_word(file_suffix(input->word), type->suffixes))
            return type;
    return NULL;
}

const source_type *source_type_of(const argument *input) {
    static const source_type other;
    each_language(known)
        if (find_type(known, input))
            return find_type(known, input);
    return &other;
}

bool is_source(const argument *input) {
    return source_type_of(input)->names && !source_type_of(input)->is_header;
}

bool names_source(const char *path) {
    return is_source(&(argument){.word = path});
}

// As c++ does, ferry-c++ takes C's suffixes for C++.
bool is_cplusplus_input(const options *given, const argument *input) {
    const source_type *type = source_type_of(input);
    return type->is_cplusplus || (type->names && given->is_cplusplus && !input->type_name);
}

static bool has_own_passes(const argument *input) {
    each_language(known)
        if (known->run_passes && find_type(known, input))
            return true;
    return false;
}

// A marked pass would be a second device pass for a source whose own language has one.
bool language_applies(const language *known, const options *given, const argument *input) {
    if (input && source_type_of(input)->is_fortran)
        return find_type(known, input);
    if (input && known->run_marked_pass && has_own_passes(input))
        return false;
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input && find_type(known, input ? input : entry))
            return true;
    return map_get(&given->languages, known);
}

list language_flags(const options *given, const argument *input, bool is_cplusplus) {
    list flags = {0};
    each_language(known)
        if (language_applies(known, given, input))
            for (const argument *flag = known->added_flags; flag && flag->word; flag++)
                if (is_cplusplus || !(flag->uses & IF_CPLUSPLUS))
                    list_add(&flags, flag);
    return flags;
}

void upgrade_neutral_ir(ir *code) {
    remove_listed_intrinsics(code);
    each_language(known)
        if (known->upgrade)
            known->upgrade(code);
}

void check_neutral_ir(ir *code) {
    each_language(known)
        if (known->check_linked)
            known->check_linked(code);
}

__attribute__((constructor)) static void lend_check(void) {
    check_linked_ir = check_neutral_ir;
}
