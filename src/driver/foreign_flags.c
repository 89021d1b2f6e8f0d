#include "driver/foreign_flags.h"

#include "support/command_line.h"
#include "support/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct foreign_flag {
    const char *patterns; // for match_word()
    const char *meaning;  // flags with spaces between them, or NULL for none
    bool takes_value;     // the next word is its value, which is joined to the meaning
    const char *refusal;  // continues "'FLAG' "
    const char *warning;  // likewise
    void (*find_meaning)(arena *memory, const char *word, list *meaning);
} foreign_flag;

static const char *onemath_prefix(arena *memory) {
    const char *const prefixes[] = {getenv("ONEMATH_ROOT"), "/usr/local", "/usr"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (prefixes[i] &&
            is_regular_file(arena_printf(memory, "%s/include/oneapi/math.hpp", prefixes[i])))
            return prefixes[i];
    return NULL;
}

void offer_onemkl_headers(arena *memory, list *meaning) {
    const char *top = onemath_prefix(memory);
    if (top)
        add_words(meaning, "-idirafter", installed_path(memory, "include/mkl"), "-idirafter",
                  arena_printf(memory, "%s/include", top));
}

// Ferry's headers for oneMKL's SYCL interface lead to the open oneMath. A build may pass the flag
// without using those, so it is no error if oneMath is missing.
static void use_onemath(arena *memory, const char *word, list *meaning) {
    const char *top = onemath_prefix(memory);
    add_words(meaning, "-isystem", installed_path(memory, "include/mkl"));
    if (top) {
        const char *folder = arena_printf(memory, "%s/lib", top);
        add_words(meaning, "-idirafter", arena_printf(memory, "%s/include", top), "-L", folder,
                  "-Xlinker", "-rpath", "-Xlinker", folder, "-lonemath");
        return;
    }
    fprintf(stderr,
            "ferry: warning: '%s' has no effect, since oneMath is not in $ONEMATH_ROOT, /usr/local "
            "or /usr\n  For <oneapi/mkl.hpp>, build github.com/uxlfoundation/oneMath as "
            "docs/libraries.md says. For host code, name Intel's library with -I, -L and -l.\n",
            word);
}

// A link for oneAPI often names OpenCL or oneMKL's host libraries, whether it calls them or not.
// Where those are not installed, the linker finds empty ones after all its other folders.
static void allow_missing_libraries(arena *memory, const char *word, list *meaning) {
    (void)word;
    add_words(meaning, "-Xlinker",
              arena_printf(memory, "-L%s", installed_path(memory, "libexec/ferry-env/empty")));
}

static void replace_onemkl(arena *memory, const char *word, list *meaning) {
    use_onemath(memory, word, meaning);
    allow_missing_libraries(memory, word, meaning);
}

// libferry has these libraries' routines. So a vendor's file is linked only if something else needs
// it, and if there is none, the linker finds a stand-in after all its other folders.
static void link_if_needed(arena *memory, const char *word, list *meaning) {
    add_words(meaning, arena_printf(memory, "-Wl,--push-state,--as-needed,%s,--pop-state", word),
              "-Xlinker",
              arena_printf(memory, "-L%s", installed_path(memory, "libexec/ferry-env/lib64")));
}

// The first matching row applies. A flag means nothing if it only tunes the code, asks for a
// report, or permits less precision.
static const foreign_flag foreign_flags[] = {
    // Intel's icx: the host's processor.
    {"-xhost", .meaning = "-march=native"},
    {"-xsse2", .meaning = "-march=x86-64"},
    {"-xsse3", .meaning = "-march=nocona"},
    {"-xssse3 -xatom_ssse3", .meaning = "-march=core2"},
    {"-xsse4.1", .meaning = "-march=penryn"},
    {"-xsse4.2 -xatom_sse4.2", .meaning = "-march=nehalem"},
    {"-xavx", .meaning = "-march=sandybridge"},
    {"-xcore-avx-i", .meaning = "-march=ivybridge"},
    {"-xcore-avx2", .meaning = "-march=haswell"},
    {"-xcommon-avx512", .meaning = "-march=haswell -mavx512f -mavx512cd"},
    {"-xcore-avx512", .meaning = "-march=skylake-avx512"},
    {"-qopt-zmm-usage=high", .meaning = "-mprefer-vector-width=512"},
    {"-qopt-zmm-usage=low", .meaning = "-mprefer-vector-width=256"},

    // Floating point.
    {"-fp-model", "-fp-model=", .takes_value = true},
    {.patterns = "-fp-model=fast*"},
    {"-fp-model=strict", .meaning = "-ffp-model=strict"},
    {"-fp-model=consistent", .meaning = "-fno-fast-math -ffp-contract=off"},
    {"-fp-model=*", .meaning = "-fno-fast-math"},
    {"-fma", .meaning = "-ffp-contract=on"},
    {"-no-fma", .meaning = "-ffp-contract=off"},
    {"-fp-speculation", .takes_value = true},
    {.patterns = "-fimf-* -fp-speculation=* -ftz -no-ftz -prec-div -no-prec-div -prec-sqrt "
                 "-no-prec-sqrt"},

    // Optimization. Objects for link-time optimization would need the flag again at their link.
    {"-fast", .meaning = "-O3 -march=native -ffast-math"},
    {"-ansi-alias", .meaning = "-fstrict-aliasing"},
    {"-no-ansi-alias", .meaning = "-fno-strict-aliasing"},
    {"-vec", .meaning = "-fvectorize"},
    {"-no-vec", .meaning = "-fno-vectorize"},
    {"-unroll0 -unroll=0", .meaning = "-fno-unroll-loops"},
    {.patterns = "-ip -ipo -no-ipo -ax* -mauto-arch=* -qopt-* -qno-opt-* -qoverride-limits "
                 "-unroll* -vec-threshold* -fno-alias -fargument-noalias"},

    // OpenMP. Programs that only call its functions link without a flag.
    {"-qopenmp-simd -fiopenmp-simd", .meaning = "-fopenmp-simd"},
    {"-qno-openmp-simd -fno-iopenmp-simd", .meaning = "-fno-openmp-simd"},
    {"-qno-openmp -fno-iopenmp -qopenmp-stubs", .meaning = "-fno-openmp"},
    {.patterns = "-qopenmp-link=* -qopenmp-threadprivate=* -fopenmp-device-* "
                 "-fopenmp-max-parallel-link-jobs=*"},

    {"-fopenacc -acc -acc=*", .refusal = "asks for OpenACC, which Ferry does not compile\n"
                                         "  Use the program's OpenMP version, with -fopenmp."},

    // Debugging and diagnostics.
    {"-debug=none", .meaning = "-g0"},
    {"-debug=*", .meaning = "-g"},
    {"-diag-disable -diag-enable", .takes_value = true},
    {.patterns = "-diag-* -traceback -sox -sox=* -no-sox -Rno-debug-disables-optimization "
                 "-Wsycl-* -Wno-sycl-* -Wno-error=sycl-* -Wno-incorrect-sub-group-size "
                 "-Wno-recommended-option"},

    // Intel's device compilers and libraries.
    {"-Xspirv-translator*", .takes_value = true},
    {.patterns = "-ftarget-* -flink-huge-device-code -fpreview-breaking-changes -nolibsycl "
                 "-static-intel -shared-intel -no-intel-lib*"},
    {"-qtbb -tbb", .meaning = "-ltbb"},
    {"-qmkl* -mkl -mkl=*", .find_meaning = use_onemath},
    {"-lsycl", .find_meaning = allow_missing_libraries},
    {"-lmkl_sycl*", .find_meaning = replace_onemkl},
    // A build may pass these and use only headers. One that needs more fails to compile or link.
    {"-qdaal* -daal* -qipp* -ipp*",
     .warning = "has no effect, since Intel's libraries do not come with Ferry\n"
                "  Name those that host code calls with -I, -L and -l. Their SYCL interfaces need "
                "Intel's runtime."},
    {"-fintelfpga -qactypes -Xshardware -Xssimulation",
     .refusal = "is for FPGAs, which Ferry does not support"},

    // The libraries of CUDA and HIP.
    {"-lcublas -lcublasLt -lcufft -lcurand -lcublas_static -lcublasLt_static -lcufft_static "
     "-lcurand_static -lhipblas -lhipfft -lhiprand",
     .find_meaning = link_if_needed},
    {.patterns = "-cudalib=cublas -cudalib=cufft -cudalib=curand"},

    // AdaptiveCpp's acpp, also under its earlier names.
    {"--acpp-stdpar --hipsycl-stdpar --opensycl-stdpar -fsycl-pstl-offload -fsycl-pstl-offload=gpu "
     "-fsycl-pstl-offload=cpu "
     "--hipstdpar",
     .meaning = "-stdpar"},
    {"--acpp-pcuda*", .refusal = "asks for a language that Ferry does not compile"},
    {"--acpp-version --hipsycl-version --opensycl-version --acpp-info", .meaning = "--version"},
    {"--acpp-dryrun --hipsycl-dryrun --opensycl-dryrun", .meaning = "-###"},
    {.patterns = "--acpp-* --hipsycl-* --opensycl-*"},
};

// After -x, icx takes these names of -march in place of a language.
static const char processors[] =
    "alderlake arrowlake* broadwell cannonlake cascadelake clearwaterforest cooperlake "
    "diamondrapids emeraldrapids goldmont* graniterapids* haswell icelake-* ivybridge lunarlake "
    "meteorlake pantherlake raptorlake rocketlake sandybridge sapphirerapids sierraforest "
    "silvermont skylake* tigerlake tremont";

static const char *in_lower_case(arena *memory, const char *word) {
    char *copy = arena_printf(memory, "%s", word);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}

static foreign_flag look_up(arena *memory, const char *word) {
    if (starts_with(word, "-x")) {
        word = in_lower_case(memory, word);
        const char *name = word + strlen("-x");
        if (match_word(name, processors))
            return (foreign_flag){"-x*", .meaning = arena_printf(memory, "-march=%s", name)};
    }
    for (size_t i = 0; i < LENGTH(foreign_flags); i++)
        if (match_word(word, foreign_flags[i].patterns))
            return foreign_flags[i];
    return (foreign_flag){0};
}

bool translate_foreign_flag(arena *memory, const list *words, size_t *index, list *meaning) {
    const char *word = words->items[*index];
    foreign_flag found = look_up(memory, word);
    if (found.refusal)
        die("'%s' %s", word, found.refusal);
    if (found.warning)
        fprintf(stderr, "ferry: warning: '%s' %s\n", word, found.warning);
    if (found.find_meaning)
        found.find_meaning(memory, word, meaning);
    const char *value = found.takes_value ? list_at(words, ++*index) : "";
    if (!value)
        die("'%s' needs a value after it", word);
    if (found.meaning)
        split_words(memory, text_span(arena_printf(memory, "%s%s", found.meaning, value)), meaning);
    return found.patterns != NULL;
}
