/* Each copy of a trace draws a lot from its content and its number, and the lowest lots stay. */
#include "pgo/reservoir.h"

#include "base/sort.h"

/* The words of a trace as it is held. It was one of KEPT that its input had kept out of SEEN. */
enum {
    KEPT,
    SEEN,
    WEIGHT,
    FUNCTIONS
};

enum {
    USUAL_MAX_TRACES = 100,
    USUAL_MAX_LENGTH = 10000
};

typedef struct held_trace {
    const uint64_t *words;
    size_t word_count;
    uint64_t lot;
} held_trace;

static uint64_t limit_in(const mpd_read_options *options, uint64_t given, uint64_t usual) {
    return options->pgo_options & MPD_PGO_TRACE_LIMITS ? given : usual;
}

static bool add_copies(mpd_pgo_reservoir *reservoir, const void *words, size_t size,
                       uint64_t copies) {
    uint32_t row = mpd_vec_reserve(&reservoir->copies, 1)
                       ? mpd_intern_add(&reservoir->distinct, words, size)
                       : MPD_NONE;
    if (row == MPD_NONE)
        return false;
    if (row == reservoir->copies.count)
        reservoir->copies.items[reservoir->copies.count++] = 0;
    reservoir->copies.items[row] += copies;
    return true;
}

bool mpd_pgo_reservoir_add(mpd_pgo_reservoir *reservoir, mpd_pgo_listing *listing, uint64_t weight,
                           const mpd_read_options *options) {
    bool is_as_listed = options->pgo_options & MPD_PGO_AS_LISTED;
    bool is_sample = listing->traces_seen > listing->traces.count;
    bool has_added = is_as_listed;
    uint64_t max_length = is_as_listed
                              ? UINT64_MAX
                              : limit_in(options, options->pgo_max_trace_length, USUAL_MAX_LENGTH);
    for (size_t i = 0; i < listing->traces.count; i++) {
        const mpd_pgo_trace *trace = &listing->traces.items[i];
        size_t length = MPD_MIN(trace->function_count, max_length);
        if (length == 0 && !is_as_listed)
            continue;
        if (!mpd_vec_reserve(&listing->scratch, FUNCTIONS + length))
            return false;
        uint64_t *words = listing->scratch.items;
        /* Listed traces are numbered, which keeps equal ones apart and in their order. */
        words[KEPT] = is_as_listed ? i : is_sample ? listing->traces.count : 1;
        words[SEEN] = is_sample ? listing->traces_seen : 1;
        words[WEIGHT] = listing->traces_are_weighted ? trace->weight : weight;
        memcpy(words + FUNCTIONS, trace->functions, length * sizeof *words);
        if (!add_copies(reservoir, words, (FUNCTIONS + length) * sizeof *words, 1))
            return false;
        has_added = true;
    }
    if (has_added)
        reservoir->seen = mpd_add_saturating(reservoir->seen, listing->traces_seen);
    return true;
}

bool mpd_pgo_reservoir_absorb(mpd_pgo_reservoir *reservoir, const mpd_pgo_reservoir *other) {
    reservoir->seen = mpd_add_saturating(reservoir->seen, other->seen);
    for (size_t i = 0; i < other->copies.count; i++) {
        const mpd_interned *key = &other->distinct.keys.items[i];
        if (!add_copies(reservoir, key->data, key->size, other->copies.items[i]))
            return false;
    }
    return true;
}

static int by_content(const void *left, const void *right) {
    const held_trace *a = left;
    const held_trace *b = right;
    for (size_t i = WEIGHT; i < MPD_MIN(a->word_count, b->word_count); i++) {
        if (a->words[i] != b->words[i])
            return MPD_ORDER(a->words[i], b->words[i]);
    }
    return MPD_ORDER(a->word_count, b->word_count);
}

static int by_lot(const void *left, const void *right) {
    const held_trace *a = left;
    const held_trace *b = right;
    return a->lot != b->lot ? MPD_ORDER(a->lot, b->lot) : by_content(a, b);
}

static uint64_t mix(uint64_t state, uint64_t word) {
    return mpd_scramble(mpd_scramble(state, 0xd6e8feb86659fd93U) ^ word, 0xa0761d6478bd642fU);
}

typedef MPD_VEC(held_trace) held_traces;

/* A trace that stands for several gets a lot that much lower. */
static bool draw_lots(const mpd_pgo_reservoir *reservoir, held_traces *all) {
    for (size_t i = 0; i < reservoir->copies.count; i++) {
        const mpd_interned *key = &reservoir->distinct.keys.items[i];
        held_trace trace = {key->data, key->size / sizeof(uint64_t), 0};
        uint64_t digest = 0;
        for (size_t j = 0; j < trace.word_count; j++)
            digest = mix(digest, trace.words[j]);
        for (uint64_t copy = 0; copy < reservoir->copies.items[i]; copy++) {
            trace.lot =
                (uint64_t)((mpd_u128)mix(digest, copy) * trace.words[KEPT] / trace.words[SEEN]);
            if (!mpd_vec_push(all, trace))
                return false;
        }
    }
    return true;
}

static bool copy_out(const held_traces *chosen, mpd_arena *storage, mpd_pgo *pgo) {
    mpd_pgo_trace *traces = mpd_arena_array(storage, mpd_pgo_trace, chosen->count);
    for (size_t i = 0; traces && i < chosen->count; i++) {
        const held_trace *held = &chosen->items[i];
        size_t length = held->word_count - FUNCTIONS;
        traces[i] = (mpd_pgo_trace){
            held->words[WEIGHT],
            mpd_arena_copy(storage, held->words + FUNCTIONS, length * sizeof(uint64_t)), length};
        if (!traces[i].functions)
            return false;
    }
    pgo->traces = traces;
    pgo->trace_count = chosen->count;
    return traces != NULL;
}

bool mpd_pgo_reservoir_draw(const mpd_pgo_reservoir *reservoir, const mpd_read_options *options,
                            mpd_arena *storage, mpd_pgo *pgo) {
    held_traces all = {0};
    bool has_memory = draw_lots(reservoir, &all);
    if (!(options->pgo_options & MPD_PGO_AS_LISTED)) {
        mpd_sort(all.items, all.count, sizeof *all.items, by_lot);
        all.count =
            MPD_MIN(all.count, limit_in(options, options->pgo_max_traces, USUAL_MAX_TRACES));
        mpd_sort(all.items, all.count, sizeof *all.items, by_content);
    }
    pgo->traces_seen = reservoir->seen;
    has_memory = has_memory && copy_out(&all, storage, pgo);
    free(all.items);
    return has_memory;
}

void mpd_pgo_reservoir_free(mpd_pgo_reservoir *reservoir) {
    mpd_intern_free(&reservoir->distinct);
    free(reservoir->copies.items);
    *reservoir = (mpd_pgo_reservoir){0};
}
