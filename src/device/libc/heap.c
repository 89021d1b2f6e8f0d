// Implements malloc() and free() without a lock: each sets or clears bits of the heap's bitmap with
// an atomic. Work-items probe random positions, so that they seldom contend. Adjacent free blocks
// need no merging, and malloc() returns NULL only after a search of the whole bitmap.
#include "device/libc/libc.h"

#include <ferry/kernel.h>

// The `check` device makes each block an allocation of its own, so that it can watch its bounds.
void *__ferry_hook_allocate(size_t bytes, size_t heap_bytes);
size_t __ferry_hook_release(void *block, bool only_measures);

enum {
    FIRST_PART = 16,     // probing starts in 1/16 of the heap, leaving the rest for large blocks
    TRIES_PER_PART = 16, // then the probed part is doubled
};

static const uint64_t whole_word = UINT32_MAX, ends_word = UINT64_C(1) << 63;

// The number of granules in a block must fit in 32 bits.
static const uint64_t largest_block = UINT64_C(32) << 30;

typedef struct arena {
    heap *shared;
    uint32_t words;
} arena;

static uint8_t *memory_of(arena from) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): the host has made the heap
    return (uint8_t *)from.shared->map + heap_map_bytes(from.words);
}

static uint64_t load(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

// Returns a bit for each granule at which `count` free ones start.
static uint32_t free_runs(uint64_t word, uint32_t count) {
    uint32_t runs = ~(uint32_t)word;
    for (uint32_t length = 1; length < count;) {
        uint32_t step = length < count - length ? length : count - length;
        runs &= runs >> step;
        length += step;
    }
    return runs;
}

static void *take_granules(arena from, uint32_t index, uint32_t count) {
    uint64_t *word = &from.shared->map[index], seen = load(word);
    for (uint32_t runs; (runs = free_runs(seen, count));) {
        uint32_t first = (uint32_t)__builtin_ctz(runs);
        uint64_t bits =
            (whole_word >> (WORD_GRANULES - count) | ends_word >> (WORD_GRANULES - count)) << first;
        if (__atomic_compare_exchange_n(word, &seen, seen | bits, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return memory_of(from) + (uint64_t)index * WORD_BYTES + (size_t)first * GRANULE_BYTES;
    }
    return NULL;
}

static void note_room(arena in) {
    if (__atomic_load_n(&in.shared->failed_search, __ATOMIC_RELAXED))
        __atomic_store_n(&in.shared->failed_search, 0, __ATOMIC_RELAXED);
}

// Returns `count` if it has claimed all the words, or else the index of one that is in use.
static uint32_t take_words(arena from, uint32_t first, uint32_t count) {
    uint64_t *words = &from.shared->map[first];
    for (uint32_t i = count; i-- > 0;)
        if (load(&words[i]))
            return i;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t unused = 0, bits = whole_word | (i == count - 1 ? ends_word : 0);
        if (!__atomic_compare_exchange_n(&words[i], &unused, bits, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED)) {
            for (uint32_t j = 0; j < i; j++)
                __atomic_fetch_and(&words[j], 0, __ATOMIC_ACQUIRE);
            if (i > 0)
                note_room(from);
            return i;
        }
    }
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return count;
}

// On failure, `index` advances to the next position at which the block could fit.
OUT_OF_LINE static void *take_at(arena from, uint32_t *index, uint32_t granules) {
    uint32_t first = (*index)++, words = (granules + WORD_GRANULES - 1) / WORD_GRANULES;
    if (words == 1)
        return take_granules(from, first, granules);
    uint32_t taken = take_words(from, first, words);
    *index += taken;
    return taken == words ? memory_of(from) + (uint64_t)first * WORD_BYTES : NULL;
}

static bool is_hopeless(arena in, uint32_t granules) {
    return (uint32_t)load(&in.shared->failed_search) - 1 < granules;
}

// When the heap is full, the first search to fail ends all the others. Each search leaves a mark at
// its start, which free() clears, so one that may have missed a free() does not record a failure.
static void *search(arena from, uint32_t start, uint32_t places, uint32_t granules,
                    uint64_t random) {
    uint64_t mark = 0, own = random << 32 | UINT64_C(1) << 32;
    if (__atomic_compare_exchange_n(&from.shared->failed_search, &mark, own, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        mark = own;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    void *block = NULL;
    for (uint32_t index = start; !block && index < places && !is_hopeless(from, granules);)
        block = take_at(from, &index, granules);
    for (uint32_t index = 0; !block && index < start && !is_hopeless(from, granules);)
        block = take_at(from, &index, granules);
    if (!block && !is_hopeless(from, granules) && (uint32_t)mark - 1 >= granules)
        __atomic_compare_exchange_n(&from.shared->failed_search, &mark, mark >> 32 << 32 | granules,
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return block;
}

static uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = (*state ^ *state >> 32) * 0x9e3779b97f4a7c15U + 1;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

OUT_OF_LINE void *ferry_heap_allocate(heap *shared, uint32_t heap_words, size_t bytes,
                                      uint64_t seed) {
    arena from = {shared, heap_words};
    if (bytes > (uint64_t)heap_words * WORD_BYTES || bytes > largest_block)
        return NULL;
    uint32_t granules = bytes ? (uint32_t)((bytes + GRANULE_BYTES - 1) / GRANULE_BYTES) : 1;
    uint32_t words = (granules + WORD_GRANULES - 1) / WORD_GRANULES, index = 0;
    random_below(&seed, 1);
    for (uint32_t part = heap_words / FIRST_PART + 1; !is_hopeless(from, granules); part *= 2) {
        uint32_t frontier = __atomic_load_n(&shared->frontier, __ATOMIC_RELAXED);
        part = part < frontier ? frontier : part;
        part = part < heap_words ? part : heap_words;
        // Blocks of one size start at multiples of that size, and so leave no gaps.
        for (uint32_t try = 0, places = part / words; try < TRIES_PER_PART && try < 2 * places;
             try++) {
            index = random_below(&seed, places) * words;
            void *block = take_at(from, &(uint32_t){index}, granules);
            if (block)
                return block;
        }
        if (part == heap_words)
            break;
        if (words == 1)
            __atomic_fetch_max(&shared->frontier, 2 * part, __ATOMIC_RELAXED);
    }
    if (is_hopeless(from, granules))
        return NULL;
    return search(from, words == 1 ? index : 0, heap_words - words + 1, granules, seed >> 32);
}

// Returns the block's bytes, or zero if it is not one.
OUT_OF_LINE size_t ferry_heap_release(heap *shared, uint32_t heap_words, void *block,
                                      bool only_measures) {
    arena in = {shared, heap_words};
    uint64_t offset = (uintptr_t)block - (uintptr_t)memory_of(in);
    if (offset >= (uint64_t)heap_words * WORD_BYTES || offset % GRANULE_BYTES)
        return 0;
    uint64_t *word = &shared->map[offset / WORD_BYTES], seen = load(word);
    uint32_t first = offset % WORD_BYTES / GRANULE_BYTES, used = (uint32_t)seen,
             ends = (uint32_t)(seen >> 32);
    if (!((used & ~((used & ~ends) << 1)) >> first & 1))
        return 0;
    if (ends >> first) {
        uint32_t count = (uint32_t)__builtin_ctz(ends >> first) + 1;
        uint64_t bits =
            (whole_word >> (WORD_GRANULES - count) | ends_word >> (WORD_GRANULES - count)) << first;
        if (!only_measures) {
            __atomic_fetch_and(word, ~bits, __ATOMIC_ACQ_REL);
            note_room(in);
        }
        return (size_t)count * GRANULE_BYTES;
    }
    size_t words = 1;
    while (!(load(&word[words - 1]) & ends_word))
        words++;
    if (!only_measures) {
        __atomic_thread_fence(__ATOMIC_RELEASE);
        for (size_t i = 0; i < words; i++)
            __atomic_store_n(&word[i], 0, __ATOMIC_RELAXED);
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        note_room(in);
    }
    return words * WORD_BYTES;
}

void *malloc(size_t bytes) {
    const launch_header *header = __ferry_header();
    if (__ferry_heap_is_hooked)
        return __ferry_hook_allocate(bytes, (size_t)header->heap_words * WORD_BYTES);
    uint64_t item = (ferry_global_id(2) << 21 ^ ferry_global_id(1)) << 21 ^ ferry_global_id(0);
    return ferry_heap_allocate(header->heap, header->heap_words, bytes,
                               item * 0x2545f4914f6cdd1dU + __ferry_ticks());
}

static size_t release(void *block, bool only_measures) {
    const launch_header *header = __ferry_header();
    size_t bytes = __ferry_heap_is_hooked
                       ? __ferry_hook_release(block, only_measures)
                       : ferry_heap_release(header->heap, header->heap_words, block, only_measures);
    if (!bytes)
        __ferry_stop("a block was freed twice, or did not come from a kernel's malloc()", "", "",
                     0);
    return bytes;
}

void free(void *block) {
    if (block)
        release(block, false);
}

void *calloc(size_t count, size_t size) {
    size_t bytes;
    void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
    return block ? __builtin_memset(block, 0, bytes) : NULL;
}

void *realloc(void *block, size_t bytes) {
    size_t had = block ? release(block, true) : 0;
    if (bytes <= had && bytes > had / 2)
        return block;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): this malloc() takes 0
    void *moved = malloc(bytes);
    if (!moved)
        return bytes <= had ? block : NULL;
    __builtin_memcpy(moved, block, bytes < had ? bytes : had);
    free(block);
    return moved;
}

// A block of at least WORD_BYTES is aligned to WORD_BYTES.
void *aligned_alloc(size_t alignment, size_t bytes) {
    if (alignment > WORD_BYTES || (alignment & (alignment - 1)))
        return NULL;
    return malloc(alignment > GRANULE_BYTES && bytes < WORD_BYTES ? WORD_BYTES : bytes);
}
