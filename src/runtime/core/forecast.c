#include "runtime/core/forecast.h"

#include "runtime/base/threads.h"
#include "runtime/compile/autotune/autotune.h"
#include "runtime/compile/jit/cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALL_PROGRAM_KERNELS = 32, // a program with more is likely to use only some of them
    FIRST_KERNELS_OF_LARGE = 4,
    DEPTH_STEP = 2, // the depth grows by this with each kernel that was foreseen
    DEPTH_PER_PROCESSOR = 4,
    MAX_DEPTH = 64,
    KERNELS_PER_SPARE_PROCESSOR = 16, // about a second of compiles
};

// A kernel that is FORESEEN has been launched, or has a guess that follows another's launch.
enum { UNSEEN, GUESSED, FORESEEN, RECORDED };

// This is stored as bytes.
typedef struct first_launch {
    uint64_t kernel; // its number in the program, in the order of the link and the source
    known_values known;
} first_launch;

static const first_launch *launch_at(const buffer *launches, size_t index) {
    return index < launches->size / sizeof(first_launch)
               ? (const first_launch *)launches->data + index
               : NULL;
}

static bool is_region(const kernel *source) {
    const unit_part *part = &source->code->parts[source->code->kernels[source->index].part];
    for (size_t i = 0; i < part->symbol_count; i++)
        if (strcmp(part->symbols[i].name, MARK_OMP_KERNEL) == 0)
            return true;
    return false;
}

// Maps a kernel's index in its unit to its place in the source, or back. Regions are listed from
// the first on, and marked kernels from the last.
static size_t in_source_order(const program_unit *entry, size_t index) {
    return is_region(entry->kernels) ? index : entry->code.kernel_count - 1 - index;
}

static kernel *kernel_numbered(const program *owner, size_t number) {
    const program_unit *entry = owner->units;
    for (; number >= entry->code.kernel_count; entry = entry->next)
        number -= entry->code.kernel_count;
    return &entry->kernels[in_source_order(entry, number)];
}

static size_t number_of(const kernel *source) {
    const program_unit *entry = source->program->units;
    size_t first = 0;
    for (; &entry->code != source->code; entry = entry->next)
        first += entry->code.kernel_count;
    return first + in_source_order(entry, source->index);
}

// Guesses

static known_values for_large_range(const device_model *model, uint32_t group) {
    return policy_for_range(model, (size_t[]){HUGE_LAUNCH_ITEMS, 1, 1},
                            (uint32_t[3]){group, group != 0, group != 0});
}

static known_values for_long_loop(const device_model *model, uint32_t thread_limit) {
    return policy_for_region(model, (region_clauses){0, HUGE_LAUNCH_ITEMS, thread_limit, true});
}

// A GPU's variant for any group is nearly as fast as the exact one. On a CPU it may not be.
static size_t list_general(const kernel *source, const device *target, known_values *guesses) {
    device_model model = model_of(target);
    bool is_openmp = is_region(source), is_simt = target->target_info->is_simt;
    size_t count = 0;
    if (is_openmp)
        guesses[count++] = for_long_loop(&model, 0);
    else if (!is_simt && !source->program->gives_groups)
        guesses[count++] = for_large_range(&model, 0);
    guesses[count++] = policy_for_any_group(is_openmp ? LOOP_SHORT : LOOP_ANY);
    if (!is_openmp && !is_simt)
        guesses[count++] = for_large_range(&model, USUAL_GROUP_SIZE);
    for (size_t i = 0; i < count; i++)
        guesses[i].size_class = is_simt || !autotune_may_vectorize() ? LAUNCH_SMALL : LAUNCH_HUGE;
    return count;
}

// Further guesses pay only where a load takes no compile. A draft also needs the autotuner, which
// keeps a program from queuing many launches of it.
size_t forecast_guesses(const kernel *source, const device *target, guess_kinds kinds,
                        known_values guesses[MAX_GUESSES]) {
    device_model model = model_of(target);
    size_t count = 0;
    if (kinds & GUESS_USUAL_GROUP && target->assembler)
        guesses[count++] =
            (is_region(source) ? for_long_loop : for_large_range)(&model, USUAL_GROUP_SIZE);
    if (kinds & GUESS_GENERAL)
        count += list_general(source, target, guesses + count);
    if (kinds & GUESS_DRAFT && target->assembler && autotune_may_vectorize())
        for (size_t left = list_general(source, target, guesses + count); left; left--)
            guesses[count++].is_draft = true;
    return count;
}

