#include "driver/fortran_flags.h"

#include "frontend/stdpar/stdpar.h"
#include "support/words.h"

typedef struct fortran_flag {
    const char *patterns;  // for match_word()
    const char *for_flang; // or NULL for nothing; "" passes the flag on as it is
    const char *meaning;   // a flag of ferry-cc
    const language *enables;
    bool takes_value, is_common;
} fortran_flag;

// The first matching row applies.
static const fortran_flag fortran_flags[] = {
    {"-stdpar -stdpar=gpu -fdo-concurrent-to-openmp=device -fopenmp-target-do-concurrent",
     "-fdo-concurrent-to-openmp=device", .meaning = "-fopenmp", .enables = &stdpar_language},
    {"-stdpar=multicore", "-fdo-concurrent-to-openmp=host", .meaning = "-fopenmp"},

    // These are gfortran's, nvfortran's and ifx's names for what flang has.
    {"-r8", .for_flang = "-fdefault-real-8"},
    {"-i8", .for_flang = "-fdefault-integer-8"},
    {"-fpp -Mpreprocess", .for_flang = "-cpp"},
    {"-free -Mfree", .for_flang = "-ffree-form"},
    {"-fixed -Mfixed", .for_flang = "-ffixed-form"},
    {"-s", .meaning = "-Wl,-s"},
    {"-module -module-dir -J", "-module-dir", .takes_value = true},
    {"-Xflang -mmlir -fintrinsic-modules-path", "", .takes_value = true},

    // Flang needs none of these, or lacks the check or the warning.
    {"-Wl,*", .is_common = true},
    {.patterns = "-W* -std=f* -std=gnu -std=legacy -ffree-line-length-* -fallow-* -fbacktrace "
                 "-fno-range-check -fmax-errors=* -frecursive -fcray-pointer -fcheck=* "
                 "-fbounds-check -pipe -ffpe-summary=*"},

    // Distributions build with these, and their `mpifort` passes them on.
    {.patterns = "-ffile-prefix-map=* -fdebug-prefix-map=* -fstack-protector* -fno-stack-protector "
                 "-fstack-clash-protection -fcf-protection* -fno-plt -ftree-vectorize "
                 "-ffunction-sections -fdata-sections -specs=*"},

    // Code generation and the link need these too.
    {"-fopenmp-version=* -fopenmp-force-usm", .for_flang = ""},
    {"-fferry-* -fopenacc -fopenmp* -fno-openmp -fiopenmp -foffload* -fsyntax-only -fpic -fPIC "
     "-fpie -fPIE "
     "-fno-pic -fno-pie -flto* -fuse-ld=* -ffast-math -fno-fast-math -ffp-contract=* -fp-model* "
     "-fast -funroll-loops -fno-unroll-loops -fvectorize -fno-vectorize -fveclib=* -fprofile-* "
     "-fomit-frame-pointer -fno-omit-frame-pointer",
     .is_common = true},
    {"-f* -cpp -nocpp -J* -module-dir* -pedantic", .for_flang = ""},
    {"-*", .is_common = true},
};

bool take_fortran_flag(options *given, const list *words, size_t *index, list *meaning) {
    const char *word = words->items[*index];
    const fortran_flag *found = fortran_flags;
    while (!match_word(word, found->patterns))
        found++;
    const char *value = found->takes_value ? list_at(words, ++*index) : NULL;
    if (found->takes_value && !value)
        die("'%s' needs a value after it", word);
    if (found->for_flang)
        add_flags(&given->arguments, &given->memory, FOR_FLANG,
                  *found->for_flang ? found->for_flang : word, value);
    if (found->meaning)
        list_add(meaning, found->meaning);
    if (found->enables)
        map_put(&given->languages, found->enables, word);
    return !found->is_common;
}