// A driver for the CPU builds for longer than Ferry compiles, on the processors that the launches
// need. So a variant that is merely general costs more than it saves.
static bool repays_guesses(const device *target) {
    return target->info.is_gpu || target->back_end->is_built_in;
}

// On the CPU, a guess for another group size is of little use, and takes a processor from one that
// would be. So a single launch that gives its groups decides what is compiled next.
static bool trusts_one_launch(const forecast *own) {
    return !own->target->target_info->is_simt && own->latest_kernel && !own->latest.has_auto_size &&
           !is_region(own->latest_kernel);
}

static void guess(forecast *own, size_t number, bool follows_launch, forecast_taker *take) {
    if (number >= own->owner->kernel_count)
        return;
    kernel *source = kernel_numbered(own->owner, number);
    bool overrules = follows_launch && trusts_one_launch(own) && !is_region(source);
    const known_values *likely =
        overrules || (follows_launch && own->is_repeated) ? &own->latest : NULL;
    bool adds_to_guess = overrules || (likely && own->target->assembler);
    if (own->marks[number] > (adds_to_guess ? GUESSED : UNSEEN) ||
        !(likely || repays_guesses(own->target)))
        return;
    own->marks[number] = likely ? FORESEEN : GUESSED;
    known_values guesses[MAX_GUESSES];
    size_t count = likely ? 1 : forecast_guesses(source, own->target, GUESS_GENERAL, guesses);
    for (size_t i = 0; i < count; i++)
        take(own, source, likely ? *likely : guesses[i], likely ? BASIS_LATEST : BASIS_NONE);
}

static size_t most_depth(void) {
    return smaller((size_t)DEPTH_PER_PROCESSOR * threads_processor_count(), MAX_DEPTH);
}

// Returns how many of the processors are left.
static size_t guess_while_room(forecast *own, guess_kinds kind, size_t room, forecast_taker *take) {
    for (size_t number = 0; room && number < own->owner->kernel_count; number++) {
        kernel *source = kernel_numbered(own->owner, number);
        known_values guesses[MAX_GUESSES];
        size_t count = smaller(forecast_guesses(source, own->target, kind, guesses), room);
        for (size_t i = 0; kind != GUESS_GENERAL && own->marks[number] == GUESSED && i < count; i++)
            take(own, source, guesses[i], BASIS_NONE);
        room -= count;
    }
    return room;
}

// Compiles slow each other down, so a quarter of the processors gets none of these.
static void guess_further(forecast *own, forecast_taker *take) {
    static const guess_kinds by_urgency[] = {GUESS_GENERAL, GUESS_DRAFT, GUESS_USUAL_GROUP};
    size_t room = (size_t)threads_processor_count() * 3 / 4;
    for (size_t i = 0; i < LENGTH(by_urgency); i++)
        room = guess_while_room(own, by_urgency[i], room, take);
}

// A program with more kernels is likely to be a library, of which a run uses little.
static bool guesses_all(const forecast *own) {
    size_t most = (size_t)KERNELS_PER_SPARE_PROCESSOR * (threads_processor_count() - 1);
    return own->target->assembler && !own->has_record && own->owner->kernel_count <= most;
}

static void guess_rest(forecast *own, forecast_taker *take) {
    for (size_t number = 0; number < own->owner->kernel_count; number++) {
        kernel *source = kernel_numbered(own->owner, number);
        known_values guesses[MAX_GUESSES];
        size_t count = list_general(source, own->target, guesses);
        for (size_t i = 0; own->marks[number] == UNSEEN && i < count; i++)
            take(own, source, guesses[i], BASIS_SPARE);
    }
}

static void guess_first(forecast *own, forecast_taker *take) {
    if (own->owner->jit.symbols.stateful_count)
        take(own, &own->owner->state_entry, (known_values){0}, BASIS_NONE);
    size_t count =
        own->owner->kernel_count > SMALL_PROGRAM_KERNELS ? FIRST_KERNELS_OF_LARGE : most_depth();
    for (size_t i = 0; i < count; i++)
        guess(own, i, false, take);
    if (own->owner->kernel_count <= SMALL_PROGRAM_KERNELS)
        guess_further(own, take);
    if (guesses_all(own))
        guess_rest(own, take);
}

// Takes in the new launches, and returns the latest if the record has not foretold its kernel.
static const first_launch *catch_up(forecast *own) {
    const first_launch *latest = NULL;
    for (const first_launch *next; (next = launch_at(&own->launched, own->followed));) {
        own->followed++;
        uint8_t *mark = &own->marks[next->kernel];
        bool was_expected = *mark == GUESSED || *mark == FORESEEN;
        own->depth = smaller(DEPTH_STEP + (was_expected ? own->depth : 0), most_depth());
        latest = *mark == RECORDED ? NULL : next;
        *mark = *mark == RECORDED ? RECORDED : FORESEEN;
    }
    return latest;
}

// Where all kernels are compiled anyway, this only says which come first. More than one for each
// processor would be in the way after a launch out of order.
static size_t depth_after_launch(const forecast *own) {
    size_t processors = threads_processor_count();
    return guesses_all(own) ? processors
                            : larger(own->depth, trusts_one_launch(own) ? processors : 0);
}

void forecast_advance(forecast *own, forecast_taker *take) {
    if (!own->is_read || !own->marks)
        return;
    const first_launch *latest = catch_up(own), *next;
    for (size_t i = 1; latest && i <= smaller(depth_after_launch(own), MAX_DEPTH); i++)
        guess(own, latest->kernel + i, true, take);
    if (!own->has_begun && !own->has_record)
        guess_first(own, take);
    own->has_begun = true;
    for (; own->replayed < own->followed + MAX_DEPTH &&
           (next = launch_at(&own->recorded, own->replayed));
         own->replayed++)
        if (next->kernel < own->owner->kernel_count)
            take(own, kernel_numbered(own->owner, next->kernel), next->known, BASIS_RECORD);
}

// A launch may ask for a second variant once it has seen the first. That says nothing of the
// others.
void forecast_note(forecast *own, const kernel *source, known_values wanted, known_values got) {
    if (source != own->latest_kernel) {
        // The next region may have other pointers, and a driver's load is too slow to risk that.
        bool is_likely = !wanted.separate || own->target->back_end->is_built_in;
        own->is_repeated = is_likely && memcmp(&own->latest, &wanted, sizeof wanted) == 0;
        own->latest = wanted;
        own->latest_kernel = source;
    }
    buffer_append(&own->launched, &(first_launch){number_of(source), got}, sizeof(first_launch));
}

// A program's regions tend to be alike in whether they limit their threads.
bool forecast_favors(const forecast *own, known_values guess) {
    if (!guess.loop)
        return !trusts_one_launch(own);
    return !own->launched.size || guess.has_auto_size == own->latest.has_auto_size;
}

// The record

// Returns false if memory runs out.
static bool find_key(forecast *own) {
    device_model model = model_of(own->target);
    request wanted = policy_for_device(&model);
    if (!request_digest(&wanted, &own->key))
        return false;
    own->key = digest_chain(own->key, SPAN_OF(own->target->fingerprint));
    own->key = digest_chain(own->key, text_span(own->target->name));
    for (const program_unit *entry = own->owner->units; entry; entry = entry->next)
        for (size_t i = 0; i < entry->code.part_count; i++)
            own->key = digest_chain(own->key, entry->code.parts[i].bitcode);
    return true;
}

void forecast_read(forecast *own) {
    if (!programs_read(own->owner) || !find_key(own) || !own->owner->kernel_count)
        return;
    own->marks = calloc(own->owner->kernel_count, sizeof *own->marks);
    own->has_record = own->marks && cache_load(own->key, &own->recorded);
    const first_launch *next;
    for (size_t i = 0; own->has_record && (next = launch_at(&own->recorded, i)); i++)
        if (next->kernel < own->owner->kernel_count)
            own->marks[next->kernel] = RECORDED;
}

bool forecast_has_recorded(const forecast *own, const kernel *source) {
    return own->is_read && own->marks && own->marks[number_of(source)] == RECORDED;
}

// A run that has only stopped sooner leaves the record as it is.
static bool has_news(const forecast *own) {
    size_t size = own->launched.size;
    return !own->has_record || size > own->recorded.size ||
           (size && memcmp(own->launched.data, own->recorded.data, size) != 0);
}

void forecast_close(forecast *own, bool may_be_empty) {
    if (!own->is_read && own->launched.size)
        forecast_read(own);
    if (own->marks && (own->launched.size || may_be_empty) && has_news(own))
        cache_store(own->key, buffer_span(&own->launched));
    buffer_free(&own->recorded);
    buffer_free(&own->launched);
    free(own->marks);
    free(own);
}
